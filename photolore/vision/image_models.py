"""The image models: DINOv2, and SigLIP or CLIP, which also know text."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar

import numpy as np
import xxhash
from numpy.typing import NDArray
from PIL import Image

from photolore.errors import UsageError
from photolore.system.atomic_files import replacing
from photolore.system.cache import cache_folder
from photolore.vision.checkpoints import Checkpoint
from photolore.vision.engine import Floats, Network, best_precision
from photolore.vision.limits import CORES
from photolore.vision.networks import NetworkBuilder


class ImageModel:
    """Turns pictures into unit vectors."""

    side: int
    """The whole picture is squeezed into a square of this size: a crop would lose concepts."""
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    defaults: ClassVar[dict[str, Any]]
    """What `transformers` assumes where a configuration is silent."""

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self.precision, self._checkpoint = precision, checkpoint
        config = self.defaults | checkpoint.config.get("vision_config", checkpoint.config)
        self._network = self._build(NetworkBuilder(checkpoint, config, precision))
        # By weights and not by name, so that a copy in a folder is the same model, and an update
        # under the same name is not.
        self.name = f"{checkpoint.config['model_type']}-{checkpoint.digest()}@{self.side}"
        self._cores = ThreadPoolExecutor(CORES, "image-model")

    def square(self, picture: Image.Image) -> NDArray[np.uint8]:
        return np.asarray(picture.resize((self.side, self.side), Image.Resampling.BICUBIC))

    def embed(self, squares: Sequence[NDArray[np.uint8]]) -> NDArray[np.float16]:
        """Each image goes through the network alone, so that no other can change its rounding."""
        return np.array(list(self._cores.map(self._embed_one, squares)), np.float16)

    def embed_text(self, phrases: Sequence[str]) -> Floats | None:
        return None

    def _embed_one(self, square: NDArray[np.uint8]) -> Floats:
        pixels = square.transpose(2, 0, 1).astype(np.float32, order="C")
        pixels -= np.float32(255) * np.array(self.mean, np.float32)[:, None, None]
        pixels /= np.float32(255) * np.array(self.deviation, np.float32)[:, None, None]
        return _unit(self._pooled(self._network(pixels[None])[0]))

    def _build(self, builder: NetworkBuilder) -> Network:
        raise NotImplementedError

    def _pooled(self, tokens: Floats) -> Floats:
        return tokens[0]


class Dino(ImageModel):
    side = 154  # 11 patches; 9 would take a third less time, and lose .02 average precision
    mean, deviation = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    defaults: ClassVar = {"num_attention_heads": 12, "hidden_act": "gelu", "layer_norm_eps": 1e-6}

    def _build(self, builder: NetworkBuilder) -> Network:
        return builder.dino(self.side)

    def _pooled(self, tokens: Floats) -> Floats:
        """The class token gives the main subject, and the mean patch what else is in view."""
        return np.concatenate([_unit(tokens[0]), _unit(tokens[1:].mean(axis=0))])


class Siglip(ImageModel):
    mean = deviation = (0.5, 0.5, 0.5)
    defaults: ClassVar = Dino.defaults | {"hidden_act": "gelu_pytorch_tanh"}
    _text_defaults: ClassVar = defaults
    _text_projection = "text_model.head"
    _is_causal = False

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self.side = checkpoint.config.get("vision_config", {}).get("image_size", 224)
        super().__init__(checkpoint, precision)
        self._width = len(checkpoint[f"{self._text_projection}.weight"])
        self._text_turn = Lock()

    def _build(self, builder: NetworkBuilder) -> Network:
        return builder.siglip(self.side)

    def embed_text(self, phrases: Sequence[str]) -> Floats | None:
        """Kept on disk: every refit asks again, and each phrase costs a third of an image."""
        folder = cache_folder("phrases")
        files = {phrase: folder / f"{self._key(phrase)}.npy" for phrase in phrases}
        with self._text_turn:
            if missing := {phrase: file for phrase, file in files.items() if not file.exists()}:
                self._save_embeddings(missing)
        vectors = [np.load(files[phrase]) for phrase in phrases]
        return np.array(vectors, np.float32).reshape(len(phrases), self._width)

    def _key(self, phrase: str) -> str:
        return xxhash.xxh3_128_hexdigest(json.dumps([self.name, self.precision, phrase]).encode())

    def _save_embeddings(self, files: dict[str, Path]) -> None:
        """The text network is as large as the image network, and is held only for this."""
        # It would warn of a missing PyTorch, and of parts of the configuration that are not used.
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        from transformers import AutoTokenizer

        checkpoint, table = self._checkpoint, "text_model.embeddings.{}_embedding.weight"
        config = self._text_defaults | checkpoint.config.get("text_config", {})
        network = NetworkBuilder(checkpoint, config, self.precision).text(
            self._text_projection, causal=self._is_causal
        )
        positions = checkpoint[table.format("position")]
        # SigLIP was trained on lower case, padded to the full length, with no attention mask.
        tokenized = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)(
            [phrase.lower() for phrase in files],
            padding=False if self._is_causal else "max_length",
            max_length=len(positions),
            truncation=True,
        ).input_ids

        def save(tokens: list[int], path: Path) -> None:
            given = checkpoint.rows(table.format("token"), tokens) + positions[: len(tokens)]
            with replacing(path) as file:
                np.save(file, _unit(network(given[None])[0, 0]))

        with ThreadPoolExecutor(CORES, "text-model") as cores:
            list(cores.map(save, tokenized, files.values()))


class Clip(Siglip):
    mean, deviation = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
    defaults: ClassVar = Dino.defaults | {"hidden_act": "quick_gelu", "layer_norm_eps": 1e-5}
    _text_defaults: ClassVar = defaults | {"num_attention_heads": 8}
    _text_projection = "text_projection"
    _is_causal = True

    def _build(self, builder: NetworkBuilder) -> Network:
        return builder.clip(self.side)


_MODELS: dict[str, type[ImageModel]] = {"dinov2": Dino, "siglip": Siglip, "clip": Clip}


def load_image_model(source: str, precision: str | None = None) -> ImageModel:
    """`source` is a model's name on the hub, or a folder that holds one."""
    try:
        checkpoint = Checkpoint(source)
        if (kind := checkpoint.config.get("model_type")) not in _MODELS:
            raise ValueError(f"it is a {kind} model, not DINOv2, SigLIP or CLIP")
        return _MODELS[kind](checkpoint, precision or best_precision())
    except Exception as error:  # the hub, the file formats and the engine each have their own kinds
        cause = " ".join(str(error).split())[:400]
        raise UsageError(f"--image-model: cannot load {source!r}: {cause}") from error


def _unit(vector: Floats) -> Floats:
    return vector / max(np.linalg.norm(vector), np.float32(1e-12))
