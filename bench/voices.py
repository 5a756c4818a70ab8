"""Says 50 sentences with a mesh's talker, and reports its first audio, real-time factor and word errors.

The mesh needs a transcriber. With --makers, kokoro-js says the same sentences in the same run.
"""

import argparse
import io
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from mesh import RATE, Mesh, wav_of

HERE = Path(__file__).parent
SENTENCES = (HERE / "sentences.txt").read_text().splitlines()


@dataclass(frozen=True)
class Take:
    file: bytes
    first_s: float
    whole_s: float
    audio_s: float


def by_segue(mesh: Mesh, voice: str, sentence: str) -> Take:
    began = time.perf_counter()
    pcm = io.BytesIO()
    with mesh.speech(sentence, voice) as response:
        pcm.write(response.read(2))
        first_s = time.perf_counter() - began
        pcm.write(response.read())
    return Take(wav_of(pcm.getvalue()), first_s, time.perf_counter() - began, pcm.tell() / 2 / RATE)


def by_makers(installed: Path, voice: str) -> list[Take]:
    with tempfile.TemporaryDirectory(dir=installed) as folder:
        script = shutil.copy(HERE / "kokoro-makers.mjs", folder)
        waits = subprocess.check_output(["node", script, voice, folder], input="\n".join(SENTENCES), text=True)
        files = [Path(folder, f"{index}.wav").read_bytes() for index in range(len(SENTENCES))]
    return [Take(file, s, s, len(file) / 4 / RATE) for file, s in zip(files, map(float, waits.split()), strict=True)]


def words(text: str) -> list[str]:
    """British and American spellings count as the same word."""
    return re.findall(r"[a-z0-9']+", re.sub(r"(?<=b)our", "or", text.lower()))


def errors(said: list[str], heard: list[str]) -> int:
    costs = list(range(len(heard) + 1))
    for word in said:
        above, costs = costs, [costs[0] + 1]
        for index, other in enumerate(heard):
            costs.append(min(above[index] + (word != other), above[index + 1] + 1, costs[-1] + 1))
    return costs[-1]


def report(name: str, takes: list[Take], mesh: Mesh) -> float:
    """Returns the median wait for the first audio."""
    heard = [mesh.transcribe(take.file) for take in takes]
    wrong = [errors(words(said), words(text)) for said, text in zip(SENTENCES, heard, strict=True)]
    first_s = statistics.median(take.first_s for take in takes)
    factor = sum(take.whole_s for take in takes) / sum(take.audio_s for take in takes)
    print(f"{name}: first audio {first_s:.3f} s, real-time factor {factor:.3f}, ", end="")
    print(f"{sum(wrong)} word errors of {sum(len(words(said)) for said in SENTENCES)}")
    for text in [text for text, count in zip(heard, wrong, strict=True) if count][:10]:
        print(f"    heard: {text}")
    return first_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segue", default="http://127.0.0.1:8080")
    parser.add_argument("--makers", type=Path, help="a folder in which `npm install kokoro-js` has been run")
    arguments = parser.parse_args()
    mesh = Mesh(arguments.segue)
    voice = mesh.voices()[0]
    mesh.say("Warming up.", voice)
    ours_s = report(f"Segue, {voice}", [by_segue(mesh, voice, sentence) for sentence in SENTENCES], mesh)
    if arguments.makers:
        theirs_s = report("kokoro-js", by_makers(arguments.makers, voice), mesh)
        print(f"Segue's first audio comes {theirs_s / ours_s:.1f} times as soon.")


if __name__ == "__main__":
    main()
