import re
from pathlib import Path

import pytest

from rooflinedb.errors import OutputError
from rooflinedb.settings import Settings
from rooflinedb.store import Store
from rooflinedb.usecases import edit
from rooflinedb.usecases.site import build_site
from tests.support import HOSTILE, night, store_night, store_series

SITE = Path("public")
SETTINGS = Settings(detail=2, commit_url="https://example.org/c/{commit}")


def pages():
    return {path.name: path.read_text("utf-8") for path in SITE.glob("*.html")}


def test_a_rebuild_renders_what_changed_and_equals_a_fresh_build(store):
    settings = Settings(detail=4)
    store_series(store, [1] * 5)
    assert build_site(store, SITE, settings).written == 13
    assert build_site(store, SITE, settings).written == 0
    (SITE / "mine.html").write_text("mine")
    [run] = store_series(store, [1], first=5)
    built = build_site(store, SITE, settings)
    assert (built.written, built.kept, built.removed) == (11, 2, 2)
    edit.exclude(store, run, "shared node")
    build_site(store, SITE, settings)
    rebuilt = pages()
    assert rebuilt.pop("mine.html") == "mine"
    build_site(store, Path("fresh"), settings)
    assert rebuilt == {
        path.name: path.read_text("utf-8") for path in Path("fresh").glob("*.html")
    }


def test_every_page_is_reached_and_stays_in_the_folder():
    store = Store("db.sqlite")
    store_night(store, 0, night(0), label="../../up", model=HOSTILE)
    store_night(store, 1, night(1), label="..\\up", model=HOSTILE, branch="a/b")
    build_site(store, SITE, SETTINGS)
    linked = {
        link
        for page in pages().values()
        for link in re.findall(r'href="([\w-]+\.html)"', page)
    }
    assert linked == {path.name for path in Path().rglob("*.html")} == pages().keys()
    assert 'href="https://example.org/c/c0ffee0000"' in pages()["index.html"]


def test_someone_elses_index_is_left_alone():
    store_series(store := Store("db.sqlite"), [1])
    SITE.mkdir()
    (SITE / "index.html").write_text("mine")
    with pytest.raises(OutputError, match="not written by rooflinedb"):
        build_site(store, SITE, SETTINGS)
    assert pages() == {"index.html": "mine"}


def test_the_runs_around_a_regression_have_pages_however_old(store):
    store_series(store, [1] * 10 + [1.3] * 5)
    build_site(store, SITE, SETTINGS)
    labels = sorted(name.split("-")[3] for name in pages() if name.startswith("run-"))
    assert labels == ["n09", "n10", "n13", "n14"]
    assert build_site(store, SITE, SETTINGS).written == 0


def test_a_past_slowdown_is_mentioned_only_by_its_own_runs(store):
    store_series(store, [1] * 8 + [1.3] * 5 + [1] * 5)
    build_site(store, SITE, Settings())
    mentions = sorted(
        name.split("-")[3]
        for name, page in pages().items()
        if "This run is part of a slowdown" in page
    )
    assert mentions == ["n08", "n09", "n10", "n11", "n12"]


def test_a_suite_gets_no_total_to_follow(store):
    for number in range(3):
        store_night(store, number, night(number), suite=True)
    build_site(store, SITE, SETTINGS)
    [series] = [page for name, page in pages().items() if name.startswith("series-")]
    assert "whose sum means nothing" in series and "Trend over commits" not in series
    assert "Since the run before" not in pages()["index.html"]


def test_a_series_with_every_run_excluded_still_has_its_pages(store):
    for run in store_series(store, [1, 1]):
        edit.exclude(store, run, "shared node")
    build_site(store, SITE, SETTINGS)
    assert "all excluded" in pages()["index.html"]
    assert "All runs are excluded" in pages()["matrix.html"]


def test_a_branch_is_held_against_the_last_good_run_of_main(store):
    store_series(store, [1] * 12)
    store_series(store, [1.3, 1.3], first=12, branch="try")
    store_series(store, [1] * 3, first=14)
    build_site(store, SITE, SETTINGS)
    [branch] = [page for name, page in pages().items() if "series-m-lab-try" in name]
    linked = set(re.findall(r"run-m-lab-[\w-]+\.html", branch))
    assert {name.split("-")[3] for name in linked} == {"n11", "n12", "n13"}
    assert linked <= pages().keys()


def test_a_slowdown_too_old_to_fail_stays_on_the_front_page(store):
    store_series(store, [1] * 12 + [1.3] * 10)
    build_site(store, SITE, Settings(detail=1, window=6))
    index = pages()["index.html"]
    assert "recent regression, but 1 older regression is overdue" in index
    assert "since n12" in index and "too old to fail the gate" in index
    [series] = (page for name, page in pages().items() if name.startswith("series"))
    assert ">Overdue<" in series


def test_a_suspect_does_not_hide_an_overdue_regression(store):
    store_series(store, [1] * 12 + [1.3] * 14 + [3])
    build_site(store, SITE, Settings(detail=1, window=6))
    index = pages()["index.html"]
    assert "since n26" in index and "since n12" in index
    assert "more finding" not in index


def test_another_release_renders_every_page_again(store, monkeypatch, tmp_path):
    module = tmp_path / "package" / "output" / "folder.py"
    module.parent.mkdir(parents=True)
    monkeypatch.setattr("rooflinedb.output.folder.__file__", str(module))
    store_series(store, [1, 1])
    for code in "old", "new":
        module.write_text(code)
        assert build_site(store, SITE, SETTINGS).kept == 0
