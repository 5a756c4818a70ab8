"""A tiny Pocket TTS, by the names and shapes that llama.cpp loads. Its noise follows its text and its voice."""

from pathlib import Path

import numpy as np
import vocabularies
from weights import ModelFile

WIDTH, CODEC_WIDTH, LATENTS, CHANNELS = 64, 64, 8, 8
STRIDES, FRAME_STRIDE = (4, 5, 6), 16


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    backbone = ModelFile(folder / "pocket-tts.gguf", "pockettts", exact=True)
    _backbone(backbone)
    backbone.close()
    codec = ModelFile(folder / "mmproj-pocket-tts.gguf", "clip", exact=True)
    for sense, projector in [("audio.", "pockettts_spkenc"), ("gen.audio.", "pockettts_gen")]:
        codec.describe(sense, projector_type=projector, projection_dim=WIDTH, embedding_length=CODEC_WIDTH)
        codec.describe(sense, block_count=1, feed_forward_length=CODEC_WIDTH)
        codec.describe(sense, attention__head_count=1, attention__layer_norm_epsilon=1e-5)
    codec.describe(has_audio_encoder=True, has_gen_audio_encoder=True)
    codec.describe(audio__num_mel_bins=1, gen__audio__model_variant="english")
    _encoder(codec)
    _flow(codec)
    _decoder(codec)
    codec.noise("voice.stock", 20, WIDTH)
    codec.close()


def _backbone(file: ModelFile) -> None:
    tokens = len(vocabularies.tiny_gemma(file.writer, ("<|bos_before_voice|>", "<|audio_bos|>")))
    file.describe(context_length=4096, embedding_length=WIDTH, block_count=2, feed_forward_length=WIDTH)
    file.describe("attention.", head_count=1, layer_norm_epsilon=1e-5)
    file.matrix("token_embd", tokens, WIDTH, gain=WIDTH**0.5)
    file.norm("output_norm", WIDTH, bias=True)
    for layer in range(2):
        for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_up", "ffn_down"]:
            file.matrix(f"blk.{layer}.{name}", WIDTH, WIDTH)
        for name in ["attn_norm", "ffn_norm"]:
            file.norm(f"blk.{layer}.{name}", WIDTH, bias=True)


def _encoder(file: ModelFile) -> None:
    _convolution(file, "a.seanet.conv_in", 1, CHANNELS, 7, gain=10)
    _stages(file, "a.seanet", STRIDES)
    _convolution(file, "a.seanet.conv_out", CHANNELS, CODEC_WIDTH, 3)
    _transformer(file, "a")
    shape = (LATENTS, CODEC_WIDTH, 2 * FRAME_STRIDE)
    file.noise("a.downsample.conv.weight", *shape, spread=0.02, dtype=np.float16)
    file.matrix("a.speaker_proj", WIDTH, LATENTS)


def _flow(file: ModelFile) -> None:
    layers = {"input_proj": (WIDTH, LATENTS), "cond_embd": (WIDTH, WIDTH)}
    layers |= {"final.ada": (2 * WIDTH, WIDTH), "final.proj": (LATENTS, WIDTH), "blk.0.ada": (3 * WIDTH, WIDTH)}
    for block in ["time.0", "time.1", "blk.0"]:
        layers |= {f"{block}.up": (WIDTH, WIDTH), f"{block}.down": (WIDTH, WIDTH)}
    for name, (rows, columns) in layers.items():
        file.matrix(f"a.gen.flow.{name}", rows, columns, bias=True)
    for time in range(2):
        file.noise(f"a.gen.flow.time.{time}.freqs", WIDTH // 2)
        file.constant(f"a.gen.flow.time.{time}.norm", WIDTH, 1)
    file.norm("a.gen.flow.blk.0.norm", WIDTH, bias=True)
    file.matrix("a.gen.input_linear", WIDTH, LATENTS, gain=0.3)
    # It never ends by itself, so a text's length decides that of its speech.
    file.matrix("a.gen.out_eos", 1, WIDTH)
    file.constant("a.gen.out_eos.bias", 1, -100)
    file.constant("a.gen.emb_mean", LATENTS, 0)
    file.constant("a.gen.emb_std", LATENTS, 1)


def _decoder(file: ModelFile) -> None:
    file.matrix("a.gen.wav.quant_out", CODEC_WIDTH, LATENTS)
    file.noise("a.gen.wav.upsample.weight", CODEC_WIDTH, 1, 2 * FRAME_STRIDE, spread=0.7, dtype=np.float16)
    _transformer(file, "a.gen.wav.tfm")
    _convolution(file, "a.gen.wav.seanet.conv_in", CODEC_WIDTH, CHANNELS, 7)
    _stages(file, "a.gen.wav.seanet", STRIDES[::-1])
    _convolution(file, "a.gen.wav.seanet.conv_out", CHANNELS, 1, 3, gain=0.5)


def _stages(file: ModelFile, prefix: str, strides: tuple[int, ...]) -> None:
    for index, stride in enumerate(strides):
        for name, kernel in [("res_conv1", 3), ("res_conv2", 1), ("scale_conv", 2 * stride)]:
            _convolution(file, f"{prefix}.blk.{index}.{name}", CHANNELS, CHANNELS, kernel)


def _convolution(file: ModelFile, name: str, inputs: int, outputs: int, kernel: int, gain: float = 1) -> None:
    file.noise(f"{name}.weight", outputs, inputs, kernel, spread=gain / (inputs * kernel) ** 0.5, dtype=np.float16)
    file.constant(f"{name}.bias", outputs, 0)


def _transformer(file: ModelFile, prefix: str) -> None:
    for name in ["attn_q", "attn_k", "attn_v", "attn_out", "ffn_up", "ffn_down"]:
        file.matrix(f"{prefix}.blk.0.{name}", CODEC_WIDTH, CODEC_WIDTH)
    for index in [1, 2]:
        file.norm(f"{prefix}.blk.0.ln{index}", CODEC_WIDTH, bias=True)
        file.constant(f"{prefix}.blk.0.ls{index}.weight", CODEC_WIDTH, 0.1)
