"""Live sessions, with all audio streamed in real time. Waits count from the last spoken sample.

    bench/live.py [WORKLOAD ...]

wait      the voice wait after a finished question, with semantic_vad and with the 500 ms timer
pauses    how many sentences with a 0.9 s pause are cut, and how many finished ones wait over a second
barge     how many murmurs and noises stop a reply, and how soon interruptions do
monologue the voice wait after 3 s of speech and after 30 s
silent    the cores that 100 silent microphones take. The mesh must be on this host, and allow that many sessions
phone     the first answer of a G.711 call with a greeting, with a 1,500-token prompt and with none
photo     a picture is sent --lead seconds before each question. The baseline, if it is running, gets the same
long      forty turns in one session

The callers speak in each of the mesh's voices in turn, so start it with bench/callers.yaml.
"""

import argparse
import base64
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import numpy as np
from call import AUDIO, PIECE_S, SEMANTIC, TIMER, called, loud_span, quiet
from callers import REPORTED, TUNING, Lines, noises
from compare import PASSAGES, QUESTIONS, voice_wait
from mesh import RATE, STORY, Json, Mesh, cpu_seconds, fresh_picture, nearest_rank, parent_of, part_of

STARTED, STOPPED = "input_audio_buffer.speech_started", "input_audio_buffer.speech_stopped"


def p50(values: list[float]) -> float:
    return nearest_rank(values, 0.5)


def voiced(mesh: Mesh, texts: list[str]) -> list[bytes]:
    """In each voice in turn. One of them babbles for seconds after a lone word, and the next then takes its place."""
    voices = mesh.voices()

    def said(number: int, text: str) -> bytes:
        takes = (mesh.say(text, voices[(number + retry) % len(voices)]) for retry in range(len(voices)))
        return next(take for take in takes if len(take) / (2 * RATE) < 0.4 + 0.6 * len(text.split()))

    return [said(number, text) for number, text in enumerate(texts)]


def wait(mesh: Mesh) -> None:
    waits: dict[str, list[float]] = {"semantic_vad": [], "server_vad": []}
    for number, question in enumerate(voiced(mesh, QUESTIONS * 2)):
        # Whichever goes second finds the question in the thinker's cache.
        for detection in (SEMANTIC, TIMER) if number % 2 else (TIMER, SEMANTIC):
            with called(
                mesh, turn_detection=detection, instructions=f"This is call {uuid.uuid4().int % 9999}."
            ) as call:
                waits[detection["type"]].append(call.voice_wait(quiet(0.5) + question))
    ours, timer = (p50(each) for each in waits.values())
    print(f"wait: p50 {ours:.2f} s, with the timer {timer:.2f} s, ratio {ours / timer:.2f}")
    for name, each in waits.items():
        print(f"  {name}:", *(f"{seconds:.2f}" for seconds in sorted(each)))


def halves(mesh: Mesh, sentence: str, voice: str) -> tuple[bytes, bytes]:
    """The sentence is said whole, and its speech is cut where the word after the bar begins."""
    with called(mesh, voice=voice, segue_greeting=sentence.replace("| ", "")) as call:
        pcm = call.reply()[0]
        words = [word for event in call.seen("segue.words") for word in event["words"]]
    cut = 2 * RATE // 1000 * next(word["start_ms"] for word in words if word["text_start"] >= sentence.index("|"))
    return pcm[:cut], pcm[cut:]


def first_end(mesh: Mesh, detection: Json, speech: bytes) -> float:
    """How long after the last spoken sample the first turn ends."""
    with called(mesh, type="transcription", turn_detection=detection) as call:
        call.play(quiet(0.3) + speech + quiet(1.2))
        ends = [event["audio_end_ms"] / 1000 - 0.3 - loud_span(speech)[1] for event in call.seen(STOPPED)]
    return float(ends[0]) if ends else float("inf")


