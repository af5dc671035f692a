import gc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.learning.counts import total
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.methods.manzato import folksonomy
from photolore.methods.manzato.filtering import TagFilter
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.postprocessing import Exclusion, for_and_against, inclusions
from photolore.methods.manzato.tables import Tables
from photolore.methods.manzato.tally import TALLY
from photolore.settings import Settings
from photolore.vocabulary.loading import load_vocabulary, with_aliases
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import (
    MIRFLICKR,
    concepts_for,
    examples_of,
    json_lines,
    needs_shared,
    pipeline_of,
)


def vocabulary_of(*ids, exclusive=()):
    return with_aliases(Vocabulary("test", tuple(map(Concept, ids)), exclusive))


def manzato(vocabulary, labeled=(), **options):
    return pipeline_of(vocabulary, labeled, method="manzato", options=options)


def notes(pipeline, stage, *tags):
    [annotation] = pipeline.annotate([Photo("asked", tags)], explain=True)
    return next(one.notes for one in annotation.explanation.stages if one.name == stage)


def added(pipeline, *tags):
    return [note.split(":")[0] for note in notes(pipeline, "enrich", *tags)]


def tables_of(vocabulary, labeled):
    return Tables(MemoryDataset(vocabulary, examples_of(vocabulary, labeled)), str, 100)


@pytest.mark.parametrize(
    ("tag", "options", "term"),
    [
        ("Clouds", {}, "clouds"),
        ("the", {}, ""),
        ("d80", {}, ""),
        ("x", {}, ""),
        ("dichlorodiphenyltrichloroethane", {}, ""),
        ("dichlorodiphenyltrichloroethane", {"longest_tag": 40}, "dichlorodiphenyltrichloroethane"),
        ("montain", {}, "mountain"),
        ("montain", {"edits": 0}, ""),
        ("mmountainn", {}, ""),
        ("mmountainn", {"edits": 2}, "mountain"),
        ("montain", {"wordnet_filter": False}, "montain"),
        ("d80", {"lexical_filter": False, "wordnet_filter": False}, "d80"),
        ("bokeh", {}, "bokeh"),
        ("2019", {}, "2019"),
    ],
)
def test_the_filter(tag, options, term):
    assert TagFilter(vocabulary_of("bokeh", "2019"), ManzatoOptions(**options))(tag) == term


# Pairs that give pittsburgh the paper's five related tags. Lake is heavy, but retrieved only once.
RELATED = {
    "pittsburgh": {"sky": 9, "clouds": 8, "yellow": 7, "downtown": 6, "tree": 5, "bridge": 1},
    "sky": {"clouds": 20, "lake": 30, "blue": 4, "tree": 3},
    "clouds": {"blue": 4, "tree": 3, "sunset": 5},
}
PAIRS = [((a, b), ()) for a in RELATED for b, times in RELATED[a].items() for _ in range(times)]


def test_pittsburgh_sky_and_clouds_gain_tree_and_blue():
    pipeline = manzato(load_vocabulary("imageclef2012"), PAIRS)
    assert added(pipeline, "pittsburgh", "sky", "clouds") == ["tree", "blue"]
    assert "flora_tree" in concepts_for(pipeline, "pittsburgh", "sky", "clouds")


def test_enrichment_stops_at_the_minimum_of_filtered_tags():
    vocabulary, tags = vocabulary_of("tree"), ("pittsburgh", "sky", "clouds")
    pipeline = manzato(vocabulary, PAIRS)
    assert added(pipeline, *tags, "SKY", "the", "d80") == ["tree", "blue"]
    assert added(pipeline, *tags, "violin", "Violin") == ["tree"]
    assert added(pipeline, *tags, "violin", "cello") == []
    assert added(manzato(vocabulary, PAIRS, min_tags=6), *tags) == ["tree", "blue", "lake"]
    assert added(manzato(vocabulary, PAIRS, enrichment=False), *tags) == []


def test_kids_gives_age_child():
    vocabulary = load_vocabulary("imageclef2012")
    [found] = concepts_for(manzato(vocabulary), "kids").values()
    assert (found.id, found.source, found.score) == ("age_child", "direct", 0.75)
    assert concepts_for(manzato(vocabulary, direct=False), "kids") == {}


def test_a_name_is_recognised_in_the_plural_misspelled_or_run_together():
    pipeline = manzato(vocabulary_of("clouds", "mountain", "sea lion", "child", "sea"))
    found = concepts_for(pipeline, "cloud", "montain", "sealion", "children")
    assert set(found) == {"clouds", "mountain", "sea lion", "child"}


def test_the_similarities_are_wordnets():
    def told(concept, tag):
        pipeline = manzato(Vocabulary("test", (concept,)), [([tag], [concept.id])], tag_senses=1)
        return notes(pipeline, "frequent", tag)[0]

    assert "Resnik 7.91, Wu-Palmer 0.86" in told(Concept("cat", ("cat",)), "dog")
    assert "Wu-Palmer 1.00" in told(Concept("dog", senses=("dog.n.01", "no such.n.01")), "dogs")


