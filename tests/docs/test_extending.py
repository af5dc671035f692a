"""The method and the reader that docs/extending.md shows work as it says."""

import re
import sys
from pathlib import Path
from types import ModuleType

from photolore import Annotator
from photolore.decoding import photo_decoder
from photolore.files.chunk import in_chunks
from photolore.methods import METHOD_MODULES

PAGE = Path(__file__).resolve().parents[2] / "docs" / "extending.md"
METHOD, READER, _ = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)


def module_of(source):
    module = ModuleType("example")
    exec(source, module.__dict__)
    return module


def test_the_method_learns_a_tag(monkeypatch):
    monkeypatch.setitem(sys.modules, "photolore.methods.tag_share", module_of(METHOD))
    monkeypatch.setitem(METHOD_MODULES, "tag-share", "tag_share")
    with Annotator(method="tag-share") as annotator:
        annotator.learn({"id": n, "tags": ["rex"], "concepts": ["dog"]} for n in range(3))
        [annotation] = annotator.annotate([{"id": "p1", "tags": ["rex"]}], explain=True)
    found = {concept.id: (concept.score, concept.source) for concept in annotation.concepts}
    assert found == {"dog": (0.75, "share"), "animal": (0.75, "broader")}


def test_the_reader_gives_events_and_rejections():
    records = module_of(READER).read_tag_lists("a.tags", [b"p1: dog beach\nno colon\n"])
    [chunk] = in_chunks("a.tags", records)
    [photo], errors = photo_decoder.decode_batch(chunk.events)
    assert (photo.id, list(photo.tags)) == ("p1", ["dog", "beach"])
    assert [one.source.line for one in chunk.rejected(errors)] == [2]
