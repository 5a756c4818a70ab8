"""The page on a phone."""

import re

from playwright.sync_api import expect
from samples import COLOUR, plain_picture
from tab import WORDS

WORD_IS_IN_SIGHT = """(log) => {
    const [word, frame] = [log.querySelector(".live mark"), log].map((each) => each.getBoundingClientRect());
    return word.top >= frame.top && word.bottom <= frame.bottom;
}"""


def test_photos_and_a_question_at_320_pixels(tab):
    tab.page.set_viewport_size({"width": 320, "height": 568})
    tab.attach(*[("red.jpg", "image/jpeg", plain_picture("red"))] * 4)

    assert "red" in tab.ask(COLOUR + " <b>").lower()

    expect(tab.questions).to_have_text(COLOUR + " <b>")
    for part in (tab.status, tab.message, tab.page.locator(".said")):
        expect(part).to_be_in_viewport(ratio=1)
    size = tab.page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    assert size == [320, 568]
    boxes = [tab.button(name).bounding_box() for name in ("Talk", "Photo", "Camera", "Stop")]
    assert len({(box["y"], round(box["width"]), box["height"]) for box in boxes}) == 1

    tab.press("Menu")
    expect(tab.page.get_by_label("Instructions")).to_be_in_viewport()
    expect(tab.page.locator("#replicas li")).to_have_count(4)
    expect(tab.page.locator("#ledger")).to_contain_text("host_ram")
    tab.press("Close")
    expect(tab.page.get_by_label("Instructions")).to_be_hidden()


def test_on_its_side_the_camera_leaves_the_log_its_height(tab):
    tab.page.set_viewport_size({"width": 667, "height": 320})
    tab.press("Camera")
    expect(tab.page.get_by_label("Viewfinder")).to_be_in_viewport(ratio=1)
    assert tab.page.get_by_role("log").bounding_box()["height"] >= 200


def test_the_log_follows_the_spoken_word_until_the_reader_scrolls_away(tab):
    tab.page.get_by_label("Speed").fill("0.5")
    tab.page.set_viewport_size({"width": 320, "height": 260})
    log = tab.page.get_by_role("log")
    tab.begin_story()

    tab.until("document.querySelector('.ahead').offsetHeight > document.getElementById('log').clientHeight")
    assert log.evaluate(WORD_IS_IN_SIGHT)

    log.evaluate("(log) => (log.scrollTop = 0)")
    said = tab.page.locator(".said")
    expect(said).to_have_text(re.compile(re.escape(said.inner_text()) + r"\s*" + WORDS.pattern))
    assert log.evaluate("(log) => log.scrollTop") == 0
