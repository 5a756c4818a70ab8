"""The mmproj files of each family, by the names and shapes that libmtmd loads."""

from dataclasses import dataclass

import numpy as np
from weights import ModelFile


@dataclass(frozen=True)
class Tower:
    layers: int
    width: int
    feed_forward: int
    heads: int
    # The layers whose output also feeds the language model's own first layers.
    deepstack: tuple[int, ...]


TINY = Tower(layers=2, width=64, feed_forward=128, heads=2, deepstack=(0,))
QWEN3_VL_8B = Tower(layers=27, width=1152, feed_forward=4304, heads=16, deepstack=(8, 16, 24))


def qwen3_vl(file: ModelFile, tower: Tower, output: int) -> None:
    patch, side, merged = 16, 768, 4 * tower.width
    _sight(file, "qwen3vl_merger", tower, output, patch, side)
    file.describe("vision.", spatial_merge_size=2)
    # A still picture stands for two frames, each with a kernel of its own.
    file.noise("v.patch_embd.weight.1", tower.width, 3, patch, patch, spread=1 / patch, dtype=np.float16)
    _blocks(file, "v", tower, {"attn_qkv": 3 * tower.width})
    for layer in tower.deepstack:
        file.norm(f"v.deepstack.{layer}.norm", merged, bias=True)
        file.matrix(f"v.deepstack.{layer}.fc1", merged, merged, bias=True)
        file.matrix(f"v.deepstack.{layer}.fc2", output, merged, bias=True)
    file.matrix("mm.0", merged, merged, bias=True)
    file.matrix("mm.2", output, merged, bias=True)


def gemma3(file: ModelFile, tower: Tower, output: int) -> None:
    """Every picture becomes 16 tokens."""
    _sight(file, "gemma3", tower, output, patch=8, side=128)
    _blocks(file, "v", tower, dict.fromkeys(["attn_q", "attn_k", "attn_v"], tower.width))
    file.norm("mm.soft_emb_norm", tower.width)
    file.matrix("mm.input_projection", tower.width, output)


def qwen25_omni(file: ModelFile, tower: Tower, output: int) -> None:
    """Its ears alone."""
    bands = 128
    file.describe(has_audio_encoder=True, projector_type="qwen2.5o")
    _describe(file, "audio.", tower, output)
    file.describe("audio.", num_mel_bins=bands)
    for index, inputs in [(1, bands), (2, tower.width)]:
        file.noise(f"a.conv1d.{index}.weight", tower.width, inputs, 3, spread=inputs**-0.5, dtype=np.float16)
        file.noise(f"a.conv1d.{index}.bias", tower.width, 1, spread=0)
    file.noise("a.position_embd.weight", 1500, tower.width, spread=0.1)
    _blocks(file, "a", tower, dict.fromkeys(["attn_q", "attn_k", "attn_v"], tower.width))
    file.matrix("mm.a.fc", output, tower.width, bias=True)


def _sight(file: ModelFile, projector: str, tower: Tower, output: int, patch: int, side: int) -> None:
    file.describe(has_vision_encoder=True, projector_type=projector, use_gelu=True)
    _describe(file, "vision.", tower, output)
    file.describe("vision.", image_size=side, patch_size=patch, image_mean=[0.5] * 3, image_std=[0.5] * 3)
    file.noise("v.patch_embd.weight", tower.width, 3, patch, patch, spread=1 / patch, dtype=np.float16)
    file.constant("v.patch_embd.bias", tower.width, 0)
    file.noise("v.position_embd.weight", (side // patch) ** 2, tower.width)


def _describe(file: ModelFile, sense: str, tower: Tower, output: int) -> None:
    file.describe(sense, embedding_length=tower.width, feed_forward_length=tower.feed_forward, projection_dim=output)
    file.describe(
        sense, block_count=tower.layers, attention__head_count=tower.heads, attention__layer_norm_epsilon=1e-6
    )


def _blocks(file: ModelFile, prefix: str, tower: Tower, inputs: dict[str, int]) -> None:
    for layer in range(tower.layers):
        block = f"{prefix}.blk.{layer}"
        for name, rows in (inputs | {"attn_out": tower.width, "ffn_up": tower.feed_forward}).items():
            # Whisper's keys have no bias.
            file.matrix(f"{block}.{name}", rows, tower.width, bias=(prefix, name) != ("a", "attn_k"))
        file.matrix(f"{block}.ffn_down", tower.width, tower.feed_forward, bias=True)
        file.norm(f"{block}.ln1", tower.width, bias=True)
        file.norm(f"{block}.ln2", tower.width, bias=True)
    file.norm(f"{prefix}.post_ln", tower.width, bias=True)
