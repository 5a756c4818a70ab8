"""The buttons and the status follow the real microphone and camera."""

import pytest
from playwright.sync_api import expect

DEVICES = [("Talk", "microphone"), ("Camera", "camera")]


@pytest.mark.parametrize(("button", "device"), DEVICES)
def test_a_device_from_its_prompt_to_its_withdrawal(tab, button, device):
    tab.page.evaluate("void (probe.permission = Promise.withResolvers())")
    tab.press(button)
    expect(tab.status).to_have_text(f"Allow the {device}")
    tab.expect_pressed(button, False)

    tab.page.evaluate("probe.permission.resolve()")
    tab.expect_pressed(button, True)
    expect(tab.status).to_have_text("Listening" if device == "microphone" else "Ready")

    tab.page.context.clear_permissions()
    tab.page.context.grant_permissions([])
    expect(tab.notice).to_contain_text(f"{device} has stopped")
    tab.expect_pressed(button, False)
    expect(tab.status).to_have_text("Ready")
    assert tab.live_tracks() == 0

    tab.press(button)
    expect(tab.notice).to_contain_text(f"{device} was denied")
    tab.expect_pressed(button, False)


def test_a_microphone_that_is_allowed_after_talk_went_off_is_let_go(tab):
    tab.page.evaluate("void (probe.permission = Promise.withResolvers())")
    tab.press("Talk")
    tab.press("Talk")

    tab.page.evaluate("probe.permission.resolve()")

    tab.until("probe.tracks.length")
    assert tab.live_tracks() == 0
    tab.expect_pressed("Talk", False)


def test_talk_pressed_offline_stays_true_to_the_microphone(tab, wire):
    fill = "(button) => getComputedStyle(button).backgroundColor"
    off = tab.button("Talk").evaluate(fill)
    wire.cut()
    tab.press("Talk")
    tab.expect_pressed("Talk", True)
    expect(tab.status).to_have_text("Offline")
    assert tab.button("Talk").evaluate(fill) != off

    wire.mend()

    expect(tab.status).to_have_text("Listening")
    tab.expect_pressed("Talk", True)
    assert tab.live_tracks() == 1
    tab.press("Talk")
    expect(tab.status).to_have_text("Ready")
    assert tab.live_tracks() == 0


def test_stop_takes_back_speech_that_waits_for_the_gateway(tab, wire):
    wire.cut()
    tab.press("Talk")
    expect(tab.advice).to_contain_text("speech will be sent")
    tab.press("Talk")

    tab.press("Stop")

    expect(tab.advice).to_have_text("The gateway cannot be reached. Is `segue up` running?")


def test_the_camera_sends_frames_that_replace_each_other(tab):
    tab.press("Camera")
    tab.until("probe.sessions[0]?.received.some((event) => event.type === 'conversation.item.deleted')")
    expect(tab.notice).to_be_hidden()
    expect(tab.entries).to_have_count(0)
