"""What a term means before anything is learned. Worked out once, and kept across refits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from threading import Lock
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from photolore.learning.counts import positions
from photolore.learning.dataset import batched
from photolore.methods.ridge.context.choices import ChoiceTable
from photolore.methods.ridge.context.hints import HintTable
from photolore.methods.ridge.matching import BROADER_STRENGTH, MATCH_WEIGHT, NAMES_FROM
from photolore.methods.ridge.saved_readings import (
    BriefReading,
    SavedReadings,
    pack_reading,
    pack_readings,
    unpack_brief,
)
from photolore.methods.ridge.tables import EVERY
from photolore.vocabulary.model import Vocabulary
from photolore.words.embedding import embed, embed_tokens, sums_of_rows, tokens_of, unit
from photolore.words.reading import TagReader
from photolore.words.spelling import normalise

# A term takes about 1.3 kB. A fit meets more of them, and would otherwise read them all each time.
_MOST_TERMS, _MOST_TERMS_IN_FITS = 100_000, 150_000
_TERMS_PER_STEP = 1000
_SLOTS = 1 << 20
_SIMILAR_FROM = 0.05
_SIMILARITY_WEIGHT = 0.5


@dataclass
class Meanings:
    """Some terms, a row each."""

    terms: list[str]
    forms: list[tuple[str, ...]]
    embeddings: NDArray[np.float32]
    named: NDArray[np.bool_]
    """By concept: whether the term names it itself."""
    matches: NDArray[np.float32]
    """By concept: how sure the term alone makes it, narrower concepts included."""
    prior: NDArray[np.float32]
    """By concept: the weight that regression starts from."""

    @cached_property
    def names_any(self) -> NDArray[np.bool_]:
        return np.logical_or.reduce(self.named, axis=1)


class TermReader:
    """Reads terms against one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tags = TagReader(vocabulary)

    @cached_property
    def concept_embeddings(self) -> NDArray[np.float32]:
        concepts = self.vocabulary.concepts
        directions = (
            _mean_embeddings([concept.aliases or (concept.id,) for concept in concepts])
            + _mean_embeddings([concept.synonyms for concept in concepts])
            + _mean_embeddings([concept.related for concept in concepts])
        )
        directions[list(self.vocabulary.groupings)] = 0
        return unit(directions)

    def matches(self, readings: Sequence[BriefReading]) -> tuple[NDArray[np.float32], ...]:
        """Terms by concepts: without and with what follows for the broader ones."""
        shape = len(readings), len(self.vocabulary)
        own, inherited = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        ancestors = self.vocabulary.ancestors
        for row, reading in enumerate(readings):
            for match in reading.matches:
                own[row, match.column] = match.strength
                for broader in ancestors[match.column]:
                    raised = match.strength * BROADER_STRENGTH
                    inherited[row, broader] = max(inherited.item(row, broader), raised)
        return own, np.maximum(own, inherited, out=inherited)


