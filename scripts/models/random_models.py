"""Writes models with random weights, as FOLDER/NAME/NAME.gguf beside any mmproj.

A tiny one has its family's architecture, markers and chat format, and writes letters. An 8B one costs what the real
model does at each step, and writes words. Replies run to their token cap.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import decoders
import encoders
import numpy as np
import pocket_tts
import vocabularies
from numpy.typing import NDArray
from weights import ModelFile

Decoder = Callable[[ModelFile, decoders.Shape, NDArray[np.bool]], None]
Encoder = Callable[[ModelFile, encoders.Tower, int], None]

TINY = ["qwen3", "qwen3-vl", "qwen35", "gemma3", "qwen-omni", "pocket-tts"]
LARGE = ["qwen3-8b", "qwen3-vl-8b"]

PARTS = (
    "{% macro text(content) %}{% if content is string %}{{ content }}{% else %}{% for part in content %}"
    "{{ 'IMAGE' if part.type == 'image' else part.text }}{% endfor %}{% endif %}{% endmacro %}"
)
CHATML = PARTS.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>") + (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + text(m.content) + '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
GEMMA = PARTS.replace("IMAGE", "<start_of_image>") + (
    "{{ bos_token }}{% set ns = namespace(lead='') %}{% for m in messages %}"
    "{% if m.role == 'system' %}{% set ns.lead = text(m.content) + '\\n\\n' %}{% else %}"
    "{{ '<start_of_turn>' + ('user' if m.role == 'user' else 'model') + '\\n' + ns.lead + text(m.content) }}"
    "{{ '<end_of_turn>\\n' }}{% set ns.lead = '' %}{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<start_of_turn>model\\n' }}{% endif %}"
)


def write(name: str, source: Path, folder: Path) -> None:
    tiny = name in TINY
    shape, tower = (decoders.TINY, encoders.TINY) if tiny else (decoders.QWEN3_8B, encoders.QWEN3_VL_8B)
    shape = replace(shape, layers=6) if name == "gemma3" else shape
    families: dict[str, tuple[str, Decoder, Encoder | None, str]] = {
        "qwen3": ("qwen3", decoders.qwen3, None, "Qwen-Qwen3-0.6B.jinja" if tiny else CHATML),
        "qwen3-vl": ("qwen3vl", partial(decoders.qwen3_vl, deepstack=len(tower.deepstack)), encoders.qwen3_vl, CHATML),
        "qwen35": ("qwen35", decoders.qwen35, encoders.qwen3_vl, "Qwen3.5-4B.jinja"),
        "gemma3": ("gemma3", decoders.gemma3, encoders.gemma3, GEMMA),
        "qwen-omni": ("qwen2vl", decoders.qwen25_omni, encoders.qwen25_omni, CHATML),
    }
    architecture, decoder, encoder, template = families[name.removesuffix("-8b")]

    folder.mkdir(parents=True, exist_ok=True)
    model = ModelFile(folder / f"{name}.gguf", architecture, exact=tiny)
    small_vocabulary = vocabularies.tiny_gemma if name == "gemma3" else vocabularies.tiny_qwen
    live = small_vocabulary(model.writer) if tiny else vocabularies.whole_qwen(model.writer, source)
    published = template.endswith(".jinja")
    model.writer.add_chat_template((source / "models/templates" / template).read_text() if published else template)
    decoder(model, shape, live)
    model.close()
    if encoder:
        projector = ModelFile(folder / f"mmproj-{name}.gguf", "clip", exact=tiny)
        encoder(projector, replace(tower, deepstack=()) if name == "qwen35" else tower, shape.width)
        projector.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="llama.cpp's source, for Qwen's vocabulary and templates")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(TINY + LARGE)}; by default the tiny ones"
    )
    arguments = parser.parse_args()
    for name in arguments.names or TINY:
        if name == "pocket-tts":
            pocket_tts.write(arguments.folder / name)
        else:
            write(name, arguments.source, arguments.folder / name)


if __name__ == "__main__":
    main()
