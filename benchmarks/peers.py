"""What a user would train instead: fastText, River and scikit-learn, each on the same examples.

A trainer takes examples, the concepts' names and its settings. Its result has `scores(examples)`,
an array of photos by concepts. `python -m benchmarks.accuracy --tune` repeats the search that
chose the settings.
"""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from photolore.evaluation.metrics import Answers, Truth, Values, measure
from photolore.events.image_features import embeddings
from photolore.learning.examples import Example

ALL = 15_000
WITH_PIXELS = "scikit-learn with pixels"

# By peer and by the highest photo number learned. `threshold` gave the best F1 by photo.
CHOSEN: dict[str, dict[int, dict[str, Any]]] = {
    "fastText": {
        # On so few photos one run differs from the next by .02: this was best over repeats.
        200: {"epoch": 75, "lr": 0.15, "dim": 100, "threshold": 0.12},
        1000: {"epoch": 25, "lr": 0.15, "dim": 100, "threshold": 0.1},
        ALL: {"epoch": 10, "lr": 0.15, "dim": 100, "threshold": 0.26},
    },
    "River": {
        200: {"rate": 0.7, "intercept_rate": 0.2, "threshold": 0.2},
        1000: {"rate": 0.7, "intercept_rate": 0.2, "threshold": 0.24},
        ALL: {"rate": 0.2, "intercept_rate": 0.01, "threshold": 0.26},
    },
    "scikit-learn": {
        200: {"c": 1, "weighting": "tf-idf", "threshold": 0.16},
        1000: {"c": 0.3, "weighting": "tf-idf", "threshold": 0.2},
        ALL: {"c": 1, "weighting": "tf-idf", "threshold": 0.28},
    },
    WITH_PIXELS: {ALL: {"c": 1, "weighting": "tf-idf", "pixels": 1.5, "threshold": 0.36}},
}

GRIDS: dict[str, dict[str, Sequence[Any]]] = {
    "fastText": {"epoch": (5, 10, 25, 75), "lr": (0.05, 0.15, 0.5), "dim": (32, 100)},
    "River": {"rate": (0.1, 0.2, 0.35, 0.7), "intercept_rate": (0.01, 0.05, 0.2)},
    "scikit-learn": {"c": (0.1, 0.3, 1, 3, 10), "weighting": ("binary", "unit", "tf-idf")},
    WITH_PIXELS: {"c": (1,), "weighting": ("tf-idf",), "pixels": (1.5, 2.5, 4)},
}


class FastText:
    """One-vs-all. `model` is fastText's own, with labels `__label__<concept>`."""

    def __init__(self, examples: Sequence[Example], concepts: Sequence[str], **settings: Any):
        import fasttext

        self._columns = {f"__label__{name}": column for column, name in enumerate(concepts)}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            with path.open("w", encoding="utf-8") as lines:
                for example in examples:
                    labels = (f"__label__{name}" for name in example.concepts)
                    print(*labels, self.text(example.photo.tags), file=lines)
            # With fewer than ten threads, 0.9.3 leaves part of its input matrix uninitialised.
            self.model = fasttext.train_supervised(
                str(path), loss="ova", thread=12, verbose=0, **settings
            )

    @staticmethod
    def text(tags: Sequence[str]) -> str:
        return " ".join(tags).lower().replace("\n", " ")

    def scores(self, examples: Sequence[Example]) -> Values:
        values = np.zeros((len(examples), len(self._columns)), np.float32)
        found = self.model.predict([self.text(example.photo.tags) for example in examples], k=-1)
        for row, (labels, chances) in enumerate(zip(*found, strict=True)):
            values[row, [self._columns[label] for label in labels]] = chances
        return values.clip(0, 1)


