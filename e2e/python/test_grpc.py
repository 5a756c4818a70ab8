"""The gRPC contract on the real models, through grpcurl and a client generated from the protos."""

import importlib
import json
import os
import queue
import subprocess
import sys
from types import SimpleNamespace

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from samples import CAPITAL, ROOT, silence, spoken

QUESTION = {"conversation": {"messages": [{"parts": [{"text": CAPITAL}]}]}, "sampling": {"temperature": 0}}


@pytest.fixture(scope="module")
def segue(tmp_path_factory):
    out, protos = tmp_path_factory.mktemp("generated"), ROOT / "proto/src/main/proto"
    options = [f"-I{protos}", f"--python_out={out}", f"--grpc_python_out={out}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, *protos.rglob("*.proto")], check=True)
    sys.path.append(str(out))
    with grpc.insecure_channel(os.environ["SEGUE_GRPC"]) as channel:
        stub = importlib.import_module("segue.v1.gateway_pb2_grpc").GatewayServiceStub(channel)
        yield SimpleNamespace(stub=stub, messages=importlib.import_module("segue.v1.gateway_pb2"))


def test_grpcurl_needs_only_reflection():
    def call(method, request):
        command = ["grpcurl", "-plaintext", "-d", json.dumps(request), os.environ["SEGUE_GRPC"], method]
        return subprocess.check_output(command, text=True)

    assert '"SERVING"' in call("grpc.health.v1.Health/Check", {})
    assert "Paris" in call("segue.v1.GatewayService/Generate", QUESTION)


def test_pythons_reflection_client_finds_the_service():
    with grpc.insecure_channel(os.environ["SEGUE_GRPC"]) as channel:
        assert "segue.v1.GatewayService" in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_a_reply_has_gapless_events_and_one_end(segue):
    events = list(segue.stub.Generate(segue.messages.GenerateRequest(**QUESTION, request_id="py", voice={})))
    assert [(event.request_id, event.seq) for event in events] == [("py", seq) for seq in range(len(events))]
    assert [event.HasField("end") for event in events].index(True) == len(events) - 1
    assert [word.text for event in events for word in event.audio.words] == ["Paris."]


def test_two_spoken_turns_with_an_interruption(segue, client):
    first, second = (spoken(client, text) for text in ("Tell me a long story about a lighthouse.", CAPITAL))
    commands, seen = queue.Queue(), []
    events = segue.stub.Converse(iter(commands.get, None), timeout=120)

    def send(**command):
        commands.put(segue.messages.ConverseRequest(**command))

    def until(kind):
        for event in events:
            assert not event.HasField("refused"), event
            seen.append(event)
            if event.HasField(kind):
                return getattr(event, kind)

    send(configure={"sampling": {"temperature": 0}, "turn_detection": {"silence_duration_ms": 800}})
    send(audio=silence(300) + first + silence(1000))
    assert "story" in until("heard").transcript.text
    words = []
    while len(words) < 4:
        words += until("piece").audio.words
    story = seen[-1]

    send(audio=second)
    assert until("reply_ended").interrupted
    ended = len(seen)
    send(truncate={"item_id": story.piece.item_id, "audio_end_ms": int(words[1].start_s * 1000) + 2})
    while (cut := until("truncated")).by_clock:
        pass
    assert cut.text.split() == [word.text for word in words[:2]]

    send(audio=silence(1000))
    commands.put(None)
    assert "Paris" in until("reply_ended").items[0].item.message.parts[0].text
    assert story.request_id not in {event.request_id for event in seen[ended:]}
    assert not list(events)
