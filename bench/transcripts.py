"""Times a transcriber on three minutes of speech: as windows one after another, as one recording, and side by side."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mesh import RATE, Mesh, wav_of
from voices import SENTENCES, errors, words

SENTENCES_PER_WINDOW = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segue", default="http://127.0.0.1:8080")
    mesh = Mesh(parser.parse_args().segue)
    starts = range(0, len(SENTENCES), SENTENCES_PER_WINDOW)
    pieces = [mesh.say(" ".join(SENTENCES[start : start + SENTENCES_PER_WINDOW])) for start in starts]
    files = [wav_of(piece) for piece in pieces]
    said = words(" ".join(SENTENCES))
    print(f"{sum(map(len, pieces)) / 2 / RATE:.0f} s of speech, {len(said)} words")
    mesh.transcribe(files[0])

    ways: dict[str, Callable[[], str]] = {
        "one after another": lambda: " ".join(map(mesh.transcribe, files)),
        "one recording": lambda: mesh.transcribe(wav_of(b"".join(pieces))),
        "four requests at a time": lambda: " ".join(ThreadPoolExecutor(4).map(mesh.transcribe, files)),
    }
    for name, way in ways.items():
        began = time.perf_counter()
        heard = way()
        print(f"{name}: {time.perf_counter() - began:.2f} s, {errors(said, words(heard))} word errors")


if __name__ == "__main__":
    main()
