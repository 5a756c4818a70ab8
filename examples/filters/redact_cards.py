"""A filter before the thinker that takes card numbers out of the conversation, typed or spoken.

Usage: redact_cards.py HOST:PORT. docs/filters.md says what it needs.
"""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc

messages, services = grpc.protos_and_services("segue/v1/filter.proto")

WORDS = """zero oh one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand double triple"""
FIGURE = rf"(?:\d|\b(?:{'|'.join(WORDS.split())})\b)"
# Half a card's length and no checksum, because a transcriber may drop or mishear digits, and a caller may pause.
CARD = re.compile(rf"{FIGURE}(?:[\s,.\-\u2010-\u2015]*{FIGURE}){{7,}}", re.IGNORECASE)


class Redactor:
    async def Filter(self, requests: AsyncIterator[Any], context: Any) -> AsyncIterator[Any]:
        async for request in requests:
            answer = messages.FilterResponse()
            for index, message in enumerate(request.conversation.messages):
                texts = [("part", number, part.text) for number, part in enumerate(message.parts)]
                texts += [("tool_call", number, call.arguments) for number, call in enumerate(message.tool_calls)]
                for kind, number, text in texts:
                    # Digits, so that a tool call's JSON stays valid.
                    redacted = CARD.sub("[card number]" if kind == "part" else "0", text)
                    if redacted != text:
                        answer.rewrites.add(message=index, text=redacted, **{kind: number})
            yield answer


async def serve(address: str) -> None:
    server = grpc.aio.server()
    services.add_FilterServiceServicer_to_server(Redactor(), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
