"""Writes the values that the transcriber's tests compare with: what transformers makes of the same inputs.

Run it from the project's root, with torch and transformers installed:

    python scripts/reference/whisper.py
"""

import json
import wave
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from transformers import AutoModelForSpeechSeq2Seq, AutoTokenizer, WhisperConfig, WhisperFeatureExtractor

MODEL = "openai/whisper-base"
RECORDING = Path("libs/media/src/test/resources/audio/france-s16-16000.wav")
OUTPUT = Path("stage-speech/transcriber/src/test/resources/transcriber/reference.json")
RATE_HZ = 16_000

# The first frames are mirrored, frame 236 holds the recording's last sample, and the rest is padding.
FRAMES = [0, 1, 2, 40, 77, 120, 163, 200, 235, 236, 237, 238, 2999]

TEXTS = [
    " Segue's gRPC mesh, v0.1 (2026) isn't slow!",
    " na\u00efve caf\u00e9 \u6771\u4eac \U0001f600",
    " two  spaces\n\nand\ta tab",
    " <|endoftext|> is only words",
]

# Unlike whisper-base in every way that a checkpoint may differ: 128 mel bands, English only, unequal halves.
TOY: dict[str, Any] = {
    "model_type": "whisper",
    "d_model": 48,
    "num_mel_bins": 128,
    "encoder_layers": 3,
    "encoder_attention_heads": 2,
    "encoder_ffn_dim": 80,
    "decoder_layers": 2,
    "decoder_attention_heads": 4,
    "decoder_ffn_dim": 64,
    "max_source_positions": 1500,
    "max_target_positions": 64,
    "vocab_size": 280,
    "pad_token_id": 256,
    "bos_token_id": 256,
    "eos_token_id": 256,
    "decoder_start_token_id": 257,
}
TOY_TOKENS = [257, 265, 72, 105, 33, 200]

Samples = npt.NDArray[np.float32]


def rounded(values: torch.Tensor) -> list[float]:
    """Five decimals are well inside every tolerance, and keep the file small."""
    return [round(value, 5) for value in values.tolist()]


def read_recording() -> Samples:
    """The recording as samples in -1..1."""
    with wave.open(str(RECORDING)) as file:
        steps = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    return np.asarray(steps / 32768, dtype=np.float32)


def log_mel(samples: Samples, bands: int) -> torch.Tensor:
    """Features of shape [1, bands, 3000]."""
    extractor: Any = WhisperFeatureExtractor
    features: torch.Tensor = extractor(bands)(samples, sampling_rate=RATE_HZ, return_tensors="pt").input_features
    return features


def toy_weights(name: str, shape: torch.Size) -> torch.Tensor:
    """Values that ToyCheckpoint.java makes too, so that no weights need be kept."""
    state = zlib.crc32(name.encode())
    values = []
    for _ in range(shape.numel()):
        state = (state * 1664525 + 1013904223) % 2**32
        values.append((state / 2**32 - 0.5) * 0.4 + name.endswith("layer_norm.weight"))
    return torch.tensor(values).reshape(shape)


def toy(samples: Samples) -> dict[str, Any]:
    """A small checkpoint's layout, and its logits after the third token and after the last."""
    loader: Any = AutoModelForSpeechSeq2Seq
    model = loader.from_config(WhisperConfig(**TOY)).eval()
    parameters = dict(model.named_parameters())
    for name, parameter in parameters.items():
        parameter.copy_(toy_weights(name, parameter.shape))
    logits = model(log_mel(samples, 128), decoder_input_ids=torch.tensor([TOY_TOKENS])).logits[0]
    return {
        "config": TOY,
        "shapes": {name: list(parameter.shape) for name, parameter in parameters.items()},
        "tokens": TOY_TOKENS,
        "logits_after_third": rounded(logits[2]),
        "logits_after_last": rounded(logits[-1]),
    }


def main() -> None:
    """Writes one key to a line."""
    torch.set_grad_enabled(False)
    samples = read_recording()
    tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
    model: Any = AutoModelForSpeechSeq2Seq.from_pretrained(MODEL)
    transcript = model.generate(log_mel(samples, 80), language="en", task="transcribe")[0].tolist()
    reference: dict[str, Any] = {
        "prompts": {
            text: tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True) for text in TEXTS
        },
        "transcript": [token for token in transcript if token < tokenizer.eos_token_id],
        "toy": toy(samples),
    }
    for bands in (80, 128):
        features = log_mel(samples, bands)[0]
        reference[f"log_mel_{bands}"] = {str(frame): rounded(features[:, frame]) for frame in FRAMES}
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items())
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
