"""A filter before the thinker that shows it the paragraphs of a folder's documents that best match the question.

Usage: retrieve.py HOST:PORT FOLDER. docs/filters.md says what it needs.
"""

import asyncio
import re
import sqlite3
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc

messages, services = grpc.protos_and_services("segue/v1/filter.proto")


class Retriever:
    def __init__(self, folder: Path) -> None:
        self.index = sqlite3.connect(":memory:")
        self.index.execute("CREATE VIRTUAL TABLE paragraphs USING fts5(text, tokenize=porter)")
        for file in folder.rglob("*"):
            if file.suffix.lower() in (".md", ".txt"):
                paragraphs = re.split(r"\n\s*\n", file.read_text(encoding="utf-8-sig").strip())
                self.index.executemany("INSERT INTO paragraphs VALUES (?)", ([each] for each in paragraphs))

    def search(self, question: str) -> list[str]:
        # Quoted, so that none of the user's words is taken for an operator.
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w{4,}", question)[-64:]) or '""'
        return [text for (text,) in self.index.execute("SELECT text FROM paragraphs(?) ORDER BY rank LIMIT 2", [query])]

    async def Filter(self, requests: AsyncIterator[Any], context: Any) -> AsyncIterator[Any]:
        async for request in requests:
            answer, said = messages.FilterResponse(), request.conversation.messages
            asks = request.step == messages.FILTER_STEP_QUESTION and not said[-1].tool_call_id
            if asks and (found := self.search(" ".join(part.text for part in said[-1].parts))):
                # Just before the question, so that the thinker's cache of the earlier turns still holds.
                answer.additions.add(before=len(said) - 1, text="Facts: " + "\n".join(found) + "\nQuestion: ")
            yield answer


async def serve(address: str, folder: Path) -> None:
    server = grpc.aio.server()
    services.add_FilterServiceServicer_to_server(Retriever(folder), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], Path(sys.argv[2])))