class TermBank:
    """Numbers the terms met so far, and keeps their readings. It only grows; `EVERY` is row 0."""

    def __init__(self, reader: TermReader) -> None:
        self.reader = reader
        self.terms: list[str] = []
        self.choices = ChoiceTable(reader.vocabulary, reader.tags.concepts)
        self.hints = HintTable(reader.vocabulary)
        self._lock = Lock()
        self._readings: list[bytes] = []
        self._row_of: dict[str, int] = {}
        """By term, and by each way that it was written."""
        self._recent = np.zeros(_SLOTS, np.uint64)
        """In front of that dictionary, whose scattered strings miss the CPU's cache: at the low
        bits of a spelling's hash, its other bits and the row."""
        self.saved: SavedReadings | None = None
        self.serves_fits = False
        self._add([EVERY])

    def offer(self, packed: NDArray[np.uint8] | None) -> None:
        """Spare it the reading of terms. Only the first offer counts: later ones add little."""
        if self.saved is None and packed is not None:
            self.saved = SavedReadings(packed)

    def packed(self, written: Sequence[str]) -> NDArray[np.uint8]:
        """These terms' readings, to `offer` to another process's bank."""
        rows = self.rows(written).tolist()
        return pack_readings({self.terms[row]: self._readings[row] for row in rows})

    def brief(self, row: int) -> BriefReading:
        return unpack_brief(self._readings[row])[0]

    def expected(self) -> list[str]:
        """The terms met so far, and then those offered. In both, common ones come early."""
        with self._lock:
            return [*self.terms, *(self.saved.left if self.saved else ())]

    @property
    def is_full(self) -> bool:
        most = _MOST_TERMS_IN_FITS if self.serves_fits else _MOST_TERMS
        return len(self.terms) > most or len(self._row_of) > 2 * most

    def rows(self, written: Sequence[str]) -> NDArray[np.int32]:
        hashes = np.fromiter(map(hash, written), np.int64, len(written)).view(np.uint64)
        slots = hashes & np.uint64(_SLOTS - 1)
        marks, slots = hashes ^ slots, slots.view(np.int64)
        rows = self._recent.take(slots) ^ marks
        if len(missed := np.flatnonzero(rows >= _SLOTS)):
            rows[missed] = self._look_up([written[at] for at in missed.tolist()])
            fitting = missed[rows[missed] < _SLOTS]
            self._recent[slots[fitting]] = marks[fitting] | rows[fitting]
        return rows.astype(np.int32)

    def _look_up(self, written: Sequence[str]) -> NDArray[np.int32]:
        rows = positions(written, self._row_of)
        if len(places := np.flatnonzero(rows < 0)):
            unknown = [written[at] for at in places.tolist()]
            # In steps, so that a fit that reads many terms holds up no annotation for long.
            for some in batched(dict.fromkeys(unknown), _TERMS_PER_STEP):
                with self._lock:
                    self._add(some)
            rows[places] = positions(unknown, self._row_of)
        return rows

    def _add(self, written: Sequence[str]) -> None:
        row_of = self._row_of
        term_of = {one: normalise(one) for one in written if one not in row_of}
        new = [term for term in dict.fromkeys(term_of.values()) if term not in row_of]
        if new:
            read = self.saved.take(new) if self.saved else {}
            unread = [term for term in new if term not in read]
            pairs = zip(self.reader.tags.read(unread), tokens_of(unread), strict=True)
            read.update(zip(unread, pairs, strict=True))
            readings, tokens = zip(*map(read.__getitem__, new), strict=True)
            first = len(self.terms)
            self.choices.extend(readings, dict(zip(new, tokens, strict=True)))
            self.hints.extend(readings)
            self._readings += map(pack_reading, zip(readings, tokens, strict=True))
            self.terms += new
            row_of.update(zip(new, range(first, len(self.terms)), strict=True))
        row_of.update({one: row_of[term] for one, term in term_of.items()})

    def meanings(self, rows: NDArray[np.integer]) -> Meanings:
        listed = rows.tolist()
        unpacked = [unpack_brief(self._readings[row]) for row in listed]
        readings = [reading for reading, _ in unpacked]
        vectors = embed_tokens([tokens for _, tokens in unpacked])
        own, matches = self.reader.matches(readings)
        named = own >= NAMES_FROM
        # In place: with thousands of concepts, each of these arrays takes hundreds of megabytes.
        prior = np.matmul(vectors, self.reader.concept_embeddings.T, out=own)
        prior -= _SIMILAR_FROM
        np.maximum(prior, 0, out=prior)
        prior *= _SIMILARITY_WEIGHT
        prior += MATCH_WEIGHT * matches
        forms = [reading.words for reading in readings]
        return Meanings([self.terms[row] for row in listed], forms, vectors, named, matches, prior)


_banks = WeakValueDictionary[str, TermBank]()


def bank_of(vocabulary: Vocabulary) -> TermBank:
    """The bank that this process's models of a vocabulary share, until it is full."""
    bank = _banks.get(vocabulary.digest)
    if bank is None or bank.is_full:
        bank = _banks[vocabulary.digest] = TermBank(bank.reader if bank else TermReader(vocabulary))
    return bank


def _mean_embeddings(groups: Sequence[Sequence[str]]) -> NDArray[np.float32]:
    words = [normalise(word) for word in chain.from_iterable(groups)]
    return unit(sums_of_rows(embed(words), np.arange(len(words)), list(map(len, groups))))
