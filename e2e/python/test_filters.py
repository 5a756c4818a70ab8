"""The example filters in a mesh of two pipelines, whose thinkers differ and which share a transcriber and a talker.

The shared mesh stands in for an external server, and a last filter sees what the thinker is about to.
"""

import base64
import contextlib
import os
import re
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import openai
import pytest
import yaml
from grpc_health.v1 import health, health_pb2_grpc
from processes import free_port, running, until_it_answers
from samples import CAPITAL, ROOT, SKY, assert_says, spoken, wav
from stubs import PROTOS, filter_services, filters, gateway, gateway_services
from test_realtime import Call

EXAMPLES = ROOT / "examples/filters"
CARD = "My card number is 4 9 2 7, 5 8 1 3, 6 2 7 4, 9 3 8 5. Please keep it."
# What is left of a number, however it is transcribed.
DIGITS = re.compile(r"\d|four|nine|seven|eight", re.IGNORECASE)


class Witness:
    def __init__(self):
        self.texts = []

    def Filter(self, requests, context):
        for request in requests:
            self.texts += [part.text for message in request.conversation.messages for part in message.parts]
            yield filters.FilterResponse()


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    folder, witness = tmp_path_factory.mktemp("filters"), Witness()
    http, rpc, redactor, retriever = (free_port() for _ in range(4))
    server = grpc.server(ThreadPoolExecutor(8))
    filter_services.add_FilterServiceServicer_to_server(witness, server)
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    ports = [redactor, retriever, server.add_insecure_port("127.0.0.1:0")]
    server.start()

    external = {"base_url": f"http://{os.environ['SEGUE_HTTP']}/v1", "model": "omni"}
    names = ["external.openai.transcriber.v1", "external.openai.v1", "llamacpp.text.v1", "external.openai.talker.v1"]
    stages = [{"backend": {"name": name, **(external if "external" in name else {})}} for name in names]
    before = {"name": "external.filter.v1", "at": "before_thinker", "timeout": 30}
    config = {
        "gateway": {"liveness_timeout": 15, "keys_file": "keys.yaml"},
        "stages": stages + [{"backend": before, "endpoint": f"127.0.0.1:{port}"} for port in ports],
        "pipelines": [
            {"name": "shop", "stages": [0, 4, 5, 6, 2, 3], "sampling": {"temperature": 0, "max_new_tokens": 24}},
            {"name": "guide", "stages": [0, 1, 3], "sampling": {"temperature": 0}},
        ],
    }
    (folder / "deploy.yaml").write_text(yaml.dump(config))
    made = subprocess.run([ROOT / "segue", "key", "till"], capture_output=True, text=True, check=True)
    (folder / "keys.yaml").write_text("keys:\n" + made.stdout)
    key = made.stderr.split()[-1]

    commands = {
        "redactor": [sys.executable, EXAMPLES / "redact_cards.py", f"127.0.0.1:{redactor}"],
        "retriever": [sys.executable, EXAMPLES / "retrieve.py", f"127.0.0.1:{retriever}", EXAMPLES / "documents"],
        "segue": [ROOT / "segue", "up", f"--config={folder}/deploy.yaml", f"--port={http}", f"--grpc-port={rpc}"],
    }
    with contextlib.ExitStack() as stack:
        stack.callback(server.stop, 0)
        env = {"PYTHONPATH": str(PROTOS)}
        started = [stack.enter_context(running(words, folder / name, env)) for name, words in commands.items()]
        until_it_answers(lambda: urllib.request.urlopen(f"http://127.0.0.1:{http}/health"), *started)
        client = openai.OpenAI(base_url=f"http://127.0.0.1:{http}/v1", api_key=key, max_retries=0)
        yield SimpleNamespace(client=client, key=key, grpc=f"127.0.0.1:{rpc}", seen=witness.texts)


@pytest.fixture
def card(client, mesh):
    """The recording. Afterwards, the thinker must have been given its words without the number."""
    mesh.seen.clear()
    yield spoken(client, CARD)
    assert any("[card number]" in text for text in mesh.seen)
    assert not [text for text in mesh.seen if "card" in text.lower() and DIGITS.search(text)]


