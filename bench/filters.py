"""What a filter that changes nothing adds to the voice wait. It starts its own mesh, and asks each pipeline in turn."""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from mesh import RATE, Json, Mesh, audio_of, typed

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "proto/src/main/proto"))
messages, services = grpc.protos_and_services("segue/v1/filter.proto")

PORT = 18080
PIPELINES = {"plain": [0, 1, 2], "before": [0, 3, 1, 2], "after": [0, 1, 4, 2]}
QUESTION = "Why is the sky blue?"
WARM_UP_ROUNDS = 20
ROUNDS = 100


class PassThrough:
    async def Filter(self, requests: AsyncIterator[Any], context: Any) -> AsyncIterator[Any]:
        async for _ in requests:
            yield messages.FilterResponse()


def voice_wait_ms(mesh: Mesh, pipeline: str, question: Json, instructions: str) -> float:
    conversation = [{"role": "system", "content": instructions}, {"role": "user", "content": [question]}]
    began, played_s, wait_s = time.perf_counter(), 0.0, 0.0
    for choice in mesh.chat([], "", model=pipeline, messages=conversation, max_tokens=12, seed=1):
        if pcm := audio_of(choice):
            wait_s = max(wait_s, time.perf_counter() - began - played_s)
            played_s += len(pcm) / (2 * RATE)
    return 1000 * wait_s


def measure(mesh: Mesh) -> None:
    instructions = f"You are assistant {uuid.uuid4().hex[:4]}."
    for kind, question in {"typed": typed(QUESTION), "spoken": mesh.recording(QUESTION)}.items():
        names = list(PIPELINES)
        # Each round begins with another pipeline, so that none always follows the same one.
        orders = (names[turn % 3 :] + names[: turn % 3] for turn in range(WARM_UP_ROUNDS + ROUNDS))
        rounds = [{name: voice_wait_ms(mesh, name, question, instructions) for name in order} for order in orders]
        rounds = rounds[WARM_UP_ROUNDS:]
        print(f"{kind}: {statistics.median(each['plain'] for each in rounds):.0f} ms without a filter")
        for name in names[1:]:
            low, median, high = statistics.quantiles(each[name] - each["plain"] for each in rounds)
            print(f"  one {name} the thinker adds {median:.1f} ms (quartiles {low:.1f} and {high:.1f})", flush=True)


def run_mesh(filter_port: int) -> None:
    stages: list[Json] = [
        {"backend": {"name": name}} for name in ("onnx.whisper.v1", "llamacpp.text.v1", "onnx.piper.v1")
    ]
    for at in ("before_thinker", "after_thinker"):
        stages.append({"backend": {"name": "external.filter.v1", "at": at}, "endpoint": f"127.0.0.1:{filter_port}"})
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        json.dump({"stages": stages, "pipelines": [{"name": k, "stages": v} for k, v in PIPELINES.items()]}, config)
        config.flush()
        subprocess.run([ROOT / "segue", "pull", "--config", config.name], check=True)
        command = [str(ROOT / "segue"), "up", "--config", config.name, f"--port={PORT}", "--grpc-port=0"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as gateway:
            try:
                mesh = Mesh(f"http://127.0.0.1:{PORT}")
                while gateway.poll() is None and not mesh.is_healthy():
                    time.sleep(0.5)
                measure(mesh)
            finally:
                gateway.terminate()


async def main() -> None:
    server = grpc.aio.server()
    services.add_FilterServiceServicer_to_server(PassThrough(), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    await asyncio.to_thread(run_mesh, port)
    await server.stop(None)


if __name__ == "__main__":
    asyncio.run(main())
