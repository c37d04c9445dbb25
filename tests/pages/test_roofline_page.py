import pytest

from rooflinedb.output.documents.run import run_document
from rooflinedb.output.render.html import html_text
from tests.support import analysed, gemm

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Three kernels on one spot, and a crowd far from them."""
    stacked = [
        gemm(name, 2048, 2048, 2048, us=200, calls=calls)
        for name, calls in (("light", 1), ("heavy", 100), ("middle", 10))
    ]
    crowd = [gemm(f"crowd{i}", m=2, k=1024 + i, us=5, calls=1) for i in range(40)]
    path = tmp_path_factory.mktemp("pages") / "run.html"
    path.write_text(html_text(run_document(analysed(stacked + crowd))), "utf-8")
    return path.as_uri()


def centre_of_heaviest(page):
    dot = page.locator(".roofline .dot").first
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_heavier_kernel_is_named_and_those_under_it_are_listed(visit, address):
    page = visit(address)
    page.mouse.move(*centre_of_heaviest(page))
    lines = page.get_by_role("tooltip").inner_text().splitlines()
    assert lines[0] == "#1 heavy"
    assert [line.split()[1] for line in lines[-2:]] == ["middle", "light"]
    page.mouse.click(*centre_of_heaviest(page))
    page.get_by_role("dialog").get_by_role("button", name="light").click()
    assert page.locator("#panel-title").inner_text() == "light"


def test_dragging_a_box_zooms_and_the_keyboard_resets(visit, address):
    page = visit(address)
    x, y = centre_of_heaviest(page)
    page.mouse.move(x - 40, y - 20)
    page.mouse.down()
    page.mouse.move(x + 40, y + 20)
    page.mouse.up()
    assert page.locator(".tally").inner_text() == "3 of 43 kernels in view"
    assert "zoom=" in page.url
    page.locator(".roofline").press("0")
    assert page.locator(".tally").inner_text() == "43 of 43 kernels in view"


def test_a_row_finds_its_dot(visit, address):
    page = visit(f"{address}#q=crowd39")
    page.locator("tr:has(.number)").get_by_role("button").click()
    page.get_by_role("button", name="Zoom to it").click()
    ring = page.locator(".roofline .ring").first.bounding_box()
    page.mouse.move(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    assert "crowd39" in page.get_by_role("tooltip").inner_text()


def test_a_link_to_a_kernel_keeps_the_filter(visit, address):
    page = visit(f"{address}#q=crowd")
    page.locator("a[href^='#kernel=']").first.click()
    assert "#q=crowd&kernel=" in page.url and page.get_by_role("dialog").is_visible()


def test_a_phone_shows_the_axis_and_the_heaviest_dot(visit, address):
    page = visit(address, width=390)
    axis = page.get_by_text("Rate (TFLOP/s)").bounding_box()
    assert 0 < axis["x"] < centre_of_heaviest(page)[0] < 390
    overflows = "all => all.filter(box => box.scrollWidth > box.clientWidth).length"
    assert page.eval_on_selector_all("html, .scroll", overflows) == 0


def test_paper_gets_every_row(visit, address):
    page = visit(address)
    assert page.locator("td .number").count() == 25
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("td .number").count() == 43
