"""On the lab device: 2 TB/s, 200 TFLOP/s in BF16, and kernels of 2 µs at least."""

from dataclasses import replace

import pytest
from pytest import approx

from rooflinedb.records import Collective, Timeline
from tests.analysis.opmodels.calls import bf16, called, fp32, tensors
from tests.support import LAB, analysed, gemm, timed

DEVICE = replace(LAB, shortest_kernel_us=2, host_bandwidth=0.05)
MILLION = bf16(1000, 1000)  # 2 MB, which take 1 µs
UPLOAD = called(
    "copy_", MILLION, MILLION, us=100, launched=["Memcpy HtoD (Pageable -> Device)"]
)


def found(*rows, **content):
    return analysed(rows, profile=DEVICE, **content).opportunities


def savings(*rows, **content):
    return [(one.kind, approx(one.saving_us)) for one in found(*rows, **content)]


def attention(length=1000):
    scores = bf16(10, length, length)
    return [
        called("bmm", bf16(10, length, 200), bf16(10, 200, length), us=100),
        called("_softmax", scores, -1, False, us=300),
        called("mul", scores, 0.125, us=50),
        called("bmm", scores, bf16(10, length, 200), us=100),
    ]


def test_waiting_and_tuning_stand_in_one_list():
    product = gemm(m=1000, n=1000, k=1000, us=40)  # 10 µs on the roof
    timeline = Timeline(400, communication_us=500, memcpy_us=200, idle_us=100)
    assert savings(product, UPLOAD, timeline=timeline) == [
        ("communication", 500),
        ("tuning", 300),
        ("transfer", 200),  # the rest of its 1,000 µs is hidden
        ("idle", 100),
    ]


def test_a_transfer_cites_its_rate_and_the_link():
    [one] = found(UPLOAD)
    assert one.kernels == [UPLOAD.id]
    assert "from the host at 20.0 GB/s" in one.text
    assert "50 GB/s" in one.text and "pinned" in one.text


def test_kernels_that_overlap_win_only_their_share_of_the_wall_time():
    product = gemm(m=1000, n=1000, k=1000, us=40)
    assert savings(product, timeline=Timeline(200, 0, 0, 0)) == [("tuning", 150)]


def test_unfused_attention_claims_all_that_touch_the_scores():
    rows = attention()
    [one] = found(*rows)
    # Each product is 4 GFLOP, or 20 µs on the roof.
    assert (one.kind, one.saving_us) == ("unfused_attention", approx(10 * (550 - 40)))
    assert set(one.kernels) == {row.id for row in rows}
    assert "1001 is no multiple of 8" in found(*attention(1001))[0].text


def test_a_softmax_without_both_products_is_no_attention():
    assert "unfused_attention" not in {one.kind for one in found(*attention()[:3])}


def test_ops_on_one_shape_could_be_fused():
    chain = [
        called("add", MILLION, MILLION, us=10),  # 3 µs on the roof
        called("silu", MILLION, us=10),
        called("native_layer_norm", MILLION, us=10),  # 2 µs
    ]
    assert savings(*chain[:2]) == [("fusion", 10 * (20 - 3))]
    # A slow normalisation is not mended by joining an addition to it.
    assert savings(*chain) == [("fusion", 10 * (20 - (3 - 2))), ("tuning", 10 * 8)]
    assert savings(chain[0]) == [("tuning", 70)]


def test_one_stray_call_is_nothing_for_many_to_fuse_with():
    copies = called("copy_", MILLION, MILLION, us=10, calls=70)
    stray = called("silu", MILLION, us=10, calls=1)
    assert {one.kind for one in found(copies, stray)} == {"tuning"}


def test_an_optimiser_of_many_passes_could_be_fused():
    names = {"lerp_": 30, "sqrt": 20, "addcdiv_": 40}
    passes = [called(f"_foreach_{op}", tensors(), us=us) for op, us in names.items()]
    [one] = found(*passes)
    assert (one.saving_us, "fused=True" in one.text) == (500, True)


def test_tiny_kernels_stand_together():
    tiny = [called(op, fp32(250), us=3) for op in ("neg", "exp")]
    assert savings(*tiny) == [("launch", 20 * (3 - 0.001))]


@pytest.mark.parametrize(
    ("us", "launched", "kind"),
    [(15, ["gemm_align1"], "alignment"), (40, [], "alignment"), (15, [], "tuning")],
)
def test_an_odd_size_needs_a_second_sign(us, launched, kind):
    product = called("mm", MILLION, bf16(1000, 1001), us=us, launched=launched)
    [one] = found(product)
    assert (one.kind, "Pad it to 1008" in one.text) == (kind, kind == "alignment")


