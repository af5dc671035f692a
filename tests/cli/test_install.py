"""The package runs outside the checkout, where the symlinked folders must have come along."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import photolore

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    python("-m", "build", "--outdir", folder / "dist", ROOT)  # by way of the sdist
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_once_installed(source, tmp_path):
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--target", site, source(tmp_path))
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"bin", "photolore"}
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = python("-c", "import photolore.state as state; print(state.__file__)", **outside)
    assert Path(found.strip()).resolve().is_relative_to(site.resolve())
    assert "dog" in photolore("demo", **outside).stdout
