"""Section 3.1, which amends or discards noisy tags, and the words that name concepts (4.2)."""

from photolore.methods.manzato.correcting import corrected
from photolore.methods.manzato.options import TagOptions
from photolore.vocabulary.model import Vocabulary
from photolore.words.lexicon import in_wordnet, singular
from photolore.words.spelling import normalise, without_accents
from photolore.words.stopwords import STOP_WORDS


class TagFilter:
    def __init__(self, vocabulary: Vocabulary, options: TagOptions) -> None:
        self._options = options
        self.concepts_named: dict[str, set[int]] = {}
        """The columns of the concepts that have each name as an alias or a synonym."""
        for column, concept in enumerate(vocabulary.concepts):
            for word in map(normalise, (*concept.aliases, *concept.synonyms)):
                for name in filter(None, _names(word)):
                    self.concepts_named.setdefault(name, set()).add(column)

    def name_in(self, term: str) -> str:
        """The name of a concept that a term is, in the singular or as it stands; or nothing."""
        return next((name for name in _names(term) if name in self.concepts_named), "")

    def __call__(self, tag: str) -> str:
        """The term that a tag becomes: empty if it is discarded."""
        return self.judge(tag)[0]

    def judge(self, tag: str) -> tuple[str, str]:
        """The term, and why it is not the tag."""
        options, term = self._options, normalise(tag)
        if self.name_in(term):
            return term, ""
        if options.lexical_filter:
            if term in STOP_WORDS:
                return "", "a stop word"
            if any(map(str.isdigit, term)):
                return "", "it has digits"
            if not options.shortest_tag <= len(term) <= options.longest_tag:
                return "", "too short" if len(term) < options.shortest_tag else "too long"
        if options.wordnet_filter and not in_wordnet(term):
            return corrected(term, options.edits), "not in WordNet"
        return term, ""


def _names(word: str) -> tuple[str, str]:
    return _run_together(word), _run_together(singular(word))


def _run_together(word: str) -> str:
    # Flickr stores `Sea Lion` as `sealion`.
    return without_accents(word).replace(" ", "").replace("-", "")
