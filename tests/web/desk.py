"""Driving the page as a reviewer does."""

import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

PHONE = {"width": 360, "height": 700}


def new_tab(context):
    """Chromium starts intercepting a moment after the first route, so one is there all along."""
    context.route("**/never-asked-for", lambda route: route.abort())
    return context.new_page()


def row(tab, concept):
    return tab.locator(f'.concept[data-concept="{concept}"]:visible')


def open_card(tab, photo_id):
    tab.locator(f'#feed [data-id="{photo_id}"] .card').click()
    expect(tab.locator("#opened .inspector")).to_be_visible()


def question(tab):
    """The id of the photo on the desk, and the concept that is asked about."""
    desk = tab.locator("#reviewing .inspector")
    expect(desk).to_be_visible()
    return desk.get_attribute("data-id"), desk.locator("em").inner_text().replace(" ", "_")


def tiles(tab):
    expect(tab.locator(".tile").first).to_be_visible()
    return [one.get_attribute("data-id") for one in tab.locator(".tile").all()]


def all_saved(tab):
    expect(tab.locator("#progress")).to_have_attribute("data-state", "saved")


@contextmanager
def held_back(tab, path):
    """Requests for `path` wait until the block ends. Yields those that are waiting."""
    waiting, pattern = [], re.compile(path)
    tab.route(pattern, lambda route: waiting.append(route))
    yield waiting
    for route in waiting:
        route.continue_()
    tab.unroute(pattern)


def wait_for(tab, condition, seconds=60):
    """Unlike a sleep, this lets the page's requests go through."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        tab.wait_for_timeout(100)
    return outcome
