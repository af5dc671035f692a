"""`--images s3://...` on a real S3 server."""

import pytest

from photolore.events.image_features import ImageFailure, ImageFeatures
from tests.image_store import jpeg, needs_s3
from tests.vision.samples import features_of

pytestmark = needs_s3


def test_images_are_read_from_a_bucket(store, tiny_encoder):
    names = ["a.jpg", "2021/ü b?#%.jpg", "[1]*.jpg"]
    store.put({name: jpeg(name) for name in names})
    *found, absent, folder = features_of(tiny_encoder, *names, "absent.jpg", "2021")
    assert [one.pixels for one in found] == [
        tiny_encoder.encode_file(jpeg(one)).pixels for one in names
    ]
    assert absent == folder == ImageFailure("the image does not exist")


@pytest.mark.parametrize("fault", [500, 503, 403, "hang"])
def test_an_outage_is_passing(store, tiny_encoder, fault):
    store.put({"a.jpg": jpeg(1)})
    store.fault = fault
    [seen] = features_of(tiny_encoder, "a.jpg")
    assert seen.passing, seen
    assert "the image store is failing" in tiny_encoder.problem
    store.fault = None
    assert isinstance(features_of(tiny_encoder, "a.jpg")[0], ImageFeatures)
    assert tiny_encoder.problem is None
