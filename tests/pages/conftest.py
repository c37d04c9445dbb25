"""Pages in headless Chromium, opened from disk with no network."""

import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens an address. A script's error or a request fails the test."""
    pages, faults = [], []

    def open_page(address, width=1400, **options):
        viewport = {"width": width, "height": 900}
        page = browser.new_page(viewport=viewport, offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("requestfailed", faults.append)
        page.on("console", faults.append)
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    assert faults == []
    for page in pages:
        page.close()
