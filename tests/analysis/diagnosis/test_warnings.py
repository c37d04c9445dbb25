from dataclasses import replace

import pytest

from rooflinedb.hardware import built_in_profiles, load_profile
from rooflinedb.records import Profile, Report
from rooflinedb.usecases.profiles import low_ceilings
from tests.support import LAB, START, analysed, gemm


@pytest.mark.parametrize(
    ("name", "hardware", "doubted"),
    [
        ("Cijk_Alik_GRVW8_ISA950_IU1", "mi300x", True),
        ("Cijk_Alik_GRVW8_ISA950_IU1", "h100", True),
        ("Cijk_Alik_GRVW8_ISA950_IU1", "mi355x", False),
        ("Cijk_Alik_GRVW8_ISA9010_IU1", "mi210", False),
        ("sm90_xmma_gemm_bf16", "a100", True),
        ("sm90_xmma_gemm_bf16", "b200", True),
        ("sm90_xmma_gemm_bf16", "h200", False),
        ("cutlass::Kernel2<cutlass_75_tensorop_bf16>", "h100", False),
        ("sm86_xmma_fprop", "a100", False),
        ("nvjet_tst_128x256", "b200", False),
        ("nvjet_tst_128x256", "mi300x", True),
        ("prism_90_kernel", "mi300x", False),
    ],
)
def test_gpu_kernels_tell_the_device(name, hardware, doubted):
    run = analysed([gemm(gpu_kernels=(name,))], profile=load_profile(hardware))
    assert any("--hardware" in warning for warning in run.warnings) == doubted


def test_no_kernel_beats_the_data_sheet():
    rest = gemm(us=100)
    fast, too_fast = (gemm(m=1000, n=1000, k=1000, us=us) for us in (6, 4))
    assert analysed([rest, fast]).warnings == []
    [warning] = analysed([rest, too_fast]).warnings
    assert "500 TFLOP/s, above the 400" in warning and "--hardware" in warning


def test_a_profiler_sees_one_die_of_an_mi250x():
    card = load_profile("mi250x")
    assert "mi250x-gcd" in analysed([gemm()], profile=card).warnings[0]
    assert analysed([gemm()], profile=card, bytes_kind="given").warnings == []


def test_a_measured_ceiling_far_under_the_data_sheet_is_doubted():
    slow = replace(LAB, measured={"matrix_bf16": 100})
    assert (
        "far under the data sheet's 400" in analysed([gemm()], profile=slow).warnings[0]
    )


@pytest.mark.parametrize(("tflops", "doubts"), [(170, 0), (50, 1)])
def test_a_workloads_own_ceilings_are_held_against_the_data_sheet(tflops, doubts):
    measured = Profile(
        name="mi200-104cu", bandwidth=1.4, measured={"matrix_bf16": tflops}
    )
    report = Report(
        source="w",
        digest="w",
        written_at=START,
        format="rocprofiler-compute",
        observations=(gemm(),),
        profile=measured,
    )
    assert len(list(low_ceilings(report, measured))) == doubts  # an MI210 has 181


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        ({"bandwidth": 5300}, "in TB/s?"),
        ({"measured": {}, "theoretical": {"matrix_bf16": 1_307_000}}, "in TFLOP/s"),
        ({"measured": {"matrix_bf16": 2000}}, "swapped?"),
        ({"measured": {"matrix_mxfp8": 2000}}, "held against matrix_fp8"),
    ],
)
def test_a_slip_in_a_typed_profile_is_doubted(slip, hint):
    profile = replace(load_profile("mi300x"), same_as={}, **slip)
    assert hint in analysed([gemm()], profile=profile).warnings[0]


@pytest.mark.parametrize("profile", built_in_profiles(), ids=lambda p: p.name)
def test_no_real_device_is_doubted(profile):
    assert not any("?" in w for w in analysed([gemm(us=1e6)], profile=profile).warnings)
