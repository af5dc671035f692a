import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.kafka_broker"]

# A shell starts background jobs with Ctrl-C ignored, which commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PHOTOLORE_")]:
        if name != "PHOTOLORE_CACHE":
            monkeypatch.delenv(name)
