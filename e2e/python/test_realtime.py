"""Live sessions on the real models, through the official SDK's realtime client."""

import base64
import json

import pydantic
import pytest
from openai.types.realtime import RealtimeServerEvent
from samples import BYTES_PER_MS, COLOUR, data_url, plain_picture, silence, spoken

EVENTS = pydantic.TypeAdapter(RealtimeServerEvent)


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
        """Faster than real time, which changes nothing: the detector counts samples."""
        pcm = silence(300) + pcm + silence(900)
        step = 20 * BYTES_PER_MS
        for start in range(0, len(pcm), step):
            self.connection.input_audio_buffer.append(audio=base64.b64encode(pcm[start : start + step]).decode())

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
    with client.realtime.connect(model="gpt-realtime") as connection:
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