def chat(mesh, model, content, **options):
    return mesh.client.chat.completions.create(model=model, messages=[{"role": "user", "content": content}], **options)


def is_redacted(text):
    return "[card number]" in text and not DIGITS.search(text)


def test_a_spoken_card_number_over_http(mesh, card):
    sound = {"format": "wav", "data": base64.b64encode(wav(card)).decode()}
    (heard,) = chat(mesh, "shop", [{"type": "input_audio", "input_audio": sound}]).segue["heard"]
    (unfiltered,) = chat(mesh, "guide", [{"type": "input_audio", "input_audio": sound}], max_tokens=1).segue["heard"]
    assert is_redacted(heard)
    assert len(DIGITS.findall(unfiltered)) > 8


def test_a_spoken_card_number_over_grpc(mesh, card):
    conversation = {"messages": [{"parts": [{"recording": {"file": wav(card)}}]}]}
    with grpc.insecure_channel(mesh.grpc) as channel:
        request = gateway.GenerateRequest(model="shop", conversation=conversation)
        stub = gateway_services.GatewayServiceStub(channel)
        *_, last = stub.Generate(request, metadata=[("authorization", f"Bearer {mesh.key}")])
    assert is_redacted(last.end.transcripts[0].text)


def test_a_spoken_card_number_over_realtime(mesh, card):
    with mesh.client.realtime.connect(model="shop") as connection:
        call = Call(connection)
        call.say(card)
        heard = call.until("conversation.item.input_audio_transcription.completed")
        assert call.reply()["status"] != "failed"
        connection.conversation.item.retrieve(item_id=heard["item_id"])
        (kept,) = call.until("conversation.item.retrieved")["item"]["content"]
    assert is_redacted(heard["transcript"])
    assert is_redacted(kept["transcript"])


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Use 4927-5813-6274-9385 now", "Use [card number] now"),
        ("It is Forty nine, twenty-seven, fifty eight, one three.", "It is [card number]."),
        ('Someone "AND NOT (order 48217)', 'Someone "AND NOT (order 48217)'),
    ],
)
def test_what_counts_as_a_card_number(mesh, said, shown):
    chat(mesh, "shop", said, max_tokens=1)
    assert mesh.seen[-1] == shown


def test_the_thinker_answers_from_a_retrieved_paragraph(mesh):
    mesh.seen.clear()
    reply = chat(mesh, "shop", "How many days does delivery take?").choices[0].message.content
    assert mesh.seen[0].startswith("Facts: Delivery takes three working days")
    assert re.search("three|3", reply, re.IGNORECASE)


def test_two_thinkers_share_the_talker(mesh, client):
    assert [model.id for model in mesh.client.models.list()] == ["shop", "guide"]
    for name, stages in {"shop": [2, 3, 4, 5, 6], "guide": [1, 3]}.items():
        reply = chat(mesh, name, SKY, modalities=["text", "audio"], max_tokens=24, seed=1)
        speech = reply.choices[0].message.audio
        assert_says(client, base64.b64decode(speech.data), speech.transcript)
        assert [each["stage_id"] for each in reply.segue["stage_times"]] == stages


def test_ask_picks_a_pipeline(mesh):
    def ask(name):
        command = [ROOT / "segue", "ask", "--server", mesh.grpc, "--pipeline", name, CAPITAL]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SEGUE_API_KEY": mesh.key})

    mesh.seen.clear()
    assert "Paris" in ask("guide").stdout
    assert not mesh.seen
    assert "There are [shop, guide]" in ask("gide").stderr


def test_the_examples_stay_short_and_their_config_is_valid():
    assert [len(file.read_text().splitlines()) < 60 for file in EXAMPLES.glob("*.py")] == [True, True]
    subprocess.run([ROOT / "segue", "up", "--dry-run", "--config", EXAMPLES / "deploy.yaml"], check=True)
