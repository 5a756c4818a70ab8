"""Inputs that several tests use."""

import base64
import difflib
import io
import wave
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]
BYTES_PER_MS = 48
CAPITAL = "What is the capital of France? Answer in one word."
COLOUR = "What is the dominant color in the image? Answer in one word."
SKY = "Why is the sky blue?"


def spoken(client, text, kind="pcm"):
    options = {"response_format": kind, "extra_body": {"seed": 1}}
    return client.audio.speech.create(model="tts-1", voice="alloy", input=text, **options).read()


def assert_says(client, recording, text):
    """A voice differs from take to take, and a lone word is misheard once in ten. So this takes a whole sentence."""
    heard = client.audio.transcriptions.create(model="any", file=recording, language="en").text
    assert len(text.split()) >= 8, text
    assert difflib.SequenceMatcher(None, heard.lower(), text.lower(), autojunk=False).ratio() > 0.8, (heard, text)


def silence(ms):
    return bytes(ms * BYTES_PER_MS)


def wav(pcm):
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, 24000, 0, "NONE", ""))
        out.writeframes(pcm)
    return file.getvalue()


def plain_picture(colour):
    file = io.BytesIO()
    Image.new("RGB", (96, 96), colour).save(file, "JPEG")
    return file.getvalue()


def data_url(jpeg):
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
