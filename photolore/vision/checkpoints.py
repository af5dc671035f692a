"""A model's files, as `transformers` saves them: from a folder, or by name from the hub."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16, in which weights may be saved)
import numpy as np
import xxhash
from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars
from numpy.typing import NDArray
from safetensors import safe_open

_WEIGHTS = "model*.safetensors"
# A classifier's checkpoint holds the model under a prefix, and a head that is not used.
_WRAPPER, _NO_WEIGHTS = "dinov2.", ("classifier.", "position_ids")


class Checkpoint:
    def __init__(self, source: str) -> None:
        self.folder = Path(source).expanduser()
        if not self.folder.is_dir():
            disable_progress_bars()
            wanted = [_WEIGHTS, "*.json", "*.model", "*.txt"]
            self.folder = Path(snapshot_download(source, allow_patterns=wanted))
        self.config: dict[str, Any] = json.loads((self.folder / "config.json").read_bytes())
        self._places = {
            name.removeprefix(_WRAPPER): (file, name)
            for file in sorted(self.folder.glob(_WEIGHTS))
            for name in safe_open(file, "numpy").keys()  # noqa: SIM118 (not a dict)
            if not any(part in name for part in _NO_WEIGHTS)
        }

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        file, key = self._place(name)
        with safe_open(file, "numpy") as tensors:
            return tensors.get_tensor(key).astype(np.float32, copy=False)

    def layer(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Its weights, and its bias: zeros where it has none."""
        weights, bias = self[f"{name}.weight"], f"{name}.bias"
        return weights, self[bias] if bias in self else np.zeros(len(weights), np.float32)

    def rows(self, name: str, numbers: Iterable[int]) -> NDArray[np.float32]:
        """Some rows of a table that is too large to hold."""
        file, key = self._place(name)
        with safe_open(file, "numpy") as tensors:
            table = tensors.get_slice(key)
            return np.concatenate([table[at : at + 1] for at in numbers]).astype(np.float32)

    def digest(self) -> str:
        """Of the weights' sum, so that neither the files nor the tensors' names matter."""
        total = sum(int(self[name].view(np.uint32).sum(dtype=np.uint64)) for name in self._places)
        return xxhash.xxh32_hexdigest(b"%d" % total)

    def _place(self, name: str) -> tuple[Path, str]:
        if not self._places:
            raise ValueError(
                "it has no model.safetensors. Load it with transformers, "
                "save it with save_pretrained, and give that folder"
            )
        if name not in self._places:
            raise ValueError(f"its weights lack {name}")
        return self._places[name]
