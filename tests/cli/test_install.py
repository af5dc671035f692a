"""The package runs outside the checkout, where the three top-level folders must have come along."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from photolore.cli import main
from photolore.errors import UsageError
from tests.support import photolore

ROOT = Path(__file__).resolve().parents[2]
LINKED = ("agents", "state", "streams")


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


def without_symlinks(folder):
    """As unpacking a zip leaves them: files that hold their targets' names."""
    copy = folder / "unpacked"
    for name in ("photolore", *LINKED):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=skipped)
    for name in LINKED:
        (copy / "photolore" / name).unlink()
        (copy / "photolore" / name).write_text(f"../{name}")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def zip_file(folder):
    return shutil.make_archive(folder / "main", "zip", folder, without_symlinks(folder).name)


def test_a_checkout_without_symlinks_runs_in_place(tmp_path):
    copy = without_symlinks(tmp_path)
    found = python("-c", "import photolore.state.store as it; print(it.__file__)", cwd=copy)
    assert Path(found.strip()).resolve() == (copy / "state" / "store.py").resolve()


def test_windows_is_told_what_to_use(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    done = CliRunner().invoke(main, ["demo"])
    assert (done.exit_code, "WSL" in done.stderr) == (2, True)
    with pytest.raises(UsageError, match="WSL"):
        from photolore import Annotator  # noqa: F401


@pytest.mark.parametrize("source", [wheel, git_url, zip_file])
def test_the_demo_runs_once_installed(source, tmp_path):
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--target", site, source(tmp_path))
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"bin", "photolore"}
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = python("-c", "import photolore.state as state; print(state.__file__)", **outside)
    assert Path(found.strip()).resolve().is_relative_to(site.resolve())
    assert "dog" in photolore("demo", **outside).stdout
