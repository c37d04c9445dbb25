import pytest

from rooflinedb.text import shorten

ADD = (
    "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<"
    "c10::BFloat16>, std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<"
    "c10::BFloat16>, std::array<char*, 3ul>)"
)


@pytest.mark.parametrize(
    ("name", "width", "expected"),
    [
        (ADD, 500, ADD),
        (ADD, 40, "elementwise<CUDAFunctor_add, BFloat16>"),
        (ADD, 30, "elementwise<CUDAFunctor_add>"),
        (
            "void ns::(anonymous namespace)::k<(int)8>(void (*)(int))",
            15,
            "ns::k<(int)8>",
        ),
        ("void ns::<unnamed>::k<(int)8, (bool)1>(T1 *)", 10, "k<8, 1>"),
        ("Jacobi(int, double const*)", 10, "Jacobi"),
        ("hipGraphLaunch->gemm (Synthetic Op)", 30, "hipGraphLaunch->gemm"),
        ("hipGraphLaunch->void k<2>(int) (Synthetic Op)", 10, "k<2>"),
        ("_ZN5aiter12rms_norm_fwdILi8EEEvPf", 20, "aiter::rms_norm_fwd"),
        ("void cutlass::Kernel2<cutlass_80_gemm>(Params)", 16, "cutlass_80_gemm"),
        (
            "void reduce_kernel<512, ReduceOp<float, MeanOps<float>>>(R)",
            16,
            "reduce<MeanOps>",
        ),
        ("a name of mine (small)", 16, "a name of m…all)"),
    ],
)
def test_the_least_telling_parts_go_first(name, width, expected):
    assert shorten(name, width) == expected
