"""A gateway of the tests' own: over HTTPS, behind a team's key, with two pipelines, and restarted.

The shared mesh stands in for the servers behind its thinker and its talker.
"""

import contextlib
import io
import os
import re
import ssl
import subprocess
import urllib.request

import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect
from processes import free_port, running, until_it_answers
from samples import CAPITAL, ROOT, plain_picture
from tab import WORDS
from wire import Wire

GREETING = "Welcome."


class Gateway:
    def __init__(self, folder, upstream):
        self.upstream = upstream
        self.folder, self.port, self.stack = folder, free_port(), contextlib.ExitStack()
        self.address = f"https://127.0.0.1:{self.port}/"
        external = {"base_url": f"http://{upstream.address}/v1", "model": "omni"}
        thinker = {"name": "external.openai.v1", **external}
        talker = {"name": "external.openai.talker.v1", "voices": ["nova", "onyx"], **external}
        config = {
            "gateway": {"liveness_timeout": 15, "keys_file": "keys.yaml", "max_request_bytes": "1MiB"},
            "stages": [{"backend": thinker}, {"backend": talker}],
            "pipelines": [{"name": "shop", "stages": [0, 1], "greeting": GREETING}, {"name": "desk", "stages": [0]}],
        }
        (folder / "deploy.yaml").write_text(yaml.dump(config))
        made = subprocess.run([ROOT / "segue", "key", "till"], capture_output=True, text=True, check=True)
        (folder / "keys.yaml").write_text("keys:\n" + made.stdout)
        self.key = made.stderr.split()[-1]
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=segue -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", "tls.key", "-out", "tls.crt"]
        subprocess.run(["openssl", *request.split(), *files], cwd=folder, capture_output=True, check=True)

    def start(self):
        command = [ROOT / "segue", "up", "--config=deploy.yaml", f"--port={self.port}", "--grpc-port=0"]
        tls = {"SEGUE_TLS_CERT": str(self.folder / "tls.crt"), "SEGUE_TLS_KEY": str(self.folder / "tls.key")}
        self.process = self.stack.enter_context(running(command, self.folder / "log", tls, self.folder))

    def await_health(self):
        trust = ssl.create_default_context(cafile=self.folder / "tls.crt")
        until_it_answers(lambda: urllib.request.urlopen(self.address + "health", context=trust), self.process)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Wire(os.environ["SEGUE_HTTP"]) as upstream:
        gateway = Gateway(tmp_path_factory.mktemp("gateway"), upstream)
        with gateway.stack:
            gateway.start()
            gateway.await_health()
            yield gateway


@pytest.fixture
def tab(gateway, open_tab):
    tab = open_tab(gateway.address)
    give_key(tab, "needs its API key", gateway.key)
    expect(tab.status).to_have_text("Ready")
    return tab


def give_key(tab, prompt, key):
    field = tab.page.get_by_label(prompt)
    expect(field).to_be_focused()
    field.fill(key)
    field.press("Enter")


def test_the_key_is_asked_for_until_it_is_right_and_stays_in_its_tab(gateway, open_tab):
    tab = open_tab(gateway.address)
    give_key(tab, "needs its API key", "ключ")
    expect(tab.page.get_by_label("a browser cannot send")).to_be_visible()
    tab.page.reload()
    give_key(tab, "a browser cannot send", "wrong")
    expect(tab.status).to_have_text("Locked")
    expect(tab.advice).to_be_hidden()
    give_key(tab, "refused that API key", gateway.key)
    expect(tab.message).to_be_focused()

    tab.page.reload()
    expect(tab.page.locator("#replicas li")).to_have_text(["thinkerready", "talkerready"])
    expect(tab.page.get_by_text("Memory ledger")).to_be_hidden()
    assert gateway.key not in str(tab.page.context.storage_state(indexed_db=True))
    expect(open_tab(gateway.address).status).to_have_text("Locked")


def test_the_settings_shape_the_session_and_the_conversation_moves_to_another_pipeline(tab):
    expect(tab.page.get_by_label("Voice").get_by_role("option")).to_have_text(["nova", "onyx"])
    tab.page.get_by_label("Voice").select_option("onyx")
    tab.page.get_by_label("Speed").fill("1.5")
    tab.page.get_by_label("Instructions").fill("Be brief.")
    tab.send(CAPITAL)
    expect(tab.page.locator(".whole .said")).to_have_text([GREETING, re.compile("Paris")])
    session = tab.received("session.updated")[-1]["session"]
    output = session["audio"]["output"]
    assert (session["instructions"], output["voice"], output["speed"]) == ("Be brief.", "onyx", 1.5)

    tab.page.get_by_label("Pipeline").select_option("desk")
    expect(tab.page.get_by_label("Voice")).to_be_disabled()
    assert WORDS.search(tab.ask("Say hello."))
    session = tab.received("session.updated")[-1]["session"]
    assert (session["model"], session["instructions"]) == ("desk", "Be brief.")
    assert tab.history()[0] == ("user", CAPITAL)


def test_what_a_pipeline_cannot_take_is_refused_and_the_conversation_goes_on(tab, client):
    tab.page.get_by_label("Pipeline").select_option("desk")
    noise = io.BytesIO()
    Image.effect_noise((1400, 1400), 100).save(noise, "JPEG")
    tab.attach(("noise.jpg", "image/jpeg", noise.getvalue()), ("red.jpg", "image/jpeg", plain_picture("red")))
    expect(tab.photos).to_have_text([re.compile("Not sent.*at most 1048576 bytes"), re.compile("Not sent.*vision")])

    tab.press("Camera")
    expect(tab.notice).to_contain_text("vision")
    tab.expect_pressed("Camera", False)

    tab.ramble(client, "Hello.", "Hello.", "Hello.")
    tab.conclude()
    expect(tab.page.locator(".failed").first).to_contain_text("transcriber")

    assert "Paris" in tab.ask(CAPITAL)


def test_a_question_waits_for_a_thinker_that_is_down(tab, gateway):
    tab.page.get_by_label("Pipeline").select_option("desk")
    gateway.upstream.cut()
    tab.send(CAPITAL)
    expect(tab.status).to_have_text("Reconnecting")

    gateway.upstream.mend()

    assert "Paris" in tab.answer()
    expect(tab.replies).to_have_count(1)
    gateway.await_health()


def test_a_conversation_goes_on_through_a_restart_without_a_second_greeting(tab, gateway):
    fact, question = "My name is Margaret. Say hello.", "What is my name?"
    tab.press("Mute")
    tab.send(fact)
    expect(tab.page.locator(".reply.whole")).to_have_count(2)
    tab.press("Mute")
    tab.press("Talk")
    expect(tab.status).to_have_text("Listening")

    gateway.stop()
    expect(tab.status).to_have_text("Offline")
    tab.send(question)
    gateway.start()

    gateway.await_health()
    assert "Margaret" in tab.answer()
    expect(tab.replies).to_have_count(3)
    expect(tab.status).to_have_text("Listening")
    expect(tab.page.get_by_role("alert")).to_have_count(0)