def pauses(mesh: Mesh, lines: Lines) -> None:
    voices = mesh.voices()
    said = [halves(mesh, text, voices[number % len(voices)]) for number, text in enumerate(lines.sentences)]
    pairs = [(first + rest, first + quiet(0.9) + rest) for first, rest in said]
    for detection in (SEMANTIC, TIMER):
        with ThreadPoolExecutor(4) as callers:
            whole, paused = (
                list(callers.map(partial(first_end, mesh, detection), each)) for each in zip(*pairs, strict=True)
            )
        cut, slow = sum(end < 0 for end in paused), sum(end > 1 for end in whole)
        print(f"pauses, {detection['type']}: of {len(pairs)}, {cut} cut and {slow} slow; p50 end {p50(whole):.2f} s")


def stop_time(mesh: Mesh, sound: bytes) -> float:
    """How long after the sound begins the client is told to stop playing."""
    with called(mesh, segue_greeting=STORY * 2) as call:
        call.until(AUDIO)
        began = call.play(quiet(0.7) + sound + quiet(0.9)) + 0.7 + loud_span(sound)[0]
        return min((float(event["at"]) - began for event in call.seen(STARTED)), default=float("inf"))


def barge(mesh: Mesh, lines: Lines) -> None:
    harmless = dict(zip(lines.murmurs, voiced(mesh, lines.murmurs), strict=True)) | noises(lines.seed)
    stoppers = [name for name, sound in harmless.items() if stop_time(mesh, sound) < float("inf")]
    print(f"barge: {len(stoppers)} of {len(harmless)} murmurs and noises stop the reply", *stoppers, sep="; ")
    voices = mesh.voices()
    said = [
        halves(mesh, text, voices[number % len(voices)]) if "|" in text else (b"", speech)
        for number, (text, speech) in enumerate(
            zip(lines.interruptions, voiced(mesh, lines.interruptions), strict=True)
        )
    ]
    times = [stop_time(mesh, assent + rest) for assent, rest in said]
    assents = [len(assent) / (2 * RATE) - loud_span(assent)[0] if assent else 0 for assent, _ in said]
    stopped = [seconds for seconds in times if seconds < float("inf")]
    print(f"  {len(stopped)} of {len(times)} interruptions do: p50 {p50(times):.2f} s, worst {max(times):.2f} s")
    print(f"  worst from the first word that is no murmur: {max(np.subtract(times, assents)):.2f} s")
    print(" ", *(f"{text} {seconds:.2f};" for text, seconds in zip(lines.interruptions, times, strict=True)))


def monologue(mesh: Mesh) -> None:
    waits: dict[int, list[float]] = {3: [], 30: []}
    for number in range(7):
        question = mesh.say("Now, after all that, " + QUESTIONS[number].lower())
        story = mesh.say(" ".join((PASSAGES * 2)[number : number + 5]).replace(".", ",").lower())
        for seconds, speech in ((3, question), (30, story + question)):
            with called(mesh, turn_detection=TIMER) as call:
                waits[seconds].append(call.voice_wait(speech))
    print(f"monologue: p50 {p50(waits[3]):.2f} s after 3 s of speech, {p50(waits[30]):.2f} s after 30 s")


def silent(mesh: Mesh) -> None:
    """A quiet room, at -55 dBFS, in pieces of 20 ms."""
    room = np.random.default_rng(1).normal(0, 58, (250, int(PIECE_S * RATE))).astype("<i2")
    pieces = [base64.b64encode(piece.tobytes()).decode() for piece in room]
    stages = [stage["pid"] for stage in mesh.status()["stages"]]
    with ExitStack() as stack:
        calls = [stack.enter_context(called(mesh)) for _ in range(100)]
        for seconds in (25, 10):
            began, used = time.perf_counter(), cpu_seconds([parent_of(stages[0]), *stages])
            for step in range(int(seconds / PIECE_S)):
                time.sleep(max(0, began + step * PIECE_S - time.perf_counter()))
                for number, call in enumerate(calls):
                    call.send("input_audio_buffer.append", audio=pieces[(step + number) % len(pieces)])
        cores = (cpu_seconds([parent_of(stages[0]), *stages]) - used) / seconds
        print(f"silent: {cores:.2f} cores, {sum(len(call.seen(STARTED)) for call in calls)} turns")


