from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.compare.filtering import Filter
from rooflinedb.records import Collective, Timeline
from tests.support import LAB, analysed, gemm, timed

STEADY = [gemm(k=k) for k in (64, 96, 128)]
RUNS = st.lists(
    st.builds(
        gemm,
        op=st.sampled_from(
            ["aten::mm", "aten::matmul", "triton_x_1", "triton_x_2", "own"]
        ),
        m=st.sampled_from([1, 4096]),
        k=st.sampled_from([64, 4096]),
        us=st.floats(0, 500).map(lambda us: round(us, 3)),
        calls=st.integers(1, 40),
        category=st.sampled_from(["GEMM", "other", "triton"]),
        input_strides=st.sampled_from([None, "[[1]]"]),
    ),
    min_size=1,
    max_size=10,
).map(analysed)
MIRRORED = {
    "slower": "faster",
    "faster": "slower",
    "added": "removed",
    "removed": "added",
}


def compared(before, after, **options):
    return compare(analysed(before), analysed(after), {}, **options)


def pair_of(before, after, **options):
    found = compared([*STEADY, before], [*STEADY, after], **options)
    return next(pair for pair in found.pairs if pair.kernel.id == after.id)


@given(RUNS)
def test_a_run_equals_itself(run):
    found = compare(run, run, {})
    assert {(pair.match, pair.status, pair.delta_us) for pair in found.pairs} == {
        ("exact", "unchanged", 0)
    }
    assert (found.matched_time_pct, found.call_ratio) == (approx(100), 1)


@given(RUNS, RUNS)
def test_swapping_the_sides_mirrors_the_result(a, b):
    def ids(*kernels):
        return tuple(kernel and kernel.id for kernel in kernels)

    there, back = compare(a, b, {}), compare(b, a, {})
    mirrored = {ids(pair.candidate, pair.baseline): pair for pair in back.pairs}
    assert len(mirrored) == len(there.pairs)
    for pair in there.pairs:
        other = mirrored[ids(pair.baseline, pair.candidate)]
        assert (other.match, other.status) == (
            pair.match,
            MIRRORED.get(pair.status, pair.status),
        )
        assert (other.delta_us, other.speed_effect_us or 0) == approx(
            (-pair.delta_us, -(pair.speed_effect_us or 0))
        )
    assert (there.call_ratio or 1) * (back.call_ratio or 1) == approx(1)


@given(RUNS, RUNS)
@example(analysed([gemm(calls=20)]), analysed([gemm(), gemm(input_strides="[[1]]")]))
def test_the_parts_add_up(a, b):
    found = compare(a, b, {})
    whole = approx(b.run.kernel_time_us - a.run.kernel_time_us, abs=1e-6)
    assert sum(pair.delta_us for pair in found.pairs) == whole
    assert sum(part.delta_us for part in found.categories) == whole
    unpaired = sum(pair.delta_us for pair in found.pairs if not pair.same_work)
    assert found.speed_effect_us + found.calls_effect_us + unpaired == whole
    # Rows may be pooled to be matched, but each call is in exactly one pair.
    for run, side in ((a, "baseline"), (b, "candidate")):
        paired = filter(None, (getattr(pair, side) for pair in found.pairs))
        assert sum(k.calls for k in paired) == sum(k.calls for k in run.kernels)


def test_slower_calls_and_more_calls_are_separate():
    slow, often = (
        pair_of(gemm(us=10), gemm(us=13)),
        pair_of(gemm(calls=10), gemm(calls=15)),
    )
    assert (slow.status, slow.speed_effect_us, slow.calls_effect_us) == (
        "slower",
        approx(30),
        0,
    )
    assert (often.status, often.speed_effect_us, often.calls_effect_us) == (
        "unchanged",
        0,
        50,
    )


def test_a_verdict_needs_both_size_and_significance():
    assert pair_of(gemm(us=100), gemm(us=103)).status == "unchanged"
    assert pair_of(gemm(us=100), gemm(us=103), min_change_pct=2).status == "slower"
    noisy = pair_of(gemm(us=100, std_us=40), gemm(us=120, std_us=40))
    assert (noisy.status, noisy.notes) == ("unchanged", ("within_scatter",))


def test_half_the_steps_are_no_speed_up():
    found = compared(STEADY, [gemm(k=k, us=12, calls=5) for k in (64, 96, 128)])
    assert (found.delta_pct, found.call_ratio, found.equal_work_delta_pct) == approx(
        (-40, 0.5, 20)
    )
    assert "different amounts of work" in found.warnings[0]


def test_a_new_flop_model_is_no_regression():
    pair = pair_of(gemm(), gemm(bytes=1e9))
    assert (pair.status, pair.notes, pair.bound_change_cause) == (
        "unchanged",
        ("flop_model_changed",),
        "FLOP model",
    )


