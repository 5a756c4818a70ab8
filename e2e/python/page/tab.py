"""One tab with the page in it, as a user sees and works it."""

import base64
import re
from pathlib import Path

from playwright.sync_api import expect
from samples import silence, spoken, wav

STORY = "Tell me a long story about a lighthouse."
WORDS = re.compile(r"\w")


class Tab:
    def __init__(self, page, address):
        self.page = page
        self.status = page.get_by_role("status")
        self.notice = page.locator("#notice")
        self.advice = page.locator("#mesh-notice")
        self.message = page.get_by_label("Message")
        self.entries = page.locator(".entry")
        self.questions = page.locator(".question")
        self.photos = page.locator(".photo")
        self.replies = page.locator(".reply")
        self.word = page.locator(".live mark")
        page.add_init_script(path=Path(__file__).with_name("probe.js"))
        page.goto(address)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def expect_pressed(self, name, pressed):
        expect(self.button(name)).to_have_attribute("aria-pressed", str(pressed).lower())

    def send(self, text):
        self.message.fill(text)
        self.message.press("Enter")

    def ask(self, text):
        """Returns the words of the whole answer."""
        self.send(text)
        return self.answer()

    def answer(self):
        """The words of the reply that ends the log, once it is whole."""
        return self.page.locator(".reply.whole:last-child .said").inner_text()

    def begin_story(self):
        self.send(STORY)
        expect(self.page.locator(".live .said")).to_have_text(WORDS)

    def attach(self, *files):
        """Each is a name, a type and its bytes."""
        self.page.set_input_files("#file", [{"name": n, "mimeType": kind, "buffer": data} for n, kind, data in files])

    def ramble(self, client, opening, filler, closing):
        """Presses Talk, and holds one turn open for however long the test takes, by repeating the filler."""
        sounds = [wav(silence(200) + spoken(client, text)) for text in (opening, filler, closing)]
        self.page.evaluate("(sounds) => probe.ramble(...sounds)", [base64.b64encode(s).decode() for s in sounds])

    def conclude(self):
        """Says the closing words, and turns Talk off with their last sample."""
        self.page.evaluate("probe.conclude()")

    def until(self, condition):
        """Waits for an expression in JavaScript. The page's policy forbids the eval that wait_for_function uses."""
        self.page.evaluate(f"probe.until(() => {condition})")

    def sessions(self):
        """Those since the page was loaded, each with its events but for audio."""
        return self.page.evaluate("probe.sessions")

    def received(self, kind):
        return [event for event in self.sessions()[-1]["received"] if event["type"] == kind]

    def history(self):
        """What the latest session was given, as pairs of a role and its text, or "picture"."""
        items = [event["item"] for event in self.sessions()[-1]["sent"] if event["type"] == "conversation.item.create"]
        return [(item["role"], item["content"][0].get("text", "picture")) for item in items]

    def live_tracks(self):
        return self.page.evaluate("probe.tracks.filter((track) => track.readyState === 'live').length")
