"""Types the guide's commands into one shell, and compares what they print with what it shows.

Two things differ from a reader's run: the home folder is a temporary one, and the ports are free
ones. In the guide's output, `...` stands for any text, and a score for any score.
"""

import doctest
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from photolore.system.cache import cache_folder
from tests.support import free_port

ROOT = Path(__file__).resolve().parents[2]
GUIDE = ROOT / "docs" / "guide.md"
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
PORTS = ("9092", "6066")
END_OF_STEP = "\n--- end of step ---\n"


def steps():
    """Each block of commands, with the output that the guide shows for it, if any."""
    text = GUIDE.read_text()
    for port in PORTS:
        text = text.replace(port, str(free_port()))
    return STEP.findall(text)


def run(commands, home, path):
    """What each command printed. The first that fails ends the run."""
    script = "".join(f"{command}printf -- '{END_OF_STEP}'\n" for command in commands)
    cache = cache_folder("kafka").absolute().parent
    environment = os.environ | {"HOME": str(home), "PATH": path, "PHOTOLORE_CACHE": str(cache)}
    output, errors = home / "output", home / "errors"
    with output.open("w") as stdout, errors.open("w") as stderr:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=ROOT,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = shell.wait()
        finally:
            with suppress(ProcessLookupError):  # what a failed run left in the background
                os.killpg(shell.pid, signal.SIGKILL)
    *printed, last = output.read_text().split(END_OF_STEP)
    logs = "".join(log.read_text() for log in [errors, *home.glob("*/*.log")])
    assert status == 0, f"{commands[len(printed)]}\n{last}\n{logs}"
    return printed


def comparable(text):
    return re.sub(r" +\n", "\n", re.sub(r"\b[01]\.\d+", "SCORE", text.rstrip() + "\n"))


@pytest.mark.kafka
@pytest.mark.timeout(1200)
@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="needs curl and jq")
def test_every_command_runs_and_prints_what_is_shown(tmp_path):
    (install, _), *rest = steps()
    assert "pip install" in install
    path = os.environ["PATH"]
    # Installing takes minutes, so only .ci/run asks for it.
    if not os.environ.get("GUIDE_INSTALLS"):
        install, path = "", f"{Path(sys.executable).parent}{os.pathsep}{path}"
    _, *outputs = run([install, *(command for command, _ in rest)], tmp_path, path)

    matches = doctest.OutputChecker().check_output
    wrong = [
        f"{command}printed:\n{printed}\nbut the guide shows:\n{shown}"
        for (command, shown), printed in zip(rest, outputs, strict=True)
        if shown and not matches(comparable(shown), comparable(printed), doctest.ELLIPSIS)
    ]
    assert not wrong, "\n".join(wrong)
