import pytest

from benchmarks.faults import run_suite
from tests.image_store import needs_s3


@needs_s3
@pytest.mark.kafka
@pytest.mark.vision
@pytest.mark.timeout(1200)
def test_nothing_is_lost_or_counted_twice_through_every_kind_of_fault(tmp_path):
    assert run_suite(tmp_path, kills=4, seed=7) == []
