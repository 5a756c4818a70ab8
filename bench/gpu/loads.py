"""The workloads. Each takes a server's URL and returns its figures. No prompt or picture is ever sent twice."""

import asyncio
import base64
import io
import json
import math
import os
import random
import signal
import statistics
import time
import uuid
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import numpy as np
from PIL import Image
from servers import Json, replicas

WORDS = [
    "river",
    "stone",
    "window",
    "garden",
    "letter",
    "morning",
    "table",
    "paper",
    "market",
    "winter",
    "road",
    "light",
]
PROMPT_WORDS = 50
PCM_BYTES_PER_S = 48_000
# Ten seconds of the stand-in talker's speech.
SPOKEN_TOKENS = 35
# One Python process cannot read the speech of more listeners in time.
LISTENERS_PER_PROCESS = 100


@dataclass
class Reply:
    first_s: float = 0
    tokens: int = 0
    failovers: int = 0
    # When each piece of speech arrived, and how long it lasts.
    speech: list[tuple[float, float]] = field(default_factory=list)


def words(count: int) -> str:
    return " ".join(random.choices(WORDS, k=count))


def connect() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True), read_bufsize=1 << 22)


def request(content: Any, tokens: int, **more: Any) -> Json:
    body = {
        "model": "any",
        "messages": [{"role": "user", "content": content}],
        "max_tokens": tokens,
        "temperature": 0.7,
    }
    return body | {"stream": True, "stream_options": {"include_usage": True}, "ignore_eos": True} | more


async def events(response: aiohttp.ClientResponse) -> AsyncIterator[Json]:
    if response.status != 200:
        raise RuntimeError(f"HTTP {response.status}: {await response.text()}")
    async for line in response.content:
        if line.startswith(b"data: {"):
            event = json.loads(line[6:])
            if "error" in event:
                raise RuntimeError(event["error"]["message"])
            yield event


async def ask(session: aiohttp.ClientSession, url: str, body: Json) -> Reply:
    reply, began = Reply(), time.monotonic()
    async with session.post(url + "/v1/chat/completions", json=body) as response:
        async for event in events(response):
            delta = event["choices"][0]["delta"] if event.get("choices") else {}
            if delta.get("content") and not reply.first_s:
                reply.first_s = time.monotonic() - began
            if sound := (delta.get("audio") or {}).get("data"):
                reply.speech.append((time.monotonic() - began, len(sound) * 3 / 4 / PCM_BYTES_PER_S))
            reply.tokens = (event.get("usage") or {}).get("completion_tokens", reply.tokens)
            reply.failovers += sum(stage.get("failovers", 0) for stage in event.get("segue", {}).get("stage_times", []))
    return reply


