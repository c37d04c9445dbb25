from dataclasses import replace
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest

from rooflinedb.analysis.compare.comparison import Comparisons, compare
from rooflinedb.output.charts import draw
from rooflinedb.output.documents.comparison import comparisons_document
from rooflinedb.output.documents.run import run_document
from rooflinedb.output.render.csv import csv_text
from rooflinedb.output.render.html import html_text
from rooflinedb.output.render.markdown import markdown_text
from rooflinedb.output.render.terminal import print_document
from rooflinedb.output.render.xlsx import write_xlsx
from rooflinedb.records import Collective, Timeline
from tests.support import HOSTILE, LAB, analysed, gemm, timed

STEADY = [gemm(k=k) for k in (64, 96, 128)]


def document(base, *candidates):
    return comparisons_document(
        Comparisons(base.run, tuple(compare(base, c, {}) for c in candidates))
    )


def hostile(us, label):
    return analysed(
        [gemm(HOSTILE * 700, us=us), gemm("=1+1", k=8, us=us), gemm("#N/A", k=9)], label
    )


def test_the_story_leads_with_equal_work():
    half = [gemm(k=k, us=12, calls=5) for k in (64, 96, 128)]
    answer = document(analysed(STEADY), analysed(half)).answer
    assert answer[0].startswith("For equal work, kernel time rose 20.0% (+60.0 µs)")


def test_the_story_leads_with_wall_time_when_a_collective_is_the_cause():
    def run(us):
        sent = Collective("allreduce", None, None, 1, us)
        return analysed(STEADY, timeline=Timeline(300, us, 0, 0), collectives=(sent,))

    answer = document(run(100), run(500)).answer
    assert answer[0].startswith(
        "Wall time rose 100.0% (+400 µs), while kernel time is unchanged"
    )
    assert "allreduce +400 µs" in answer[2]


def test_the_story_tells_a_slower_chip_from_a_worse_kernel():
    slow_chip = replace(LAB, name="slow", bandwidth=1, measured={"matrix_bf16": 100})
    for us, cause in ((20, "the chips explain it"), (40, "use their chip less well")):
        assert (
            cause
            in document(
                analysed([gemm()]), analysed([gemm(us=us)], profile=slow_chip)
            ).answer[1]
        )


@pytest.mark.parametrize(
    "kernels", [[timed("k")], [timed("k", us=0)], [gemm(us=0)], [gemm(flops=0.0)]]
)
def test_runs_with_little_in_them_still_get_every_report(kernels):
    run = analysed(kernels)
    for found in (run_document(run), document(run, analysed([timed("other")]))):
        assert "<table" in html_text(found)
        assert " nan" not in markdown_text(found)


def test_the_terminal_fits_and_shows_markup_as_text(capsys):
    print_document(document(hostile(10, "[b]a"), hostile(20, "[/b]")), 10, print)
    printed = capsys.readouterr().out
    assert "[/b]" in printed
    assert max(map(len, printed.splitlines())) <= 80


def test_markdown_fits_a_comment_and_says_what_it_left_out():
    def run(us, label):
        return analysed(
            [gemm(f"{i}{HOSTILE}", k=i + 1, us=us) for i in range(60)], label
        )

    text = markdown_text(
        document(run(10, "base"), *(run(20, f"c{i}") for i in range(45)))
    )
    assert len(text) < 65536
    assert "57 more of 60 rows" in text and "more candidates" in text
    assert "<img" not in text.replace("\\<", "") and " @team" not in text


def test_csv_holds_no_formula():
    assert csv_text(["=a"], [["-1+1"], [-1]]) == "'=a\n'-1+1\n-1\n"


def test_the_workbook_is_one_that_an_analyst_would_keep():
    label = "nightly/release-candidate[rocm]:2026-04-2"
    write_xlsx(
        document(
            hostile(10, f"{label}0"), hostile(20, f"{label}1"), hostile(30, f"{label}2")
        ),
        Path("c.xlsx"),
    )
    book = openpyxl.load_workbook("c.xlsx")
    cells = [
        cell
        for sheet in book
        for line in sheet.iter_rows()
        for cell in line
        if cell.value is not None
    ]
    assert book.sheetnames[0] == "Summary"
    assert all(sheet["A1"].value for sheet in book)
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert max(len(str(cell.value)) for cell in cells) <= 32767
    assert len(book["2 Charts"]._images) == 2
    kernels = book["2 Kernels"]
    column = [cell.value for cell in kernels[1]].index("Δ time (µs)")
    assert (kernels[2][column].value, kernels.freeze_panes) == (200, "C2")
    assert kernels.auto_filter.ref and kernels.conditional_formatting


def test_labels_of_crowded_dots_do_not_overlap():
    crowd = analysed(
        [gemm(f"kernel_number_{i}", k=1024 + i, us=10 + i / 10) for i in range(30)]
    )
    [axes] = draw(run_document(crowd).charts[0]).axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) >= 8
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_brief_media_show_the_rung_of_an_equivalent_pair():
    found = document(analysed([gemm()]), analysed([gemm("aten::matmul")]))
    assert "| equivalent |" in markdown_text(found)