def test_a_tag_votes_for_the_most_similar_of_its_most_frequent_concepts():
    vocabulary = vocabulary_of("grass", "sky", "dog")
    labeled = [(["poodle", "explore"], ["grass", "sky", "dog"]), (["poodle"], ["grass"])]

    def found(tag, **options):
        pipeline = manzato(vocabulary, labeled, inclusion=False, enrichment=False, **options)
        return {one.id: one.source for one in concepts_for(pipeline, tag).values()}

    assert found("poodle") == {"dog": "frequent"}
    assert found("poodle", candidates=1) == {"grass": "frequent"}
    assert found("poodle", candidates=1, gamma=0.7) == {}
    assert found("poodle", frequent=False) == {}
    assert found("explore") == {}


def test_equations_3_to_5():
    # |S| = 6, |S(sky)| = 3, |S(cloud)| = 2, |S(tree)| = 3
    # w(sky, cloud) = 2, w(sky, tree) = 1, w(cloud, tree) = 1
    shown = [["sky", "cloud"], ["sky", "cloud", "tree"], ["sky"], ["tree"], ["tree"], []]
    vocabulary = vocabulary_of("sky", "cloud", "tree")
    labeled = [((), concepts) for concepts in shown]
    tables = tables_of(vocabulary, labeled)
    present, absent = (side.toarray() for side in for_and_against(tables))
    # Rows are the found concept c, and columns the candidate j.
    assert present == pytest.approx(
        np.array(
            [
                [0, 2 / 6 * 2 / 3, 3 / 6 * 1 / 2],
                [3 / 6 * 2 / 3, 0, 3 / 6 * 1 / 2],
                [3 / 6 * 1 / 3, 2 / 6 * 1 / 3, 0],
            ]
        )
    )
    assert absent == pytest.approx(
        np.array(
            [
                [0, 4 / 6 * 1 / 3, 3 / 6 * 2 / 3],
                [3 / 6 * 0 / 2, 0, 3 / 6 * 1 / 3],
                [3 / 6 * 2 / 2, 4 / 6 * 2 / 3, 0],
            ]
        )
    )
    # Sky brings cloud on a tie.
    assert inclusions(tables).toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]
    found = concepts_for(manzato(vocabulary, labeled), "sky")
    assert {one.id: one.source for one in found.values()} == {"sky": "direct", "cloud": "inclusion"}
    assert list(concepts_for(manzato(vocabulary, labeled, inclusion=False), "sky")) == ["sky"]


PLACES = vocabulary_of(
    "indoor", "outdoor", "sofa", "sky", "tree", exclusive=(("indoor", "outdoor"),)
)
SEEN_IN = [((), ["sofa", "indoor"]), ((), ["sky", "outdoor"]), ((), ["tree", "outdoor"])]


@pytest.mark.parametrize(
    ("tags", "kept", "rule"),
    [
        (["indoor", "outdoor", "sky"], {"indoor", "outdoor"}, None),
        (["indoor", "sky", "tree"], {"indoor"}, "rule 2"),
        (["sofa", "sky", "tree"], {"outdoor"}, "rule 3"),
        (["sofa", "sky"], set(), "rule 4"),
    ],
)
def test_each_exclusion_rule(tags, kept, rule):
    pipeline = manzato(PLACES, SEEN_IN, own_votes=1)
    [chosen] = pipeline.model.score([Photo("asked", tuple(tags))], None).chosen
    assert {name for name in ("indoor", "outdoor") if chosen[PLACES.column_of_id[name]]} == kept
    assert len(concepts_for(pipeline, *tags).keys() & kept) == min(len(kept), 1)
    told = notes(pipeline, "exclusion", *tags)
    assert len(told) == 2 - len(kept) and all(rule in note for note in told)
    unsettled = manzato(PLACES, SEEN_IN, exclusion=False)
    assert concepts_for(unsettled, *tags).keys() >= {"indoor", "outdoor"}


@given(
    st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=5, max_size=5),
    st.lists(st.lists(st.integers(0, 4), unique=True), max_size=3),
)
def test_exclusion_equals_the_rules_applied_pair_by_pair(concepts, groups):
    votes = np.array([[count for count, _ in concepts]], np.float32)
    direct = np.array([[is_direct for _, is_direct in concepts]]) & (votes > 0)
    losers = {
        a
        for group in groups
        for a in group
        for b in group
        if a != b and votes[0, a] and not direct[0, a]
        if direct[0, b] or votes[0, b] >= votes[0, a]
    }
    assert set(Exclusion(groups).discarded(votes, direct)[1].tolist()) == losers


