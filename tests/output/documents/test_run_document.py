from dataclasses import replace

from msgspec import structs

from rooflinedb.analysis.selection import Selection
from rooflinedb.output.documents.run import run_document
from rooflinedb.output.model import Medium
from rooflinedb.records import Rank
from tests.analysis.test_modules import RUN, SHARED, STEP
from tests.support import analysed, gemm, timed


def test_the_document_leads_with_wall_time_and_opportunities():
    from_a_report = replace(RUN.run, approximate_sites=True)
    document = run_document(replace(RUN, run=from_a_report))
    assert document.answer[0] == (
        "1.00 ms of wall time, with 130 µs in 2 kernels. The GPU is idle for 87.0% and "
        "computes for 13.0%."
    )
    assert document.answer[1].startswith("The most to win: up to 870 µs in idling")
    for medium in (Medium.BRIEF, Medium.PAGE, Medium.SHEET):
        tables = {table.title: table for table in document.tables_in(medium)}
        assert next(iter(tables)) == "Opportunities"
        assert "approximate" in tables["Modules"].note


def test_the_document_of_a_selection_lists_gpu_kernels():
    document = run_document(RUN.only(Selection(category="gemm")))
    assert "100 µs, or 76.9% of the kernel time" in document.answer[0]
    assert document.tables_in(Medium.BRIEF)[1].rows == [(1, "tile_64")]


def test_the_document_of_a_suite_adds_nothing_up():
    document = run_document(analysed([SHARED, STEP], tags={"suite": True}))
    assert document.answer[0] == "A suite of 2 independent benchmarks."
    assert "130" not in " ".join(document.answer)
    assert "Limits" not in [table.title for table in document.tables_in(Medium.PAGE)]


def test_a_run_stored_without_limiters_keeps_its_bounds_and_advice():
    today = analysed([gemm()])
    [kernel] = today.kernels
    kernel = replace(kernel, placement=structs.replace(kernel.placement, limiter=None))
    old = replace(today, run=replace(today.run, rules_version=1), kernels=(kernel,))
    assert "Kernel time is limited 100.0% by compute." in run_document(old).answer
    assert kernel.advice == today.kernels[0].advice


def test_a_run_of_older_rules_is_doubted_only_if_todays_rules_change_it():
    today = analysed([gemm()])
    older = replace(today, run=replace(today.run, rules_version=2))
    assert older.warnings == []
    [kernel] = today.kernels
    work = structs.replace(kernel.work, compute_spec="vector_bf16")
    changed = replace(older, kernels=(replace(kernel, work=work),))
    assert "recompute" in run_document(changed).warnings[-1]


def test_ranks_are_held_against_their_own_mean():
    ranks = Rank(0, "a", 100, 900), Rank(1, "b", 300, 700)
    tables = run_document(analysed([gemm()], each_rank=ranks)).tables_in(Medium.PAGE)
    [table] = [table for table in tables if table.title.startswith("Ranks")]
    [column] = [c for c in table.columns if c.title == "Against the mean"]
    assert [column.value(rank) for rank in table.rows] == [50, -50]


def test_the_answer_names_a_heavy_kernel_that_no_list_has():
    def answer(secret_us):
        rows = [gemm(m=1000, n=1000, k=1000, us=100), timed("secret", us=secret_us)]
        return " ".join(run_document(analysed(rows)).answer)

    assert "secret has none, and takes 40.0 µs" in answer(4)
    assert "secret" not in answer(1)
    assert "has none" not in answer(50)  # it is an opportunity
