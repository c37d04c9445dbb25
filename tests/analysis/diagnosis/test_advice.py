from dataclasses import replace

import pytest

from tests.analysis.opmodels.calls import bf16, called, fp32, tensors
from tests.support import LAB, derived, gemm, timed

DEVICE = replace(
    LAB, shortest_kernel_us=2, theoretical={"matrix_fp32": 50, **LAB.theoretical}
)
SQUARE, TURNED = (bf16(1000, 1000, strides=s) for s in ((1000, 1), (1, 1000)))
CONVOLVED = bf16(8, 64, 56, 56), bf16(64, 64, 3, 3), [1, 1], [1, 1], [1, 1]

CASES = {
    "make fewer calls": called("neg", fp32(8), us=3),
    "layout (transpose_N)": called(
        "cudnn_convolution",
        *(bf16(1, 8, 4, 4), bf16(8, 8, 1, 1), [0, 0], [1, 1], [1, 1]),
        launched=["transpose_NCHW2CNHW", "gemm"],
        us=5,
    ),
    "Keep such values on the GPU": called("copy_", fp32(1), launched=["Memcpy DtoH"]),
    "from the host at 20.0 GB/s": called("copy_", SQUARE, launched=["Memcpy HtoD"]),
    "its own work is unknown": called("_foreach_sqrt", tensors()),
    "A few slow calls": gemm(us=100, median_us=10),
    "only fewer FLOPs": gemm(m=1000, n=1000, k=1000, us=11),
    "100 TFLOP/s, 50.0% of the achievable": gemm(m=1000, n=1000, k=1000, us=20),
    "may do less work": gemm(m=1000, n=1000, k=1000, us=20, tflops=210),
    "over their total time it is 50.0%": gemm(
        m=1000, n=1000, k=1000, us=20, tflops=190
    ),
    "TunableOp": gemm(m=2000, us=50, gpu_kernels=("Cijk_Alik",)),
    "Allow TF32": called("mm", fp32(1000, 1000), fp32(1000, 1000)),
    "With M = 8": gemm(m=8, n=4096, k=4096, us=50),
    "with K split": gemm(m=16, n=304, k=327680, us=500),
    "Try channels_last_3d": called(
        "cudnn_convolution",
        *(bf16(8, 64, 8, 56, 56), bf16(64, 64, 3, 3, 3), *[[1, 1, 1]] * 3),
        launched=["vol2col"],
        us=50_000,
    ),
    "too small to fill": gemm(m=512, us=15),
    "tokens per expert": gemm("lab::fused_moe", us=100),
    "layout (nchwToNhwc)": called(
        "cudnn_convolution", *CONVOLVED, launched=["nchwToNhwc"]
    ),
    "fallback (naive_conv)": called(
        "cudnn_convolution", *CONVOLVED, launched=["naive_conv"]
    ),
    "multiples of 8": called("cudnn_convolution", *CONVOLVED),
    "use a linear layer": called(
        "cudnn_convolution",
        *(bf16(4, 3, 224, 224), bf16(768, 3, 16, 16), [0, 0], [16, 16], [1, 1]),
        launched=["nchwToNhwc"],
    ),
    "its time includes a copy": called(
        "layer_norm", TURNED, launched=["direct_copy_kernel_cuda", "layer_norm_kernel"]
    ),
    "Try another implementation": called(
        "layer_norm", SQUARE, launched=["direct_copy_kernel_cuda", "layer_norm_kernel"]
    ),
    "bytes are an estimate": gemm("lab::fused_moe", m=8, n=4096, k=4096, us=100),
    "strided": called("copy_", SQUARE, TURNED),
    "whether the copy is needed": called("copy_", SQUARE, SQUARE),
    "neither may be": timed("own", flops=0, bytes=1e6),
    "torch.compile wrote it": called("triton_poi_fused_0", SQUARE, 10**6),
}


@pytest.mark.parametrize("words", CASES)
def test_advice_is_about_the_kernel(words):
    assert words in derived(CASES[words], DEVICE).advice


@pytest.mark.parametrize(
    ("weight", "stride"), [(bf16(64, 64, 1, 1), 1), (bf16(64, 64, 3, 3), 2)]
)
def test_other_convolutions_embed_no_patches(weight, stride):
    arguments = bf16(8, 64, 56, 56), weight, [0, 0], [stride, stride], [1, 1]
    assert "patches" not in derived(called("cudnn_convolution", *arguments)).advice


def test_a_backward_pass_embeds_no_patches():
    images, weight = bf16(128, 64, 56, 56), bf16(64, 64, 1, 1)
    settings = [0], [1, 1], [0, 0], [1, 1], False, [0, 0], 1, [True, True, False]
    kernel = derived(called("convolution_backward", images, images, weight, *settings))
    assert kernel.flops and "patches" not in kernel.advice


def test_no_advice_without_a_limit():
    assert derived(timed("lab::secret"), DEVICE).advice is None


@pytest.mark.parametrize(
    ("row", "limiter"),
    [
        (called("neg", fp32(8), us=4), "launch"),
        (called("neg", fp32(8), us=5), "memory"),  # over twice the floor
        (called("neg", fp32(8), us=5, launched=["a", "b"]), "launch"),
        (called("neg", fp32(600_000), us=3), "memory"),  # 2.4 µs on the roof
        (timed("lab::secret", us=1.5), "launch"),
        (timed("lab::secret", us=3), None),
        (timed("lab::secret", us=36, median_us=1.5), None),  # some calls are large
        (called("index", SQUARE), "memory"),
        (called("convolution", SQUARE), None),
        (called("aten::mm->tile (Synthetic Op)", SQUARE, SQUARE), "compute"),
        (called("aten::mm->tile (Synthetic Op)", bf16(8, 1000), SQUARE), "memory"),
    ],
)
def test_limiters(row, limiter):
    assert derived(row, DEVICE).limiter == limiter


def test_a_transfer_is_not_held_against_the_memory_roof():
    copy = derived(called("copy_", SQUARE, SQUARE, launched=["Memcpy HtoD"]))
    assert (copy.limiter, copy.bound_type) == ("transfer", "memory")
    assert (copy.efficiency_pct, copy.headroom_us) == (None, None)
