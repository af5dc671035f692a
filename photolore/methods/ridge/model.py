"""A fitted `ridge` model: filter, enrich and classify, a batch at a time."""

from collections.abc import Mapping, Sequence

import numpy as np

from photolore.cues import CUES, cue_evidence
from photolore.events import Explanation, Photo
from photolore.methods.base import Model, Scores
from photolore.methods.postprocessing import PostProcessing
from photolore.methods.ridge import judging
from photolore.methods.ridge.explaining import Trace, explanation_of
from photolore.methods.ridge.judging import Floats
from photolore.methods.ridge.learned import Learned
from photolore.methods.ridge.options import Options
from photolore.methods.ridge.tables import pixel_rows
from photolore.methods.ridge.term_table import TermTable
from photolore.methods.ridge.terms import bank_of
from photolore.sight import Sight
from photolore.vocabulary.model import Vocabulary

_LEARNED, _BROADER, _DIRECT, _PRIOR, _IMAGE = range(5)


class Ridge(Model):
    sources = ("learned", "broader", "direct", "prior", "image")
    reads_thresholds = True
    is_portable = True

    def __init__(
        self,
        learned: Learned,
        vocabulary: Vocabulary,
        options: Options,
        thresholds: Mapping[int, float],
    ) -> None:
        self.vocabulary, self._learned, self._options = vocabulary, learned, options
        self._table = self._new_table()
        for judge in (learned.without_image, *([learned.pixels.judge] if learned.pixels else [])):
            judge.thresholds[list(thresholds)] = list(thresholds.values())

    def __reduce__(self) -> tuple[object, ...]:
        return Ridge, (self._learned, self.vocabulary, self._options, {})

    def _new_table(self) -> TermTable:
        return TermTable(bank_of(self.vocabulary), self._learned.words, self._options.enrichment)

    def score(self, photos: Sequence[Photo], sights: Sequence[Sight | None] | None) -> Scores:
        return self.classify(photos, sights).scores

    def classify(self, photos: Sequence[Photo], sights: Sequence[Sight | None] | None) -> Trace:
        if (table := self._table).is_full:
            table = self._table = self._new_table()
        heard = table.hear(photos)
        learned, cues = self._learned, concept_cues(self.vocabulary, photos, None)
        inputs = judging.word_inputs(heard.sums, heard.strongest, heard.implied, cues)
        logits = judging.logits(inputs, learned.without_image.slopes)
        values = judging.probabilities(logits)
        # A name implies the concept too, so the two flags add up to `_BROADER` or `_DIRECT`.
        sources = heard.implied + heard.named
        sources[heard.sizes == 0] = _PRIOR
        scores = Scores(values, values >= learned.without_image.thresholds, sources)
        trace = Trace(table, heard, scores, cues)

        seen = {row: sight for row, sight in enumerate(sights or ()) if sight}
        if seen and (pixels := learned.pixels):
            rows, looks = list(seen), list(seen.values())
            cues = concept_cues(self.vocabulary, [photos[row] for row in rows], looks)
            inputs = judging.pixel_inputs(logits[rows], pixel_rows(looks) @ pixels.weights, cues)
            with_image = judging.logits(inputs, pixels.judge.slopes)
            values[rows] = np.maximum(
                judging.probabilities(with_image), values[rows] * pixels.word_floors
            )
            sources[rows] = np.where(
                scores.chosen[rows] & (sources[rows] != _PRIOR), sources[rows], _IMAGE
            )
            scores.chosen[rows] = values[rows] >= pixels.judge.thresholds
            trace.image_logits = with_image - logits[rows]
        return trace

    def explain(self, photo: Photo, sight: Sight | None) -> Explanation:
        trace = self.classify([photo], [sight])
        classified = trace.scores.chosen[0].copy()
        switches = self._options.broader, self._options.exclusion
        PostProcessing(self.vocabulary, _BROADER, (), *switches).apply(trace.scores)
        return explanation_of(photo, sight, trace, classified, self._learned)


def concept_cues(
    vocabulary: Vocabulary, photos: Sequence[Photo], sights: Sequence[Sight | None] | None
) -> Floats | None:
    """Photos by concepts: what EXIF and faces say of each. None if they say nothing."""
    if not vocabulary.cued or not (sights or any([photo.exif for photo in photos])):  # noqa: C419
        return None
    cues = np.zeros((len(photos), len(vocabulary)), np.float32)
    kinds = [CUES.index(cue) for cue in vocabulary.cued.values()]
    cues[:, list(vocabulary.cued)] = cue_evidence(photos, sights)[:, kinds]
    return cues
