"""The peer that Segue is compared with: faster-whisper, llama-server and Piper, speaking sentence by sentence.

    bench/baseline/run bench/baseline/serve.py [PORT]

It has just the routes that the benchmarks call. llama-server itself is on the next port.
"""

import asyncio
import base64
import io
import json
import os
import re
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import soxr
import xllamacpp
from aiohttp import web
from faster_whisper import WhisperModel
from piper import PiperVoice

HOME = Path(os.environ["BASELINE_HOME"])


class Cascade:
    def __init__(self, engine_port: int) -> None:
        cores = len(os.sched_getaffinity(0))
        settings = xllamacpp.CommonParams()
        settings.hostnames = ["127.0.0.1"]
        settings.port = engine_port
        settings.model.path, settings.mmproj.path = (str(HOME / f"{name}.gguf") for name in ("thinker", "projector"))
        settings.n_parallel = 8
        settings.n_ctx = 2048 * settings.n_parallel
        for pool in (settings.cpuparams, settings.cpuparams_batch):
            pool.n_threads = cores
        self.engine = xllamacpp.Server(settings)
        self.engine_url = f"http://127.0.0.1:{engine_port}/v1/chat/completions"
        self.whisper = WhisperModel(str(HOME / "whisper"), cpu_threads=cores, compute_type="int8")
        self.voice = PiperVoice.load(HOME / "voice.onnx")
        self.voice_lock = asyncio.Lock()

    async def hear(self, file: bytes) -> str:
        """At faster-whisper's quickest: greedy, untimed, and told the language."""

        def decode() -> str:
            found = self.whisper.transcribe(io.BytesIO(file), language="en", beam_size=1, without_timestamps=True)[0]
            return " ".join(segment.text.strip() for segment in found)

        return await asyncio.to_thread(decode)

    async def say(self, text: str) -> bytes:
        def render() -> bytes:
            pcm = b"".join(sentence.audio_int16_bytes for sentence in self.voice.synthesize(text))
            return bytes(soxr.resample(np.frombuffer(pcm, np.int16), self.voice.config.sample_rate, 24000).tobytes())

        async with self.voice_lock:
            return await asyncio.to_thread(render)

    async def sentences(self, request: dict[str, Any]) -> AsyncIterator[str]:
        for message in request["messages"]:
            for part in message["content"] if isinstance(message["content"], list) else []:
                if recording := part.pop("input_audio", None):
                    part.update(type="text", text=await self.hear(base64.b64decode(recording["data"])))
        written = ""
        text_only = {key: value for key, value in request.items() if key not in ("audio", "modalities")}
        async with aiohttp.request("POST", self.engine_url, json=text_only, raise_for_status=True) as stream:
            async for line in stream.content:
                if line.startswith(b"data: {"):
                    written += "".join(each["delta"].get("content") or "" for each in json.loads(line[6:])["choices"])
                while stop := re.search(r"[.!?]\s", written):
                    yield written[: stop.end()]
                    written = written[stop.end() :]
        if written.strip():
            yield written

    async def chat(self, call: web.Request) -> web.StreamResponse:
        request, stream = await call.json(), web.StreamResponse()
        stream.content_type = "text/event-stream"
        await stream.prepare(call)
        async for sentence in self.sentences(request):
            audio = {"transcript": sentence, "data": base64.b64encode(await self.say(sentence)).decode()}
            await stream.write(event(delta={"audio": audio}))
        await stream.write(event(delta={}, finish_reason="stop") + b"data: [DONE]\n\n")
        return stream

    async def speech(self, call: web.Request) -> web.Response:
        return web.Response(body=await self.say((await call.json())["input"]))

    async def transcription(self, call: web.Request) -> web.Response:
        recording = (await call.post())["file"]
        assert isinstance(recording, web.FileField)
        return web.json_response({"text": await self.hear(recording.file.read())})


def event(**choice: Any) -> bytes:
    return b"data: %s\n\n" % json.dumps({"choices": [{"index": 0, **choice}]}).encode()


def main() -> None:
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 18080
    cascade = Cascade(port + 1)
    routes = {"chat/completions": cascade.chat, "audio/speech": cascade.speech}
    routes["audio/transcriptions"] = cascade.transcription
    app = web.Application(client_max_size=2**26)
    app.add_routes(web.post(f"/v1/{path}", handler) for path, handler in routes.items())
    web.run_app(app, host="127.0.0.1", port=port, handler_cancellation=True)


if __name__ == "__main__":
    main()
