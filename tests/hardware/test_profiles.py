import json
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.hardware import built_in_profiles, load_profile

OWN = (
    "[memory_bandwidth]\ntheoretical = 2\n[matrix_bf16]\ntheoretical = 400\nmeasured "
    "= 200\n"
)


def load(text, name="Lab GPU.toml", encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return load_profile(name)


def test_every_built_in_figure_has_a_source():
    assert len(built_in_profiles()) == 20
    for profile in built_in_profiles():
        kinds = {
            "theoretical": [*profile.theoretical, "memory_bandwidth"],
            "measured": profile.measured,
        }
        assert {
            f"{q} {kind}" for kind in kinds for q in kinds[kind]
        } <= profile.sources.keys()
        assert all(
            rate < profile.theoretical[spec] for spec, rate in profile.measured.items()
        )


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("MI300X", "mi300x"),
        ("AMD Instinct MI300X", "mi300x"),
        ("h100", "h100-sxm"),
        ("NVIDIA H100 PCIe", "h100-pcie"),
        ("a100", "a100-sxm-80gb"),
        ("rtx4090", "rtx-4090"),
    ],
)
def test_names_are_forgiving(typed, name):
    assert load_profile(typed).name == name


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean mi300x"):
        load_profile("mi300xx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_own_profile(encoding):
    typed = OWN.replace("matrix_bf16", '"Matrix BFloat16"').replace(
        "= 2\n", '= "2,0" # µ\n'
    )
    profile = load(typed + '[vector_bf16]\nsame_as = "matrix_bf16"', encoding=encoding)
    assert (profile.name, profile.ceilings["vector_bf16"].ai_ridge_maf) == (
        "lab-gpu",
        100,
    )


def test_an_analyzer_configuration_serves_every_spec():
    keys = (
        "max_memory_bandwidth = 2\nmax_compute_teraflops = "
        "400\nmax_achievable_teraflops = 200"
    )
    ceiling = load(f"[accelerator]\n{keys}").ceiling("vector_int8")
    assert (ceiling.ai_ridge_maf, ceiling.ai_ridge_mtf) == (100, 200)


def test_a_device_file_has_measured_figures_and_zero_for_none():
    rates = {"matrix_bf16": 200, "matrix_fp4": 0}
    document = {"name": "MI300X", "mem_bw_gbps": 2000, "max_achievable_tflops": rates}
    profile = load(json.dumps(document), "device.json")
    assert (profile.name, profile.bandwidth, list(profile.ceilings)) == (
        "mi300x",
        2,
        ["matrix_bf16"],
    )
    assert profile.ceilings["matrix_bf16"].ai_ridge_mtf is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OWN.replace("400", "-400"), "matrix_bf16.theoretical is -400"),
        (OWN.replace("400", '"1,400"'), "decimal mark or a thousands"),
        (OWN.replace("measured", "meassured"), "meassured is unknown"),
        (OWN.replace("memory_bandwidth", "memory_size"), "memory_bandwidth is missing"),
        (OWN + '[vector_fp32]\nsame_as = "vector_fp64"', "has no figure"),
        ("[accelerator]\nmax_memory_bandwidth = 2", "max_compute_teraflops is missing"),
        ("name = “lab”", "not valid TOML"),
    ],
)
def test_a_bad_profile_names_the_figure(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_a_sparse_rate_is_never_taken_for_the_dense_one():
    both = "[matrix_fp8]\ntheoretical = 800\n[matrix_fp8_sparse]\ntheoretical = 1600\n"
    assert load(OWN + both).ceiling("matrix_fp8").rate == 800


def test_a_variant_does_not_overwrite_its_spec():
    profile = load(OWN + "[matrix_bfloat16]\ntheoretical = 500\n")
    assert profile.theoretical == {"matrix_bf16": 400, "matrix_bfloat16": 500}


@pytest.mark.parametrize("variant", ["measured = 9", "same_as = 'matrix_bf16'"])
def test_nothing_of_a_variant_reaches_the_usual_spec(variant):
    tables = f"[matrix_fp8]\ntheoretical = 800\n[matrix_mxfp8]\n{variant}\n"
    assert load(OWN + tables).ceiling("matrix_fp8").rate == 800


def test_a_variant_lends_its_own_rate():
    tables = "[matrix_fp8]\ntheoretical = 800\n[matrix_mxfp8]\ntheoretical = 1600\n"
    profile = load(OWN + tables + "[matrix_fp6]\nsame_as = 'matrix_mxfp8'\n")
    assert profile.ceiling("matrix_fp6").rate == 1600