def test_a_new_profile_is_no_regression():
    faster = replace(LAB, measured={"matrix_bf16": 390})
    found = compare(analysed([gemm()]), analysed([gemm()], profile=faster), {})
    [pair] = found.pairs
    assert (pair.status, pair.notes, pair.bound_change_cause) == (
        "unchanged",
        ("ceilings_changed",),
        "ceilings",
    )
    assert "different ceilings" in found.warnings[0]


def test_a_larger_batch_changes_the_bound():
    pair = pair_of(gemm(m=1), gemm(m=4096))
    assert (pair.status, pair.bound_change_cause, pair.speed_effect_us) == (
        "reshaped",
        "shape",
        None,
    )


@pytest.mark.parametrize(
    ("before", "after", "notes"),
    [
        (("tile128",), ("tile64",), ("gpu_kernel_changed",)),
        (("triton_x_1",), ("triton_x_9",), ()),
        (("a", "b"), ("a", "…"), ()),
        ((), ("a",), ()),
    ],
)
def test_a_different_gpu_kernel_is_noted(before, after, notes):
    assert pair_of(gemm(gpu_kernels=before), gemm(gpu_kernels=after)).notes == notes


def test_two_devices_are_held_against_the_same_kind_of_ceiling():
    other = replace(LAB, name="other", theoretical={"matrix_bf16": 800}, measured={})
    big = {"m": 4096, "n": 4096, "k": 4096}
    found = compare(
        analysed([gemm(us=900, **big)]),
        analysed([gemm(us=600, **big)], profile=other),
        {},
    )
    assert [kernel.reference_roofline for kernel in found.pairs[0].sides] == [400, 800]
    assert (found.speedup, found.predicted_speedup) == approx((1.5, 2))


def test_the_timeline_and_collectives_are_attributed():
    def run(comm_us):
        sent = Collective("allreduce", "Float", 2**20, 4, comm_us)
        return analysed(
            STEADY, timeline=Timeline(300, comm_us, 0, 10), collectives=(sent,)
        )

    found = compare(run(100), run(700), {})
    assert [part.delta_us for part in found.timeline] == [0, 600, 0, 0]
    assert found.wall.delta_us == found.collectives[0].delta_us == 600


def test_collectives_that_one_report_omits_are_not_zero():
    listed = analysed(STEADY, collectives=(Collective("allreduce", None, None, 1, 50),))
    found = compare(analysed(STEADY), listed, {})
    assert found.collectives == []
    assert "Only one report" in found.warnings[0]


def test_nothing_in_common_and_no_time():
    found = compared([timed("a", us=0)], [timed("b")])
    assert (found.delta_pct, found.call_ratio, found.matched_time_pct) == (
        None,
        None,
        0,
    )
    assert "different workloads" in found.warnings[0]


def test_measured_and_estimated_bytes_differ_in_kind():
    found = compare(analysed(STEADY), analysed(STEADY, bytes_kind="measured"), {})
    assert "differ in kind" in found.warnings[0]


def test_a_filter_narrows_the_list_but_not_the_totals():
    found = Filter(bound="unknown").apply(compared(STEADY, [*STEADY, timed("cat")]))
    assert ([pair.op for pair in found.kernels], len(found.pairs)) == (["cat"], 4)


def test_neither_a_crowd_of_specks_nor_one_giant_passes_for_more_steps():
    def run(giant_calls, speck_calls):
        return [
            gemm(us=1e4, calls=giant_calls),
            *(gemm(k=k, calls=speck_calls) for k in (1, 2)),
        ]

    ratios = [
        compared(run(1, 1), run(*calls)).call_ratio
        for calls in ((1, 2), (2, 1), (2, 2))
    ]
    assert ratios == [1, 1, 2]


@pytest.mark.parametrize(
    ("bytes_kind", "scalars", "note"),
    [
        ("measured", "[1]", "work_changed"),
        ("estimated", "[2]", "work_changed"),
        ("estimated", "[1]", "flop_model_changed"),
    ],
)
def test_other_work_is_told_from_another_model_of_it(bytes_kind, scalars, note):
    before, after = (
        analysed([gemm("own", flops=n, concrete_inputs=given)], bytes_kind=bytes_kind)
        for n, given in ((1e9, "[1]"), (2e9, scalars))
    )
    found = compare(before, after, {})
    assert found.pairs[0].notes == (note,)
    is_warned = any("another number of FLOPs" in text for text in found.warnings)
    assert is_warned == (note == "work_changed")


@pytest.mark.parametrize(("calls", "doubted"), [((39, 20), True), ((106, 20), False)])
def test_names_alone_do_not_prove_one_workload(calls, doubted):
    def model(convolutions, additions):
        return [timed("aten::conv", 99, convolutions), timed("aten::add", 9, additions)]

    warnings = compared(model(53, 10), model(*calls)).warnings
    assert any("share only a name" in text for text in warnings) == doubted
