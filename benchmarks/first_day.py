"""The accuracy tables of a site that starts with no labels: self-teaching, then review."""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import reviewer
from benchmarks.mirflickr import (
    fitted,
    markdown,
    measured,
    numbered,
    photos,
    vocabulary,
    with_features,
    without_tags,
)
from benchmarks.mirflickr_features import unpack
from benchmarks.teaching import unlabeled
from photolore.evaluation.metrics import Answers, Measures
from photolore.evaluation.text import figure
from photolore.evaluation.trials import answers_of
from photolore.learning.dataset import MemoryDataset, batched
from photolore.learning.examples import Example
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder

REFERENCES, CLICKS = 6000, 2400
PLOT = Path(__file__).resolve().parents[1] / "docs" / "images" / "review-curves.svg"
_CLICKS_IN_THE_TABLE = (0, 240, 600, 1200, 2400)
_SECONDS_TO_EMBED = 3600


def self_teaching() -> str:
    train, test = (photos(part, DEFAULT_IMAGE_MODEL) for part in ("train", "test"))
    encoder, references = open_image_encoder(Settings()), unlabeled(train[:REFERENCES])

    def row(
        name: str, labeled: list[Example], held: list[Example], asked: list[Example]
    ) -> list[str]:
        dataset = MemoryDataset(vocabulary(), labeled, held)
        pipeline = fitted("ridge", dataset, encoder if asked[0].features else None)
        return [name, *_figures(measured(answers_of(pipeline, asked)))]

    rows = [
        row("tags alone, no references", [], [], photos("test")),
        row("tags alone, all training photos", [], unlabeled(train), photos("test")),
        row("1,000 references with images", [], references[:1000], test),
        row("6,000 references with images", [], references, test),
        row("the same model, photos sent without tags", [], references, without_tags(test)),
        row("6,000, and labels up to number 200", numbered(train, 200), references, test),
        row("6,000, and labels up to number 1,000", numbered(train, 1000), references, test),
        row("6,000, and all labels", train, references, test),
    ]
    return markdown(["`ridge`", "mAP", "F1 by photo"], rows)


def uploads_only() -> str:
    """A real worker on Kafka, which is sent the references as uploads and nothing else."""
    from tests.kafka_broker import Broker
    from tests.workers import Outsider, WorkerProcess, eventually

    uploads, test = (
        [
            {"id": one.photo.id, "tags": one.photo.tags, "image": f"{one.photo.id}.jpg"}
            for one in some
        ]
        for some in (photos("train")[:REFERENCES], photos("test"))
    )
    with tempfile.TemporaryDirectory() as name, Broker(Path(name, "kafka")) as broker:
        (images := Path(name, "images")).mkdir()
        unpack([one["id"] for one in (*uploads, *test)], images)
        outsider = Outsider(broker.address, "photos")
        options = [*outsider.options, "--vocabulary", "mirflickr", "--images", images]
        with WorkerProcess(Path(name, "worker"), *options) as worker:
            worker.ready()
            outsider.send("unlabeled", uploads)
            eventually(lambda: worker.status().get("sampled") == REFERENCES, _SECONDS_TO_EMBED)
            # Once for what is given, and once for every score.
            given, scored = (
                [one for some in batched(test, 100) for one in worker.ask(path, some)[1]]
                for path in ("/annotate", "/annotate?all_scores=true")
            )
    values = _matrix(scored)
    found = measured(Answers(values, _matrix(given) > 0))
    return markdown(["`ridge`", "mAP", "F1 by photo"], [["6,000 uploads", *_figures(found)]])


def _matrix(annotations: list[dict]) -> np.ndarray:
    values = np.zeros((len(annotations), len(vocabulary())), np.float32)
    for row, annotation in enumerate(annotations):
        for concept in annotation["concepts"]:
            values[row, vocabulary().column_of_id[concept["id"]]] = concept["score"]
    return values


def review() -> str:
    """It also draws `PLOT`."""
    curves, train = {}, photos("train")[:REFERENCES]
    for has_images, at_random in product((True, False), (False, True)):
        model = DEFAULT_IMAGE_MODEL if has_images else None
        held = with_features(train, model) if model else train
        encoder, test = model and open_image_encoder(Settings()), photos("test", model)
        steps = reviewer.review(vocabulary(), held, encoder, CLICKS, at_random=at_random)
        name = "tags and pixels" if has_images else "tags alone"
        curves[name, "random questions" if at_random else "its own questions"] = {
            clicks: measured(answers_of(pipeline, test)) for clicks, pipeline in steps
        }
    _plot(curves)
    rows = [
        [", ".join(names), *(" / ".join(_figures(curve[at])) for at in _CLICKS_IN_THE_TABLE)]
        for names, curve in curves.items()
    ]
    return markdown(["clicks", *(f"{at:,}" for at in _CLICKS_IN_THE_TABLE)], rows)


def _plot(curves: dict[tuple[str, str], dict[int, Measures]]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    picture = Figure((8, 5.5), layout="constrained")
    inputs, measures = (
        ("tags and pixels", "tags alone"),
        {"map": "mAP", "f1_by_photo": "F1 by photo"},
    )
    plots = picture.subplots(2, 2, sharex=True)
    for plot, (shown, field) in zip(plots.flat, product(inputs, measures), strict=True):
        for (given, asking), curve in curves.items():
            if given == shown:
                plot.plot(
                    list(curve), [getattr(one, field) for one in curve.values()], label=asking
                )
        plot.set(title=f"{measures[field]}, {shown}", xlabel="clicks")
        plot.grid(alpha=0.3)
    plots[0, 0].legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "review"}):
        picture.savefig(PLOT, metadata={"Date": None, "Creator": None})


def _figures(found: Measures) -> list[str]:
    return [figure(found.map), figure(found.f1_by_photo)]
