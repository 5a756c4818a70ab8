"""Writes GGUF files: their metadata, and weights that are seeded noise."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Q8_BLOCK, Q8_BLOCK_BYTES = 32, 34
SPREAD_OF_A_BYTE = 73.9


class ModelFile:
    """`exact` keeps every weight a float32. Otherwise matrices are Q8_0, and those of one shape are all alike."""

    def __init__(self, path: Path, architecture: str, exact: bool) -> None:
        self.writer = gguf.GGUFWriter(path, architecture)
        self.architecture = architecture
        self.exact = exact
        self.random = np.random.default_rng(0)
        self.made: dict[tuple[int, int, float], NDArray[np.uint8]] = {}

    def describe(self, prefix: str = "", **values: Any) -> None:
        """Adds metadata under the architecture's name. Two underscores in a key stand for a dot."""
        for key, value in values.items():
            name = f"{self.architecture}.{prefix}{key.replace('__', '.')}"
            kinds = {bool: "bool", int: "uint32", float: "float32", str: "string", list: "array"}
            getattr(self.writer, "add_" + kinds[type(value)])(name, value)

    def noise(self, name: str, *shape: int, spread: float = 1, dtype: type = np.float32) -> None:
        self.writer.add_tensor(name, self.random.normal(0, spread, shape).astype(dtype))

    def constant(self, name: str, size: int, value: float) -> None:
        self.writer.add_tensor(name, np.full(size, value, np.float32))

    def norm(self, name: str, size: int, bias: bool = False) -> None:
        self.constant(f"{name}.weight", size, 1)
        if bias:
            self.constant(f"{name}.bias", size, 0)

    def matrix(
        self,
        name: str,
        rows: int,
        columns: int,
        gain: float = 1,
        bias: bool = False,
        live: NDArray[np.bool] | None = None,
    ) -> None:
        """Its outputs are `gain` times as spread as its inputs. Rows that are not `live` are zero."""
        spread = gain / columns**0.5
        if self.exact or columns % Q8_BLOCK:
            values = self.random.standard_normal((rows, columns), np.float32) * np.float32(spread)
            values = values if live is None else values * live[:, None]
            self.writer.add_tensor(f"{name}.weight", values.astype(np.float32 if self.exact else np.float16))
        else:
            blocks = self._blocks(rows, columns, spread)
            blocks = blocks if live is None else blocks * live[:, None]
            self.writer.add_tensor(f"{name}.weight", blocks, raw_dtype=gguf.GGMLQuantizationType.Q8_0)
        if bias:
            self.constant(f"{name}.bias", rows, 0)

    def close(self) -> None:
        self.writer.write_header_to_file()
        self.writer.write_kv_data_to_file()
        self.writer.write_tensors_to_file()
        self.writer.close()

    def _blocks(self, rows: int, columns: int, spread: float) -> NDArray[np.uint8]:
        if (rows, columns, spread) not in self.made:
            blocks = self.random.integers(0, 256, (rows, columns // Q8_BLOCK, Q8_BLOCK_BYTES), np.uint8)
            blocks[:, :, :2] = np.array([spread / SPREAD_OF_A_BYTE], np.float16).view(np.uint8)
            self.made[rows, columns, spread] = blocks.reshape(rows, -1)
        return self.made[rows, columns, spread]
