"""Camera-sized JPEGs: our image encoder against a plain Pillow and transformers loop.

python -m benchmarks.images speed       images a second
python -m benchmarks.images accuracy    what our shortcuts cost in mean average precision
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from torch.nn.functional import normalize
from transformers import AutoModel, BitImageProcessor, image_utils

from benchmarks.mirflickr_features import MIRFLICKR, image_features, unpack
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, embeddings
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder
from photolore.vision.image_models import Dino

OURS, PLAIN = "photolore", "Pillow and transformers"
CAMERA_SIZE = (4032, 3024)
_BATCH = 16
_MAX_LOSS = 0.005

Embedder = Callable[[list[str]], NDArray[np.float32]]


def compare(repeats: int = 3, images: int = 96) -> dict[str, list[float]]:
    """Images a second in each repeat, with the models loaded and warm."""
    rates: dict[str, list[float]] = {OURS: [], PLAIN: []}
    with _camera_files(_training_photos()[:images]) as (folder, names):
        embedders = {OURS: _ours(folder), PLAIN: _plain(folder)}
        for embed in embedders.values():
            embed(names[:_BATCH])
        for _ in range(repeats):
            for contender, embed in embedders.items():
                started = time.perf_counter()
                embed(names)
                rates[contender].append(len(names) / (time.perf_counter() - started))
    return rates


def accuracy(images: int = 300) -> dict[str, float]:
    """Mean average precision on the last training photos, of a ridge fitted on the others."""
    photos = _training_photos()
    with _camera_files(photos[-images:]) as (folder, names):
        seen = {OURS: _ours(folder)(names), PLAIN: _plain(folder)(names)}
    concepts = sorted({concept for photo in photos for concept in photo["concepts"]})
    truth = np.array([[concept in photo["concepts"] for concept in concepts] for photo in photos])
    learned = embeddings(
        list(image_features(ids=[photo["id"] for photo in photos[:-images]]).values())
    )
    ridge = Ridge(alpha=1).fit(learned, truth[:-images].astype(np.float32))
    asked = truth[-images:]
    shown = asked.any(axis=0)
    return {
        contender: average_precision_score(asked[:, shown], ridge.predict(vectors)[:, shown])
        for contender, vectors in seen.items()
    }


def _ours(folder: Path) -> Embedder:
    """With the path checks, the face count and the EXIF that the plain loop goes without."""
    image_encoder = open_image_encoder(Settings(images=str(folder)))

    def embed(names: list[str]) -> NDArray[np.float32]:
        seen = image_encoder.encode([Photo(name, image=name) for name in names])
        found = [one for one in seen if isinstance(one, ImageFeatures)]
        assert len(found) == len(names), seen
        return embeddings(found)

    return embed


def _plain(folder: Path) -> Embedder:
    """The same model, size and pooling, in batches, on all of torch's threads."""
    model = AutoModel.from_pretrained(DEFAULT_IMAGE_MODEL).eval()
    processor = BitImageProcessor(  # DINOv2's own
        size={"height": Dino.side, "width": Dino.side},
        do_center_crop=False,
        image_mean=image_utils.IMAGENET_DEFAULT_MEAN,
        image_std=image_utils.IMAGENET_DEFAULT_STD,
    )

    def pixels_of(name: str) -> torch.Tensor:
        with Image.open(folder / name) as image:
            ImageOps.exif_transpose(image, in_place=True)
            # Pillow resizes a large picture faster than the processor, which copies it first.
            small = image.resize((Dino.side, Dino.side), Image.Resampling.BICUBIC)
        return processor(small, return_tensors="pt").pixel_values

    @torch.inference_mode()
    def embed(names: list[str]) -> NDArray[np.float32]:
        rows = []
        for start in range(0, len(names), _BATCH):
            pixels = torch.cat([pixels_of(name) for name in names[start : start + _BATCH]])
            tokens = model(pixel_values=pixels).last_hidden_state
            rows.append(torch.cat([normalize(tokens[:, 0]), normalize(tokens[:, 1:].mean(1))], 1))
        return normalize(torch.cat(rows)).numpy()

    return embed


def _training_photos() -> list[dict[str, Any]]:
    return msgspec.json.Decoder().decode_lines((MIRFLICKR / "train.jsonl").read_bytes())


@contextmanager
def _camera_files(photos: list[dict[str, Any]]) -> Iterator[tuple[Path, list[str]]]:
    """Labeled photos enlarged to 12 megapixels, with grain that makes the files a camera's size."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, names = Path(temporary), [f"{photo['id']}.jpg" for photo in photos]
        unpack((photo["id"] for photo in photos), folder)
        for name in names:
            with Image.open(folder / name) as small:
                large = np.asarray(small.convert("RGB").resize(CAMERA_SIZE))
            grainy = (large + _grain()).clip(0, 255).astype(np.uint8)
            Image.fromarray(grainy).save(folder / name, quality=92)
        yield folder, names


@cache
def _grain() -> NDArray[np.int16]:
    noise = np.random.default_rng(0).normal(0, 4, (*CAMERA_SIZE[::-1], 1))
    return noise.round().astype(np.int16).repeat(3, axis=2)


@click.command(help=__doc__)
@click.argument("what", type=click.Choice(["speed", "accuracy"]))
def main(what: str) -> None:
    if what == "speed":
        rates = compare()
        for contender, each in rates.items():
            print(f"{contender}: {', '.join(f'{rate:.1f}' for rate in each)} images a second")
        print(f"ratio: {statistics.median(rates[OURS]) / statistics.median(rates[PLAIN]):.2f}")
        return
    precisions = accuracy()
    for contender, precision in precisions.items():
        print(f"{contender}: mAP {precision:.4f}")
    if precisions[PLAIN] - precisions[OURS] > _MAX_LOSS:
        raise click.ClickException(f"the shortcuts lose more than {_MAX_LOSS}")


if __name__ == "__main__":
    main()
