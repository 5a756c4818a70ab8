"""Measures Segue beside llama-server on one GPU, with 8B models of random weights. Run it from the unpacked kit.

It builds llama.cpp, writes the models, prints each figure as it comes, and keeps them all in OUT/report.json.
"""

import argparse
import asyncio
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import loads
from servers import KIT, Json, Rig, memory

SOURCE = KIT / "llama.cpp"


@dataclass(frozen=True)
class Scale:
    text: str
    vision: str
    streams: list[int]
    tokens: int
    picture_streams: int
    prefill_words: int
    aborts: int
    listeners: list[int]


REAL = Scale("qwen3-8b", "qwen3-vl-8b", [1, 8, 64], 256, 32, 16_000, 20, [400, 600, 800])
REHEARSAL = Scale("qwen3", "qwen3-vl", [1, 4], 200, 2, 1000, 3, [2])


class Bench:
    def __init__(self, rig: Rig, scale: Scale, models: Path, also: str | None) -> None:
        self.rig, self.scale, self.also = rig, scale, also
        self.text_model, self.vision_model = (models / name / f"{name}.gguf" for name in (scale.text, scale.vision))
        self.report: Json = {"format": 1, "benchmark": "gpu", "device": rig.device}
        if rig.device != "cpu":
            self.note(
                "gpu",
                subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True).strip(),
            )

    def note(self, name: str, figures: object) -> None:
        self.report[name] = figures
        (self.rig.logs / "report.json").write_text(json.dumps(self.report, indent=1))
        print(name, json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 3)), flush=True)

    def text(self) -> None:
        with self.rig.upstream(self.text_model, max(self.scale.streams)) as url:
            theirs = self._streams("llama-server", url)
        with self.rig.segue(self.text_model) as url:
            ours = self._streams("segue", url)
            self.note("ratio of tokens a second", {count: ours[count] / theirs[count] for count in ours})
            self.note("aborts", asyncio.run(loads.aborts(url, self.scale.prefill_words, self.scale.aborts)))
            self._memory("text", url)

    def vision(self) -> None:
        count = self.scale.picture_streams
        with self.rig.upstream(self.vision_model, count) as url:
            self.note("llama-server pictures", asyncio.run(loads.pictures(url, count, each=3)))
        with self.rig.segue(self.vision_model) as url:
            self.note("segue pictures", asyncio.run(loads.pictures(url, count, each=3)))
            self._memory("vision", url)

    def failover(self) -> None:
        with self.rig.segue(self.text_model, thinkers=2) as url:
            self.note("failover", asyncio.run(loads.failover(url, max(self.scale.streams), self.scale.tokens)))

    def listeners(self) -> None:
        with self.rig.segue(self.text_model, speaks=True) as url:
            loads.listeners(url, self.scale.listeners[0] // 2, turns=1)
            for count in self.scale.listeners:
                figures = loads.listeners(url, count, turns=2)
                self.note(f"{count} listeners", figures)
                if figures["failed"] or figures["stalled"] or figures["first_phrase_p95_s"] > 0.5:
                    break

    def _streams(self, server: str, url: str) -> dict[int, float]:
        if self.also:
            print(server, self.also, flush=True)
            subprocess.run([word.replace("{}", url) for word in shlex.split(self.also)], check=True)
        figures = {count: asyncio.run(loads.streams(url, count, self.scale.tokens, 3)) for count in self.scale.streams}
        self.note(f"{server} streams", figures)
        return {count: figures[count]["tokens_per_s"] for count in figures}

    def _memory(self, name: str, url: str) -> None:
        if self.rig.device != "cpu":
            self.note(f"{name} memory", memory(url))


PARTS: dict[str, Callable[[Bench], None]] = {
    "text": Bench.text,
    "vision": Bench.vision,
    "failover": Bench.failover,
    "listeners": Bench.listeners,
}


def prepare(work: Path, device: str, scale: Scale) -> Path:
    """Builds and writes, side by side, whatever is not there yet. Returns the engine's folder."""
    variables = os.environ | {"PYTHONPATH": str(SOURCE / "gguf-py")}
    commands: list[list[str | Path]] = [[KIT / "scripts/build-llama-server.sh", SOURCE, work / "llama-server"]]
    for name in (scale.text, scale.vision):
        if not (work / name).exists():
            commands.append([sys.executable, KIT / "scripts/models/random_models.py", SOURCE, work, name])
    running = [subprocess.Popen(command, env=variables) for command in commands]
    build = [str(KIT / "segue"), "engine", "llama", "--device", device]
    engine = os.environ.get("SEGUE_LLAMA_LIBRARY") or subprocess.check_output(build, text=True).strip()
    if any(process.wait() for process in running):
        sys.exit("A build or a model failed.")
    return Path(engine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="for the report and the servers' logs")
    parser.add_argument("--work", type=Path, default=KIT / "work", help="for the builds and 18 GB of models")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS), help="with none, it only prepares")
    parser.add_argument("--rehearse", action="store_true", help="on the CPU with tiny models, to check the script")
    parser.add_argument("--also", metavar="COMMAND", help="another load for both text servers; {} stands for the URL")
    arguments = parser.parse_args()
    work, out = arguments.work.resolve(), arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    os.environ |= {"JAVA_HOME": str(KIT / "jre"), "SEGUE_HOME": str(work / "home"), "SEGUE_LLAMA_SOURCE": str(SOURCE)}
    # The kit's small JRE cannot make start-up caches.
    os.environ["SEGUE_AOT_CACHE"] = "off"

    device, scale = ("cpu", REHEARSAL) if arguments.rehearse else ("cuda", REAL)
    rig = Rig(device, prepare(work, device, scale), work / "llama-server/llama-server", out)
    bench = Bench(rig, scale, work, arguments.also)
    failed = []
    for part in arguments.only:
        try:
            PARTS[part](bench)
        except (RuntimeError, OSError) as error:
            bench.note(f"{part} failed", str(error))
            failed.append(part)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
