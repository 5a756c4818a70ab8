"""Clients that talk to a release without a break, and keep count of what they lose."""

import base64
import collections
import contextlib
import itertools
import json
import threading

import grpc
import websockets
from samples import BYTES_PER_MS, CAPITAL, COLOUR, data_url, plain_picture, silence, spoken
from stubs import gateway, gateway_services
from websockets.sync.client import connect

SERVICE_RESTART = 1012


class Listeners:
    """Over HTTP, gRPC and a live session. Each keeps its connection, and hears a reply before it asks again."""

    def __init__(self, release):
        self.release = release
        self.answered = collections.Counter()
        self.lost = []
        self.reconnections = 0
        self._stopping = threading.Event()
        self._question = silence(300) + spoken(release.client(), CAPITAL) + silence(1500)
        kinds = (self._over_http, self._over_grpc, self._live)
        self._threads = [threading.Thread(target=self._keep_talking, args=[kind]) for kind in kinds]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def have_all_talked_since(self, answered):
        return len(self.answered - answered) == len(self._threads)

    def _keep_talking(self, kind):
        while not self._stopping.is_set():
            try:
                with contextlib.closing(kind()) as replies:
                    for audio_bytes in replies:
                        assert audio_bytes > 0, "The reply had no sound."
                        self.answered[kind.__name__.strip("_")] += 1
                        if self._stopping.wait(audio_bytes / BYTES_PER_MS / 1000):
                            return
            except Exception as error:
                self.lost.append(f"{kind.__name__}: {error!r}")
                self._stopping.wait(1)

    def _over_http(self):
        client = self.release.client()
        picture = {"type": "image_url", "image_url": {"url": data_url(plain_picture("red"))}}
        for content in itertools.cycle(["Say something about the sea.", [picture, {"type": "text", "text": COLOUR}]]):
            stream = client.chat.completions.create(
                model="any",
                messages=[{"role": "user", "content": content}],
                modalities=["text", "audio"],
                max_tokens=24,
                temperature=0,
                stream=True,
            )
            choices = [choice.to_dict() for chunk in stream for choice in chunk.choices]
            assert choices[-1]["finish_reason"] in ("stop", "length")
            yield sum(len(base64.b64decode(each["delta"].get("audio", {}).get("data", ""))) for each in choices)

    def _over_grpc(self):
        request = gateway.GenerateRequest(
            conversation={"messages": [{"parts": [{"text": "Say something about the moon."}]}]},
            sampling={"max_new_tokens": 24, "temperature": 0},
            voice={},
        )
        key = [("authorization", f"Bearer {self.release.key}")]
        with grpc.insecure_channel(f"{self.release.address}:9090") as channel:
            stub = gateway_services.GatewayServiceStub(channel)
            while True:
                events = list(stub.Generate(request, metadata=key, timeout=120))
                assert not events[-1].end.HasField("failure"), events[-1]
                yield sum(len(event.audio.pcm) for event in events)

    def _live(self):
        """A session may end only with the code to reconnect, and only before it has begun to hear a question."""
        key = {"Authorization": f"Bearer {self.release.key}"}
        with connect(f"ws://{self.release.address}:8080/v1/realtime", additional_headers=key, max_queue=None) as socket:
            socket.send(json.dumps({"type": "session.update", "session": {"max_output_tokens": 24, "seed": 1}}))
            while True:
                events = []
                try:
                    self._take_a_turn(socket, events)
                except websockets.ConnectionClosed:
                    assert socket.close_code == SERVICE_RESTART, (socket.close_code, events)
                    assert not any(event["type"].endswith("speech_started") for event in events), events
                    self.reconnections += 1
                    return
                assert not any(event["type"] == "error" for event in events), events
                assert events[-1]["response"]["status"] in ("completed", "incomplete"), events[-1]
                deltas = (event["delta"] for event in events if event["type"] == "response.output_audio.delta")
                yield sum(len(base64.b64decode(delta)) for delta in deltas)

    def _take_a_turn(self, socket, events):
        """Speaks in real time, and then stays silent until the reply is whole."""
        step = 100 * BYTES_PER_MS
        for start in range(0, 1200 * step, step):
            audio = self._question[start : start + step] or silence(100)
            with contextlib.suppress(websockets.ConnectionClosed):
                socket.send(
                    json.dumps({"type": "input_audio_buffer.append", "audio": base64.b64encode(audio).decode()})
                )
            with contextlib.suppress(TimeoutError):
                while True:
                    events.append(json.loads(socket.recv(timeout=0.1)))
                    if events[-1]["type"] == "response.done" and events[-1]["response"]["status"] != "cancelled":
                        return
        raise TimeoutError(f"No reply came in two minutes: {events}")
