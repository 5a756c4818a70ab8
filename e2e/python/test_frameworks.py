"""LiveKit Agents and Pipecat, each as a cascade and over Realtime, with a tool call.

The default model cannot be relied on to choose a tool, so each conversation requires one, and then forbids more.
"""

import asyncio
import logging
import os
from typing import Literal

import pytest
from livekit import agents, rtc
from livekit.agents.voice import io
from livekit.plugins import openai as plugin
from loguru import logger
from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.openai.realtime import events
from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService
from pipecat.services.openai.stt import OpenAISTTService
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from samples import spoken, wav

HOST = os.environ["SEGUE_HTTP"]
SERVER = {"base_url": f"http://{HOST}/v1", "api_key": "unused"}
QUESTION = "What is the temperature in Rome?"
CITIES = ["Oslo", "Rome"]


class Loudspeaker(io.AudioOutput):
    """Plays everything at once."""

    def __init__(self):
        super().__init__(label="test", capabilities=io.AudioOutputCapabilities(pause=False))
        self.heard_s = 0.0

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.heard_s += frame.duration

    def flush(self):
        super().flush()
        self.on_playback_finished(playback_position=self.heard_s, interrupted=False)

    def clear_buffer(self):
        pass


@pytest.mark.parametrize("kind", ["cascade", "realtime"])
def test_livekit_calls_a_tool_and_says_its_answer(kind, client, caplog):
    asked, errors = [], []

    async def converse():
        @agents.function_tool
        async def weather(city: Literal["Oslo", "Rome"]) -> str:
            """The weather in a city."""
            asked.append(city)
            await agent.update_tools([])
            return f"It is 31 degrees in {city}."

        question = QUESTION
        if kind == "cascade":
            pcm = spoken(client, QUESTION)
            heard = await plugin.STT(**SERVER, use_realtime=False).recognize(
                rtc.AudioFrame(pcm, 24000, 1, len(pcm) // 2)
            )
            question = heard.alternatives[0].text
            llm = plugin.LLM(**SERVER, temperature=0, parallel_tool_calls=False, max_completion_tokens=40)
            models = {"llm": llm, "tts": plugin.TTS(**SERVER), "turn_handling": {"turn_detection": "manual"}}
        else:
            models = {
                "llm": plugin.realtime.RealtimeModel(**SERVER),
                "turn_handling": {"turn_detection": "realtime_llm"},
            }
        agent = agents.Agent(instructions="Answer in one sentence.", tools=[weather])
        speaker, answered = Loudspeaker(), asyncio.Event()
        async with agents.AgentSession(vad=None, **models) as session:
            session.output.audio = speaker
            session.on("error", errors.append)
            session.on("conversation_item_added", lambda _: speaker.heard_s and answered.set())
            await session.start(agent)
            session.generate_reply(user_input=question, tool_choice="required")
            await answered.wait()
        await models["llm"].aclose()
        return speaker.heard_s

    assert asyncio.run(asyncio.wait_for(converse(), 120)) > 0.3
    assert (set(asked), errors) == ({"Rome"}, [])
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR] == []


class Ear(FrameProcessor):
    """Ends the conversation once speech has been heard."""

    def __init__(self):
        super().__init__()
        self.pcm = b""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.TTSAudioRawFrame):
            self.pcm += frame.audio
        elif isinstance(frame, frames.TTSStoppedFrame) and self.pcm:
            await self.push_frame(frames.CancelWorkerFrame())


@pytest.mark.parametrize("kind", ["cascade", "realtime"])
def test_pipecat_calls_a_tool_and_says_its_answer(kind, client):
    asked, errors = [], []
    tool = FunctionSchema("weather", "The weather in a city.", {"city": {"type": "string", "enum": CITIES}}, ["city"])

    async def converse():
        context = LLMContext(tools=ToolsSchema([tool]), tool_choice="required")
        question = QUESTION
        if kind == "cascade":
            question = (await anext(OpenAISTTService(**SERVER).run_stt(wav(spoken(client, QUESTION))))).text
            llm = OpenAILLMService(
                **SERVER, settings=OpenAILLMService.Settings(temperature=0, max_completion_tokens=40)
            )
            voice = [OpenAITTSService(**SERVER, settings=OpenAITTSService.Settings(instructions="Be cheerful."))]
        else:
            settings = OpenAIRealtimeLLMService.Settings(
                session_properties=events.SessionProperties(tool_choice="required")
            )
            llm = OpenAIRealtimeLLMService(api_key="unused", base_url=f"ws://{HOST}/v1/realtime", settings=settings)
            voice = []

        async def weather(call):
            asked.append(call.arguments["city"])
            context.set_tool_choice("none")
            if kind == "realtime":
                await llm.send_client_event(
                    events.SessionUpdateEvent(session=events.SessionProperties(tool_choice="none"))
                )
            await call.result_callback(f"It is 31 degrees in {asked[-1]}.")

        llm.register_function("weather", weather)
        context.add_message({"role": "user", "content": question})
        turns = LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())
        user, assistant = LLMContextAggregatorPair(context, user_params=turns)
        ear = Ear()
        worker = PipelineWorker(Pipeline([user, llm, *voice, ear, assistant]), enable_rtvi=False)
        await worker.queue_frame(frames.LLMRunFrame())
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()
        return ear.pcm

    sink = logger.add(errors.append, level="ERROR")
    try:
        assert len(asyncio.run(asyncio.wait_for(converse(), 120))) > 0.3 * 48000
    finally:
        logger.remove(sink)
    assert (set(asked), errors) == ({"Rome"}, [])