def p95(values: list[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


async def streams(url: str, count: int, tokens: int, rounds: int) -> Json:
    """All begin together. The medians are over the rounds, after one that warms up."""
    rates, firsts = [], []
    async with connect() as session:
        for limit in [16] + [tokens] * rounds:
            began = time.monotonic()
            replies = await asyncio.gather(
                *(ask(session, url, request(words(PROMPT_WORDS), limit)) for _ in range(count))
            )
            rates.append(sum(reply.tokens for reply in replies) / (time.monotonic() - began))
            firsts.append(statistics.median(reply.first_s for reply in replies))
    return {"tokens_per_s": statistics.median(rates[1:]), "first_token_ms": 1000 * statistics.median(firsts[1:])}


def picture(width: int, height: int) -> Json:
    file = io.BytesIO()
    blotches = np.random.default_rng().integers(0, 256, (12, 16, 3), dtype=np.uint8)
    Image.fromarray(blotches).resize((width, height)).save(file, "JPEG", quality=90)
    return {
        "type": "image_url",
        "image_url": {"url": "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()},
    }


async def pictures(url: str, count: int, each: int) -> Json:
    """Each stream asks about one 640 by 480 picture after another, and gets 64 tokens."""

    async def stream(session: aiohttp.ClientSession, photos: list[Json]) -> None:
        for photo in photos:
            await ask(session, url, request([photo, {"type": "text", "text": words(8)}], 64))

    warming, timed = ([[picture(640, 480) for _ in range(turns)] for _ in range(count)] for turns in (1, each))
    async with connect() as session:
        await asyncio.gather(*(stream(session, photos) for photos in warming))
        began = time.monotonic()
        await asyncio.gather(*(stream(session, photos) for photos in timed))
        return {"requests_per_s": count * each / (time.monotonic() - began)}


async def aborts(url: str, prompt_words: int, times: int) -> Json:
    """From an abort by id to its acknowledgement, at random points in a prefill."""
    waits = []
    async with connect() as session:
        prefill_s = (await ask(session, url, request(words(prompt_words), 1))).first_s
        for _ in range(times):
            name = uuid.uuid4().hex
            body = request(words(prompt_words), 1)
            async with session.post(
                url + "/v1/chat/completions", json=body, headers={"X-Request-Id": name}
            ) as response:
                await asyncio.sleep(random.uniform(0, 0.75 * prefill_s))
                began = time.monotonic()
                async with session.post(f"{url}/segue/requests/{name}/abort") as acknowledgement:
                    acknowledgement.raise_for_status()
                waits.append(1000 * (time.monotonic() - began))
                endings = [choice["finish_reason"] async for event in events(response) for choice in event["choices"]]
                if endings[-1] != "abort":
                    raise RuntimeError("A prefill ended before its abort.")
    return {"prefill_s": prefill_s, "p50_ms": statistics.median(waits), "p95_ms": p95(waits)}


async def failover(url: str, count: int, tokens: int) -> Json:
    """Kills one thinker once it is writing. A request is lost if it fails or comes short."""
    async with connect() as session:
        asked = [asyncio.create_task(ask(session, url, request(words(PROMPT_WORDS), tokens))) for _ in range(count)]
        await ask(session, url, request(words(PROMPT_WORDS), tokens // 4))
        os.kill(int(max(replicas(url), key=lambda replica: replica["active"])["pid"]), signal.SIGKILL)
        ended = await asyncio.gather(*asked, return_exceptions=True)
    whole = [reply for reply in ended if isinstance(reply, Reply) and reply.tokens == tokens]
    return {"requests": count, "moved": sum(reply.failovers > 0 for reply in whole), "lost": count - len(whole)}


def listeners(url: str, count: int, turns: int) -> Json:
    """Each listener asks, hears the whole reply from its first sound on, and asks again at once."""
    shares = [len(share) for share in np.array_split(range(count), math.ceil(count / LISTENERS_PER_PROCESS))]
    with ProcessPoolExecutor(len(shares)) as pool:
        heard = [turn for share in pool.map(_listen, [(url, share, turns) for share in shares]) for turn in share]
    waits = [turn[0] for turn in heard if turn]
    return {
        "listeners": count,
        "replies": len(heard),
        "failed": len(heard) - len(waits),
        "stalled": sum(turn[1] for turn in heard if turn),
        "first_phrase_p50_s": statistics.median(waits or [math.inf]),
        "first_phrase_p95_s": p95(waits or [math.inf]),
    }


def _listen(share: tuple[str, int, int]) -> list[tuple[float, bool] | None]:
    """For each reply, the wait for its first sound and whether it stalled; or None if it failed."""
    url, count, turns = share
    random.seed()
    spoken = {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "pcm16"}}
    heard: list[tuple[float, bool] | None] = []

    async def listener(session: aiohttp.ClientSession) -> None:
        await asyncio.sleep(random.uniform(0, 10))
        for _ in range(turns):
            began = time.monotonic()
            try:
                speech = (await ask(session, url, request(words(PROMPT_WORDS), SPOKEN_TOKENS, **spoken))).speech
            except (RuntimeError, aiohttp.ClientError):
                heard.append(None)
                continue
            runs_out, stalled = speech[0][0], False
            for arrival, length in speech:
                stalled |= arrival > runs_out
                runs_out = max(runs_out, arrival) + length
            heard.append((speech[0][0], stalled))
            await asyncio.sleep(began + runs_out - time.monotonic())

    async def crowd() -> None:
        async with connect() as session:
            await asyncio.gather(*(listener(session) for _ in range(count)))

    asyncio.run(crowd())
    return heard
