"""Answers Twilio's calls with Segue. It needs `pip install websockets`.

    BRIDGE_TOKEN=some-long-secret python examples/twilio_bridge.py

Put it behind a proxy that ends TLS, and answer a call with this TwiML:

    <Response><Connect><Stream url="wss://YOUR-HOST/some-long-secret"/></Connect></Response>

Both sides speak G.711, so audio passes through untouched. SEGUE_API_KEY holds the mesh's key, if it has one.
"""

import argparse
import asyncio
import base64
import hmac
import json
import os
from collections import deque
from functools import partial
from typing import Any

from websockets.asyncio.client import connect
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import ServerConnection, serve

BYTES_PER_MS = 8
PIECE_BYTES = 100 * BYTES_PER_MS


async def send(socket: Connection, **message: Any) -> None:
    await socket.send(json.dumps(message))


class Bridge:
    """Twilio returns each mark when the audio before it has played, which tells how much the caller has heard."""

    def __init__(self, phone: Connection, segue: Connection, stream: str) -> None:
        self.phone, self.segue, self.stream = phone, segue, stream
        self.unplayed: deque[tuple[str, int]] = deque()
        self.item, self.sent_bytes = "", 0

    async def from_phone(self) -> None:
        async for message in self.phone:
            match json.loads(message):
                case {"event": "media", "media": {"payload": audio}}:
                    await send(self.segue, type="input_audio_buffer.append", audio=audio)
                case {"event": "mark", "mark": {"name": name}} if self.unplayed and name == str(self.unplayed[0]):
                    self.unplayed.popleft()
                case {"event": "stop"}:
                    return

    async def from_segue(self) -> None:
        async for message in self.segue:
            match json.loads(message):
                case {"type": "response.output_audio.delta", "item_id": item, "delta": audio}:
                    await self.play(item, base64.b64decode(audio))
                case {"type": "input_audio_buffer.speech_started"} if self.unplayed:
                    await self.interrupt()
                case {"type": "error", "error": error}:
                    print("Segue:", error["message"], flush=True)

    async def play(self, item: str, audio: bytes) -> None:
        if item != self.item:
            self.item, self.sent_bytes = item, 0
        for start in range(0, len(audio), PIECE_BYTES):
            piece = audio[start : start + PIECE_BYTES]
            self.unplayed.append(mark := (item, self.sent_bytes // BYTES_PER_MS))
            self.sent_bytes += len(piece)
            await send(
                self.phone, event="media", streamSid=self.stream, media={"payload": base64.b64encode(piece).decode()}
            )
            await send(self.phone, event="mark", streamSid=self.stream, mark={"name": str(mark)})

    async def interrupt(self) -> None:
        heard_ms = dict(reversed(self.unplayed))
        self.unplayed.clear()
        await send(self.phone, event="clear", streamSid=self.stream)
        for item, ms in heard_ms.items():
            await send(self.segue, type="conversation.item.truncate", item_id=item, content_index=0, audio_end_ms=ms)


async def answer(options: argparse.Namespace, token: str, phone: ServerConnection) -> None:
    if phone.request is None or not hmac.compare_digest(phone.request.path.encode(), f"/{token}".encode()):
        return await phone.close(1008)
    while (event := json.loads(await phone.recv()))["event"] != "start":
        pass
    key = {"Authorization": "Bearer " + os.environ.get("SEGUE_API_KEY", "unused")}
    async with connect(options.segue, additional_headers=key) as segue:
        line = {"format": {"type": "audio/pcmu"}}
        session = {"audio": {"input": line, "output": line}, "segue_greeting": options.greeting}
        await send(segue, type="session.update", session=session)
        bridge = Bridge(phone, segue, event["start"]["streamSid"])
        sides = [asyncio.create_task(bridge.from_phone()), asyncio.create_task(bridge.from_segue())]
        for side in (await asyncio.wait(sides, return_when=asyncio.FIRST_COMPLETED))[1]:
            side.cancel()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=8765)
    parser.add_argument("--segue", default="ws://127.0.0.1:8080/v1/realtime")
    parser.add_argument("--greeting", default="Hello. How can I help?")
    options = parser.parse_args()
    token = os.environ.get("BRIDGE_TOKEN") or parser.error("set BRIDGE_TOKEN, so that only your TwiML can reach it")
    async with serve(partial(answer, options, token), "127.0.0.1", options.port) as server:
        print("Listening on port", next(iter(server.sockets)).getsockname()[1], flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
