"""Says in words what each stage of `ridge` did to one photo."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from photolore.events import Explanation, Photo, Stage
from photolore.events.image_features import ImageFeatures
from photolore.methods.base import Scores, evidence_of
from photolore.methods.ridge import log_odds
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.parameters import Parameters
from photolore.methods.ridge.self_teaching import LEAST_IMAGES
from photolore.methods.ridge.tables import written_terms
from photolore.methods.ridge.term_table import TermScores, TermTable, scale_of
from photolore.methods.ridge.terms import TermBank
from photolore.methods.ridge.words import for_pooling, pooled
from photolore.words.spelling import normalise

NO_PIXELS_YET = (
    f"Images do not count yet. They will once {LEAST_IMAGES} photos with both tags and an image"
    " have been uploaded or taught with `photolore learn --reference`, or once photos with images"
    " are labeled. For photos with no tags, use --image-model google/siglip2-base-patch16-224."
)
_RUNNERS_UP = 3
_MOST_CONCEPTS, _MOST_CUES, _MOST_NOTES = 50, 10, 100
_LEAST_WEIGHT = 0.05


@dataclass
class Trace:
    """What classifying worked out on the way."""

    table: TermTable
    term_scores: TermScores
    scores: Scores
    cues: Floats | None
    image_logits: Floats | None = None
    """For the photos with an image: what it added."""


def explanation_of(
    photo: Photo,
    features: ImageFeatures | None,
    trace: Trace,
    classified: NDArray[np.bool_],
    learned: Parameters,
) -> Explanation:
    table = trace.table
    ids = table.bank.reader.vocabulary.ids
    in_bank = [table.in_bank[row] for row in trace.term_scores.terms.indices.tolist()]
    values, chosen = trace.scores.values[0], trace.scores.chosen[0]
    ranked = np.argsort(-values, kind="stable")
    notable = (chosen | classified | trace.term_scores.named[0].astype(bool))[ranked]
    shown = [*ranked[notable][:_MOST_CONCEPTS], *ranked[~notable][:_RUNNERS_UP]]

    calibration = (
        learned.pixels.calibration if learned.pixels and trace.image_logits is not None else None
    )
    thresholds = (calibration or learned.without_image).thresholds
    verdicts = [
        f"{ids[column]}: {values[column]:.2f}, against a threshold of {thresholds[column]:.2f}"
        for column in shown
    ]
    if features and not calibration:
        verdicts.append(NO_PIXELS_YET)
    changes = [
        f"{ids[column]} added, as a narrower concept implies it"
        if chosen[column]
        else f"{ids[column]} dropped, as a likelier concept excludes it"
        for column in np.flatnonzero(chosen != classified).tolist()
    ]
    context = _context(trace.term_scores, [table.bank.terms[row] for row in in_bank], ids)
    stages = [
        Stage("filter", _filtering(photo)[:_MOST_NOTES]),
        Stage("enrich", [*_enrichment(table.bank, in_bank), *context][:_MOST_NOTES]),
        Stage("classify", verdicts),
        Stage("post-process", changes),
    ]
    names, weights = _weights(trace, table, learned, np.array(shown))
    weighed = partial(evidence_of, digits=2, least=_LEAST_WEIGHT, most=_MOST_CUES)
    evidence = [
        weighed(ids[column], sorted(zip(names, weights[:, at], strict=True)))
        for at, column in enumerate(shown)
    ]
    return Explanation(stages, evidence)


def _filtering(photo: Photo) -> list[str]:
    notes, kept = [], set()
    for at, written in enumerate(written_terms(photo)):
        term = normalise(written)
        if at >= len(photo.tags):
            notes.append(f"{term!r} taken from the title or description")
        elif not term:
            notes.append(f"{written!r} dropped, as nothing is left of it")
        elif term in kept:
            notes.append(f"{written!r} dropped, as a repeat")
        else:
            notes.append(f"{term!r} kept" if term == written else f"{written!r} read as {term!r}")
        kept.add(term)
    return notes


def _enrichment(bank: TermBank, rows: list[int]) -> list[str]:
    notes = []
    for row in sorted(rows, key=bank.terms.__getitem__):
        term, reading = bank.terms[row], bank.brief(row)
        if reading.words:
            notes.append(f"{term!r} also counts as {', '.join(map(repr, reading.words))}")
        for match in reading.matches:
            concept = bank.reader.vocabulary.ids[match.column]
            notes.append(f"{term!r} points to {concept} ({match.how}, {match.strength:.2f})")
    return notes


def _context(scores: TermScores, terms: list[str], ids: tuple[str, ...]) -> list[str]:
    notes = [
        f"beside the other terms, {terms[use]!r} points to {ids[column]} with {after:.2f}"
        for use, column, _, after, is_own in zip(*scores.chosen or (), strict=True)
        if is_own
    ]
    return notes + [
        f"several terms together hint at {ids[column]} with {after:.2f}"
        for _, column, _, after, is_own in zip(*scores.hinted or (), strict=True)
        if is_own
    ]


def _weights(
    trace: Trace, table: TermTable, learned: Parameters, columns: NDArray[np.intp]
) -> tuple[list[str], Floats]:
    """Cues by concepts: how much each adds to the log-odds, averaged over coming first and last."""
    terms, slopes = trace.term_scores.terms, learned.without_image.slopes[:, columns]
    cells = np.ix_(terms.indices, columns)
    own_sums, own_powers = table.weights.rows[cells], table.powers.rows[cells]
    if adjusted := trace.term_scores.adjusted:
        own_sums[adjusted.uses] += adjusted.weights[:, columns]
        own_powers[adjusted.uses] += adjusted.powers[:, columns]
        np.maximum(own_powers, 0, out=own_powers)
    own_sums *= scale_of(trace.term_scores.sizes)
    usual, is_named = table.weights.rows[:1, columns], trace.term_scores.implied[:, columns]

    def logits(sums: Floats, powers: Floats) -> Floats:
        inputs = log_odds.word_inputs(usual + sums, pooled(powers), is_named, None)
        return log_odds.logits(inputs, slopes)

    nothing = np.zeros_like(usual)
    sums, powers = own_sums.sum(0, keepdims=True), own_powers.sum(0, keepdims=True, dtype=float)
    first = logits(own_sums, own_powers) - logits(nothing, nothing)
    last = logits(sums, powers) - logits(sums - own_sums, np.maximum(powers - own_powers, 0))
    names = [table.bank.terms[table.in_bank[row]] for row in terms.indices.tolist()]
    weights: list[Floats] = [((first + last) / 2).astype(np.float32)]
    if (scores := trace.term_scores).chosen or scores.hinted:
        names.append("(context)")
        read = logits(scores.sums[:, columns] - usual, for_pooling(scores.strongest[:, columns]))
        weights.append(read - logits(sums, powers))
    if trace.cues is not None:
        names.append("(EXIF)")
        weights.append(trace.cues[:, columns] * slopes[-1])
    if trace.image_logits is not None:
        names.append("(image)")
        weights.append(trace.image_logits[:, columns])
    return names, np.concatenate(weights)
