"""Puts Segue's default models into $BASELINE_HOME, in the forms that llama-server, faster-whisper and Piper load."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ctranslate2.converters import TransformersConverter
from huggingface_hub import hf_hub_download

HOME = Path(os.environ["BASELINE_HOME"])


def thinker_and_projector() -> None:
    """The thinker is the very file that Segue runs."""
    subprocess.run([sys.executable, Path(__file__).parents[2] / "scripts/models/smolvlm.py", HOME], check=True)
    next(HOME.glob("SmolVLM*.gguf")).replace(HOME / "thinker.gguf")
    next(HOME.glob("mmproj-*.gguf")).replace(HOME / "projector.gguf")


def transcriber_and_voice() -> None:
    converter = TransformersConverter("openai/whisper-base", copy_files=["preprocessor_config.json", "tokenizer.json"])
    converter.convert(str(HOME / "whisper"), quantization="int8", force=True)
    for ending in ("onnx", "onnx.json"):
        name = f"en/en_US/ljspeech/medium/en_US-ljspeech-medium.{ending}"
        shutil.copyfile(hf_hub_download("rhasspy/piper-voices", name), HOME / f"voice.{ending}")


if __name__ == "__main__":
    thinker_and_projector()
    transcriber_and_voice()