def test_earlier_photos_are_no_evidence_against_a_later_concept():
    old, new = vocabulary_of("sky", "tree"), vocabulary_of("sky", "tree", "cloud")
    earlier = [
        Example(Photo(f"old{n}"), ("sky",) if n % 2 else ("tree",), old.judged) for n in range(40)
    ]
    later = examples_of(new, [((), ["sky", "cloud"])] * 2 + [((), ["tree"])])

    def found(examples):
        dataset = MemoryDataset(new, examples, judged_sets={old.judged: old.keys})
        return set(concepts_for(Pipeline(dataset, Settings(method="manzato")), "sky"))

    assert found(earlier + later) == {"sky", "cloud"}
    reviewed = [
        Example(one.photo, one.concepts, one.judged, (("cloud", False),)) for one in earlier
    ]
    assert found(reviewed + later) == {"sky"}


def test_a_photo_gives_pairs_from_64_tags_whatever_their_order():
    tags = [f"tag{number}" for number in range(1000)]
    vocabulary = vocabulary_of("sky")
    one, other = (TALLY.count(examples_of(vocabulary, [(t, [])])) for t in (tags, tags[::-1]))
    assert one["tag_tag"].as_dict() == other["tag_tag"].as_dict()
    assert len(one["tag_tag"].as_dict()) == 64 * 63 // 2
    assert len(one["tags"].as_dict()) == 1000


def test_the_model_knows_only_the_commonest_tags():
    assert added(manzato(vocabulary_of("dog"), PAIRS, model_tags=2), "sky") == ["clouds"]


WORDS = [
    "sky",
    "Sky",
    "tree",
    "trees",
    "sofa",
    "oak",
    "couch",
    "indoor",
    "montain",
    "the",
    "",
    "猫",
]
tag_lists = st.lists(st.sampled_from(WORDS), max_size=7)
labeled_photos = st.lists(st.tuples(tag_lists, st.sets(st.sampled_from(PLACES.ids))), max_size=12)


@given(labeled_photos, st.integers(0, 12))
def test_the_tally_is_a_plain_sum(labeled, cut):
    examples = examples_of(PLACES, labeled)
    whole, first, rest = map(TALLY.count, (examples, examples[:cut], examples[cut:]))
    for table in whole:
        assert total([whole[table], -first[table]]).as_dict() == rest[table].as_dict()


@pytest.mark.parametrize("method", ["manzato", "naive-bayes"])
@settings(max_examples=30)
@given(labeled_photos, st.lists(tag_lists, min_size=1, max_size=5))
def test_an_answer_depends_on_neither_its_batch_nor_any_order(method, labeled, asked):
    photos = [Photo(str(number), tuple(tags)) for number, tags in enumerate(asked)]
    together = pipeline_of(PLACES, labeled, method=method).annotate(photos, all_scores=True)
    other = pipeline_of(PLACES, labeled[::-1], method=method)
    for photo, annotation in zip(photos, together, strict=True):
        [alone] = other.annotate([Photo("a", photo.tags[::-1])], all_scores=True, explain=True)
        assert alone.concepts == annotation.concepts


@settings(max_examples=30)
@given(labeled_photos, tag_lists)
def test_the_explanation_accounts_for_every_vote(labeled, tags):
    pipeline = manzato(PLACES, labeled)
    [annotation] = pipeline.annotate([Photo("asked", tuple(tags))], explain=True)
    votes = {
        one.concept: sum(weight for _, weight in one.speaks_for + one.speaks_against)
        for one in annotation.explanation.evidence
    }
    scores = {concept: round(cast / (cast + 1), 4) for concept, cast in votes.items() if cast}
    assert scores == pytest.approx({one.id: one.score for one in annotation.concepts}, abs=1e-4)


def test_the_cache_of_tags_is_bounded(monkeypatch):
    monkeypatch.setattr(folksonomy, "_CACHED_TAGS", 10)
    pipeline = manzato(PLACES)
    assert list(concepts_for(pipeline, "sky", *map(str, range(100)))) == ["sky"]
    assert len(pipeline.model._folksonomy._codes) <= 10


@pytest.mark.parametrize("method", ["manzato", "naive-bayes"])
def test_a_model_lets_go_of_its_knowledge(method):
    dataset = MemoryDataset(PLACES, examples_of(PLACES, [(["oak"], ["tree"])] * 2))
    pipeline, held = Pipeline(dataset, Settings(method=method)), weakref.ref(dataset)
    del dataset
    gc.collect()
    assert held() is None
    assert "tree" in concepts_for(pipeline, "oak")


@needs_shared
@pytest.mark.parametrize(("method", "least"), [("manzato", 0.33), ("naive-bayes", 0.44)])
def test_mean_average_precision_on_mirflickr(method, least):
    train, test = (json_lines((MIRFLICKR / f"{n}.jsonl").read_text()) for n in ("train", "test"))
    vocabulary = load_vocabulary("mirflickr")
    pipeline = pipeline_of(vocabulary, [(p["tags"], p["concepts"]) for p in train], method=method)
    scores = pipeline.score([Photo(p["id"], tuple(p["tags"])) for p in test], None)
    truth = [[concept in p["concepts"] for concept in vocabulary.ids] for p in test]
    assert average_precision_score(truth, scores.values) >= least
