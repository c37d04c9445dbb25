from dataclasses import replace

import pytest
from pytest import approx

from rooflinedb.analysis.compare.matrix import tabulate
from rooflinedb.output.documents.matrix import matrix_document
from rooflinedb.records import Timeline
from tests.support import LAB, analysed, gemm

OTHER = replace(LAB, name="other")


def run(model, profile, us, idle_us=None, calls=10):
    timeline = None if idle_us is None else Timeline(us * calls, 0, 0, idle_us)
    rows = [gemm(us=us, calls=calls)]
    return analysed(rows, model, profile, {"model": model}, timeline=timeline)


RUNS = [
    run("small", LAB, 20, idle_us=100),
    run("small", OTHER, 10, idle_us=500),
    run("large", LAB, 80, idle_us=0),
    run("large", OTHER, 10, idle_us=0, calls=20),
]


def test_speed_ups_by_kernel_and_wall_time_and_their_geometric_means():
    matrix = tabulate(RUNS, "lab", {})
    assert [(cell.speedup, cell.wall_speedup) for cell in matrix.cells] == [
        (None, None),
        (8, 8),
        (None, None),
        (2, 0.5),
    ]
    assert [row.to_dict() for row in matrix.overall] == [
        {
            "hardware": "other",
            "speedup": approx(4),
            "wall_speedup": approx(2),
            "models": 2,
        }
    ]


def test_the_answer_says_where_the_two_disagree():
    answer = matrix_document(tabulate(RUNS, "lab", {})).answer
    assert [line for line in answer if "disagree" in line] == [
        "For small the two disagree: its kernels are fastest on other, but by wall "
        "time it is fastest on lab."
    ]


def test_the_two_means_never_cover_different_models():
    [overall] = tabulate([*RUNS[:3], run("large", OTHER, 10)], "lab", {}).overall
    assert (overall.speedup, overall.wall_speedup) == (approx(4), None)


def test_a_suite_is_the_mean_of_its_benchmarks_and_not_their_sum():
    sides = [
        analysed([gemm(us=a), gemm(k=64, us=b)], profile=profile, tags={"suite": True})
        for profile, a, b in ((LAB, 1000, 4), (OTHER, 1000, 1))
    ]
    assert tabulate(sides, "lab", {}).cells[1].speedup == approx(2)


@pytest.mark.parametrize(
    ("us", "compute_us", "speedup", "words"),
    [
        (40, 400, 1.25, "counts in"),
        (40, 500, None, "1.25× with that time and 0.750× without"),
        (20, 400, 1.5, "2.50× with that time and 1.50× without"),
    ],
    ids=["whole", "either may win", "wins anyway"],
)
def test_a_subset_wins_only_as_far_as_is_certain(us, compute_us, speedup, words):
    full = analysed([gemm(us=30), gemm(k=64, us=20)])
    timeline = Timeline(compute_us, 0, 0, 0)
    part = analysed([gemm(us=us)], profile=OTHER, timeline=timeline)
    cell = tabulate([full, part], "lab", {}).cells[1]
    assert cell.speedup == speedup
    assert "lab spends 200 µs" in cell.warnings[0] and words in cell.warnings[0]


def test_an_undecided_accelerator_leaves_its_model_without_a_winner():
    third = replace(LAB, name="third")
    runs = [
        analysed([gemm(us=30), gemm(k=64, us=20)]),
        analysed([gemm(us=40)], profile=OTHER),
        analysed([gemm(us=60), gemm(k=64, us=40)], profile=third),
    ]
    document = matrix_document(tabulate(runs, "lab", {}))
    assert "@other may win or lose" in document.answer[0]
    table = document.sections[0]
    [fastest] = [column for column in table.columns if column.title == "Fastest by"]
    assert not any(map(fastest.value, table.rows))


def test_a_run_without_time_is_not_called_undecided():
    runs = [run("small", LAB, 20), run("small", OTHER, 0)]
    assert not tabulate(runs, "lab", {}).cells[1].is_undecided
