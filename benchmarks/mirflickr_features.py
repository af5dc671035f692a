"""What the image model sees in MIRFLICKR's photos, computed once for each model and precision.

python -m benchmarks.mirflickr_features [MODEL]
"""

import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import msgspec
from filelock import FileLock
from tqdm import tqdm

from photolore.events import Photo
from photolore.events.image_features import ImageEncoder, ImageFeatures
from photolore.settings import DEFAULT_IMAGE_MODEL
from photolore.system.cache import cache_folder

MIRFLICKR = Path(__file__).resolve().parents[2] / "shared" / "data" / "mirflickr"
SIGLIP = "google/siglip2-base-patch16-224"
_PHOTOS_A_STEP = 256


def image_features(
    model: str = DEFAULT_IMAGE_MODEL, ids: Iterable[str] | None = None, precision: str | None = None
) -> dict[str, ImageFeatures]:
    """Image features by photo id: of `ids`, or of all training and test photos."""
    from photolore.vision.encoding import ModelEncoder
    from photolore.vision.image_models import load_image_model
    from photolore.vision.roots import open_root

    wanted = list(all_ids() if ids is None else ids)
    loaded = load_image_model(model, precision)
    with tempfile.TemporaryDirectory() as folder:
        image_encoder = ModelEncoder(loaded, open_root(folder))
        path = cache_folder("mirflickr-features") / f"{loaded.name}-{loaded.precision}.msgpack"
        known = _read(path)
        if not known.keys() >= set(wanted):
            with FileLock(path.with_suffix(".lock")):
                known = _complete(path, wanted, image_encoder, Path(folder))
    return {id: known[id] for id in wanted}


def all_ids() -> list[str]:
    return [
        msgspec.json.decode(line)["id"]
        for name in ("train.jsonl", "test.jsonl")
        for line in (MIRFLICKR / name).read_bytes().splitlines()
    ]


def unpack(ids: Iterable[str], folder: Path) -> None:
    """Write `<id>.jpg` into `folder` for each id."""
    wanted = set(ids)
    for path in sorted(MIRFLICKR.glob("images-*.zip")):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if Path(name).stem in wanted:
                    (folder / Path(name).name).write_bytes(archive.read(name))


def _read(path: Path) -> dict[str, ImageFeatures]:
    return (
        msgspec.msgpack.decode(path.read_bytes(), type=dict[str, ImageFeatures])
        if path.exists()
        else {}
    )


def _complete(
    path: Path, wanted: list[str], image_encoder: ImageEncoder, folder: Path
) -> dict[str, ImageFeatures]:
    known = _read(path)
    missing = [id for id in wanted if id not in known]
    unpack(missing, folder)
    with tqdm(
        total=len(missing), unit=" images", desc=image_encoder.model, disable=None
    ) as progress:
        for start in range(0, len(missing), _PHOTOS_A_STEP):
            photos = [Photo(id, image=f"{id}.jpg") for id in missing[start:][:_PHOTOS_A_STEP]]
            for photo, seen in zip(photos, image_encoder.encode(photos), strict=True):
                if not isinstance(seen, ImageFeatures):
                    raise RuntimeError(f"{photo.id}: {seen}")
                known[photo.id] = seen
            # Saved at every step, so that an interrupted run goes on where it stopped.
            path.with_suffix(".new").write_bytes(msgspec.msgpack.encode(known))
            path.with_suffix(".new").replace(path)
            progress.update(len(photos))
    return known


if __name__ == "__main__":
    print(f"{len(image_features(*sys.argv[1:2]))} images' features are cached")
