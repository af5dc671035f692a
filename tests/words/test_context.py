"""Tags that only their neighbours explain, and other languages, with nothing learned."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore import Annotator
from tests.support import SHARED, json_lines, needs_shared, photolore

# Model-written. Each is the tags, then the concepts that must come and, after `-`, must not.
CASES = {
    "sense from the other tags": [
        "crane, construction, scaffolding => -bird",
        "crane, wetland, migration => bird",
        "python, programming, django => -reptile",
        "jaguar, sedan, showroom => car -animal",
        "jaguar, jungle, predator => animal -car",
        "temple, headache, forehead => -temple",
        "turkey, istanbul, minaret => -bird",
        "turkey, thanksgiving, stuffing => food",
        "running, water, tap, sink => -running",
    ],
    "kept right": [
        "apple, orchard, harvest => fruit",
        "cat, keyboard, computer => cat computer",
        "park, concert, summer => park concert summer",
        "horse, jockey, race => horse",
        "café, street, málaga => restaurant -coffee",
    ],
    "name": [
        "snow patrol, concert => concert -snow",
        "frightened rabbit, gig => -rabbit",
        "leicester tigers, rugby => -tiger",
        "ford mustang => -horse",
        "jennifer snow => -snow",
        "the red lion, pub, ale => -lion",
    ],
    "keyword path": [
        "People|Family|Daisy, Who|Heather => people -flower -plant",
        "Leute|Rose => people -rose",
        "Persons > Lily Forest => people -forest",
        "People|Children, Places|Beach => people beach",
        "Places|USA|Buffalo => -animal",
        "Pets|Dogs|Bear => dog -bear",
        "Lightroom|Presets|Sunset Glow => -sunset",
        "Nature|Flowers|Rose => rose",
    ],
    "sex or age of an animal": [
        "adult, male, gorilla => -people",
        "mother, cubs, polar bear => bear -people",
        "baby, dog, sofa => people dog",
        "man, lion, safari => people lion",
    ],
    "hints add up": [
        "runway, cockpit, takeoff => airplane vehicle",
        "saddle, bridle, hooves => horse",
        "altar, pews, nave => church",
        "saddle => -horse",
        "platform, shoes => -train",
    ],
    "false friend": [
        "boot, meer, urlaub => boat -shoes",
        "boot, leather, laces => shoes -boat",
        "cane, guinzaglio, cucciolo => dog",
        "cane, walking stick, elderly => -dog",
        "las, drzewa, jesień => forest",
        "las, vegas, casino => -forest",
        "dove, andiamo, strada => -bird",
    ],
    "plurals in other languages": [
        "vacas, playas => cow beach",
        "cães, árvores => dog tree",
        "châteaux, oiseaux => castle bird",
        "Vögel, Züge, Schäferhund => bird train dog",
        "uccelli, laghi => bird lake",
        "paarden, bruggen => horse bridge",
        "hästar, blommor => horse flower",
        "koty, góry => cat mountain",
        "ptáci, hory => bird mountain",
        "лошади, мосты => horse bridge",
        "квіти, гори => flower mountain",
        "kediler, bulutlar => cat clouds",
        "كلاب, جبال => dog mountain",
        "कुत्ते, बिल्लियाँ => dog cat",
        "anjing, bunga-bunga => dog flower",
        "con mèo, bãi biển => cat beach",
        "สุนัข, ดอกไม้ => dog flower",
        "一只猫在花园里, 上海 => cat garden -sea",
        "ねこ, 山と湖 => cat mountain lake",
        "강아지들, 해변에서 => dog beach",
    ],
}
LISTED = [case for cases in CASES.values() for case in cases]
TAGS = sorted({tag for case in LISTED for tag in case.partition(" =>")[0].split(", ")})
PHOTOS = st.lists(st.sampled_from(TAGS), max_size=8)


@pytest.fixture(scope="module")
def everyday():
    with Annotator(vocabulary="everyday") as opened:
        yield opened


def scores_of(annotator, *photos):
    events = [{"id": str(at), "tags": tags} for at, tags in enumerate(photos)]
    return [{c.id: c.score for c in one.concepts} for one in annotator.annotate(events)]


@pytest.mark.parametrize("case", LISTED)
def test_case(everyday, case):
    tags, expected = case.split(" => ")
    [found] = scores_of(everyday, tags.split(", "))
    assert [one for one in expected.split() if (one.lstrip("-") in found) == ("-" in one)] == []


@needs_shared
def test_shared_cases(everyday):
    cases = json_lines((SHARED / "cases" / "context.jsonl").read_text("utf-8"))
    photos = [{key: case[key] for key in ("id", "tags", "title") if key in case} for case in cases]
    assert cases
    for case, annotation in zip(cases, everyday.annotate(photos), strict=True):
        found = {concept.id for concept in annotation.concepts}
        assert found >= set(case["must"]) and not found & set(case["must_not"]), case


def test_an_animals_sex_in_a_title_is_no_other_subject(everyday):
    [annotation] = everyday.annotate([{"id": "1", "title": "Young bull elk with a female"}])
    assert {concept.id for concept in annotation.concepts} == {"deer", "animal"}


def test_a_doubtful_match_scores_clearly_below_a_sure_one(everyday):
    sure, guessed, hinted, ambiguous = scores_of(
        everyday, ["horse", "x"], ["hosre", "x"], ["saddle", "mane", "x"], ["mouse", "x"]
    )
    assert max(guessed["horse"], hinted["horse"], ambiguous["animal"]) < sure["horse"] - 0.03
    assert hinted["horse"] < sure["horse"] - 0.2


@given(PHOTOS, st.lists(PHOTOS, max_size=4), st.data())
def test_neither_the_order_of_tags_nor_other_photos_count(everyday, tags, others, data):
    [alone] = scores_of(everyday, tags)
    shuffled = data.draw(st.permutations(tags + tags[:1]))
    among = scores_of(everyday, *others, shuffled, [], *others)[len(others)]
    assert among == pytest.approx(alone, abs=2e-3)


def test_labels_overrule_the_context():
    kinds = [(["saddle", "bridle", "hooves"], []), (["apple", "macbook"], ["fruit"])]
    kinds += [(["horse"], ["horse"]), (["beach"], ["beach"])]
    with Annotator(vocabulary="everyday") as annotator:
        annotator.learn(
            {"id": str(at), "tags": tags, "concepts": shown}
            for at, (tags, shown) in enumerate(kinds * 25)
        )
        tack, desk = scores_of(annotator, *(tags for tags, _ in kinds[:2]))
    assert "horse" not in tack
    assert "fruit" in desk


def test_explain_tells_what_the_context_did():
    told = photolore("explain", "--vocabulary", "everyday", "apple", "macbook").stdout
    assert "beside the other terms, 'apple' points to fruit with 0.0" in told
    told = photolore("explain", "--vocabulary", "everyday", "saddle", "bridle", "hooves").stdout
    assert "several terms together hint at horse" in told
    assert "(context)" in told


def test_any_vocabulary_gains_the_languages_and_the_context(tmp_path):
    (tmp_path / "mine.txt").write_text("hedgehog\numbrella\nmouse\nboat\n")
    photos = ["ёжик", "Regenschirme"], ["mouse", "cheese"], ["mouse", "usb"], ["regatta", "mast"]
    with Annotator(vocabulary=tmp_path / "mine.txt") as annotator:
        found = list(map(set, scores_of(annotator, *photos)))
    assert found == [{"hedgehog", "umbrella"}, {"mouse"}, set(), {"boat"}]


def test_a_vocabularys_name_counts_only_in_its_own_language(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "poison: {names: {de: Gift, fi: myrkky, pt-br: veneno de rato, en: toxic stuff}}\n", "utf-8"
    )
    right = ["gift", "vorsicht", "flasche"], ["myrkky"], ["veneno de rato"], ["toxic stuff"]
    with Annotator(vocabulary=tmp_path / "mine.yaml") as annotator:
        assert all(scores_of(annotator, *right))
        assert not any(scores_of(annotator, ["gift"], ["gift", "birthday", "ribbon"]))


def test_tags_that_name_concepts_of_their_own_add_up_to_no_other():
    with Annotator(vocabulary="mirflickr") as annotator:
        for found in scores_of(annotator, ["sky", "clouds"], ["pittsburgh", "sky", "clouds"]):
            assert set(found) == {"sky", "clouds"}
