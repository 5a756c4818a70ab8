"""A Realtime session as a benchmark's caller has it: an open microphone, and every event with its time."""

import base64
import json
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from compare import silence_before
from mesh import RATE, Json, Mesh
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

PIECE_S = 0.02
AUDIO = "response.output_audio.delta"
TIMER: Json = {"type": "server_vad", "silence_duration_ms": 500}
SEMANTIC: Json = {"type": "semantic_vad"}


def loud_span(pcm: bytes) -> tuple[float, float]:
    """The times of the first and the last spoken sample."""
    loud = np.flatnonzero(np.abs(np.frombuffer(pcm, "<i2").astype(int)) > 500)
    return int(loud[0]) / RATE, int(loud[-1]) / RATE


def quiet(seconds: float) -> bytes:
    return bytes(2 * int(seconds * RATE))


class Call:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.events: list[Json] = []
        self.arrived: queue.Queue[Json] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, kind: str, **fields: object) -> None:
        self.socket.send(json.dumps({"type": kind, **fields}))

    def play(self, audio: bytes, bytes_per_s: int = 2 * RATE) -> float:
        """Sends audio in real time, and returns when its first sample was recorded."""
        began, step = time.perf_counter(), int(PIECE_S * bytes_per_s)
        for start in range(0, len(audio), step):
            piece = audio[start : start + step]
            time.sleep(max(0, began + (start + len(piece)) / bytes_per_s - time.perf_counter()))
            self.send("input_audio_buffer.append", audio=base64.b64encode(piece).decode())
        return began

    def until(self, kind: str) -> Json:
        while True:
            self.events.append(event := self.arrived.get(timeout=120))
            if event["type"] == "error":
                raise RuntimeError(event["error"]["message"])
            if event["type"] == kind:
                return event

    def seen(self, kind: str) -> list[Json]:
        """Among everything that the audio so far has caused."""
        self.send("session.update", session={})
        self.until("session.updated")
        return [event for event in self.events if event["type"] == kind]

    def reply(self) -> tuple[bytes, float]:
        """The next spoken reply, and the earliest time at which its voice could begin and never run dry."""
        start, pcm = 0.0, b""
        while not pcm:
            known = len(self.events)
            self.until("response.done")
            for event in self.events[known:]:
                if event["type"] == AUDIO:
                    start = max(start, event["at"] - len(pcm) / (2 * RATE))
                    pcm += base64.b64decode(event["delta"])
        return pcm, start + silence_before(pcm)

    def voice_wait(self, question: bytes) -> float:
        began = self.play(question + quiet(1.5))
        return self.reply()[1] - began - loud_span(question)[1]

    def _read(self) -> None:
        with suppress(ConnectionClosed):
            for message in self.socket:
                at = time.perf_counter()
                self.arrived.put(json.loads(message) | {"at": at})


@contextmanager
def called(mesh: Mesh, **settings: object) -> Iterator[Call]:
    with connect(
        mesh.url.replace("http", "ws", 1) + "/v1/realtime?segue_events=true", compression=None, max_size=None
    ) as socket:
        call = Call(socket)
        call.send("session.update", session={"temperature": 0, "max_output_tokens": 30} | settings)
        call.until("session.updated")
        yield call
