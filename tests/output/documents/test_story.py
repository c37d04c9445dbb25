import pytest

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.output.documents.story import story
from rooflinedb.records import Collective, Timeline
from tests.support import analysed, gemm, timed


def kernels(names, us=100, calls=10):
    return [timed(name, us, calls, std_us=0.1) for name in names]


def told(before, after, timelines=(None, None)):
    a, b = map(lambda rows, t: analysed(rows, timeline=t), (before, after), timelines)
    return story(compare(a, b, {}))


@pytest.mark.parametrize(
    ("others", "surplus"),
    [("c", "1.00 ms in 1 more kernel"), ("cdefgh", "6.00 ms in 6 more kernels")],
)
def test_a_subset_leads_with_the_shared_kernels(others, surplus):
    few, many = kernels("ab"), kernels("ab", 110) + kernels(others)
    first, largest, rest, *_ = told(few, many)
    assert first == (
        "The time of the 2 kernels that both runs have rose 10.0% (+200 µs): "
        f"2.00 ms → 2.20 ms. The candidate has {surplus}."
    )
    assert largest.endswith("+100 µs (slower).")
    assert rest.startswith("With the candidate's own kernels")
    assert told(many, few)[0].endswith(f"The baseline has {surplus}.")


def test_a_subset_with_more_steps():
    first = told(kernels("ab", calls=20), kernels("abcdef"))[0]
    assert first.startswith("For equal work, the time") and "is unchanged" in first
    slower = told(kernels("ab", calls=20), kernels("abcdef", 110))[0]
    assert "rose 10.0% (+400 µs): 4.00 ms → 4.40 ms." in slower


def test_wall_time_leads_only_where_the_kernels_explain_the_timelines():
    rows, usual = kernels("ab"), Timeline(2000, 0, 0, 0)
    assert told(rows, rows, (usual, Timeline(2000, 0, 0, 1000)))[0].startswith("Wall")
    first, second, *_ = told(rows, rows, (Timeline(3000, 0, 0, 0), usual))
    assert first.startswith("Kernel time is unchanged") and "no verdict" in second


def test_dust_is_not_named_as_a_cause():
    lines = told(kernels("ab"), kernels("ab") + kernels("c", us=0.1))
    assert [line.split()[0] for line in lines] == ["Kernel", "Matched"]


def test_for_equal_work_the_cause_is_slower_calls():
    before = kernels("abcdefgh") + kernels("x")
    after = kernels("abcdefgh", 110, 20) + kernels("y", 150, 20)
    assert any(
        line.startswith("By cause: slower calls of the matched kernels +800 µs")
        for line in told(before, after)
    )


def test_different_work_gets_no_verdict():
    assert "no verdict on speed" in told([gemm()], kernels("a"))[0]


def test_a_small_surplus_does_not_hide_that_the_shared_kernels_rose():
    first, *_ = told(kernels("ab") + kernels("c", 10), kernels("ab", 103))
    assert first.startswith("The time of the 2 kernels that both runs have rose 3.0%")


def test_the_same_time_under_another_name_is_no_largest_change():
    lines = told(kernels("abcdefx"), kernels("abcdefy"))
    assert lines[0].startswith("Kernel time is unchanged")
    assert not any(line.startswith("Largest") for line in lines)


def test_a_suite_leads_with_the_mean_of_its_benchmarks_and_not_their_sum():
    before, after = (
        analysed(kernels("a", long) + kernels("b", short), tags={"suite": True})
        for long, short in ((1000, 10), (500, 80))
    )
    first, slower, faster, _ = story(compare(before, after, {}))
    assert "changed by +100.0%, as a geometric mean" in first
    assert slower.endswith("b moved most: +700.0%.") and faster.endswith("-50.0%.")


def test_unrelated_suites_get_no_verdict():
    sides = (analysed(kernels(names), tags={"suite": True}) for names in ("abc", "axy"))
    assert "no verdict on speed" in story(compare(*sides, {}))[0]


def test_suites_are_alike_by_their_benchmarks_and_not_their_time():
    sides = (
        analysed(kernels("abc", us) + kernels(long, 1e6), tags={"suite": True})
        for us, long in ((10, "x"), (12, "y"))
    )
    assert "changed by +20.0%" in story(compare(*sides, {}))[0]


def test_an_added_kernel_is_told_with_the_one_that_went():
    lines = told(kernels("abcdefghix"), kernels("abcdefghi") + kernels("y", 110))
    assert "(added). The largest removed one is x, -1.00 ms." in " ".join(lines)


@pytest.mark.parametrize(("others_us", "is_told"), [(120, True), (90, False)])
def test_a_few_kernels_against_the_rest(others_us, is_told):
    before = kernels("a", 1000) + kernels("bcde")
    lines = told(before, kernels("a", 500) + kernels("bcde", others_us))
    sentence = "Without the 1 kernel that moved most, kernel time rose 20.0%"
    assert any(line.startswith(sentence) for line in lines) == is_told


def test_a_collective_that_waits_is_no_slower_network():
    def run(last_us):
        sizes = {1000: 100, 1010: 100, 1020: last_us}
        rows = tuple(Collective("sum", None, n, 5, us) for n, us in sizes.items())
        return analysed(kernels("a"), collectives=rows)

    assert "late rank" in " ".join(story(compare(run(100), run(4000), {})))
    assert "late rank" not in " ".join(story(compare(run(100), run(150), {})))


def test_efficiencies_of_different_kernels_are_said_to_be():
    before = [gemm(), timed("own", 100)]
    after = [
        gemm(),
        timed("own", 100, flops=1e6, bytes=1e6, compute_spec="vector_fp32"),
    ]
    assert any("of different kernels" in line for line in told(before, after))
    assert not any("of different kernels" in line for line in told(after, after))
    faster = [gemm(), timed("own", 10)]
    assert not any("of different kernels" in line for line in told(before, faster))


def test_a_timeline_that_differs_by_rounding_gets_no_line():
    timelines = Timeline(1000, 0, 0, 50), Timeline(1000.01, 0, 0, 49.99)
    assert "Wall time" not in " ".join(told(kernels("a"), kernels("a"), timelines))


def test_many_kernels_that_moved_alike_are_not_a_few():
    before = kernels("abcdefghijklmnopqrstuv")
    after = kernels("abcdefghij", 120) + kernels("klmnopqrstuv", 86)
    assert not any(line.startswith("Without") for line in told(before, after))
