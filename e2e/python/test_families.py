"""Each family of models gives the same greedy tokens through a mesh as through llama-server.

The weights are random, and each token of a reply is one letter. ./check provides the models and both programs.
"""

import base64
import contextlib
import io
import json
import os
import signal
import urllib.request
import wave
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openai
import pytest
from PIL import Image
from processes import free_port, running, until_it_answers
from samples import ROOT

TOKENS = 24
WEATHER = {
    "name": "weather",
    "description": "The weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string", "enum": ["Oslo", "Lima"]}, "hot": {"type": "boolean"}},
        "required": ["city", "hot"],
    },
}
TOOLS = [{"type": "function", "function": WEATHER}]


@dataclass
class Pair:
    segue: openai.OpenAI
    upstream: openai.OpenAI

    def agree(self, messages, **options):
        """Returns Segue's reply."""
        ours, theirs = (ask(client, messages, **options) for client in (self.segue, self.upstream))
        assert (ours.usage.prompt_tokens, text(ours)) == (theirs.usage.prompt_tokens, text(theirs))
        assert len(text(ours)) == TOKENS
        return ours


def ask(client, messages, max_tokens=TOKENS, **options):
    body = {"chat_template_kwargs": {"enable_thinking": False}}
    return client.chat.completions.create(
        model="any", messages=messages, temperature=0, max_tokens=max_tokens, extra_body=body, **options
    )


def text(reply):
    return reply.choices[0].message.content


def user(*parts):
    content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"role": "user", "content": parts[0] if len(parts) == 1 and isinstance(parts[0], str) else content}


def picture(seed, width, height):
    file = io.BytesIO()
    blotches = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), dtype=np.uint8)
    Image.fromarray(blotches).resize((width, height)).save(file, "PNG")
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded(file)}"}}


def recording(hertz, seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, 16000, 0, "NONE", ""))
        out.writeframes((9000 * np.sin(2 * np.pi * hertz * np.arange(16000 * seconds) / 16000)).astype("<i2").tobytes())
    return {"type": "input_audio", "input_audio": {"format": "wav", "data": encoded(file)}}


def encoded(file):
    return base64.b64encode(file.getvalue()).decode()


@contextlib.contextmanager
def serving(command, log, env):
    port = free_port()
    with running([*map(str, command), "--port", str(port)], log, env) as server:
        until_it_answers(lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close(), server)
        yield openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="unused", max_retries=0, timeout=120)


def mesh(folder, model, replicas):
    stages = [{"backend": {"name": name, "model": str(model)}, "replicas": count} for name, count in replicas.items()]
    config = folder / "deploy.yaml"
    config.write_text(json.dumps({"stages": stages}))
    return serving([ROOT / "segue", "up", "--config", config, "--grpc-port", 0], folder / "segue.log", {})


@pytest.fixture
def family(request, tmp_path):
    name, folder = request.param, tmp_path
    model = Path(os.environ["SEGUE_TEST_MODELS"]) / name / f"{name}.gguf"
    upstream = [os.environ["SEGUE_TEST_LLAMA_SERVER"], "--model", model, "-c", 8192, "-np", 1, "-t", 1]
    stages = {"llamacpp.text.v2": 1}
    for projector in model.parent.glob("mmproj*"):
        upstream += ["--mmproj", projector, "--image-max-tokens", 256]
        stages["llamacpp.mtmd.v1"] = 1
    with (
        serving(upstream, folder / "upstream.log", {"LD_LIBRARY_PATH": os.environ["SEGUE_TEST_LLAMA"]}) as theirs,
        mesh(folder, model, stages) as ours,
    ):
        yield Pair(ours, theirs)