def test_shapes_of_one_op_are_tuned_together_and_good_ones_left_alone():
    sizes = {1000: 40, 2000: 60, 3000: 31}  # on the roof 10, 20 and 30 µs
    rows = [gemm(m=m, n=1000, k=1000, us=us) for m, us in sizes.items()]
    [one] = found(*rows)
    assert (one.saving_us, one.kernels) == (approx(700), [rows[1].id, rows[0].id])
    assert len(found(*rows, tags={"suite": True})) == 2


def test_heavy_ops_without_a_roofline_are_listed_by_their_time():
    rows = [
        timed("lab::secret", us=100),
        timed("lab::slight", us=5),
        timed("lab::all_reduce", us=50),
        gemm(m=4000, n=4000, k=4000, us=30, compute_spec="matrix_fp4"),
    ]
    assert savings(*rows) == [
        ("unexplained", 1000),
        ("communication", 500),
        ("unexplained", 300),
    ]
    assert "no ceiling for matrix_fp4" in found(*rows)[2].text


@pytest.mark.parametrize(
    ("us", "causes", "words"),
    [
        (10, {}, "may not keep up"),
        (500, {}, "between the steps"),
        (10, {"host": 1, "synchronisation": 3}, "For 75.0% of that"),
    ],
)
def test_idling_cites_what_is_known_of_its_cause(us, causes, words):
    timeline = Timeline(0, 0, 0, idle_us=4)
    [one] = found(timed("k", us, calls=200), timeline=timeline, idle_causes=causes)[:1]
    assert one.kind == "idle" and words in one.text


@pytest.mark.parametrize(("us", "waits"), [(9000, True), (300, False)])
def test_one_slow_bucket_is_waiting_for_a_rank(us, waits):
    sizes = [(1e6, 100), (1.1e6, 110), (1.2e6, us)]
    buckets = [Collective("allreduce", "Float", size, 1, time) for size, time in sizes]
    first = found(gemm(), timeline=Timeline(100, 9000, 0, 0), collectives=buckets)[0]
    assert ("probably waits for a late rank" in first.text) == waits


def test_a_run_of_an_earlier_release_gets_no_advice_on_its_kernels():
    today = analysed([gemm(), UPLOAD], timeline=Timeline(100, 0, 1000, 50))
    old = replace(today, run=replace(today.run, rules_version=1))
    with_limiters = replace(today, run=replace(today.run, rules_version=2))
    assert with_limiters.opportunities == today.opportunities
    assert [one.kind for one in old.opportunities] == ["idle"]
    assert "recompute" in old.warnings[-1]
    assert old.recomputed(LAB).warnings == []


def test_long_gaps_are_not_blamed_on_launches():
    first = found(timed("k", 10, calls=200), timeline=Timeline(2000, 0, 0, 200_000))[0]
    assert "1.00 ms a call" in first.text and "graphs" not in first.text


@pytest.mark.parametrize(
    ("cause", "advised", "not_advised"),
    [
        ("host", "data loading", "graphs"),
        ("data_loading", "num_workers", "graphs"),
        ("stall", "another process", ".item()"),
    ],
)
def test_the_remedy_for_a_traces_long_gaps_fits_their_cause(
    cause, advised, not_advised
):
    timeline, causes = Timeline(2000, 0, 0, 200_000), {cause: 200_000}
    first = found(timed("k", 10, calls=200), timeline=timeline, idle_causes=causes)[0]
    assert advised in first.text and not_advised not in first.text


def test_a_waiting_bucket_is_found_behind_one_with_many_calls():
    sizes = [(1e6, 100, 10_000), (1.1e6, 1, 110), (1.2e6, 1, 9000)]
    buckets = [Collective("allreduce", "Float", *size) for size in sizes]
    first = found(gemm(), timeline=Timeline(100, 9000, 0, 0), collectives=buckets)[0]
    assert "9.00 ms in 1 call, takes 75.0× as long" in first.text


def test_a_short_odd_size_counts_where_the_kernels_name_proves_it():
    product = called("mm", MILLION, bf16(1000, 10), us=40, launched=["gemm_align1"])
    assert "Pad it to 16" in found(product)[0].text


def test_counters_are_not_advised_for_a_run_that_has_them():
    [one] = found(timed("lab::secret", us=100), bytes_kind="measured")
    assert "counters that the warnings name" in one.text


@pytest.mark.parametrize("name", ["Memcpy PtoP", "[CUDA memcpy Peer-to-Peer]"])
def test_a_copy_between_gpus_is_not_blamed_on_the_host(name):
    [found] = analysed([timed(name, 1000, bytes=1e8)]).opportunities
    assert found.title == "copies between GPUs"
    assert "another GPU" in found.text
    assert "host" not in found.text and "pinned" not in found.text
