"""Live sessions on the real models, through the official SDK's realtime client."""

import base64
import json
import re
import urllib.request

import numpy as np
import pydantic
import pytest
from openai.types.realtime import RealtimeServerEvent
from samples import BYTES_PER_MS, CAPITAL, COLOUR, data_url, plain_picture, silence, spoken

EVENTS = pydantic.TypeAdapter(RealtimeServerEvent)
DELTA = "conversation.item.input_audio_transcription.delta"
LONG_GREETING = "Thank you for calling the shop. We sell bicycles of every kind, and we mend them too. " * 5


class Call:
    """Holds every event but Segue's extensions to the SDK's own types, and takes an error for a failure."""

    def __init__(self, connection):
        self.connection = connection
        self.events = []

    def until(self, kind):
        while True:
            event = json.loads(self.connection.recv_bytes())
            assert event["type"] != "error", event
            if not event["type"].startswith("segue."):
                EVENTS.validate_python(event)
            self.events.append(event)
            if event["type"] == kind:
                return event

    def seen(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def say(self, pcm):
        self.stream(silence(300) + pcm + silence(900))

    def stream(self, pcm):
        """Faster than real time, which changes nothing: the detector counts samples."""
        step = 20 * BYTES_PER_MS
        for start in range(0, len(pcm), step):
            self.connection.input_audio_buffer.append(audio=base64.b64encode(pcm[start : start + step]).decode())

    def greet(self, text):
        self.connection.session.update(session={"type": "realtime", "segue_greeting": text, "seed": 1})
        return self.reply()

    def interrupted(self):
        """An update takes effect after all the audio before it."""
        self.connection.session.update(session={"type": "realtime"})
        self.until("session.updated")
        return bool(self.seen("input_audio_buffer.speech_started"))

    def add(self, part):
        self.connection.conversation.item.create(item={"type": "message", "role": "user", "content": [part]})

    def heard(self):
        return self.until("conversation.item.input_audio_transcription.completed")["transcript"].lower()

    def reply(self):
        return self.until("response.done")["response"]

    def audio(self, response):
        deltas = self.seen("response.output_audio.delta")
        return b"".join(base64.b64decode(each["delta"]) for each in deltas if each["response_id"] == response["id"])


@pytest.fixture
def call(client):
    with client.realtime.connect(model="gpt-realtime", extra_query={"segue_events": "true"}) as connection:
        call = Call(connection)
        call.until("session.created")
        connection.session.update(session={"type": "realtime", "temperature": 0})
        call.until("session.updated")
        yield call


def plain_image(colour):
    return {"type": "input_image", "image_url": data_url(plain_picture(colour))}


def test_two_spoken_turns_with_an_interruption(client, call):
    second = spoken(client, "Stop. What is the capital of France?")
    call.say(spoken(client, "Tell me a long story about a lighthouse."))
    assert "story" in call.heard()
    words = []
    while len(words) < 4:
        event = call.until("segue.words")
        words += event["words"]

    call.say(second)
    story = call.reply()
    assert story["status_details"] == {"type": "cancelled", "reason": "turn_detected"}
    sent = call.audio(story)
    assert "france" in call.heard()
    answer = call.reply()
    assert answer["status"] == "completed"
    assert "paris" in answer["output"][0]["content"][0]["transcript"].lower()
    assert len(call.audio(answer)) > 200 * BYTES_PER_MS
    assert call.audio(story) == sent

    item_id = event["item_id"]
    call.connection.conversation.item.truncate(item_id=item_id, content_index=0, audio_end_ms=words[2]["start_ms"] + 1)
    call.connection.conversation.item.retrieve(item_id=item_id)
    kept = call.until("conversation.item.retrieved")["item"]["content"][0]["transcript"]
    assert kept == story["output"][0]["content"][0]["transcript"][: words[2]["text_end"]]
    assert len(kept.split()) == 3


def test_a_reply_is_begun_while_its_question_is_still_being_spoken(client, call):
    def metric(name):
        page = urllib.request.urlopen(str(client.base_url.join("/metrics"))).read().decode()
        return sum(map(float, re.findall(rf"^segue_{name}\S* (.*)", page, re.MULTILINE)))

    question = np.frombuffer(spoken(client, "What is the capital of France?"), "<i2")
    speech = silence(300) + question[: np.flatnonzero(np.abs(question) > 500)[-1]].tobytes()
    audio, sent, phrases = speech + silence(1500), 0, metric("stage_phrases_total")
    while metric("stage_phrases_total") == phrases:
        # The audio crawls while the stages work, however slow they are. Stopping it would drop their guess.
        working = metric("live_requests")
        assert working or sent < len(speech)
        step = 2 if working else 64 * BYTES_PER_MS
        call.stream(audio[sent : sent + step])
        sent += step
        call.interrupted()
    assert sent < len(speech) + 96 * BYTES_PER_MS, "There has been no pause yet."
    assert not call.seen("response.created")

    call.stream(audio[sent:])
    assert call.heard() == "what is the capital of france?"
    assert "paris" in call.reply()["output"][0]["content"][0]["transcript"].lower()
    assert len(call.seen("response.created")) == 1


def test_two_pictures_both_stay_and_are_answered_in_text(call):
    for _ in range(2):
        call.add(plain_image("red"))
    call.add({"type": "input_text", "text": COLOUR})
    call.connection.response.create(response={"output_modalities": ["text"]})
    assert call.reply()["output"][0]["content"][0]["text"].strip(" .").lower() == "red"
    assert not call.seen("conversation.item.deleted")
    assert not call.seen("response.output_audio.delta")


def test_a_tool_is_called_and_its_result_is_read(call):
    city = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Rome"]}}, "required": ["city"]}
    weather = {"type": "function", "name": "weather", "description": "The weather in a city", "parameters": city}
    call.connection.session.update(session={"type": "realtime", "tools": [weather], "output_modalities": ["text"]})
    call.add({"type": "input_text", "text": "What is the temperature in Rome?"})
    call.connection.response.create(response={"tool_choice": "required"})
    asked = call.until("response.function_call_arguments.done")
    assert asked["name"] == "weather"
    assert json.loads(asked["arguments"]) == {"city": "Rome"}
    call.reply()

    result = {"type": "function_call_output", "call_id": asked["call_id"], "output": "It is 31 degrees in Rome."}
    call.connection.conversation.item.create(item=result)
    call.connection.response.create(response={"tool_choice": "none", "max_output_tokens": 40})
    assert "31" in call.reply()["output"][0]["content"][0]["text"]


def test_a_transcription_session_gives_words_and_no_reply(client):
    with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
        call = Call(connection)
        assert call.until("session.created")["session"]["type"] == "transcription"
        for sentence, word in (("The road went past a farm.", "farm"), ("I carried the water.", "water")):
            call.say(spoken(client, sentence))
            assert word in call.heard()
        assert not call.seen("response.created")


def test_a_pause_in_mid_sentence_keeps_the_turn_unless_the_timer_is_asked_for(client):
    speech = spoken(client, "I would like to buy a ticket and,") + silence(700) + spoken(client, "travel to London.")
    for detection, turns in (("semantic_vad", 1), ("server_vad", 2)):
        with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
            call = Call(connection)
            connection.session.update(session={"type": "transcription", "turn_detection": {"type": detection}})
            call.say(speech)
            while "london" not in call.heard():
                pass
            assert len(call.seen("input_audio_buffer.committed")) == turns


def test_a_long_turns_deltas_come_while_it_is_spoken_and_join_into_its_transcript(client):
    story = "We left the house early in the morning, and the road went past a farm and over a small bridge, "
    story += "and when we came to the village the baker had just opened his shop, so we bought a loaf for the journey."
    with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
        call = Call(connection)
        connection.session.update(session={"type": "transcription", "turn_detection": {"silence_duration_ms": 800}})
        call.stream(spoken(client, story))
        assert "house" in call.until(DELTA)["delta"]
        call.stream(silence(1000))
        whole = call.until("conversation.item.input_audio_transcription.completed")["transcript"]
    assert "".join(event["delta"] for event in call.seen(DELTA)) == whole
    assert re.search("morning.*farm.*bridge.*village.*opened.*journey", whole.lower())


def test_noises_start_no_turn_and_tones_stop_no_reply(call):
    """Silero takes the start of a pure tone for a voice, so there it is the lack of words that counts."""
    random = np.random.default_rng(1)
    time = np.arange(7200) / 24000
    keys = [random.normal(0, 6000, 3600) * np.exp(-time[:3600] / 0.008) for _ in range(10)]
    notes = [8000 * np.sin(2 * np.pi * hz * time) * np.exp(-time / 0.4) for hz in (220, 277, 330, 440)]
    call.say(np.concatenate([*keys, random.normal(0, 1500, 48000)]).astype("<i2").tobytes())
    call.greet(LONG_GREETING)
    call.say(np.concatenate([*keys, *notes]).astype("<i2").tobytes())
    assert not call.interrupted()


@pytest.mark.parametrize("words", ["Okay.", "Sure."])
def test_a_murmur_stops_no_reply_and_an_objection_does(client, call, words):
    murmur, objection = spoken(client, words), spoken(client, "No, wait.")
    call.greet(LONG_GREETING)
    call.say(murmur)
    assert not call.interrupted()
    call.say(objection)
    assert call.interrupted()


def test_a_replys_echo_does_not_stop_it_and_a_voice_over_the_echo_does(client, call):
    voice = np.frombuffer(spoken(client, "No, wait, that is wrong."), "<i2")
    call.stream(silence(500))
    played = np.frombuffer(call.audio(call.greet(LONG_GREETING)), "<i2")
    room = np.random.default_rng(1).normal(0, 0.003, 4800) * np.exp(-np.arange(4800) / 1200)
    # On busy cores np.convolve's threads take longer than the greeting plays.
    path = np.fft.rfft(np.concatenate([np.zeros(6000), [0.2], room]), 7 * 24000)
    echo = np.fft.irfft(np.fft.rfft(played[: 6 * 24000], 7 * 24000) * path)
    call.stream(echo[: 4 * 24000].astype("<i2").tobytes())
    assert not call.interrupted()
    call.stream((echo[4 * 24000 :][: len(voice)] + 0.7 * voice).astype("<i2").tobytes())
    assert call.interrupted()


def test_a_silent_caller_is_prompted(call):
    call.connection.session.update(session={"type": "realtime", "turn_detection": {"idle_timeout_ms": 1000}})
    call.stream(silence(1100))
    idle = call.until("input_audio_buffer.timeout_triggered")
    assert call.until("input_audio_buffer.committed")["item_id"] == idle["item_id"]
    call.until("response.output_audio.delta")


def test_a_response_out_of_band_answers_its_own_input(call):
    question = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": CAPITAL}]}
    aside = {"conversation": "none", "input": [question], "output_modalities": ["text"]}
    call.connection.response.create(response=aside)
    assert "paris" in call.reply()["output"][0]["content"][0]["text"].lower()
    assert not call.seen("conversation.item.added")


@pytest.mark.parametrize("line", [{"type": "audio/pcmu"}, {"type": "audio/pcma"}])
def test_a_telephone_hears_what_another_said_and_long_instructions_are_read_once(client, line):
    settings = {"type": "realtime", "audio": {"input": {"format": line}, "output": {"format": line}}, "temperature": 0}
    settings["instructions"] = "Answer briefly. " + "The shop opens at nine and closes at five. " * 30
    speech = b""
    for first in (True, False):
        with client.realtime.connect(model="any") as connection:
            call = Call(connection)
            connection.session.update(session=settings | {"turn_detection": None})
            if first:
                speech = call.audio(call.greet("How long is the road to the old mill?"))
            else:
                call.stream(speech)
                connection.input_audio_buffer.commit()
                assert "how long is the road" in call.heard()
            connection.response.create(response={"max_output_tokens": 8})
            usage = call.reply()["usage"]
    assert usage["input_token_details"]["cached_tokens"] > 300
