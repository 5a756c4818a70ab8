"""Whatever happens to the network, the page says so, and the conversation goes on afterwards."""

import re

from playwright.sync_api import expect
from samples import CAPITAL
from tab import STORY, WORDS


def test_a_question_sent_offline_waits_and_is_answered_from_the_old_turns(tab, wire):
    fact, question = "My name is Margaret. Say hello.", "What is my name?"
    tab.press("Mute")
    greeting = tab.ask(fact)
    wire.cut()
    expect(tab.status).to_have_text("Offline")
    expect(tab.advice).to_contain_text("cannot be reached")

    tab.send(question)
    expect(tab.questions.last).to_have_text(question + "Not sent yet.")
    wire.mend()

    assert "Margaret" in tab.answer()
    assert tab.history() == [("user", fact), ("assistant", greeting), ("user", question)]
    expect(tab.questions.last).to_have_text(question)
    expect(tab.advice).to_be_hidden()


def test_a_reply_cut_by_a_drop_keeps_only_what_was_heard(tab, wire):
    tab.page.get_by_label("Speed").fill("0.5")
    tab.begin_story()

    wire.cut()

    expect(tab.replies).to_have_class("entry reply cut")
    expect(tab.replies).to_have_attribute("aria-busy", "false")
    expect(tab.replies).to_contain_text("The connection ended before the reply did.")
    expect(tab.page.locator(".ahead")).to_have_text(WORDS)
    expect(tab.button("Stop")).to_be_disabled()
    heard = tab.page.locator(".said").inner_text()
    wire.mend()
    tab.send(CAPITAL)
    expect(tab.questions.last).to_have_class("entry question sent")
    assert tab.history() == [("user", STORY), ("assistant", heard), ("user", CAPITAL)]


def test_speech_that_a_drop_interrupts_is_heard_whole_and_once(tab, wire, client):
    tab.press("Mute")
    tab.ramble(client, "Good morning.", "I have a question.", "What is the capital of France?")
    expect(tab.status).to_have_text("Hearing you")

    wire.cut()
    tab.conclude()
    expect(tab.advice).to_contain_text("Your last minute of speech will be sent.")
    wire.mend()

    assert WORDS.search(tab.answer())
    wire.cut()
    expect(tab.status).to_have_text("Offline")
    wire.mend()
    tab.ask("Thank you.")
    expect(tab.questions).to_have_text([re.compile("^Good morning.*capital of France"), "Thank you."])


def test_a_stalled_link_is_not_called_ready(tab, wire):
    wire.stall()
    expect(tab.status).to_have_text("No answer")
    wire.mend()
    expect(tab.status).to_have_text("Ready")


def test_a_session_that_stays_silent_is_replaced(wire, open_tab):
    tab = open_tab("about:blank")
    tab.page.clock.install()
    tab.page.goto(f"http://{wire.address}/")
    tab.press("Mute")
    tab.ask("Say hello.")
    wire.stall_sessions()

    tab.send(CAPITAL)
    expect(tab.status).to_have_text("No answer")
    tab.page.clock.fast_forward(30_000)

    assert "Paris" in tab.answer()
    assert len(tab.sessions()) == 2


def test_a_mesh_that_is_not_ready_says_why(tab):
    tab.page.route("**/health", lambda route: route.fulfill(status=503, json={"error": {"message": "No talker."}}))
    expect(tab.advice).to_have_text("The mesh is not ready. No talker.")
    expect(tab.status).to_have_text("Not ready")
