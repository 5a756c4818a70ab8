"""The web page on the real models, in headless Chromium, through a wire that a test can stall or cut."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from tab import Tab
from wire import Wire

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """Chromium's fake microphone plays this file once each time that it is opened."""
    return tmp_path_factory.mktemp("page") / "microphone.wav"


@pytest.fixture(scope="session")
def browser(recording):
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={recording}%noloop"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*flags, "--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def open_tab(browser, recording):
    """Opens the page at an address. Afterwards no script may have thrown, or broken the page's policy."""
    recording.unlink(missing_ok=True)
    with browser.new_context(permissions=["microphone", "camera"], ignore_https_errors=True) as context:
        context.set_default_timeout(60_000)
        faults = []
        context.on("weberror", lambda thrown: faults.append(thrown.error.stack))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield lambda address: Tab(context.new_page(), address)
        assert not faults


@pytest.fixture
def wire():
    with Wire(os.environ["SEGUE_HTTP"]) as wire:
        yield wire


@pytest.fixture
def tab(wire, open_tab):
    tab = open_tab(f"http://{wire.address}/")
    expect(tab.status).to_have_text("Ready")
    return tab
