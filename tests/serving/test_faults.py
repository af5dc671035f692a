import pytest

from benchmarks.faults import run_suite


@pytest.mark.kafka
@pytest.mark.timeout(1200)
def test_nothing_is_lost_or_counted_twice_through_every_kind_of_fault(tmp_path):
    assert run_suite(tmp_path, kills=4, seed=7) == []
