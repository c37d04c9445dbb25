import csv

import pytest

from rooflinedb.analysis.compare.comparison import Comparisons, compare
from rooflinedb.output.documents.comparison import comparisons_document
from rooflinedb.output.render.html import html_text
from tests.support import HOSTILE, analysed, gemm, timed

pytestmark = pytest.mark.browser

BIG = gemm("big", 2048, 2048, 2048).id


def run(big, small, formula):
    kernels = [gemm("big", 2048, 2048, 2048, us=big), gemm(HOSTILE, m=2, us=small)]
    return analysed([*kernels, timed("=1+1", us=formula)])


def written(path, base, *candidates):
    found = Comparisons(base.run, tuple(compare(base, c, {}) for c in candidates))
    path.write_text(html_text(comparisons_document(found)), "utf-8")
    return path.as_uri()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "c.html"
    return written(path, run(1000, 9, 20), run(200_000, 3, 20))


def shown(page):
    return [int(text) for text in page.locator("td .number").all_inner_texts()]


def search(page):
    return page.get_by_role("searchbox", name="Search kernels")


def header(page, name):
    table = page.get_by_role("region", name="Kernels")
    return table.get_by_role("button", name=name, exact=True)


def test_sorting_is_by_value_and_by_keyboard(visit, address):
    page = visit(address)
    header(page, "After").press("Enter")
    assert shown(page) == [1, 3, 2]  # 2.00 s, 200 µs, 30.0 µs
    page.keyboard.press("Enter")
    assert shown(page) == [2, 3, 1]
    header(page, "Efficiency").click()
    assert shown(page) == [2, 1, 3]  # 17.6%, <0.1%, unknown
    assert "8.6% → <0.1%" in page.inner_text("body")


def test_filters_move_the_table_the_chart_and_the_counts(visit, address):
    page = visit(address)
    search(page).fill("2048x2048")
    assert shown(page) == [1]
    assert page.locator("output").inner_text() == (
        "1 of 3 kernels · Before 10.0 ms · After 2.00 s · Δ time +1.99 s"
    )
    assert page.locator(".roofline .label").all_text_contents() == ["#1 big"]
    page.get_by_role("button", name="Clear").click()
    for facet, value, rows in [
        ("Category", "GEMM", [1, 2]),
        ("Status", "faster", [2]),
        ("Bound", "compute", []),
    ]:
        page.get_by_role("combobox", name=facet).select_option(value)
        assert shown(page) == rows


def test_back_and_a_pasted_link_show_the_same_view(visit, address):
    page = visit(address)
    menu = page.get_by_role("combobox", name="Category")
    menu.select_option("GEMM")
    header(page, "Op").click()
    page.get_by_role("button", name="Zoom in").click()
    page.get_by_role("button", name="big").click()
    assert visit(page.url).inner_text("body") == page.inner_text("body")
    for _ in range(4):
        page.go_back()
    assert (menu.input_value(), shown(page)) == ("", [1, 2, 3])
    assert not page.get_by_role("dialog").is_visible()


def test_a_kernel_opens_by_its_id_and_closes_with_escape(visit, address):
    page = visit(f"{address}#kernel={BIG}")
    assert "2048×2048×2048 bf16" in page.get_by_role("dialog").inner_text()
    assert page.locator(".roofline .ring").count() == 2
    page.keyboard.press("Escape")
    assert "kernel=" not in page.url


def test_an_address_with_nonsense_still_shows_the_page(visit, address):
    page = visit(f"{address}#kernel=gone&zoom=0,1,x&sort=-none&rows=x&columns=none")
    assert shown(page) == [1, 2, 3]
    assert "no kernel with the id gone" in page.get_by_role("dialog").inner_text()


def test_the_reader_chooses_columns(visit, address):
    page = visit(address)
    page.locator("section:has(.number) summary").click()
    page.get_by_role("checkbox", name="Calls", exact=True).check()
    assert header(visit(page.url), "Calls").is_visible()


def test_the_download_has_whole_names_real_numbers_and_no_formula(visit, address):
    page = visit(address)
    with page.expect_download() as download:
        page.get_by_label("Download Kernels as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["Op"], row["Δ time (µs)"]) for row in csv.DictReader(file)]
    assert rows == [("big", "1990000"), (HOSTILE, "-60"), ("'=1+1", "0")]


@pytest.mark.parametrize("width", [360, 1400])
def test_text_stays_text_and_nothing_scrolls_sideways(visit, address, width):
    page = visit(f"{address}#kernel={gemm(HOSTILE, m=2).id}", width)
    assert HOSTILE in page.get_by_role("dialog").inner_text()
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    overflows = "all => all.filter(box => box.scrollWidth > box.clientWidth).length"
    assert page.eval_on_selector_all("html, .scroll", overflows) == 0
    assert page.locator("section:has(.number) th", has_text="Δ time").count() == 1


def test_paper_states_the_filter(visit, address):
    page = visit(f"{address}#q=big&status=slower")
    page.emulate_media(media="print")
    assert "Only where the text has “big” and Status is slower." in page.inner_text(
        "main"
    )


def test_the_answer_and_the_first_rows_need_no_javascript(visit, address):
    text = visit(address, java_script_enabled=False).inner_text("body")
    assert "+1.99 s" in text and "2048×2048×2048 bf16" in text


def test_each_candidate_has_its_own_part_of_the_address(visit, tmp_path):
    runs = run(1000, 9, 20), run(2000, 9, 20), run(3000, 9, 20)
    page = visit(written(tmp_path / "two.html", *runs))
    search(page).last.fill("big")
    assert shown(page) == [1, 2, 3, 1]
    page.get_by_role("button", name="big").last.click()
    assert "+200.0%" in page.get_by_role("dialog").inner_text()
    first = visit(f"{page.url.partition('#')[0]}#kernel={BIG}")
    assert "+100.0%" in first.get_by_role("dialog").inner_text()
