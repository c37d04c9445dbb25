"""A comparison page in headless Chromium, opened from disk with no network."""

import csv
import shutil

import pytest

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.render.html import html_text
from tests.support import HOSTILE, analysed, gemm, timed

pytestmark = pytest.mark.browser
KERNELS = "section.table:has(#k0-1)"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    def run(big, small, formula):
        kernels = [gemm("big", 2048, 2048, 2048, us=big), gemm(HOSTILE, m=2, us=small)]
        return analysed([*kernels, timed("=1+1", us=formula)])

    path = tmp_path_factory.mktemp("pages") / "c.html"
    found = compare(run(1000, 9, 20), run(2000, 3, 20), {})
    path.write_text(html_text(comparison_document(found)), "utf-8")
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("requestfailed", faults.append)
    page.goto(address)
    yield page
    assert faults == []
    page.close()


def shown(page):
    return [
        row.get_attribute("id")[3:]
        for row in page.locator(f"{KERNELS} tbody tr:visible").all()
    ]


def test_sorting_is_by_value_and_by_keyboard(page):
    header = page.locator(KERNELS).get_by_role("button", name="Time after")
    header.press("Enter")
    assert shown(page) == ["1", "3", "2"]  # 20.0 ms, 200 µs, 30.0 µs
    header.press("Enter")
    assert shown(page) == ["2", "3", "1"]


def test_searching_and_filtering(page):
    table = page.locator(KERNELS)
    table.get_by_label("Search").fill("2048x2048")
    assert shown(page) == ["1"]
    table.get_by_label("Search").fill("")
    for facet, value, rows in [
        ("Category", "GEMM", ["1", "2"]),
        ("Status", "faster", ["2"]),
        ("Bound", "compute", []),
    ]:
        table.get_by_label(facet, exact=True).select_option(value)
        assert shown(page) == rows


def test_hovering_names_a_dot_and_clicking_finds_its_row(page):
    page.locator(KERNELS).get_by_label("Search").fill("nothing")
    dot = page.locator(".chart a[href='#k0-2']").last
    dot.hover()
    tip = page.get_by_role("tooltip").inner_text()
    assert HOSTILE in tip and "2×512×1024 bf16" in tip and "memory-bound" in tip
    dot.click()
    assert shown(page) == ["2"]
    assert page.locator("tr.found").get_attribute("id") == "k0-2"


def test_clicking_a_row_finds_its_dots(page):
    page.locator("#k0-1 button").click()
    assert page.locator(".chart a.found").count() == 2
    assert page.get_by_role("tooltip").inner_text().startswith("1. big")


def test_the_download_has_whole_names_real_numbers_and_no_formula(page):
    with page.expect_download() as download:
        page.get_by_label("Download Kernels as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["Op"], row["Δ time (µs)"]) for row in csv.DictReader(file)]
    assert rows == [("big", "10000"), (HOSTILE, "-60"), ("'=1+1", "0")]


def test_text_stays_text_and_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_works_without_javascript(browser, address):
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    assert shown(page) == ["1", "2", "3"]
    page.locator(".chart a[href='#k0-2']").last.click()
    assert page.url.endswith("#k0-2")
