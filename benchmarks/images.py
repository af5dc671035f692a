"""What our shortcuts with images cost in accuracy, against a plain Pillow and transformers loop.

python -m benchmarks.images files     quick decoding and the engine, on web and camera JPEGs
python -m benchmarks.images stored    8-bit embeddings beside float32 ones, as a state may hold
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import click
import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch.nn.functional import normalize
from transformers import AutoModel, BitImageProcessorPil, SiglipImageProcessorPil

from benchmarks.mirflickr import fitted, markdown, photos, truth_of, vocabulary, without_tags
from benchmarks.mirflickr_features import image_features, unpack
from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.metrics import measure
from photolore.evaluation.trials import answers_of
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, embeddings
from photolore.learning.examples import Example
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder
from photolore.vision.image_models import Dino

WEB_SIZE, CAMERA_SIZE = (500, 375), (4032, 3024)
_BATCH = 16
_LEARNED, _ASKED = 4000, 2000
_MAX_LOSS = 0.005


def plain_loop(model_name: str) -> Callable[[Sequence[Path]], NDArray[np.float32]]:
    """The same model, size and pooling, in batches, on all of torch's threads."""
    model = AutoModel.from_pretrained(model_name).eval()
    if is_dino := model.config.model_type == "dinov2":
        processor = BitImageProcessorPil(  # DINOv2's own
            size={"height": Dino.side, "width": Dino.side},
            do_center_crop=False,
            image_mean=Dino.mean,
            image_std=Dino.deviation,
        )
    else:
        processor = SiglipImageProcessorPil.from_pretrained(model_name)
    size = processor.size["width"], processor.size["height"]

    def pixels_of(file: Path) -> torch.Tensor:
        with Image.open(file) as image:
            ImageOps.exif_transpose(image, in_place=True)
            # Pillow resizes a large picture faster than the processor, which copies it first.
            small = image.resize(size, Image.Resampling.BICUBIC)
        return processor(small, return_tensors="pt").pixel_values

    def features(pixels: torch.Tensor) -> torch.Tensor:
        if not is_dino:
            return model.get_image_features(pixel_values=pixels).pooler_output
        tokens = model(pixel_values=pixels).last_hidden_state
        return torch.cat([normalize(tokens[:, 0]), normalize(tokens[:, 1:].mean(1))], 1)

    @torch.inference_mode()
    def embed(files: Sequence[Path]) -> NDArray[np.float32]:
        batches = (files[start : start + _BATCH] for start in range(0, len(files), _BATCH))
        rows = [features(torch.cat([pixels_of(file) for file in batch])) for batch in batches]
        return normalize(torch.cat(rows)).numpy()

    return embed


@contextmanager
def jpeg_files(examples: Sequence[Example], size: tuple[int, int]) -> Iterator[list[Path]]:
    """The photos enlarged, in one folder, with grain that makes the files as large as real ones."""
    with tempfile.TemporaryDirectory() as folder:
        unpack((one.photo.id for one in examples), Path(folder))
        files = [Path(folder, f"{one.photo.id}.jpg") for one in examples]
        for file in files:
            with Image.open(file) as small:
                large = np.asarray(small.convert("RGB").resize(size))
            grainy = (large + _grain(size)).clip(0, 255).astype(np.uint8)
            Image.fromarray(grainy).save(file, quality=92)
        yield files


@cache
def _grain(size: tuple[int, int]) -> NDArray[np.int16]:
    noise = np.random.default_rng(0).normal(0, 4, (*size[::-1], 1))
    return noise.round().astype(np.int16).repeat(3, axis=2)


def on_files() -> tuple[str, float]:
    """Each side's embeddings are scored by a model that has learned embeddings of its precision."""
    rows, losses, plain = [], [], plain_loop(DEFAULT_IMAGE_MODEL)
    our_ridge, their_ridge = _ridge(None), _ridge("float32")
    for name, size, count in (("web", WEB_SIZE, 1000), ("camera", CAMERA_SIZE, 200)):
        asked = photos("train")[_LEARNED:][:count]
        with jpeg_files(asked, size) as files:
            image_encoder = open_image_encoder(Settings(images=str(files[0].parent)))
            seen = image_encoder.encode([Photo(file.name, image=file.name) for file in files])
            vectors = plain(files).astype(np.float16)
        theirs = [
            replace(one, embedding=row.tobytes()) for one, row in zip(seen, vectors, strict=True)
        ]
        ours, rival = _precision(our_ridge, asked, seen), _precision(their_ridge, asked, theirs)
        rows.append([f"{count:,} {name}-sized", f"{ours:.4f}", f"{rival:.4f}"])
        losses.append(rival - ours)
    return markdown(["JPEGs", "Photolore", "Pillow and transformers"], rows), max(losses)


def on_stored() -> tuple[str, float]:
    asked, precisions = photos("train")[_LEARNED:][:_ASKED], ("float32", "int8")
    seen = [_features(asked, precision) for precision in precisions]
    found = [[_precision(ridge, asked, one) for one in seen] for ridge in map(_ridge, precisions)]
    rows = [
        [name, *(f"{one:.4f}" for one in row)] for name, row in zip(precisions, found, strict=True)
    ]
    cosines = np.vecdot(*map(embeddings, seen))
    table = markdown(["learned from", *(f"annotating {name}" for name in precisions)], rows)
    spread = f"mean {cosines.mean():.3f}, 99% above {np.percentile(cosines, 1):.3f}"
    return f"{table}\n\ncosine: {spread}, least {cosines.min():.3f}", found[0][0] - np.min(found)


def _features(examples: Sequence[Example], precision: str | None) -> list[ImageFeatures]:
    ids = [one.photo.id for one in examples]
    return list(image_features(ids=ids, precision=precision).values())


def _with(examples: Sequence[Example], seen: Sequence[ImageFeatures]) -> list[Example]:
    pairs = zip(without_tags(examples), seen, strict=True)
    return [replace(example, features=features) for example, features in pairs]


def _ridge(precision: str | None) -> Pipeline:
    learned = photos("train")[:_LEARNED]
    examples = _with(learned, _features(learned, precision))
    return fitted("ridge", examples, open_image_encoder(Settings()))


def _precision(ridge: Pipeline, asked: Sequence[Example], seen: Sequence[ImageFeatures]) -> float:
    """Mean average precision, from the pixels alone."""
    return measure(truth_of(asked), answers_of(ridge, _with(asked, seen)), vocabulary().ids).map


@click.command(help=__doc__)
@click.argument("what", type=click.Choice(["files", "stored"]))
def main(what: str) -> None:
    table, loss = on_files() if what == "files" else on_stored()
    click.echo(table)
    if loss > _MAX_LOSS:
        raise click.ClickException(f"the shortcuts lose more than {_MAX_LOSS}")


if __name__ == "__main__":
    main()
