"""Runs the paper's stages in order, and turns their votes into scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from photolore.events import Evidence, Explanation, Photo, Stage
from photolore.events.image_features import ImageFeatures
from photolore.methods.base import Fitting, Model, Scores
from photolore.methods.manzato.filtering import TagFilter
from photolore.methods.manzato.folksonomy import Folksonomy, Tagged
from photolore.methods.manzato.frequent import FrequentConcepts
from photolore.methods.manzato.matrices import Cells, ones_at, row
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.postprocessing import Exclusion, inclusions
from photolore.methods.manzato.tables import Tables


@dataclass(frozen=True)
class _Election:
    """The matrices are photos by concepts."""

    tagged: Tagged
    direct: NDArray[np.bool_]
    found: NDArray[np.bool_]
    """Directly, or as a frequent concept."""
    votes: NDArray[np.float32]
    discarded: tuple[NDArray[np.intp], NDArray[np.intp]]


class ManzatoModel(Model):
    sources = ("inclusion", "frequent", "direct")

    def __init__(self, fitting: Fitting) -> None:
        options: ManzatoOptions = fitting.options
        vocabulary = fitting.dataset.vocabulary
        tag_filter = TagFilter(vocabulary, options)
        tables = Tables(fitting.dataset, tag_filter, options.model_tags)
        self._ids, self._gamma, self._own_votes = vocabulary.ids, options.gamma, options.own_votes
        self._folksonomy = Folksonomy(tables, tag_filter, options)
        self._terms = terms = self._folksonomy.terms
        named = [
            (at, column)
            for at, term in enumerate(terms if options.direct else ())
            for column in tag_filter.concepts_named.get(tag_filter.name_in(term), ())
        ]
        rows, columns = np.reshape(named, (-1, 2)).T
        self._named = ones_at(rows, columns, (len(terms), len(vocabulary)))
        self._frequent = FrequentConcepts(tables, terms, vocabulary, options)
        square = (len(vocabulary), len(vocabulary))
        self._brings = inclusions(tables) if options.inclusion else ones_at([], [], square)
        self._exclusion = Exclusion(vocabulary.exclusive_columns if options.exclusion else ())

    def warm_up(self) -> Iterator[bool]:
        self._frequent.warm_up()
        yield True

    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        election = self._elect(photos)
        votes = election.votes
        votes[election.discarded] = 0
        sources = np.add(election.found, election.direct, dtype=np.uint8)
        return Scores(votes / (votes + 1), votes > 0, sources)

    def _elect(self, photos: Sequence[Photo]) -> _Election:
        tagged = self._folksonomy.read(photos)
        terms = tagged.weighed(self._own_votes)
        named = terms.times(self._named)
        votes = np.zeros((len(photos), len(self._ids)), np.float32)
        named.add_to(votes)
        direct = votes > 0
        self._frequent.votes(terms).add_to(votes)
        found = votes > 0
        places = np.flatnonzero(found)
        given = Cells(*np.divmod(places, len(self._ids)), np.ones_like(places))
        given.times(self._brings).add_to(votes)
        return _Election(tagged, direct, found, votes, self._exclusion.discarded(votes, direct))

    def explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        election, ids = self._elect([photo]), self._ids
        votes = election.votes[0]
        voted = sorted(np.flatnonzero(votes).tolist(), key=lambda column: -votes[column])
        evidence = {column: Evidence(ids[column]) for column in voted}
        direct, frequent, inclusion, exclusion = [], [], [], []
        voters = election.tagged.weighed(self._own_votes)
        for term, cast in zip(voters.columns.tolist(), map(float, voters.values), strict=True):
            word = self._terms[term]
            for column in row(self._named, term):
                direct.append(f"{word}: names {ids[column]}")
                evidence[column].speaks_for.append((word, cast))
            if nearest := self._frequent.nearest(term):
                column, resnik, wu_palmer, accepted = nearest
                if accepted:
                    evidence[column].speaks_for.append((f"{word} (frequent)", cast))
                frequent.append(
                    f"{word}: {'votes for' if accepted else 'is too far from'} {ids[column]} "
                    f"(Resnik {min(resnik, 99):.2f}, Wu-Palmer {wu_palmer:.2f}, "
                    f"Γ {self._gamma:g})"
                )
        for given in np.flatnonzero(election.found[0]).tolist():
            if brought := row(self._brings, given):
                inclusion.append(f"{ids[given]}: brings {', '.join(ids[j] for j in brought)}")
            for column in brought:
                evidence[column].speaks_for.append((f"{ids[given]} (concept)", 1.0))
        for column, rival, why in self._losses(election):
            exclusion.append(f"{ids[column]}: discarded, as {ids[rival]} {why}")
            evidence[column].speaks_against.append(
                (f"{ids[rival]} (concept)", -float(votes[column]))
            )
        stages = [
            *self._folksonomy.explain(photo, election.tagged),
            Stage("direct", direct),
            Stage("frequent", frequent),
            Stage("inclusion", inclusion),
            Stage("exclusion", exclusion),
        ]
        return Explanation(stages, list(evidence.values()))

    def _losses(self, election: _Election) -> Iterator[tuple[int, int, str]]:
        """Each discarded concept, its strongest rival, and the rule that decided."""
        votes, direct = election.votes[0], election.direct[0]
        for column in sorted(set(election.discarded[1].tolist())):
            groups = (group for group in self._exclusion.groups if column in group)
            rivals = sorted(set().union(*groups) - {column})
            rival = max(rivals, key=lambda other: (direct[other], votes[other]))
            if direct[rival]:
                yield column, rival, "was recognised directly (rule 2)"
            elif votes[rival] > votes[column]:
                yield column, rival, "has more votes (rule 3)"
            else:
                yield column, rival, "has as many votes (rule 4)"
