from dataclasses import replace
from pathlib import Path

import pytest

from rooflinedb import Database
from rooflinedb.errors import InputError
from rooflinedb.hardware import load_profile
from rooflinedb.readers import read_report
from rooflinedb.usecases import devices
from rooflinedb.usecases.profiles import wrong_device
from tests.readers.pytorch.traces import matmuls, write
from tests.support import LAB, write_csv


@pytest.mark.parametrize(
    ("device", "profile"),
    [
        ("NVIDIA H100 80GB HBM3", "h100-sxm"),
        ("NVIDIA H100 PCIe", "h100-pcie"),
        ("NVIDIA A100-SXM4-40GB", "a100-sxm-40gb"),
        ("Tesla V100-SXM2-16GB", "v100-sxm2"),
        ("AMD Instinct MI300X VF with 304 CUs", "mi300x"),
        ("AMD Instinct MI250X", "mi250x-gcd"),
        ("NVIDIA H100", None),
        ("NVIDIA H200 NVL", None),
        ("NVIDIA A100 80GB PCIe", None),
        ("NVIDIA A100-SXM4-80GB MIG 1g.10gb", None),
        ("NVIDIA GeForce RTX 4090 Laptop GPU", None),
        ("AMD Instinct MI300X with 38 CUs", None),
        ("NVIDIA B200 and NVIDIA T400", None),
    ],
)
def test_only_a_certain_name_gives_a_profile(device, profile):
    assert devices.profile_name_of(device) == profile


def test_every_name_leads_to_a_built_in_profile():
    for name in devices._PROFILES.values():
        assert load_profile(name).name == name


@pytest.mark.parametrize(
    ("device", "hardware", "contradicts"),
    [
        ("NVIDIA H100 PCIe", "h100", True),
        ("NVIDIA H100 PCIe", "h100-pcie", False),
        ("NVIDIA A100-PG509-200", "a100", False),
        ("NVIDIA A100-PG509-200", "h100", True),
        ("NVIDIA A100 80GB PCIe", "a100", True),
        ("NVIDIA GeForce RTX 3060", "rtx-3090", True),
        ("AMD Instinct MI300X with 38 CUs", "mi300x", True),
        ("AMD Radeon Graphics with 104 CUs", "mi250x-gcd", False),
    ],
)
def test_hardware_that_contradicts_the_input_is_doubted(device, hardware, contradicts):
    assert any(devices.contradictions(device, load_profile(hardware))) == contradicts
    assert not any(devices.contradictions(device, LAB))


@pytest.mark.parametrize(
    ("capability", "hardware", "doubted"),
    [("8.9", "l40s", False), ("8,9", "h100", True), ("9", "h100", False)],
)
def test_a_compute_capability_is_held_against_the_hardware(
    capability, hardware, doubted
):
    launch = {"ID": 0, "Process ID": 1, "Kernel Name": "k", "CC": capability}
    metric = {"Metric Name": "Duration", "Metric Unit": "us", "Metric Value": 9}
    path = write_csv(Path("ncu.csv"), [launch | metric])
    warnings = Database("t.sqlite").show(path, hardware=hardware).warnings
    assert any("ran on an sm" in warning for warning in warnings) == doubted


def trace(device, rank=0):
    return write(
        matmuls(2 + 2 * rank),
        f"trace{9 - rank}.json",
        deviceProperties=[{"id": 0, "name": device}],
        distributedInfo={"rank": rank},
    )


def test_traces_need_no_hardware_and_know_their_ranks():
    database = Database("t.sqlite")
    database.ingest([trace("NVIDIA B200", rank) for rank in (1, 0)])
    shown = database.show("latest")
    assert (shown.run.hardware, shown.run.kernel_time_us) == ("b200", 30)
    assert [(r.rank, r.kernel_time_us) for r in shown.ranks] == [(0, 20), (1, 40)]


def test_an_uncertain_device_is_named_in_the_error():
    with pytest.raises(InputError, match="ran on 'NVIDIA H100 NVL'.*--hardware"):
        Database("t.sqlite").ingest(trace("NVIDIA H100 NVL"))


@pytest.mark.parametrize(
    ("machine", "hardware", "warns"),
    [
        ("mi300a-228cu", "mi300x", True),
        ("mi300a-228cu", "mi300a", False),
        ("mi200-104cu", "mi210", False),
        ("mi200-104cu", "mi300x", True),
    ],
)
def test_a_workloads_machine_against_the_profile(machine, hardware, warns):
    Path("t.csv").write_text("name,time_us\nk,1\n")
    report = replace(read_report(Path("t.csv")), machine=machine)
    assert any(wrong_device(report, load_profile(hardware))) == warns
