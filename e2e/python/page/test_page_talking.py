"""Questions, replies, and the ways to stop one."""

import re

from playwright.sync_api import expect
from samples import CAPITAL, silence, spoken, wav
from tab import STORY, WORDS


def test_two_spoken_turns_with_an_interruption(tab, client, recording):
    first, second = (spoken(client, text) for text in (STORY, CAPITAL))

    def say(pcm):
        recording.write_bytes(wav(silence(700) + pcm + silence(2000)))
        tab.press("Talk")

    say(first)
    expect(tab.questions).to_contain_text("story")
    story = tab.replies.first
    expect(story.locator("mark")).to_have_text(WORDS)

    tab.press("Talk")
    say(second)
    expect(story).to_have_class(re.compile("cut"))
    expect(story.locator(".said")).to_have_text(WORDS)
    expect(tab.questions.last).to_contain_text("France")
    expect(tab.replies.nth(1).locator(".said")).to_have_text(WORDS)
    expect(tab.page.locator(".timeline").nth(1)).to_contain_text(re.compile("voice wait.*transcriber.*thinker.*talker"))


def test_speech_is_captioned_and_answered_though_talk_goes_off_with_its_last_word(tab, client):
    tab.press("Mute")
    tab.ramble(client, "My sister lives in a small town by the sea.", "She keeps bees.", "What do they make?")
    expect(tab.page.locator(".speaking .bubble")).to_contain_text("sister")
    expect(tab.status).to_have_text("Hearing you")

    tab.conclude()

    assert tab.live_tracks() == 0
    assert WORDS.search(tab.answer())
    expect(tab.questions).to_have_text([re.compile("sister.*they make")])


def test_a_reply_is_stopped_from_the_keyboard_and_the_gateway_keeps_what_was_heard(tab):
    expect(tab.message).to_be_focused()
    tab.begin_story()
    expect(tab.status).to_have_text("Speaking")
    tab.page.keyboard.type("Typing alone")
    expect(tab.replies).to_have_class(re.compile("live"))

    tab.page.keyboard.press("Escape")

    expect(tab.page.locator(".cut .ahead")).to_have_text(WORDS)
    expect(tab.button("Stop")).to_be_disabled()
    expect(tab.status).to_have_text("Ready")
    tab.until("probe.sessions[0].received.some((event) => event.type === 'conversation.item.truncated')")
    (cut,) = tab.received("conversation.item.truncated")
    expect(tab.page.locator(".said")).to_have_text(cut["transcript"].strip())


def test_stop_works_before_the_reply_begins_and_hands_the_focus_on(tab, wire):
    tab.ask(CAPITAL)
    wire.stall_sessions()
    tab.send(STORY)

    tab.press("Stop")

    expect(tab.questions.last).to_contain_text("Stopped before an answer.")
    expect(tab.message).to_be_focused()
    wire.mend()
    tab.until("probe.sessions[0].received.filter((event) => event.type === 'response.done').length === 2")
    assert tab.received("response.done")[1]["response"]["status"] == "cancelled"
    expect(tab.status).to_have_text("Ready")
    expect(tab.replies).to_have_count(1)
    expect(tab.notice).to_be_hidden()


def test_a_question_right_behind_another_is_answered(tab, wire):
    tab.press("Mute")
    tab.ask("Say hello.")
    wire.stall_sessions()
    tab.send("I have a question.")
    tab.send(CAPITAL)
    wire.mend()

    assert "Paris" in tab.answer()
    expect(tab.entries).to_have_class([re.compile(kind) for kind in ("sent", "whole", "sent", "sent", "whole")])
    expect(tab.notice).to_be_hidden()


def test_mute_silences_a_reply_and_later_ones_are_written(tab):
    tab.begin_story()

    tab.press("Mute")

    expect(tab.status).to_have_text("Replying")
    assert tab.page.evaluate("probe.gains.map((gain) => gain.value)") == [0]
    tab.send(CAPITAL)
    expect(tab.replies.first).to_have_class(re.compile("cut"))
    expect(tab.replies.nth(1).locator(".said")).to_have_text(WORDS)
    tab.press("Mute")
    tab.send("Say hello.")
    expect(tab.replies.nth(2).locator(".said")).to_have_text(WORDS)
    kinds = [event["response"]["output_modalities"] for event in tab.received("response.created")]
    assert kinds == [["audio"], ["text"], ["audio"]]
    assert tab.page.evaluate("probe.gains.map((gain) => gain.value)") == [1]
