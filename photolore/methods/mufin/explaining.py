"""Tells what each stage did to one photo."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from photolore.events import Explanation, Stage
from photolore.methods.base import evidence_of
from photolore.methods.mufin.collection import Collection
from photolore.methods.mufin.confidence import Matrix
from photolore.methods.mufin.keywords import Keywords
from photolore.methods.mufin.options import RUNS, MufinOptions
from photolore.methods.mufin.relations import RELATIONS, Linker
from photolore.methods.mufin.search import SearchResult

_SHOWN = 10
_WORTH_TELLING = 0.05
_LATER_STEPS = ("labeled neighbours", "faces and EXIF", "correlation rules")


@dataclass
class Explainer:
    options: MufinOptions
    linker: Linker
    collection: Collection
    keywords: Keywords
    relation_weights: Matrix

    def explain(
        self,
        found: SearchResult,
        steps: Sequence[Matrix],
        values: Matrix,
        conflicts: Sequence[tuple[int, int, int]],
    ) -> Explanation:
        ids = self.linker.vocabulary.ids
        credits, links = self._credits(found, steps[0])
        changes = dict(zip(_LATER_STEPS, np.diff(steps, axis=0), strict=True))
        classified = [f"keywords give {ids[at]} {steps[0][at]:.2f}" for at in _largest(steps[0])]
        for step, change in changes.items():
            classified += [f"{step}: {ids[at]} {change[at]:+.2f}" for at in _largest(abs(change))]
        mapping = (
            "concept-specific"
            if RUNS[self.options.preset].concept_specific
            else "concept-independent"
        )
        settled = [f"{mapping} confidence; a concept is given from {self.options.threshold}"]
        settled += [
            f"{ids[lost]} is discarded: it conflicts with {ids[won]}"
            for _, lost, won in conflicts
            if steps[-1][lost] >= _WORTH_TELLING
        ]
        stages = [
            Stage("filter", [f"searched for: {', '.join(found.terms[0]) or 'no words'}"]),
            Stage("enrich", list(self._neighbourhood(found))),
            Stage("classify", links + classified),
            Stage("post-process", settled),
        ]
        evidence = []
        for at in _largest(values, max(_SHOWN, int(np.sum(values >= self.options.threshold)))):
            weights = {**credits[at], **{step: change[at] for step, change in changes.items()}}
            evidence.append(evidence_of(ids[at], weights.items(), least=0.005, most=_SHOWN))
        return Explanation(stages, evidence)

    def _neighbourhood(self, found: SearchResult) -> Iterator[str]:
        """Neighbours go unnamed: an explanation may reach someone who must not learn their ids."""
        similarity = found.nearest.similarity[0]
        count = np.count_nonzero(similarity)
        if not count:
            yield "no similar photo is held, so its own words stand alone"
            return
        measure = "image and words" if found.seen[0] else "words"
        yield f"neighbours by {measure}: {count}, the nearest at distance {1 - similarity[0]:.2f}"
        if keywords := self.keywords.of(found.shares, _SHOWN)[0]:
            yield "their keywords: " + ", ".join(f"{k.word} {k.confidence:.2f}" for k in keywords)

    def _credits(
        self, found: SearchResult, scores: Matrix
    ) -> tuple[dict[int, dict[str, float]], list[str]]:
        """Each keyword's share in each concept's score, and the strongest links in words."""
        borrowed = (found.shares @ self.collection.term_weights).tocoo()
        amounts = {
            self.collection.terms[at]: x for at, x in zip(borrowed.col, borrowed.data, strict=True)
        }
        for term, weight in found.terms[0].items():
            amounts[term] = amounts.get(term, 0) + weight * found.own_shares.item()
        credits: dict[int, dict[str, float]] = defaultdict(dict)
        links: Counter[str] = Counter()
        for term, amount in amounts.items():
            for column, relation, strength in self.linker.links(term):
                weight = self.relation_weights[column, relation]
                line = (
                    f"{term} leads to {self.linker.vocabulary.ids[column]} ({RELATIONS[relation]})"
                )
                links[line if weight else f"{line}, which is ruled out"] = amount * strength
                for reached in (column, *self.linker.vocabulary.ancestors[column]):
                    credit = amount * strength * weight
                    credits[reached][term] = max(credits[reached].get(term, 0), credit)
        for column, by_term in credits.items():
            scale = scores[column] / (sum(by_term.values()) or 1)
            credits[column] = {term: credit * scale for term, credit in by_term.items()}
        return credits, [line for line, _ in links.most_common(_SHOWN)]


def _largest(values: Matrix, most: int = _SHOWN) -> list[int]:
    return [at for at in np.argsort(-values, kind="stable")[:most] if values[at] >= _WORTH_TELLING]
