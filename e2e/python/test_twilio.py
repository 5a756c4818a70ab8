"""The example bridge, between the real mesh and a mock of Twilio's media stream."""

import base64
import json
import os
import subprocess
import sys

import pytest
from samples import ROOT
from test_realtime import LONG_GREETING, Call
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

QUIET_SECOND = b"\xff" * 8000


@pytest.fixture(scope="module")
def bridge():
    segue = f"--segue=ws://{os.environ['SEGUE_HTTP']}/v1/realtime"
    command = [sys.executable, ROOT / "examples/twilio_bridge.py", "--port=0", segue, "--greeting", LONG_GREETING]
    with subprocess.Popen(
        command, env=os.environ | {"BRIDGE_TOKEN": "secret"}, stdout=subprocess.PIPE, text=True
    ) as process:
        yield "ws://127.0.0.1:" + process.stdout.readline().split()[-1]
        process.terminate()
        assert process.stdout.read() == ""


def in_mu_law(client, text):
    with client.realtime.connect(model="any") as connection:
        connection.session.update(session={"type": "realtime", "output_audio_format": "g711_ulaw"})
        call = Call(connection)
        return call.audio(call.greet(text))


def until(phone, kind):
    while (message := json.loads(phone.recv(60)))["event"] != kind:
        assert message["streamSid"] == "MZ1"
    return message


def test_a_caller_who_cuts_in_clears_the_greeting_and_is_answered(client, bridge):
    speech = QUIET_SECOND + in_mu_law(client, "Stop. What is the capital of France?") + 3 * QUIET_SECOND
    with connect(bridge + "/secret") as phone:
        phone.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        phone.send(json.dumps({"event": "start", "streamSid": "MZ1", "start": {"streamSid": "MZ1"}}))
        greeting = [until(phone, "mark") for _ in range(10)]
        for played in greeting[:5]:
            phone.send(json.dumps(played))
        for start in range(0, len(speech), 160):
            media = {"track": "inbound", "payload": base64.b64encode(speech[start : start + 160]).decode()}
            phone.send(json.dumps({"event": "media", "streamSid": "MZ1", "media": media}))

        until(phone, "clear")

        assert base64.b64decode(until(phone, "media")["media"]["payload"])
        name = until(phone, "mark")["mark"]["name"]
        assert name.endswith(", 0)")
        assert name != greeting[0]["mark"]["name"]
        phone.send(json.dumps({"event": "stop", "streamSid": "MZ1"}))


def test_a_stream_without_the_token_is_turned_away(bridge):
    with connect(bridge + "/guess") as phone, pytest.raises(ConnectionClosed, match="1008"):
        phone.recv(60)
