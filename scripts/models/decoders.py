"""The language models of each family, by the names and shapes that llama.cpp loads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from weights import ModelFile

# About as peaked as a trained model's logits, so that samplers have as much to do and a greedy choice is seldom close.
LOGIT_SPREAD = 6


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    feed_forward: int
    heads: int
    kv_heads: int
    head: int
    # Of each block's output. In a tiny model attention leads, so that every token of a prompt bears on the reply.
    gain: float


TINY = Shape(layers=4, width=128, feed_forward=256, heads=2, kv_heads=1, head=64, gain=2)
QWEN3_8B = Shape(layers=36, width=4096, feed_forward=12288, heads=32, kv_heads=8, head=128, gain=0.5)


def qwen3(file: ModelFile, shape: Shape, live: NDArray[np.bool]) -> None:
    _ends(file, shape, live)
    for layer in range(shape.layers):
        _attention(file, shape, layer)
        _feed_forward(file, shape, layer, ["attn_norm", "ffn_norm"])


def qwen3_vl(file: ModelFile, shape: Shape, live: NDArray[np.bool], deepstack: int) -> None:
    file.describe(rope__dimension_sections=_sections(shape), n_deepstack_layers=deepstack)
    qwen3(file, shape, live)


def qwen25_omni(file: ModelFile, shape: Shape, live: NDArray[np.bool]) -> None:
    file.describe(rope__dimension_sections=_sections(shape))
    _ends(file, shape, live)
    for layer in range(shape.layers):
        _attention(file, shape, layer, head_norms=False)
        _feed_forward(file, shape, layer, ["attn_norm", "ffn_norm"])


def qwen35(file: ModelFile, shape: Shape, live: NDArray[np.bool]) -> None:
    """Three layers of gated delta net to each one of attention."""
    state, key_heads, value_heads, kernel = 32, 2, 4, 4
    inner, mixed = state * value_heads, state * (2 * key_heads + value_heads)
    file.describe(rope__dimension_sections=_sections(shape), full_attention_interval=4)
    file.describe("ssm.", conv_kernel=kernel, inner_size=inner, state_size=state)
    file.describe("ssm.", time_step_rank=value_heads, group_count=key_heads)
    _ends(file, shape, live)
    for layer in range(shape.layers):
        if layer % 4 == 3:
            _attention(file, shape, layer, gated=True)
        else:
            for name, rows in [
                ("attn_qkv", mixed),
                ("attn_gate", inner),
                ("ssm_beta", value_heads),
                ("ssm_alpha", value_heads),
            ]:
                file.matrix(f"blk.{layer}.{name}", rows, shape.width)
            file.noise(f"blk.{layer}.ssm_conv1d.weight", mixed, kernel, spread=0.5)
            file.constant(f"blk.{layer}.ssm_dt.bias", value_heads, 0)
            # The state decays slowly, so one that was wrongly reused would show.
            file.constant(f"blk.{layer}.ssm_a", value_heads, -0.01)
            file.norm(f"blk.{layer}.ssm_norm", state)
            file.matrix(f"blk.{layer}.ssm_out", shape.width, inner)
        _feed_forward(file, shape, layer, ["attn_norm", "post_attention_norm"])


def gemma3(file: ModelFile, shape: Shape, live: NDArray[np.bool]) -> None:
    """Five layers with a window, which any prompt outgrows, to each one without."""
    file.describe(attention__sliding_window=32)
    _ends(file, shape, live, embedding_spread=shape.width**-0.5)
    for layer in range(shape.layers):
        _attention(file, shape, layer)
        _feed_forward(file, shape, layer, ["attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm"])


def _sections(shape: Shape) -> list[int]:
    """How a head's pairs are shared among time, height and width."""
    side = shape.head * 5 // 32
    return [shape.head // 2 - 2 * side, side, side, 0]


def _ends(file: ModelFile, shape: Shape, live: NDArray[np.bool], embedding_spread: float = 1) -> None:
    file.describe(context_length=40960, embedding_length=shape.width, block_count=shape.layers)
    file.describe(feed_forward_length=shape.feed_forward, rope__freq_base=1e6)
    file.describe("attention.", head_count=shape.heads, head_count_kv=shape.kv_heads, layer_norm_rms_epsilon=1e-6)
    file.describe("attention.", key_length=shape.head, value_length=shape.head)
    file.matrix("token_embd", len(live), shape.width, gain=embedding_spread * shape.width**0.5)
    file.norm("output_norm", shape.width)
    file.matrix("output", len(live), shape.width, gain=LOGIT_SPREAD, live=live)


def _attention(file: ModelFile, shape: Shape, layer: int, head_norms: bool = True, gated: bool = False) -> None:
    queries, keys = shape.heads * shape.head, shape.kv_heads * shape.head
    for name, rows in [("q", queries * (2 if gated else 1)), ("k", keys), ("v", keys)]:
        file.matrix(f"blk.{layer}.attn_{name}", rows, shape.width, gain=1 if head_norms or name == "v" else 2**0.5)
    file.matrix(f"blk.{layer}.attn_output", shape.width, queries, gain=shape.gain)
    if head_norms:
        file.constant(f"blk.{layer}.attn_q_norm.weight", shape.head, max(1, shape.gain))
        file.norm(f"blk.{layer}.attn_k_norm", shape.head)


def _feed_forward(file: ModelFile, shape: Shape, layer: int, norms: list[str]) -> None:
    for name in norms:
        file.norm(f"blk.{layer}.{name}", shape.width)
    file.matrix(f"blk.{layer}.ffn_gate", shape.feed_forward, shape.width)
    file.matrix(f"blk.{layer}.ffn_up", shape.feed_forward, shape.width)
    file.matrix(f"blk.{layer}.ffn_down", shape.width, shape.feed_forward, gain=shape.gain)
