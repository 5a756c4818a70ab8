"""Measures one model's tokens a second on the CPU, through Segue and llama-server in turns. Run it from a checkout."""

import argparse
import asyncio
import statistics
import subprocess
import tempfile
from pathlib import Path

import loads
from servers import KIT, Rig

STREAMS = [1, 8]
TOKENS = 128
TURNS = 7


def rate(url: str, streams: int) -> float:
    return float(asyncio.run(loads.streams(url, streams, TOKENS, rounds=1))["tokens_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("llama_server", type=Path, help="as scripts/build-llama-server.sh makes it")
    arguments = parser.parse_args()
    engine = Path(subprocess.check_output([KIT / "segue", "engine", "llama"], text=True).strip())
    rig = Rig("cpu", engine, arguments.llama_server, Path(tempfile.mkdtemp()))
    print("The servers' logs are in", rig.logs)

    model = arguments.model.resolve()
    with rig.upstream(model, max(STREAMS)) as upstream, rig.segue(model) as segue:
        # A new mesh writes its start-up caches in the background, which would slow llama-server's first turn.
        for url in (upstream, segue):
            rate(url, 1)
        for streams in STREAMS:
            turns = [(rate(upstream, streams), rate(segue, streams)) for _ in range(TURNS)]
            theirs, ours = map(statistics.median, zip(*turns, strict=True))
            ratios = [ours / theirs for theirs, ours in turns]
            spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"{streams} at once: llama-server {theirs:.1f}, Segue {ours:.1f}, ratio {spread}", flush=True)


if __name__ == "__main__":
    main()