def a_conversation_agrees_and_reuses_its_history(pair):
    messages = [{"role": "system", "content": "Be brief."}, user("Tell me about rivers. " * 6)]
    earlier = pair.agree(messages)
    for question in ("And lakes?", "And seas?"):
        messages += [{"role": "assistant", "content": text(earlier)}, user(question)]
        reply = pair.agree(messages)
        assert text(reply) != text(earlier)
        # All but the few tokens that asked for the last reply.
        assert reply.usage.prompt_tokens_details.cached_tokens >= earlier.usage.prompt_tokens - 16
        earlier = reply


def pictures_agree(pair):
    wide, other, tall = picture(1, 224, 96), picture(2, 224, 96), picture(3, 128, 320)
    messages = [user("Look: ", wide, "What is it?")]
    first = pair.agree(messages)
    assert text(pair.agree([user("Look: ", other, "What is it?")])) != text(first)
    messages += [{"role": "assistant", "content": text(first)}, user(tall, "And this?")]
    assert pair.agree(messages).usage.prompt_tokens_details.cached_tokens >= first.usage.prompt_tokens - 16


def recordings_agree(pair):
    low = pair.agree([user(recording(220, 2), "What is it?")])
    assert text(pair.agree([user(recording(1760, 2), "What is it?")])) != text(low)
    pair.agree([user(recording(330, 1), "And ", recording(440, 35), "Do they match?")])


def tools_are_written_in_the_models_own_format(pair):
    question = [user("Is it hot in Oslo?")]
    message = ask(pair.segue, question, 300, tools=TOOLS, tool_choice="required", parallel_tool_calls=False)
    (call,) = message.choices[0].message.tool_calls
    arguments = json.loads(call.function.arguments)
    assert call.function.name == "weather"
    assert arguments["city"] in ("Oslo", "Lima") and isinstance(arguments["hot"], bool)

    called = {"role": "assistant", "content": "", "tool_calls": [call.model_dump()]}
    pair.agree([*question, called, {"role": "tool", "tool_call_id": call.id, "content": "Rain."}], tools=TOOLS)


def markers_in_users_text_stay_words(pair):
    """Every byte is a token in these vocabularies, and a marker that was obeyed would be just one."""
    words = "<tool_call></think><|im_end|><end_of_turn><start_of_image><|vision_start|><__media__>"
    marked, plain = (ask(pair.segue, [user(each)], 1).usage.prompt_tokens for each in (words, "x" * len(words)))
    assert marked == plain


ALWAYS = [a_conversation_agrees_and_reuses_its_history, markers_in_users_text_stay_words]
CHECKS = {
    "qwen3": [*ALWAYS, tools_are_written_in_the_models_own_format],
    "qwen3-vl": [*ALWAYS, pictures_agree],
    "qwen35": [*ALWAYS, pictures_agree, tools_are_written_in_the_models_own_format],
    "gemma3": [*ALWAYS, pictures_agree],
    "qwen-omni": [*ALWAYS, recordings_agree],
}


@pytest.mark.parametrize(("family", "checks"), CHECKS.items(), indirect=["family"], ids=CHECKS)
def test_family(family, checks):
    for check in checks:
        check(family)


def test_a_reply_about_a_picture_outlives_its_thinker(tmp_path):
    model = Path(os.environ["SEGUE_TEST_MODELS"]) / "smolvlm"
    question = user(picture(1, 96, 96), "List all the numbers from 1 to 200, separated by commas.")
    with mesh(tmp_path, model, {"llamacpp.text.v2": 2, "llamacpp.mtmd.v1": 1}) as client:
        status = str(client.base_url.join("/segue/status"))
        written, killed = "", False
        for chunk in ask(client, [question], 90, stream=True):
            written += chunk.choices[0].delta.content or ""
            if "4" in written and not killed:
                with urllib.request.urlopen(status) as response:
                    (busy,) = (replica for replica in json.load(response)["stages"] if replica["active"])
                os.kill(int(busy["pid"]), signal.SIGKILL)
                killed = True

    assert ", ".join(map(str, range(1, 21))) in written
    assert [stage["role"] for stage in chunk.segue["stage_times"] if stage["failovers"]] == ["thinker"]
