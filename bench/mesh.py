"""What the benchmarks share: a running mesh's routes, and inputs that no cache has seen."""

import base64
import io
import json
import math
import os
import time
import urllib.request
import uuid
import wave
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Json = dict[str, Any]
RATE = 24000
STORY = "We left the house early in the morning. The road went past a farm and over a small bridge. "
COUNTING = "List all the numbers from 1 to 200, separated by commas."


class Mesh:
    """A gateway's HTTP side, given as http://HOST:PORT."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def status(self) -> Json:
        with urllib.request.urlopen(self.url + "/segue/status") as response:
            status: Json = json.load(response)
        return status

    def is_healthy(self) -> bool:
        try:
            urllib.request.urlopen(self.url + "/health").close()
        except OSError:
            return False
        return True

    def await_status(self, condition: Callable[[Json], bool], timeout_s: float = 60) -> Json:
        deadline = time.monotonic() + timeout_s
        while not condition(status := self.status()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The mesh did not reach the awaited state: {status}")
            time.sleep(0.02)
        return status

    def abort(self, request_id: str) -> float:
        """Returns the seconds until the acknowledgement."""
        began = time.perf_counter()
        self._post(f"/segue/requests/{request_id}/abort", {}).close()
        return time.perf_counter() - began

    def chat(self, parts: list[Json], request_id: str, spoken: bool = True, **options: Any) -> Iterator[Json]:
        """Yields each streamed choice. A failure in mid-stream raises."""
        body = {"model": "any", "messages": [{"role": "user", "content": parts}], "stream": True, "temperature": 0}
        if spoken:
            body |= {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "pcm16"}}
        with self._post("/v1/chat/completions", body | options, request_id) as response:
            for line in response:
                if line.startswith(b"data:") and b"[DONE]" not in line[:14]:
                    chunk = json.loads(line[5:])
                    if "error" in chunk:
                        raise RuntimeError(chunk["error"]["message"])
                    yield from chunk["choices"]

    def voices(self) -> list[str]:
        with urllib.request.urlopen(self.url + "/v1/audio/voices") as response:
            return [voice["id"] for voice in json.load(response)["voices"]]

    def speech(self, text: str, voice: str) -> Any:
        """The response, whose PCM can be read as it comes."""
        return self._post("/v1/audio/speech", {"model": "any", "voice": voice, "input": text, "response_format": "pcm"})

    def say(self, text: str, voice: str = "alloy") -> bytes:
        with self.speech(text, voice) as response:
            return bytes(response.read())

    def recording(self, text: str, repeats: int = 1) -> Json:
        """A message part in which the server itself says the text."""
        return part_of(self.say(text) * repeats)

    def transcribe(self, file: bytes) -> str:
        mark = uuid.uuid4().hex.encode()
        head = b'Content-Disposition: form-data; name="file"; filename="clip"'
        form = b"--%s\r\n%s\r\n\r\n%s\r\n--%s--\r\n" % (mark, head, file, mark)
        kind = {"Content-Type": "multipart/form-data; boundary=" + mark.decode()}
        with urllib.request.urlopen(urllib.request.Request(self.url + "/v1/audio/transcriptions", form, kind)) as reply:
            return str(json.load(reply)["text"])

    def _post(self, path: str, body: Json, request_id: str = "") -> Any:
        headers = {"Content-Type": "application/json"} | ({"X-Request-Id": request_id} if request_id else {})
        return urllib.request.urlopen(urllib.request.Request(self.url + path, json.dumps(body).encode(), headers))


def typed(text: str) -> Json:
    return {"type": "text", "text": text}


def wav_of(pcm: bytes) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes(pcm)
    return file.getvalue()


def part_of(pcm: bytes) -> Json:
    return {"type": "input_audio", "input_audio": {"format": "wav", "data": base64.b64encode(wav_of(pcm)).decode()}}


def fresh_picture(width: int, height: int, detail: str = "auto", **saving: Any) -> Json:
    blotches = np.random.default_rng().integers(0, 256, (12, 16, 3), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(blotches).resize((width, height)).save(file, **{"format": "JPEG", "quality": 90, **saving})
    url = "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
    return {"type": "image_url", "image_url": {"url": url, "detail": detail}}


def audio_of(choice: Json) -> bytes:
    return base64.b64decode((choice["delta"].get("audio") or {}).get("data") or "")


def holds_nothing(status: Json) -> bool:
    held = (stage["active"] + stage["queued"] + sum(stage["leased"].values()) for stage in status["stages"])
    return status["requests"] == 0 and not any(held)


def resident_mib(pid: int) -> float:
    """Linux only, and only for a mesh on this host."""
    line = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmRSS:"))
    return int(line.split()[1]) / 1024


def parent_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def cpu_seconds(pids: list[int]) -> float:
    times = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in pids)
    return sum(int(user) + int(system) for user, system in times) / os.sysconf("SC_CLK_TCK")


def nearest_rank(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]
