import json
import re
import subprocess
import sys
from dataclasses import replace

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.output.documents.common import Links, arrow
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.model import Column, Document, Stacks, Table, Unit, Waterfall
from rooflinedb.output.render.html import html_text
from rooflinedb.output.render.page.bars import bars_of
from rooflinedb.output.render.page.packing import packed, rounded, steps
from rooflinedb.output.render.page.roofline import roofline_data
from tests.support import HOSTILE, LAB, analysed, gemm


def embedded(*columns, rows):
    page = html_text(Document(title="t", sections=[Table("T", rows, columns)]))
    text = re.search(r'id="data">(.*?)</script>', page)[1]
    assert "<" not in text
    return json.loads(text)[0]["table"]["columns"]


def test_any_text_survives_the_embedding():
    rows = [HOSTILE, "<!--<script>", "\u2028&amp;"]
    assert embedded(Column("Op", Unit.NAME, str), rows=rows)[0]["values"] == rows


def test_a_long_name_comes_with_its_shorter_spelling():
    rows = ["void scan<float, 256>(float const*, float*, int)", "scan"]
    [column] = embedded(Column("Op", Unit.NAME, str), rows=rows)
    assert (column["values"], column["briefs"]) == (rows, ["scan<float, 256>", None])


def test_a_roofline_tells_two_devices_apart():
    other = replace(LAB, name="other", bandwidth=1)
    found = compare(analysed([gemm()]), analysed([gemm()], profile=other), {})
    data = roofline_data(comparison_document(found).charts[-1])
    roofs = {(line["device"], line["colour"]) for line in data["lines"]}
    assert roofs == {("lab ", "ink"), ("other ", "second")}
    assert (data["dots"]["row"], data["dots"]["side"]) == ([0, 0], [0, 1])


def test_columns_get_names_of_their_own_in_the_address():
    titles = ("Sort", "Δ time", "Time", "Time", "#")
    columns = embedded(*(Column(title, Unit.TEXT, str) for title in titles), rows=[1])
    assert [c["name"] for c in columns] == ["sort1", "delta-time", "time", "time4", "5"]


def test_before_and_after_sorts_by_after():
    column = Column("Eff", Unit.TEXT, lambda row: arrow(*row))
    [data] = embedded(column, rows=[(1, 2), (3, None), (None, None)])
    assert (data["values"], data["ranks"]) == (
        ["1 → 2", "3 → –", None],
        [2, None, None],
    )


def test_packing():
    numbers = [1 / 3, 123456789012.0, float("nan"), None]
    assert rounded(numbers, 3) == [0.333, 123456789012, None, None]
    assert packed(list("abaa")) == {"distinct": ["a", "b"], "codes": [0, 1, 0, 0]}
    assert steps([5, 5, None, 5]) == [(0, 5), (2, None), (3, 5)]


def test_a_waterfall_spends_its_whole_width_on_the_changes():
    falls = bars_of(Waterfall("", [("up", 30), ("down", -40), ("up again", 20)]))
    spans = [bar.boxes[0][:2] for bar in falls.rows]
    assert spans == [(25, 75), (0, 100), (0, 50), (25, 25)]
    assert (falls.rows[-1].name, falls.rows[-1].value) == ("Net change", "+10.0 µs")


def test_bars_are_shares_of_the_longest():
    stacks = bars_of(Stacks("", [("run", {"compute": 30, "memcpy": 0, "idle": 10})]))
    assert [box[:2] for box in stacks.rows[0].boxes] == [(0, 75), (75, 25)]
    assert list(stacks.legend) == ["compute", "idle"]


def test_commits_and_ranges_lead_into_the_repository():
    a, b = (analysed([gemm()], tags={"commit": c}).run for c in ("a1", "b/2"))
    links = Links(repository_url="https://example.org/r.git")
    assert links.commit(a) == "https://example.org/r/commit/a1"
    assert links.commits(a, b) == "https://example.org/r/compare/a1...b%2F2"
    assert Links("https://x.org/{commit}").commits(b, a) == "https://x.org/a1"


def test_a_page_needs_neither_matplotlib_nor_pandas():
    script = (
        "import sys, rooflinedb.output.render.html;"
        "from rooflinedb.output.documents import comparison, run;"
        "loaded = {'matplotlib', 'pandas'} & set(sys.modules);"
        "import rooflinedb.usecases.site;"  # whose series pages do use pandas
        "print(loaded | {'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"
