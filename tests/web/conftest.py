import os
import shutil

import pytest

from tests.web.desk import new_tab
from tests.web.serving import serving

TOKEN = "a-long-random-text"
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A service with a token, which it keeps in `token`."""
    with serving(
        tmp_path_factory.mktemp("guarded"), "--log-format", "json", token=TOKEN
    ) as running:
        running.token = TOKEN
        yield running


# Not for the session: Playwright runs an event loop, which would be in the way of async tests.
@pytest.fixture(scope="module")
def chromium():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def tab(chromium):
    """A page, whose scripts must not fail."""
    errors = []
    with chromium.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        page = new_tab(context)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
