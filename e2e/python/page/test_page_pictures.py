"""Every file is either seen by the model, or refused in its place in the log."""

import io
import re

from PIL import Image
from playwright.sync_api import expect
from samples import COLOUR, plain_picture

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0h9v9H0z" fill="blue"/></svg>'
DROP_BEHIND_A_HUGE_FILE = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, type, bytes] of [["huge.jpg", "image/jpeg", (32 << 20) + 1], ...files]) {
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name, {type}));
    }
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def encoded(picture, kind):
    file = io.BytesIO()
    picture.save(file, kind)
    return file.getvalue()


def cut_off_png():
    whole = encoded(Image.radial_gradient("L"), "PNG")
    return ("cut.png", "image/png", whole[: len(whole) // 2])


def test_what_the_browser_or_the_gateway_can_read_is_seen(tab):
    tab.press("Mute")
    tab.page.on("dialog", lambda dialog: dialog.accept())
    files = {
        "red": ("a.avif", "image/avif", encoded(Image.new("RGB", (96, 96), "red"), "AVIF")),
        "blue": ("a.svg", "image/svg+xml", SVG),
        "green": ("a.tiff", "image/tiff", encoded(Image.new("RGB", (96, 96), "green"), "TIFF")),
    }
    for colour, file in files.items():
        tab.attach(file)
        assert colour in tab.ask(COLOUR).lower()
        expect(tab.photos).to_have_class("entry photo sent")
        expect(tab.photos).to_have_text("a.tiff" if colour == "green" else "")
        assert tab.page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        tab.press("New conversation")


def test_each_bad_file_is_refused_alone_and_with_its_cause(tab):
    tab.press("Mute")
    files = [("<b>notes.txt", "text/plain", b"Words"), cut_off_png(), ("red.jpg", "image/jpeg", plain_picture("red"))]
    tab.page.evaluate(DROP_BEHIND_A_HUGE_FILE, [(name, kind, list(data)) for name, kind, data in files])

    expect(tab.photos).to_have_class(["entry photo refused"] * 3 + ["entry photo sent"])
    causes = ["huge.jpgNot sent. It is over 32 MiB.", "<b>notes.txtNot sent. It is not a picture."]
    expect(tab.photos).to_have_text([*causes, re.compile("cut.pngNot sent. .*(damaged|cut)"), ""])
    expect(tab.page.locator("#log img")).to_have_count(1)
    assert "red" in tab.ask(COLOUR).lower()
    assert tab.history() == [("user", "picture"), ("user", COLOUR)]


def test_a_question_that_waits_behind_a_refused_picture_gets_no_invented_answer(tab, wire):
    wire.stall()
    tab.attach(cut_off_png())
    tab.send(COLOUR)
    wire.mend()

    expect(tab.questions).to_have_class("entry question sent")
    expect(tab.questions).to_contain_text("Not answered, because a picture before it was refused.")
    expect(tab.status).to_have_text("Ready")
    assert "response.create" not in [event["type"] for event in tab.sessions()[-1]["sent"]]
