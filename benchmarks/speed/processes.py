"""Starts, times and stops the programs that are compared."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import psutil

PHOTOLORE = (sys.executable, "-m", "photolore")
RIVALS = (sys.executable, Path(__file__).with_name("rivals.py"))
_loopback = build_opener(ProxyHandler({}))


def seconds_of(*command: object) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
    return time.perf_counter() - started


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*options: object) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    """`photolore serve`, once it is ready, and its port."""
    port = free_port()
    with running(*PHOTOLORE, "serve", "--web-port", port, *options) as process:
        wait_until(lambda: is_ready(port), process)
        yield process, port


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def call(port: int, path: str, body: object = None, accept: str = "*/*") -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"http://127.0.0.1:{port}{path}", data, {"Accept": accept})
    with _loopback.open(request, timeout=900) as response:
        content = response.read()
        return json.loads(content) if "json" in response.headers.get_content_type() else content


def is_ready(port: int) -> bool:
    try:
        call(port, "/ready")
    except OSError:
        return False
    return True


def wait_until(
    is_done: Callable[[], object], process: subprocess.Popen[bytes], pause: float = 0.05
) -> None:
    deadline = time.monotonic() + 400
    while not is_done():
        if process.poll() is not None or time.monotonic() > deadline:
            raise SystemExit(f"{process.args} stopped, or never finished")
        time.sleep(pause)


def mebibytes(process: subprocess.Popen[bytes], field: str = "VmRSS") -> float:
    """The memory of the process and its children together. Linux only."""
    statuses = [(folder / "status").read_text() for folder in _family(process)]
    return sum(int(status.partition(f"{field}:")[2].split()[0]) for status in statuses) / 1024


def peak_mebibytes(process: subprocess.Popen[bytes]) -> float:
    """The sum of each one's peak since the last call."""
    peak = mebibytes(process, "VmHWM")
    for folder in _family(process):
        (folder / "clear_refs").write_text("5")  # starts its peak anew; see proc(5)
    return peak


@contextmanager
def watching_memory() -> Iterator[Callable[[], str]]:
    """Samples this process's workers ten times a second. Yields a function that tells their
    highest memory in all since it was last called: with shared pages once, and in each process."""
    peaks, is_over = [0, 0], Event()

    def watch() -> None:
        while not is_over.wait(0.1):
            with suppress(psutil.Error):
                workers = [one for one in psutil.Process().children() if "serve" in one.cmdline()]
                family = [one for worker in workers for one in (worker, *worker.children())]
                used = [one.memory_full_info() for one in family]
                now = sum(one.pss for one in used), sum(one.rss for one in used)
                peaks[:] = map(max, peaks, now)

    def told() -> str:
        pss, rss, peaks[:] = *peaks, (0, 0)
        return f"{pss >> 20:,} MiB (PSS), or {rss >> 20:,} as the sum of RSS"

    Thread(target=watch, daemon=True).start()
    try:
        yield told
    finally:
        is_over.set()


def _family(process: subprocess.Popen[bytes]) -> list[Path]:
    children = psutil.Process(process.pid).children()
    return [Path(f"/proc/{one.pid}") for one in (process, *children)]
