"""Real Chromium, and a real server whose agents never stop writing."""

import itertools
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from mindbus.cli.ui.sample import fill
from tests.support import RealHome
from tests.ui.browsing import owner_of, settled

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        assert not os.environ.get("REQUIRE_BROWSER"), "there is no Chromium on PATH"
        pytest.skip("the dashboard's tests need Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        options = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=options)


@pytest.fixture(scope="package")
def filled(tmp_path_factory):
    home = RealHome(tmp_path_factory.mktemp("filled") / "home")
    fill(str(home.path))
    yield home
    home.stop()


@pytest.fixture(scope="package")
def signed_in(browser, filled):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(owner_of(filled).open_dashboard().url)
        settled(page)
        base = page.url.partition("#")[0]
        page.close()
        yield context, base


@pytest.fixture
def chatter(filled):
    bus, stop = filled.agent("chatter", project="noise"), threading.Event()

    def write():
        for number in itertools.takewhile(lambda _: not stop.wait(0.4), itertools.count()):
            bus.send_message("planner", f"Tick {number}")

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        yield
        stop.set()
        writing.result()


@pytest.fixture
def page(signed_in, chatter):
    (context, base), problems = signed_in, []
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: problems.extend([line.text] * ("Content Security" in line.text)))
    page.on("request", lambda request: problems.extend([request.url] * ("//127.0.0.1:" not in request.url)))
    page.goto(base)
    settled(page)
    yield page
    assert (problems, page.evaluate("window.sprung")) == ([], None)
    page.evaluate("localStorage.clear()")
    for each in context.pages:
        each.close()
