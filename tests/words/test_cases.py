"""Tags that trip annotators, through the default method with nothing learned."""

import pytest

from photolore import Annotator
from tests.support import SHARED, json_lines, needs_shared

VOCABULARY = """
    ant, bear, bicycle, bridge, butterfly, cactus, cake, compass, corn dog, crème brûlée, dog,
    dress, fish, flower, fruit, goose, guitar, horse, house, insect, knife, lighthouse, moon,
    mouse, pig, quadcopter, rainbow, seahorse, shoe, snow, table, teddy bear, tree, truck,
    turtle, waterfall, wolf, ёлка, 富士山
"""

# Model-written. Each is a kind, the tags, the concepts that must come, and those that must not.
CASES = [
    ("singular that ends in s", ["compass", "dress", "cactus"], "compass,dress,cactus", ""),
    ("plural", ["compasses", "dresses", "butterflies"], "compass,dress,butterfly", ""),
    ("irregular plural", ["geese", "mice", "knives", "cacti"], "goose,mouse,knife,cactus", ""),
    ("plural outside WordNet", ["quadcopters", "corn dogs"], "quadcopter,corn dog", "dog"),
    ("verb form", ["snowing"], "snow", ""),
    ("not a verb form", ["bearing", "dressing", "tabled"], "", "bear,dress,table"),
    ("synonym", ["bike"], "bicycle", ""),
    ("a kind of the concept", ["beetles", "oak", "trout"], "insect,tree,fish", "ant"),
    ("a kind of the concept", ["stallion", "sneakers", "mango"], "horse,shoe,fruit", ""),
    ("a word inside another", ["antique", "beard", "pigment"], "", "ant,bear,pig"),
    ("a word inside another", ["street", "vegetable", "selfish"], "", "tree,table,fish"),
    ("phrase", ["teddy bear"], "teddy bear", "bear"),
    ("phrase that the vocabulary lacks", ["guinea pig", "prairie dog"], "", "pig,dog"),
    ("phrase that WordNet lacks", ["spicy corn dog"], "corn dog", "dog"),
    ("head of a phrase", ["rusty old truck", "white horse"], "truck,horse", ""),
    ("modifier", ["horse trailer", "guitar lesson", "fish market"], "", "horse,guitar,fish"),
    ("imitation", ["toy truck", "origami butterfly"], "", "truck,butterfly"),
    ("two nouns", ["wolf under the moon"], "wolf,moon", ""),
    ("subject and verb", ["horse sleeping"], "horse", ""),
    ("run together", ["wolfinthesnow"], "wolf,snow", ""),
    ("negation", ["no snow", "without shoes"], "", "snow,shoe"),
    ("run together", ["teddybear"], "teddy bear", "bear"),
    ("run together", ["grizzlybear", "appletree"], "bear,tree", ""),
    ("run together", ["BlueBicycle", "myguitar", "redquadcopter"], "bicycle,guitar,quadcopter", ""),
    ("typo", ["buttrefly", "giutar", "waterfal"], "butterfly,guitar,waterfall", ""),
    ("typo outside WordNet", ["quadcotper"], "quadcopter", ""),
    ("not a typo", ["moan", "hose", "fridge", "stable"], "", "moon,horse,house,bridge,table"),
    ("foreign word", ["mare", "tres", "bär"], "", "horse,tree,bear"),
    ("place", ["cambridge", "stockbridge", "anchorage"], "", "bridge"),
    ("person", ["michael wolf", "jonathan", "hazel"], "", "wolf,fruit,tree"),
    ("make", ["mustang", "blackberry", "canon"], "", "horse,fruit,waterfall"),
    ("rare sense", ["frump", "slob", "nightmare"], "", "dog,pig,horse"),
    ("case, spaces, hash sign", ["\tRAINBOW  ", "#Moon"], "rainbow,moon", ""),
    ("accents", ["cre\u0300me bru\u0302le\u0301e"], "crème brûlée", ""),
    ("accents left out", ["Creme Brulee"], "crème brûlée", ""),
    ("keyword path", ["Nature > Insects > Ant", "Music/Guitar"], "insect,ant,guitar", ""),
    ("number", [42, "snow2024"], "snow", ""),
    ("machine tag", ["geo:feature=bridge", "app:filter=moon", "cake"], "cake", "bridge,moon"),
    ("emoji", ["🦋", "🐺🌈", "🎸️"], "butterfly,wolf,rainbow,guitar", ""),
    ("other scripts", ["ЁЛКА", "冬の富士山"], "ёлка,富士山", ""),
    ("underscores and hyphens", ["pickup_truck", "rope-bridge"], "truck,bridge", ""),
    ("full-width letters", ["Ｔｕｒｔｌｅ"], "turtle", ""),
    ("one word as two", ["light house", "sea horse"], "lighthouse,seahorse", "house,horse"),
]


@pytest.fixture(scope="module")
def annotator(tmp_path_factory):
    names = tmp_path_factory.mktemp("words") / "names.txt"
    names.write_text("\n".join(name.strip() for name in VOCABULARY.split(",")), "utf-8")
    with Annotator(vocabulary=names) as opened:
        yield opened


def concepts_of(annotator, **photo):
    [annotation] = annotator.annotate([{"id": "asked", **photo}])
    return {concept.id for concept in annotation.concepts}


@pytest.mark.parametrize(("kind", "tags", "must", "must_not"), CASES, ids=[c[0] for c in CASES])
def test_case(annotator, kind, tags, must, must_not):
    found = concepts_of(annotator, tags=tags)
    assert found >= set(filter(None, must.split(",")))
    assert not found & set(must_not.split(","))


def test_titles_and_descriptions_count(annotator):
    found = concepts_of(
        annotator,
        title="Geese by the lighthouse",
        description="No snow yet. See https://example.org/moon #rainbow",
    )
    assert found == {"goose", "lighthouse", "rainbow"}


@needs_shared
def test_shared_cases():
    wrong = {}
    with Annotator(vocabulary=SHARED / "cases" / "vocabulary.txt") as annotator:
        cases = json_lines((SHARED / "cases" / "tags.jsonl").read_text("utf-8"))
        for case in cases:
            found = concepts_of(annotator, tags=case["tags"])
            if not found >= set(case["must"]) or found & set(case["must_not"]):
                wrong[case["id"]] = found
    assert cases
    assert not wrong
