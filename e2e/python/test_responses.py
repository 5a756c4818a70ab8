"""The Responses API and OpenAI's Agents SDK on the real models, with only the base URL changed."""

import asyncio
import os
from typing import Literal

import agents
import pydantic
import pytest
from agents.realtime import RealtimeAgent, RealtimeModelSendRawMessage, RealtimeModelSendSessionUpdate, RealtimeRunner
from agents.voice import AudioInput, SingleAgentVoiceWorkflow, VoicePipeline
from numpy import concatenate, frombuffer
from openai.types.responses import Response, ResponseStreamEvent
from samples import CAPITAL, COLOUR, SKY, assert_says, data_url, plain_picture, spoken, wav

agents.set_tracing_disabled(True)
WEATHER = "What is the temperature in Rome?"


@pytest.fixture(autouse=True)
def base_url(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{os.environ['SEGUE_HTTP']}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")


@pytest.fixture(scope="module")
def run():
    """The SDK keeps one connection pool, which must stay on one event loop."""
    with asyncio.Runner() as runner:
        yield runner.run


def test_a_stream_has_the_sdks_own_types_and_sees_a_picture(client):
    content = [
        {"type": "input_image", "image_url": data_url(plain_picture("red"))},
        {"type": "input_text", "text": COLOUR},
    ]
    events = list(
        client.responses.create(model="any", input=[{"role": "user", "content": content}], temperature=0, stream=True)
    )
    for event in events:
        pydantic.TypeAdapter(ResponseStreamEvent).validate_python(event.to_dict())
    assert "red" in events[-1].response.output_text.lower()


def test_a_conversation_goes_on_by_id_into_structured_output(client):
    class Place(pydantic.BaseModel):
        city: Literal["Rome", "Paris", "Oslo"]

    first = client.responses.create(model="any", input=CAPITAL, temperature=0)
    assert "Paris" in Response.model_validate(first.to_dict()).output_text
    options = {"previous_response_id": first.id, "text_format": Place, "temperature": 0}
    assert client.responses.parse(model="any", input="Which city was that?", **options).output_parsed.city == "Paris"


@pytest.fixture
def weather():
    @agents.function_tool
    def weather(city: Literal["Oslo", "Rome"]) -> str:
        """The weather in a city."""
        asked.append(city)
        return f"It is 31 degrees in {city}."

    asked = []
    return weather, asked


def test_an_agent_calls_a_tool_and_takes_its_result(weather, run):
    tool, asked = weather
    settings = agents.ModelSettings(tool_choice="required", temperature=0, parallel_tool_calls=False)
    agent = agents.Agent(name="desk", tools=[tool], model_settings=settings, tool_use_behavior="stop_on_first_tool")
    result = run(agents.Runner.run(agent, WEATHER))
    assert (asked, result.final_output) == (["Rome"], "It is 31 degrees in Rome.")


def test_a_realtime_agent_calls_a_tool_and_says_its_answer(weather, run):
    tool, asked = weather

    async def converse():
        url = f"ws://{os.environ['SEGUE_HTTP']}/v1/realtime"
        config = {"url": url, "initial_model_settings": {"tool_choice": "required"}}
        kinds = []
        async with await RealtimeRunner(RealtimeAgent(name="desk", tools=[tool])).run(model_config=config) as session:
            # The SDK has no setting for this. A small model that samples may ramble for minutes.
            greedy = {"session": {"type": "realtime", "temperature": 0}}
            await session.model.send_event(
                RealtimeModelSendRawMessage({"type": "session.update", "other_data": greedy})
            )
            await session.send_message(WEATHER)
            async for event in session:
                assert event.type != "error", event
                kinds.append(event.type)
                if event.type == "tool_start":
                    await session.model.send_event(RealtimeModelSendSessionUpdate({"tool_choice": "none"}))
                if event.type == "agent_end" and "audio" in kinds:
                    return kinds

    kinds = run(asyncio.wait_for(converse(), 120))
    assert set(asked) == {"Rome"}
    assert kinds.index("tool_end") < kinds.index("audio")


def test_a_voice_pipeline_says_what_its_agent_wrote(client, run):
    written = []

    class Notes(agents.AgentHooks):
        async def on_end(self, context, agent, output):
            written.append(output)

    async def converse():
        settings = agents.ModelSettings(temperature=0, max_tokens=24)
        agent = agents.Agent(name="desk", hooks=Notes(), model_settings=settings)
        question = AudioInput(buffer=frombuffer(spoken(client, SKY), "<i2"))
        result = await VoicePipeline(workflow=SingleAgentVoiceWorkflow(agent)).run(question)
        return concatenate([event.data async for event in result.stream() if event.type == "voice_stream_event_audio"])

    speech = run(asyncio.wait_for(converse(), 120)).tobytes()
    assert_says(client, wav(speech), *written)


def test_a_voice_pipeline_calls_a_tool(client, weather, run):
    tool, asked = weather
    tool.is_enabled = lambda *_: not asked

    async def converse():
        settings = agents.ModelSettings(tool_choice="required", temperature=0, parallel_tool_calls=False, max_tokens=40)
        workflow = SingleAgentVoiceWorkflow(agents.Agent(name="desk", tools=[tool], model_settings=settings))
        result = await VoicePipeline(workflow=workflow).run(AudioInput(frombuffer(spoken(client, WEATHER), "<i2")))
        return [event.type async for event in result.stream()]

    assert "voice_stream_event_audio" in run(asyncio.wait_for(converse(), 120))
    assert asked == ["Rome"]


def test_speech_takes_instructions_that_it_cannot_follow(client):
    options = {"model": "any", "voice": "alloy", "input": "Hello.", "extra_body": {"seed": 1}, "response_format": "pcm"}
    assert client.audio.speech.create(instructions="Whisper.", **options).read() == spoken(client, "Hello.")
