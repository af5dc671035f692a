"""An export teaches another state what the first one held, no more and no less."""

from photolore import Annotator
from photolore.learning.examples import label_matrices
from tests.support import json_lines, photolore


def said(annotator):
    """Of the one photo held: for each concept that was judged, whether it is shown."""
    held = annotator.dataset()
    [shown], [judged] = label_matrices(list(held.examples()), held.vocabulary, held.judged_sets)
    return {name: shown[at] for at, name in enumerate(held.vocabulary.ids) if judged[at]}


def test_a_list_from_before_the_vocabulary_grew_is_still_a_list(tmp_path):
    small, large = tmp_path / "small.txt", tmp_path / "large.txt"
    small.write_text("dog\ncat\n")
    large.write_text("dog\ncat\nsky\n")
    with Annotator(tmp_path / "first", small) as first:
        first.learn([{"id": "p", "tags": ["rex"], "concepts": ["dog"]}], batch="early")
    Annotator(tmp_path / "first", large).close()
    exported = photolore("export", "--state", tmp_path / "first").stdout
    photolore("learn", "-", "--state", tmp_path / "second", "--vocabulary", large, stdin=exported)
    assert photolore("export", "--state", tmp_path / "second").stdout == exported

    with Annotator(tmp_path / "second") as second:
        assert said(second) == {"dog": True, "cat": False}
        second.learn([{"id": "p", "concepts": ["cat"]}], batch="late")
        assert said(second) == {"dog": False, "cat": True, "sky": False}
        second.forget_batch("late")
        second.learn([{"id": "p", "confirmed": ["cat"]}])
        assert said(second) == {"dog": True, "cat": True}
    assert json_lines(exported)[0]["batch"] == "early"
