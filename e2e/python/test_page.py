"""The web page on the real models, in headless Chromium with a file for a microphone."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from samples import CAPITAL, COLOUR, plain_picture, silence, spoken, wav

expect.set_options(timeout=60_000)

FAKE_DEVICES = ["--use-fake-device-for-media-stream", "--disable-gpu", "--disable-quic"]

# Makes replies repeat, and keeps a gap in the fake microphone of a busy machine from ending a turn.
STEADY_SESSIONS = """
WebSocket = class extends WebSocket {
  constructor(...args) {
    super(...args);
    const session = {temperature: 0, audio: {input: {turn_detection: {silence_duration_ms: 1500}}}};
    this.addEventListener("open", () => this.send(JSON.stringify({type: "session.update", session})));
  }
};"""


@pytest.fixture
def microphone(tmp_path):
    """Chromium plays this file once each time that the microphone is opened."""
    return tmp_path / "microphone.wav"


@pytest.fixture
def page(microphone):
    with sync_playwright() as playwright:
        flags = [*FAKE_DEVICES, f"--use-file-for-fake-audio-capture={microphone}%noloop"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(permissions=["microphone", "camera"])
        page.add_init_script(STEADY_SESSIONS)
        faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(f"http://{os.environ['SEGUE_HTTP']}/")
        yield page
        assert not faults


def test_two_spoken_turns_with_an_interruption(page, client, microphone):
    first, second = (spoken(client, text) for text in ("Tell me a long story about a lighthouse.", CAPITAL))

    def say(pcm):
        microphone.write_bytes(wav(silence(700) + pcm + silence(2000)))
        page.get_by_role("button", name="Talk").click()

    say(first)
    expect(page.locator(".question")).to_contain_text("story")
    story = page.locator(".reply").first
    expect(story.locator("mark")).to_have_text(re.compile(r"\w"))

    page.get_by_role("button", name="Talk").click()
    say(second)
    expect(story).to_have_class(re.compile("cut"))
    expect(story.locator(".said")).to_have_text(re.compile(r"\w"))
    expect(page.locator(".question").last).to_contain_text("France")
    expect(page.locator(".reply").nth(1).locator(".said")).to_have_text(re.compile(r"\w"))
    expect(page.locator(".timeline").nth(1)).to_contain_text(re.compile("voice wait.*transcriber.*thinker.*talker"))


def test_a_reply_is_stopped_from_the_keyboard(page):
    page.get_by_label("Message").fill("Tell me a long story about a lighthouse.")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(re.compile(r"\w"))

    page.keyboard.press("Escape")

    expect(page.locator(".cut .ahead")).to_be_attached()
    expect(page.get_by_role("button", name="Stop")).to_be_disabled()


def test_a_photo_and_a_typed_question_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_input_files("#file", {"name": "red.jpg", "mimeType": "image/jpeg", "buffer": plain_picture("red")})
    expect(page.get_by_alt_text("Your photo")).to_be_visible()
    page.get_by_label("Message").fill(COLOUR + " <b>")
    page.keyboard.press("Enter")

    expect(page.locator(".question")).to_have_text(COLOUR + " <b>")
    expect(page.locator(".words")).to_contain_text(re.compile("[Rr]ed"))
    expect(page.locator("#replicas li")).to_have_count(4)
    expect(page.locator("#ledger")).to_contain_text("host_ram")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_camera_sends_frames(page):
    with page.expect_websocket() as opened:
        page.get_by_role("button", name="Camera").click()
    opened.value.wait_for_event("framereceived", lambda frame: "conversation.item.deleted" in frame)
    expect(page.locator("#notice")).to_be_hidden()


def test_it_says_what_is_wrong(page):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    page.get_by_role("button", name="Talk").click()
    expect(page.locator("#notice")).to_contain_text("microphone was denied")

    page.route("**/health", lambda route: route.fulfill(status=503, json={"error": {"message": "No talker."}}))
    expect(page.locator("#mesh-notice")).to_have_text("The mesh is not ready yet. No talker.")

    def guard(route):
        known = route.request.headers.get("authorization") == "Bearer sesame"
        route.continue_() if known else route.fulfill(status=401, json={})

    page.route("**/segue/status", guard)
    page.get_by_label("needs its API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#key-form")).to_be_hidden()