class River:
    """A logistic regression with AdaGrad for each concept, in one pass over the stream."""

    def __init__(
        self,
        examples: Sequence[Example],
        concepts: Sequence[str],
        rate: float,
        intercept_rate: float,
    ):
        from river import linear_model, optim

        self.models = {
            name: linear_model.LogisticRegression(optim.AdaGrad(rate), intercept_lr=intercept_rate)
            for name in concepts
        }
        for example in examples:
            if example.judged:
                self.learn_one(example.photo.tags, example.concepts)
            for name, is_shown in example.verdicts:
                self.models[name].learn_one(dict.fromkeys(example.photo.tags, 1.0), is_shown)

    def learn_one(self, tags: Sequence[str], concepts: Sequence[str]) -> None:
        features = dict.fromkeys(tags, 1.0)
        for name, model in self.models.items():
            model.learn_one(features, name in concepts)

    def scores(self, examples: Sequence[Example]) -> Values:
        rows = (dict.fromkeys(example.photo.tags, 1.0) for example in examples)
        models = self.models.values()
        return np.array(
            [[model.predict_proba_one(row)[True] for model in models] for row in rows], np.float32
        )


class ScikitLearn:
    """A logistic regression for each concept. `pixels` weighs the image's embedding."""

    def __init__(
        self,
        examples: Sequence[Example],
        concepts: Sequence[str],
        c: float,
        weighting: str,
        pixels: float = 0,
    ):
        from sklearn.dummy import DummyClassifier
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self._pixels = pixels
        self._words = TfidfVectorizer(
            analyzer=list,
            binary=True,
            use_idf=weighting == "tf-idf",
            norm=None if weighting == "binary" else "l2",
            dtype=np.float32,
        ).fit([example.photo.tags for example in examples])
        features, self._models = self._features(examples), []
        for name in concepts:
            judged = [bool(one.judged) or name in dict(one.verdicts) for one in examples]
            shown = np.array([name in one.concepts for one in examples])[judged]
            if len(set(shown)) == 2:
                model = LogisticRegression(C=c, max_iter=500).fit(features[judged], shown)
            else:
                model = DummyClassifier(strategy="constant", constant=int(shown.any()))
                model.fit([[0], [0]], [0, 1])
            self._models.append(model)

    def _features(self, examples: Sequence[Example]) -> Any:
        words = self._words.transform([example.photo.tags for example in examples])
        if not self._pixels:
            return words
        seen = embeddings([example.features for example in examples if example.features])
        return sparse.hstack([words, sparse.csr_matrix(self._pixels * seen)], "csr")

    def scores(self, examples: Sequence[Example]) -> Values:
        features = self._features(examples)
        return np.array([one.predict_proba(features)[:, 1] for one in self._models], np.float32).T


TRAINERS: dict[str, Any] = {
    "fastText": FastText,
    "River": River,
    "scikit-learn": ScikitLearn,
    WITH_PIXELS: ScikitLearn,
}


def train(peer: str, examples: Sequence[Example], concepts: Sequence[str], up_to: int = ALL) -> Any:
    """Train a peer with the settings that were chosen for that many photos."""
    settings = dict(CHOSEN[peer][up_to])
    del settings["threshold"]
    return TRAINERS[peer](examples, concepts, **settings)


def answers(
    peer: str, up_to: int, learn: Sequence[Example], ask: Sequence[Example], concepts: Sequence[str]
) -> Answers:
    values = train(peer, learn, concepts, up_to).scores(ask)
    return Answers(values, values >= CHOSEN[peer][up_to]["threshold"])


def search(
    peer: str,
    learn: Sequence[Example],
    ask: Sequence[Example],
    truth: Truth,
    concepts: Sequence[str],
) -> tuple[dict[str, Any], float]:
    """The settings of the grid with the best mAP on `ask`, and that mAP."""

    def tried() -> Iterator[tuple[float, dict[str, Any], Values]]:
        for point in product(*GRIDS[peer].values()):
            settings = dict(zip(GRIDS[peer], point, strict=True))
            try:
                values = TRAINERS[peer](learn, concepts, **settings).scores(ask)
            except RuntimeError:  # fastText diverges at high rates
                continue
            yield measure(truth, Answers(values, values > 0.5), concepts).map or 0, settings, values

    best, settings, values = max(tried(), key=lambda trial: trial[0])
    threshold = max(
        (step / 100 for step in range(4, 62, 2)),
        key=lambda at: measure(truth, Answers(values, values >= at), concepts).f1_by_photo,
    )
    return settings | {"threshold": threshold}, best
