from contextlib import closing

import pytest

from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.usecases.site import build_site
from tests.support import gemm, night, store_night, timed

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """From n06 `grown` has a larger M; from n10 `watched` is slower."""
    folder = tmp_path_factory.mktemp("site")
    with closing(Store(folder / "db.sqlite")) as store:
        for number in range(14):
            slow = number >= 10
            launched = ("tile64",) if slow else ("tile256",)
            kernels = night(number, 1.5 if slow else 1, gpu_kernels=launched)
            grown = gemm("grown", 8 if number < 6 else 512, 768, 768, us=4, calls=1)
            store_night(store, number, [*kernels, grown])
        settings = Settings(detail=2, repository_url="https://example.org/r")
        build_site(store, folder, settings)
    return folder


@pytest.fixture
def series(site):
    return next(site.glob("series-*.html")).as_uri()


def test_the_index_leads_to_the_history_of_what_regressed(visit, site):
    page = visit((site / "index.html").as_uri())
    assert "commits c0ffee0009..c0ffee0010" in page.locator(".notice").inner_text()
    commits = page.get_by_role("link", name="Commits").get_attribute("href")
    assert commits == "https://example.org/r/compare/c0ffee0009...c0ffee0010"
    page.get_by_role("link", name="Kernel history").click()
    readout = page.get_by_role("dialog").locator(".readout").inner_text()
    assert (
        readout.startswith("n10") and "it launches tile64 instead of tile256" in readout
    )


def test_a_kernel_is_followed_across_a_new_shape_and_bound(visit, series):
    earlier_id = gemm("grown", 8, 768, 768).id
    page = visit(f"{series}#kernel={earlier_id}")
    assert "memory → compute" in page.locator("section tr.open").inner_text()
    panel = page.get_by_role("dialog")
    assert "8×768×768 bf16 → 512×768×768 bf16" in panel.inner_text()
    assert panel.locator(".values tbody tr").count() == 14


def test_an_old_change_of_bound_leads_to_the_kernels_history(visit, site):
    page = visit((site / "bounds.html").as_uri())
    page.get_by_role("link", name="grown").click()
    readout = page.get_by_role("dialog").locator(".readout").inner_text()
    assert readout.startswith("n06") and "New bound: memory → compute" in readout


def test_a_cell_of_the_map_opens_that_kernel_at_that_run(visit, series):
    page = visit(series)
    slow_cells = page.locator(".frame path.slower-3")
    slow_cells.click(position={"x": 5, "y": 5})
    assert page.url.endswith(f"#kernel={gemm('watched').id}&run=n10")
    page.get_by_role("figure").get_by_role("button", name="Bound").click()
    assert "colour=bound" in page.url and slow_cells.count() == 0


def test_the_trend_leads_to_the_last_good_run_and_on_from_there(visit, series):
    page = visit(series)
    trend = page.get_by_role("figure", name="Trend").get_by_role("group")
    for _ in range(4):
        trend.press("ArrowLeft")
    assert page.locator(".readout").inner_text().startswith("n09\nc0ffee0009")
    trend.press("Enter")
    page.wait_for_url("**/run-*n09*")
    assert "last run before a slowdown" in page.locator(".notice").inner_text()
    page.get_by_role("link", name="n10 →").click()
    assert "part of a slowdown: watched" in page.locator(".notice").inner_text()
    page.locator("tr:has(.number)").get_by_role("button", name="op3").click()
    page.get_by_role("link", name="Its history").click()
    panel = page.get_by_role("dialog")
    assert panel.locator(".readout").inner_text().startswith("n10")
    assert panel.get_by_role("heading").first.inner_text() == "op3"


def test_a_phone_shows_the_latest_run_and_the_new_bound(visit, series):
    page = visit(series, width=390)
    for latest in page.locator(".axes").get_by_text("n13").all():
        box = latest.bounding_box()
        assert box["x"] + box["width"] < 390
    assert page.locator("tr:has(.number) .changed").inner_text() == "memory → compute"
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_long_name_is_whole_where_there_is_room(visit, tmp_path):
    name = "NewtonSchulz [4096 x 4096]/primal/CUDA/StructuredTensors"
    with closing(Store(tmp_path / "db.sqlite")) as store:
        store_night(store, 0, [timed(name, us=5)])
        build_site(store, tmp_path, Settings())
    address = next(tmp_path.glob("series-*.html")).as_uri()
    assert visit(address).get_by_role("button", name=name).count() == 1
    assert visit(address, width=390).get_by_role("button", name=name).count() == 0
