"""The HTTP API on the real models, through the official SDK and its stream helpers."""

import base64
import hashlib
import json
from typing import Literal

import openai
import pydantic
import pytest
from samples import CAPITAL, COLOUR, ROOT, data_url, plain_picture, spoken, wav

SENTENCE = "The road went past a farm and over a small bridge."


class Weather(pydantic.BaseModel):
    """The weather in a city."""

    city: Literal["Oslo", "Rome"]
    celsius: bool | None


class Trip(pydantic.BaseModel):
    start: Weather
    days: int = pydantic.Field(ge=1, le=9)


def ask(content, **options):
    return {"model": "gpt-4o", "temperature": 0, "messages": [{"role": "user", "content": content}]} | options


def test_the_stream_helper_joins_text_and_usage(client):
    with client.chat.completions.stream(**ask(CAPITAL, stream_options={"include_usage": True})) as stream:
        reply = stream.get_final_completion()
    assert reply.choices[0].message.content.strip(" .") == "Paris"
    assert reply.usage.prompt_tokens > reply.usage.prompt_tokens_details.cached_tokens > 0


def test_a_spoken_question_about_a_picture_is_answered_aloud_and_remembered(client):
    recording = {"format": "mp3", "data": base64.b64encode(spoken(client, COLOUR, "mp3")).decode()}
    request = ask(
        [
            {"type": "image_url", "image_url": {"url": data_url(plain_picture("red")), "detail": "auto"}},
            {"type": "input_audio", "input_audio": recording},
        ]
    )
    voice = {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "pcm16"}}
    with client.chat.completions.stream(**request, **voice) as stream:
        last = [event.chunk for event in stream if event.type == "chunk"][-1]
        audio = stream.get_final_completion().choices[0].message.audio
    assert "red" in audio.transcript.lower()
    assert hashlib.sha256(base64.b64decode(audio.data)).hexdigest() == last.segue["audio_metadata"]["pcm_sha256"]

    request["messages"] += [{"role": "assistant", "audio": {"id": audio.id}}, {"role": "user", "content": "Sure?"}]
    usage = client.chat.completions.create(**request, max_completion_tokens=2).usage
    assert usage.prompt_tokens_details.cached_tokens > 64


def test_structured_output_parses(client):
    reply = client.chat.completions.parse(**ask("Plan a trip from Rome.", response_format=Trip))
    assert 1 <= reply.choices[0].message.parsed.days <= 9


def test_a_streamed_tool_call_parses_and_its_result_is_read(client):
    tools = [openai.pydantic_function_tool(Weather)]
    request = ask("What is the temperature in Rome?", tools=tools, parallel_tool_calls=False)
    with client.chat.completions.stream(**request, tool_choice="required") as stream:
        choice = stream.get_final_completion().choices[0]
    (call,) = choice.message.tool_calls
    assert choice.finish_reason == "tool_calls"
    assert call.function.parsed_arguments.city == "Rome"

    request["messages"] += [choice.message, {"role": "tool", "tool_call_id": call.id, "content": "It is 31 degrees."}]
    reply = client.chat.completions.create(**request, tool_choice="none", max_tokens=40)
    assert "31" in reply.choices[0].message.content


def test_a_templated_prompt_runs_to_its_cap(client):
    options = {"max_tokens": 12, "stop": None, "extra_body": {"ignore_eos": True}}
    prompt = f"<|im_start|>User: {CAPITAL}<end_of_utterance>\nAssistant:"
    reply = client.completions.create(model="any", prompt=prompt, temperature=0, **options)
    assert reply.choices[0].text.startswith(" Paris")
    assert (reply.choices[0].finish_reason, reply.usage.completion_tokens) == ("length", 12)


@pytest.mark.parametrize("kind", ["mp3", "opus", "aac", "flac", "wav"])
def test_each_speech_format_is_heard_whatever_its_file_is_called(client, kind):
    heard = client.audio.transcriptions.create(model="whisper-1", file=("x.txt", spoken(client, SENTENCE, kind)))
    assert "small bridge" in heard.text


def test_speech_in_events_is_the_same_speech(client):
    options = {"response_format": "pcm", "stream_format": "sse", "extra_body": {"seed": 1}}
    speech = client.audio.speech.with_streaming_response.create(model="any", voice="alloy", input=SENTENCE, **options)
    with speech as response:
        events = [json.loads(line.removeprefix("data: ")) for line in response.iter_lines() if line]
    assert b"".join(base64.b64decode(event["audio"]) for event in events[:-1]) == spoken(client, SENTENCE)


def test_a_transcript_is_timed_or_streamed(client):
    request = {"model": "whisper-1", "file": ROOT / "libs/media/src/test/resources/audio/france-browser.webm"}
    timed = client.audio.transcriptions.create(**request, response_format="verbose_json")
    type(timed).model_validate(timed.model_dump())
    assert timed.language == "english"
    assert 0 <= timed.segments[0].start < timed.segments[-1].end <= timed.duration
    *deltas, done = client.audio.transcriptions.create(**request, language="en", stream=True)
    assert "France" in done.text == "".join(event.delta for event in deltas)


def test_refusals_are_the_sdks_own_errors(client):
    with pytest.raises(openai.BadRequestError, match="JPEG"):
        picture = {"type": "image_url", "image_url": {"url": data_url(b"plain words")}}
        client.chat.completions.create(**ask([picture], stream=True))
    with pytest.raises(openai.NotFoundError, match="previous_response_id"):
        client.responses.retrieve("resp_1")
    assert [model.id for model in client.models.list()] == ["omni"]


def test_words_are_timed_and_speech_is_translated(client):
    file = wav(spoken(client, "The boats come home."))
    heard = client.audio.transcriptions.create(
        model="any", file=file, response_format="verbose_json", timestamp_granularities=["word"]
    )
    assert [word.word.lower() for word in heard.words] == ["the", "boats", "come", "home"]
    assert all(word.start < word.end <= heard.duration for word in heard.words)
    assert "boats" in client.audio.translations.create(model="any", file=file).text.lower()


def test_a_video_url_is_watched(client):
    video = base64.b64encode((ROOT / "stage-vision/src/test/resources/video/streamed.webm").read_bytes()).decode()
    content = [{"type": "video_url", "video_url": {"url": "data:video/webm;base64," + video}}]
    reply = client.chat.completions.create(model="any", messages=[{"role": "user", "content": content}], max_tokens=1)
    assert reply.usage.prompt_tokens > 4 * 64