def phone(mesh: Mesh) -> None:
    def first_answer(instructions: str, number: int) -> tuple[float, float, int]:
        with called(mesh, output_audio_format="g711_ulaw", segue_greeting=QUESTIONS[number]) as voice:
            voice.until("response.done")
            question = b"".join(base64.b64decode(event["delta"]) for event in voice.seen(AUDIO))
        began = time.perf_counter()
        line = {"input_audio_format": "g711_ulaw", "output_audio_format": "g711_ulaw", "turn_detection": TIMER}
        with called(mesh, instructions=instructions, segue_greeting="This call is recorded.", **line) as call:
            greeted = call.until(AUDIO)["at"] - began
            call.until("response.done")
            call.play(b"\xff" * 8000 * 2 + question + b"\xff" * 8000, 8000)
            answer = call.until("response.done")["response"]
        return greeted, answer["segue"]["voice_wait_ms"] / 1000, answer["usage"]["input_tokens"]

    prompt = f"You are agent {uuid.uuid4().hex[:6]}. " + " ".join(f"Note {n}: {PASSAGES[n % 8]}" for n in range(56))
    print(
        "phone: the first call greets after {:.2f} s and answers after {:.2f} s ({} tokens)".format(
            *first_answer(prompt, 0)
        )
    )
    later = [(first_answer(prompt, number), first_answer("", number)) for number in range(1, 6)]
    for index, what in enumerate(("greets", "answers")):
        prompted, plain = (p50([each[index] for each in side]) for side in zip(*later, strict=True))
        print(
            f"  a later one {what} after {prompted:.2f} s, with no prompt {plain:.2f} s, ratio {prompted / plain:.2f}"
        )


def photo(mesh: Mesh, baseline: Mesh, lead_s: int) -> None:
    ours, theirs = [], []
    for text in ("Please describe this picture for me.", "Tell me what you can see in this photo.") * 4:
        question, picture = mesh.say(text), fresh_picture(800, 600)
        with called(mesh, max_output_tokens=60) as call:
            part: Json = {"type": "input_image", "image_url": picture["image_url"]["url"]}
            call.send("conversation.item.create", item={"role": "user", "content": [part]})
            ours.append(call.voice_wait(quiet(lead_s) + question))
        with suppress(OSError):
            theirs.append(voice_wait(baseline, [picture, part_of(question)]))
    print(f"photo: p50 {p50(ours):.2f} s, p95 {nearest_rank(ours, 0.95):.2f} s")
    if theirs:
        print(f"the baseline: p50 {p50(theirs):.2f} s")


def long(mesh: Mesh) -> None:
    questions = [mesh.say(text) for text in QUESTIONS]
    with called(mesh) as call:
        waits = [call.voice_wait(questions[number % len(questions)]) for number in range(40)]
    print(f"long: turn 2 {waits[1]:.2f} s, turn 40 {waits[39]:.2f} s, p50 {p50(waits):.2f} s")
    print(*(f"{seconds:.2f}" for seconds in waits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", nargs="*")
    parser.add_argument("--segue", default="http://127.0.0.1:8080")
    parser.add_argument("--baseline", default="http://127.0.0.1:18080")
    parser.add_argument("--lead", type=int, default=2)
    parser.add_argument("--tuning", action="store_true", help="use the lines on which thresholds are chosen")
    args = parser.parse_args()
    mesh, lines = Mesh(args.segue), TUNING if args.tuning else REPORTED
    workloads = {
        "wait": partial(wait, mesh),
        "pauses": partial(pauses, mesh, lines),
        "barge": partial(barge, mesh, lines),
        "monologue": partial(monologue, mesh),
        "silent": partial(silent, mesh),
        "phone": partial(phone, mesh),
        "photo": partial(photo, mesh, Mesh(args.baseline), args.lead),
        "long": partial(long, mesh),
    }
    if unknown := set(args.workload) - set(workloads):
        parser.error(f"there is no workload {min(unknown)}")
    for name in args.workload or workloads:
        workloads[name]()


if __name__ == "__main__":
    main()
