"""What can be checked of the Docker files with no Docker engine."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services():
    for compose in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(compose[0]) and not run(*compose, "version").returncode:
            done = run(*compose, "config", "--format", "json")
            assert (done.returncode, done.stderr) == (0, "")
            return json.loads(done.stdout)["services"]
    pytest.skip("needs `docker compose` or `docker-compose`")


def run(*command):
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_every_service_has_a_health_check_and_keeps_to_loopback(services):
    assert set(services) == {"kafka", "worker"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}


def test_replicas_share_no_name_port_or_volume(services):
    worker = services["worker"]
    assert "container_name" not in worker
    assert not any("published" in port for port in worker["ports"])
    assert [(one.get("source"), one["target"]) for one in worker["volumes"]] == [(None, "/data")]


def test_every_variable_is_one_that_serve_reads():
    from photolore.cli.serve import serve

    text = (ROOT / "Dockerfile").read_text() + (ROOT / "docker-compose.yml").read_text()
    assert set(re.findall(r"PHOTOLORE_\w+", text)) <= {option.envvar for option in serve.params}
