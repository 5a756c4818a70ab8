"""What outlives a reload, what is saved, and what is erased."""

import re

from playwright.sync_api import expect
from samples import CAPITAL, COLOUR, plain_picture
from tab import STORY

RED = ("red.jpg", "image/jpeg", plain_picture("red"))
MARKUP = "Say hello. </p><script>document.title = 'ran'</script>"
STORED_PICTURES = """new Promise((resolve) => {
    indexedDB.open("segue-pictures").onsuccess = ({target: {result: album}}) => {
        const count = album.transaction("pictures").objectStore("pictures").count();
        count.onsuccess = () => resolve(count.result);
    };
})"""


def test_a_reload_brings_everything_back_and_a_new_conversation_erases_it(tab):
    tab.page.get_by_label("Instructions").fill("Be brief.")
    tab.attach(RED)
    expect(tab.photos).to_have_class("entry photo sent")
    assert tab.page.evaluate(STORED_PICTURES) == 1
    tab.begin_story()
    tab.message.fill("Half a thou")

    tab.page.reload()

    expect(tab.message).to_have_value("Half a thou")
    expect(tab.page.get_by_label("Instructions")).to_have_value("Be brief.")
    expect(tab.entries).to_have_class(["entry photo sent", "entry question sent", "entry reply cut"])
    expect(tab.page.get_by_alt_text("Your photo")).to_be_visible()
    heard = tab.page.locator(".said").inner_text()
    tab.press("Mute")
    assert "red" in tab.ask(COLOUR).lower()
    assert tab.history() == [("user", "picture"), ("user", STORY), ("assistant", heard), ("user", COLOUR)]

    tab.page.once("dialog", lambda dialog: dialog.dismiss())
    tab.press("New conversation")
    expect(tab.entries).to_have_count(5)
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.press("New conversation")
    tab.ask(CAPITAL)
    assert tab.history() == [("user", CAPITAL)]
    assert tab.page.evaluate(STORED_PICTURES) == 0


def test_an_unsent_question_outlives_a_reload_and_stays_in_its_tab(tab, wire, open_tab):
    tab.press("Mute")
    wire.cut()
    expect(tab.status).to_have_text("Offline")
    tab.send(CAPITAL)
    tab.page.goto("about:blank")
    wire.mend()

    tab.page.go_back()

    assert "Paris" in tab.answer()
    other = open_tab(tab.page.url)
    expect(other.status).to_have_text("Ready")
    expect(other.entries).to_have_count(0)


def test_a_saved_conversation_opens_by_itself_with_its_text_as_text(tab, tmp_path):
    tab.press("Mute")
    tab.attach(RED)
    tab.send(MARKUP)
    expect(tab.questions).to_have_text(MARKUP)
    answer = tab.answer()

    with tab.page.expect_download() as download:
        tab.press("Save")

    assert re.fullmatch(r"segue-[\d-]+\.html", download.value.suggested_filename)
    download.value.save_as(tmp_path / "saved.html")
    tab.page.goto((tmp_path / "saved.html").as_uri())
    expect(tab.page).to_have_title("A conversation with Segue")
    expect(tab.entries).to_contain_text(["", MARKUP, answer])
    assert tab.page.get_by_alt_text("Your photo").evaluate("(image) => image.naturalWidth") == 96


def test_what_has_left_the_assistants_history_is_marked_and_not_sent_again(tab):
    tab.attach(*[RED] * 17)
    expect(tab.notice).to_have_text("Add at most 16 pictures at a time.")
    tab.attach(*[RED] * 16)
    tab.attach(RED)

    expect(tab.photos).to_have_text(["The assistant no longer remembers this."] + [""] * 16)
    tab.page.reload()
    tab.send(COLOUR)
    expect(tab.questions).to_have_class("entry question sent")
    assert tab.history() == [("user", "picture")] * 16 + [("user", COLOUR)]


def test_storage_that_is_damaged_or_full_is_reported(tab):
    tab.page.add_init_script("""sessionStorage.setItem("segue-conversation-1", '{"entries": [{"kind": "reply"}]}')""")
    tab.page.reload()
    expect(tab.notice).to_contain_text("could not be read")
    expect(tab.status).to_have_text("Ready")

    tab.page.evaluate("""() => {
        for (let size = 1 << 23; size >= 1; size /= 2) try { sessionStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    tab.message.fill("A draft for which there is no room. " * 9)
    expect(tab.notice).to_contain_text("cannot store this conversation")
