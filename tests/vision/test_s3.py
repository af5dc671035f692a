"""`--images s3://...` on a real S3 server."""

import pytest

from photolore.sight import Sight, Unseen
from tests.image_store import jpeg, needs_s3
from tests.vision.samples import look

pytestmark = needs_s3


def test_images_are_read_from_a_bucket(store, tiny_eyes):
    names = ["a.jpg", "2021/ü b?#%.jpg", "[1]*.jpg"]
    store.put({name: jpeg(name) for name in names})
    *found, absent, folder = look(tiny_eyes, *names, "absent.jpg", "2021")
    assert [one.pixels for one in found] == [tiny_eyes.look_at(jpeg(one)).pixels for one in names]
    assert absent == folder == Unseen("the image does not exist")


@pytest.mark.parametrize("fault", [500, 503, 403, "hang"])
def test_an_outage_is_passing(store, tiny_eyes, fault):
    store.put({"a.jpg": jpeg(1)})
    store.fault = fault
    [seen] = look(tiny_eyes, "a.jpg")
    assert seen.passing, seen
    assert "the image store is failing" in tiny_eyes.problem
    store.fault = None
    assert isinstance(look(tiny_eyes, "a.jpg")[0], Sight)
    assert tiny_eyes.problem is None
