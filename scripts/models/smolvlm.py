"""Puts the default model into FOLDER as GGUF and mmproj, the form that libmtmd and llama-server load."""

import argparse
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray
from weights import ModelFile

NAME = "SmolVLM-500M-Instruct"
STORE = Path(os.environ.get("SEGUE_HOME") or Path.home() / ".cache/segue") / "models"

# From a checkpoint's names to llama.cpp's, applied in turn.
RENAMES = [
    (r"model\.connector\.modality_projection\.proj", "mm.model.fc"),
    (r"model\.vision_model", "v"),
    (r"embeddings\.(\w+)_embedding", r"\1_embd"),
    (r"post_layernorm", "post_ln"),
    (r"encoder\.layers", "blk"),
    (r"self_attn\.(\w+)_proj", r"attn_\1"),
    (r"layer_norm", "ln"),
    (r"mlp\.fc1", "ffn_up"),
    (r"mlp\.fc2", "ffn_down"),
]


def newest(pattern: str) -> Path:
    return max(STORE.glob(pattern), key=lambda file: file.stat().st_mtime)


def encoder_tensors(safetensors: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    data = np.memmap(safetensors, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if re.match(r"model\.(vision_model|connector)", name):
            assert entry["dtype"] == "BF16", "the upper half of a float32"
            halves = data[start:][slice(*entry["data_offsets"])].view("<u2")
            for pattern, replacement in RENAMES:
                name = re.sub(pattern, replacement, name)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def write_projector(checkpoint: Path, path: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_text())
    tower = {"intermediate_size": 3072, "num_hidden_layers": 12} | config["vision_config"]
    file = ModelFile(path, "clip", exact=True)
    file.describe(has_vision_encoder=True, projector_type="idefics3", use_gelu=True)
    file.describe(
        "vision.",
        projection_dim=config["text_config"]["hidden_size"],
        projector__scale_factor=config["scale_factor"],
        image_size=tower["image_size"],
        # One tile beside the overview is the least that libmtmd encodes.
        preproc_image_size=tower["image_size"],
        patch_size=tower["patch_size"],
        embedding_length=tower["hidden_size"],
        feed_forward_length=tower["intermediate_size"],
        block_count=tower["num_hidden_layers"],
        attention__head_count=tower["num_attention_heads"],
        attention__layer_norm_epsilon=1e-6,
        image_mean=[0.5] * 3,
        image_std=[0.5] * 3,
    )
    for name, values in encoder_tensors(checkpoint / "model.safetensors"):
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 and "embd" not in name else "F32"]
        file.writer.add_tensor(name, gguf.quants.quantize(values, kind), raw_dtype=kind)
    file.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([Path(__file__).parents[2] / "segue", "pull", "--stage-id", "2"], check=True)
    shutil.copyfile(newest(f"prepared/{NAME}-gguf*/*/model.gguf"), folder / f"{NAME}-Q8_0.gguf")
    write_projector(newest(f"hub/*{NAME}/*/model.safetensors").parent, folder / f"mmproj-{NAME}-Q8_0.gguf")


if __name__ == "__main__":
    main()
