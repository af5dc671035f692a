import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from inspect import signature

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.errors import PhotoloreError
from photolore.words.compiled import compiled_folder
from photolore.words.compiling.usual_senses import usual_classes
from photolore.words.embedding import embed
from photolore.words.lexicon import in_wordnet, lexicon, singular
from photolore.words.typos import remnants
from photolore.words.wordnet import information_content, wordnet


def test_wordnet_gives_the_known_similarities():
    dog, cat = wordnet().synset("dog.n.01"), wordnet().synset("cat.n.01")
    assert dog.res_similarity(cat, information_content()) == pytest.approx(7.9117, abs=1e-4)
    assert dog.wup_similarity(cat) == pytest.approx(0.8571, abs=1e-4)


def test_nltk_still_has_the_methods_that_are_overridden():
    ours = type(wordnet())
    overridden = [name for name in vars(ours) if not name.startswith("__")]
    assert len(overridden) == 3
    for name in overridden:
        theirs = signature(getattr(ours.__base__, name))
        assert list(theirs.parameters) == list(signature(getattr(ours, name)).parameters)


def test_the_lexicon_agrees_with_nltk():
    for word in lexicon().by_length.get("5")[::25]:
        for synset in wordnet().synsets(word):
            sense = lexicon().sense_named(synset.name())
            assert int(sense[1:]) == synset.offset()
            if synset.pos() == "n" and not synset.instance_hypernyms():
                above = {step.offset() for path in synset.hypernym_paths() for step in path[:-1]}
                kinds = {int(kind[1:]) for kind in lexicon().senses.get(sense).kinds}
                assert kinds <= above, synset
                assert not kinds or kinds >= {parent.offset() for parent in synset.hypernyms()}


def test_equally_likely_senses_are_ranked_alike_on_every_machine():
    (first, chance), (second, same) = lexicon().word("separatist").senses
    assert (chance, first[0], second[0]) == (same, "n", "a")


@given(st.sampled_from(["bird", "beach", "flower", "mountain", "architecture"]), st.data())
def test_every_slip_shares_a_remnant_with_its_word(word, data):
    at = data.draw(st.integers(1, len(word) - 1))
    swapped = word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
    slips = [word[:at] + put + word[at + cut :] for put, cut in (("", 1), ("x", 0), ("x", 1))]
    for slip in [swapped, word + "x", *slips]:
        if len(slip) >= 4:
            assert set(remnants(slip, len(slip))) & set(remnants(word, len(slip)))


def test_every_listed_usual_sense_exists():
    for word, classes in usual_classes().items():
        above = {
            lemma
            for synset in wordnet().synsets(word, "n")
            for path in synset.hypernym_paths()
            for step in path
            for lemma in step.lemma_names()
        }
        assert all(name in above or lexicon().sense_named(name) for name in classes), word


def test_what_manzato_asks():
    assert all(map(in_wordnet, ["dog", "dogs", "sea lion", "running"]))
    assert not any(map(in_wordnet, ["bokeh", "sealion", ""]))
    plurals = ["buses", "bus", "leaves", "glass", "wales", "sea lions", "bokeh"]
    assert " ".join(map(singular, plurals)) == "bus bus leaf glass wales sea lion bokeh"


def test_embeddings_are_wordllamas():
    script = """
import pathlib, wordllama
folder = pathlib.Path(wordllama.__file__).parent
model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
print(*model.embed(["sea lion", "猫"], norm=True).ravel())
"""
    theirs = np.array(subprocess.check_output([sys.executable, "-c", script]).split(), float)
    ours = embed(["sea lion", "", "猫"])
    assert ours[[0, 2]].ravel() == pytest.approx(theirs, abs=1e-5)
    assert not ours[1].any()
    assert embed([]).shape == (0, 256)


def test_a_folder_is_made_once_and_only_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTOLORE_CACHE", str(tmp_path))
    made = []

    def run_out_of_room(folder):
        (folder / "half").touch()
        raise OSError("No space left on device")

    def fill(folder):
        made.append(folder)
        (folder / "whole").touch()

    with pytest.raises(PhotoloreError, match=r"No space left.*PHOTOLORE_CACHE"):
        compiled_folder("list", run_out_of_room)
    with ThreadPoolExecutor(4) as pool:
        [folder] = set(pool.map(compiled_folder, ["list"] * 8, [fill] * 8))
    assert len(made) == 1
    assert [file.name for file in folder.iterdir()] == ["whole"]
