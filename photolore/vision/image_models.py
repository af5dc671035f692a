"""The image models: DINOv2, and SigLIP or CLIP, which also know text."""

import atexit
import gc
import json
import threading
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
import torch
import transformers
import xxhash
from numpy.typing import NDArray
from PIL import Image
from torch.nn.functional import normalize
from transformers import AutoConfig, AutoModel, AutoTokenizer, image_utils

from photolore.errors import UsageError
from photolore.system.cache import cache_folder

_PHRASES_AT_ONCE = 64


class ImageModel:
    """Turns pictures into unit vectors."""

    side: int
    """The whole picture is squeezed into a square of this size: a crop would lose concepts."""
    mean: Sequence[float]
    deviation: Sequence[float]

    def __init__(self, source: str, network: Any) -> None:
        # By weights and not by name, so that a copy in a folder is the same model, and an update
        # under the same name is not. By their sum, as releases of transformers rename the tensors.
        checksum = sum(
            int(weights.detach().numpy().view(np.uint32).sum(dtype=np.uint64))
            for weights in network.parameters()
        )
        digest = xxhash.xxh32_hexdigest(b"%d" % checksum)
        self.name = f"{network.config.model_type}-{digest}@{self.side}"
        self.device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        self.network = network.to(self.device).eval()
        self._turn = threading.Lock()  # one pass already takes every core

    def square(self, picture: Image.Image) -> NDArray[np.uint8]:
        return np.asarray(picture.resize((self.side, self.side), Image.Resampling.BICUBIC))

    def embed(self, squares: Sequence[NDArray[np.uint8]]) -> NDArray[np.float16]:
        with self._turn, torch.inference_mode():
            pixels = torch.from_numpy(np.stack(squares)).to(self.device) / 255
            pixels = (pixels - pixels.new_tensor(self.mean)) / pixels.new_tensor(self.deviation)
            return normalize(self.features(pixels.permute(0, 3, 1, 2))).half().cpu().numpy()

    def features(self, pixels: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        return None


class Dino(ImageModel):
    side = 154  # 11 patches; 9 would take a third less time, and lose .02 average precision
    mean, deviation = image_utils.IMAGENET_DEFAULT_MEAN, image_utils.IMAGENET_DEFAULT_STD

    def features(self, pixels: torch.Tensor) -> torch.Tensor:
        """The class token gives the main subject, and the mean patch what else is in view."""
        tokens = self.network(pixel_values=pixels).last_hidden_state
        return torch.cat([normalize(tokens[:, 0]), normalize(tokens[:, 1:].mean(1))], dim=1)


class Siglip(ImageModel):
    mean, deviation = image_utils.IMAGENET_STANDARD_MEAN, image_utils.IMAGENET_STANDARD_STD

    def __init__(self, source: str, network: Any) -> None:
        self.side = network.config.vision_config.image_size
        super().__init__(source, network)
        self._tokenizer = AutoTokenizer.from_pretrained(source)

    def features(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network.get_image_features(pixel_values=pixels).pooler_output

    def embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        """Kept on disk: every refit asks again, and each phrase costs a third of an image."""
        key = xxhash.xxh3_128_hexdigest(json.dumps([self.name, *phrases]).encode())
        path = cache_folder("phrases") / f"{key}.npy"
        if not path.exists():
            config = self.network.config
            width = getattr(config, "projection_dim", None) or config.text_config.projection_size
            vectors = np.empty((len(phrases), width), np.float32)
            for start in range(0, len(phrases), _PHRASES_AT_ONCE):
                some = slice(start, start + _PHRASES_AT_ONCE)
                vectors[some] = self._embed_text(phrases[some])
            with NamedTemporaryFile(dir=path.parent, delete=False) as unfinished:
                np.save(unfinished, vectors)
            Path(unfinished.name).replace(path)
        return np.load(path)

    def _embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        with self._turn, torch.inference_mode():
            # SigLIP was trained on lower case, padded to the full length, with no attention mask.
            tokens = self._tokenizer(
                [phrase.lower() for phrase in phrases],
                padding="max_length",
                max_length=self.network.config.text_config.max_position_embeddings,
                truncation=True,
                return_tensors="pt",
            ).input_ids.to(self.device)
            features = self.network.get_text_features(input_ids=tokens).pooler_output
            return normalize(features).cpu().numpy()


class Clip(Siglip):
    mean, deviation = image_utils.OPENAI_CLIP_MEAN, image_utils.OPENAI_CLIP_STD


_ENCODERS: dict[str, type[ImageModel]] = {"dinov2": Dino, "siglip": Siglip, "clip": Clip}


def load_image_model(source: str) -> ImageModel:
    """`source` is a model's name on the hub, or a folder that holds one."""
    transformers.logging.disable_progress_bar()
    # If a command has frozen the heap, Triton, which torch imports, prints pages of leaks at exit.
    atexit.register(gc.unfreeze)
    try:
        kind = AutoConfig.from_pretrained(source, trust_remote_code=False).model_type
        if kind not in _ENCODERS:
            raise ValueError(f"it is a {kind} model, not DINOv2, SigLIP or CLIP")
        network = AutoModel.from_pretrained(source, dtype=torch.float32, trust_remote_code=False)
        return _ENCODERS[kind](source, network)
    except Exception as error:  # the hub, the file formats and torch each have their own kinds
        cause = " ".join(str(error).split())[:400]
        raise UsageError(f"--image-model: cannot load {source!r}: {cause}") from error
