import pytest

from rooflinedb.analysis.compare import matching
from tests.support import derived, gemm, timed


def match(before, after, aliases):
    return matching.match(map(derived, before), map(derived, after), aliases)


def levels(before, after, aliases=None):
    return sorted(str(found.level) for found in match(before, after, aliases or {}))


def op(name, dims="[[4,8]]", **fields):
    return timed(name, input_dims=dims, **fields)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (gemm(), gemm(input_strides="[[1,256]]")),
        (
            op("aten::add", concrete_inputs='["1"]'),
            op("aten::add", concrete_inputs='["2"]'),
        ),
        (gemm(), gemm("aiter::gemm_a16w16", input_dims="[[256,1024],[512,1024]]")),
        (op("triton_poi_fused_add_3"), op("triton_poi_fused_add_17")),
        (
            op("aten::cudnn_convolution", "[[1,3,9],[8,3,3]]"),
            op("aten::convolution", "[[1,3,9],[8,3,3],[8]]"),
        ),
        (
            op("aten::_flash_attention_forward", "[[2,99,8]]"),
            op("aten::_scaled_dot_product_flash_attention", "[[2,8,99]]"),
        ),
        (
            op("hipGraphLaunch->k (Synthetic Op)", None, gpu_kernels=("k",)),
            op("moe", gpu_kernels=("k",)),
        ),
        (op("aten::silu", None), op("aten::silu")),
    ],
)
def test_the_same_work_under_another_spelling(before, after):
    assert levels([before], [after]) == levels([after], [before]) == ["equivalent"]


def test_a_rename_needs_an_alias():
    assert levels([op("v1")], [op("v3")]) == ["None", "None"]
    assert levels([op("v1")], [op("v3")], {"v1": "v2", "v2": "v3"}) == ["equivalent"]


def test_one_gpu_kernel_on_other_shapes_is_other_work():
    small, large = (
        op("silu", dims, gpu_kernels=("k",)) for dims in ("[[32,8]]", "[[9000,8]]")
    )
    assert levels([small], [large]) == ["None", "None"]


def test_another_batch_or_precision_is_reshaped():
    assert levels([gemm(m=1)], [gemm(m=4096)]) == ["reshaped"]
    narrow = gemm("aten::_scaled_mm", input_types='["fp8"]', compute_spec="matrix_fp8")
    assert levels([gemm()], [narrow]) == ["reshaped"]


def test_nothing_is_guessed_where_two_pairings_are_possible():
    assert levels([gemm(m=1)], [gemm(m=2), gemm(m=3)]) == ["None"] * 3


def test_an_exact_match_is_never_taken_by_a_lower_rung():
    assert levels([gemm()], [gemm(input_strides="[[1]]", calls=99), gemm()]) == [
        "None",
        "exact",
    ]


def test_an_mm_and_an_addmm_of_one_size_do_not_pair_crosswise():
    before = [gemm(concrete_inputs="old"), gemm("aten::addmm", calls=500)]
    after = [gemm(), gemm("aten::addmm", input_dims="[[512],[256,1024],[1024,512]]")]
    assert all(a.op == b.op for a, b, _ in match(before, after, {}))
