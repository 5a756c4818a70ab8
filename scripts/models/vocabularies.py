"""Tokenisers for random models. Each returns which tokens a reply may hold: never one that would end it."""

import string
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

QWEN_CONTROLS = ["endoftext", "im_start", "im_end", "vision_start", "vision_end", "image_pad", "audio_bos", "audio_eos"]
QWEN_MARKERS = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"]
GEMMA_CONTROLS = ["pad", "eos", "bos", "start_of_turn", "end_of_turn", "start_of_image", "end_of_image"]
NORMAL, CONTROL, ADDED, BYTE = (gguf.TokenType[name] for name in ("NORMAL", "CONTROL", "USER_DEFINED", "BYTE"))


def tiny_qwen(writer: gguf.GGUFWriter) -> NDArray[np.bool]:
    """Byte pairs with a single merge, and Qwen's own markers."""
    # A byte that is not printable is spelled as one of the characters from U+0100 on.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    kinds = dict.fromkeys([*map(chr, [*printable, *range(256, 512 - len(printable))]), "ĊĊ"], NORMAL)
    kinds |= {f"<|{name}|>": CONTROL for name in QWEN_CONTROLS} | dict.fromkeys(QWEN_MARKERS, ADDED)
    _write_qwen(writer, list(kinds), list(kinds.values()), ["Ċ Ċ"])
    return _letters(list(kinds))


def whole_qwen(writer: gguf.GGUFWriter, source: Path) -> NDArray[np.bool]:
    """Qwen's 151,936 tokens, from llama.cpp's source, so that prompts and samplers cost what they really do."""
    fields = gguf.GGUFReader(source / "models/ggml-vocab-qwen2.gguf").fields
    tokens, kinds, merges = (fields[f"tokenizer.ggml.{key}"].contents() for key in ("tokens", "token_type", "merges"))
    for offset, name in enumerate(QWEN_CONTROLS[3:], 1):
        tokens[-offset], kinds[-offset] = f"<|{name}|>", CONTROL
    _write_qwen(writer, tokens, kinds, merges)
    return np.array([token[0] == "Ġ" and token[1:].isascii() and token[1:].isalpha() for token in tokens])


def tiny_gemma(writer: gguf.GGUFWriter, markers: tuple[str, ...] = ()) -> NDArray[np.bool]:
    """SentencePiece with single letters, and bytes for all else."""
    kinds = {f"<{name}>": CONTROL for name in GEMMA_CONTROLS} | {"<unk>": gguf.TokenType.UNKNOWN}
    kinds |= {f"<0x{byte:02X}>": BYTE for byte in range(256)} | dict.fromkeys("▁" + string.ascii_letters, NORMAL)
    kinds |= dict.fromkeys(markers, CONTROL)
    tokens = list(kinds)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types(list(kinds.values()))
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_bos_token_id(tokens.index("<bos>"))
    writer.add_eos_token_id(tokens.index("<eos>"))
    writer.add_unk_token_id(tokens.index("<unk>"))
    writer.add_add_bos_token(True)
    writer.add_add_space_prefix(False)
    return _letters(tokens)


def _write_qwen(writer: gguf.GGUFWriter, tokens: list[str], kinds: list[int], merges: list[str]) -> None:
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types([int(kind) for kind in kinds])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(tokens.index("<|endoftext|>"))
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(False)


def _letters(tokens: list[str]) -> NDArray[np.bool]:
    """With one letter to a token, equal texts are equal tokens."""
    return np.array([len(token) == 1 and token in string.ascii_letters for token in tokens])
