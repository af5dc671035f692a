import pytest

from photolore.vocabulary.loading import BUNDLED, load_vocabulary
from tests.support import as_json_lines, json_lines, photolore


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def test_list_names_the_bundled_ones():
    lines = photolore("vocabulary", "list").stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(BUNDLED)


def test_show_gives_a_file_to_start_from(write):
    shown = photolore("vocabulary", "show", "everyday").stdout
    assert load_vocabulary(write("mine.yaml", shown)) == load_vocabulary("everyday")


def test_check_lists_every_mistake_by_line(write):
    text = """\
concepts:
  animal: {senses: [animal.n.01]}
  dog: {senses: [dog.n.99], broader: animal}
  hound: {aliases: [Dog]}
  cat: {synonyms: [kitten], related: [kitten], formerly: [pet]}
  bird: {colour: red, formerly: [pet]}
  animal: {senses: [animal.n.01]}
exclusive:
  - [dog, animal]
  - [cat]
"""
    found = photolore("vocabulary", "check", write("mine.yaml", text), status=1).stdout
    expected = [
        "3: WordNet 3.0 has no sense 'dog.n.99'",
        "4: 'dog' and 'hound' share the alias",
        "5: 'kitten' both names 'cat'",
        "6: unknown key 'colour'",
        "6: only one of 'cat' and 'bird'",
        "7: 'animal' is already listed on line 2",
        "9: 'dog' implies 'animal', and also excludes it",
        "10: an exclusive group needs two",
    ]
    for line, part in zip(found.splitlines(), expected, strict=True):
        assert f"mine.yaml, line {part}" in line


def test_draft_writes_what_the_labels_bear_out(write):
    kinds = [
        (["Poodle", "canon", "the"], ["poodle", "dog", "animal", "outside"]),
        (["Beagle", "canon"], ["dog", "animal", "inside"]),
        (["tabby", "canon"], ["animal", "inside"]),
        (["hill", "canon"], ["outside"]),
        (["sofa", "canon"], ["inside"]),
    ]
    photos = [
        {"id": n, "tags": tags, "concepts": shown} for n, (tags, shown) in enumerate(kinds * 30)
    ]
    photos += [{"id": "a", "concepts": ["Outside", "rare"]}, {"id": "b", "rejected": ["yeti"]}, {}]
    done = photolore("vocabulary", "draft", write("p.jsonl", as_json_lines(photos)), status=1)
    assert "line 153" in done.stderr
    file = write("draft.yaml", done.stdout)
    photolore("vocabulary", "check", file)
    drafted = load_vocabulary(file)
    concepts = dict(zip(drafted.ids, drafted.concepts, strict=True))
    assert list(concepts) == ["animal", "dog", "inside", "outside", "poodle", "rare", "yeti"]
    assert concepts["dog"].related == ("beagle", "poodle")
    assert concepts["poodle"].broader == ("dog", "outside")
    assert concepts["rare"].broader == ()
    assert drafted.exclusive == (("inside", "outside"), ("inside", "poodle"))


def test_draft_needs_labels():
    done = photolore("vocabulary", "draft", "-", stdin='{"id": "p", "tags": ["a"]}\n', status=2)
    assert '"concepts"' in done.stderr


def test_apply_says_what_changed_and_keeps_the_labels(write, tmp_path):
    state = ("--state", tmp_path / "state")
    first = write("first.txt", "dog\ncat\nsky\n")
    labeled = as_json_lines([{"id": "p", "concepts": ["dog", "cat"]}])
    photolore("learn", "-", "--vocabulary", first, "--method", "manzato", *state, stdin=labeled)

    def apply(file):
        return photolore("vocabulary", "apply", file, *state).stdout.splitlines()

    def labels():
        return sorted(json_lines(photolore("export", *state).stdout)[0]["concepts"])

    assert apply(write("slip.txt", "hound\ncat\nsky\n")) == ["Added: hound", "Removed: dog"]
    apply(first)
    second = write("second.yaml", "hound: {formerly: dog}\nsky: [heavens]\nsea:\n")
    assert apply(second) == ["Added: sea", "Renamed: dog to hound", "Removed: cat", "Edited: sky"]
    assert apply(second) == ["Nothing changed."]
    shown = photolore("vocabulary", "show", *state).stdout
    assert apply(write("third.yaml", shown + "  cat:\n")) == ["Added: cat"]
    assert labels() == ["cat", "hound"]


def test_apply_and_show_through_kafka(write, broker, prefix):
    kafka = ("--broker", broker.address, "--prefix", prefix)
    photolore("vocabulary", "apply", write("first.txt", "dog\ncat\n"), *kafka)
    second = write("second.yaml", "hound: {formerly: dog}\ncat:\n")
    assert photolore("vocabulary", "apply", second, *kafka).stdout == "Renamed: dog to hound\n"
    shown = photolore("vocabulary", "show", *kafka).stdout
    assert load_vocabulary(write("shown.yaml", shown)).keys == ("dog", "cat")
