"""A page in real Chromium, which must neither complain nor ask for anything."""

import os
import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=os.geteuid() != 0, args=flags
        )


@contextmanager
def opened(file, width=1280):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
        complaints, requests = [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what.__repr__()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert not complaints
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]


def look_up(page, word):
    """What the page says of a word: its sentence, and by year its uses, rate and neighbours."""
    page.fill("#word", word)
    rows = page.locator("#answer tbody tr").evaluate_all(
        """rows => rows.map(row => [
            ...[...row.cells].slice(0, 3).map(cell => +cell.textContent.replaceAll(",", "")),
            [...row.querySelectorAll(".chip")].map(c => [c.dataset.word, +c.lastChild.textContent]),
        ])"""
    )
    return page.inner_text("#answer"), {year: rest for year, *rest in rows}


def assert_whole(page):
    """Every figure is drawn, every link leads somewhere, and nothing widens the page."""
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
    links = "[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash.slice(1))"
    assert page.evaluate(f"{links}.filter(id => !document.getElementById(id))") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
