from contextlib import ExitStack

import pytest

from tests.workers import Outsider, WorkerProcess


@pytest.fixture
def outsider(broker, prefix):
    return Outsider(broker.address, prefix)


@pytest.fixture
def concepts(tmp_path):
    path = tmp_path / "concepts.txt"
    path.write_text("dog\nsky\ntree\n")
    return path


@pytest.fixture
def serve(tmp_path):
    """Starts `photolore serve` with the given options. Workers of one name share a state."""
    with ExitStack() as stack:

        def start(*options, name="worker", **more):
            return stack.enter_context(WorkerProcess(tmp_path / name, *options, **more))

        yield start
