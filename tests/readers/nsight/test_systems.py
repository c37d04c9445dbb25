import gzip
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from pytest import approx

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report, reports_in
from rooflinedb.readers.profilers import sqlite
from rooflinedb.records import Collective, Timeline

SUMMARY = """\
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
75.0,9000,3,3000.0,2900.0,2000,4100,1050.0,"void k<int, 2>(float *)"
25.0,3000,1,3000.0,3000.0,3000,3000,0.0,ncclDevKernel_AllReduce
"""
COPIES = """\
Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Operation
100.0,500,1,500.0,500.0,500,500,0.0,[CUDA memset]
"""
EXPORT = """
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'add(float *)'), (2, 'TOKEN=hunter2');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 3000, 0, 1), (5000, 9000, 0, 1);
"""
MORE = """
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (0, 1000, 0, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (9000, 17000, 0, 4);
CREATE TABLE TARGET_INFO_GPU (name);
INSERT INTO TARGET_INFO_GPU VALUES ('NVIDIA B200'), ('NVIDIA B200');
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1767225600000000000);
CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('DeviceEnvironment', 'TOKEN=hunter2');
"""


def read(text):
    Path("nsys.csv").write_text(text, encoding="utf-8")
    return read_report(Path("nsys.csv"))


def export(script):
    path = Path("a report?.sqlite")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def totals(report):
    return {row.op: row.timing.total_us for row in report.observations}


def test_the_kernel_summary():
    report = read(SUMMARY)
    [row] = report.observations
    assert row.op == "void k<int, 2>(float *)"
    assert row.timing == approx((3, 9, 2.9, 1.05, 2, 4.1))
    assert report.collectives == (
        Collective("ncclDevKernel_AllReduce", None, None, 1, 3),
    )
    assert "Nsight Compute" in report.notes[0]


def test_the_summary_among_the_other_tables_of_nsys_stats():
    banner = "\nProcessing [r.sqlite] with [report.py]...\n"
    report = read(banner.join([COPIES * 40, SUMMARY, COPIES]))
    assert totals(report) == {"void k<int, 2>(float *)": 9}


@pytest.mark.parametrize(
    ("unit", "total_us"), [(" (ms)", 9e6), (" (μs)", 9e3), ("", 9)]
)
def test_units_of_the_summary(unit, total_us):
    [row] = read(SUMMARY.replace(" (ns)", unit)).observations
    assert row.timing.total_us == approx(total_us)


@pytest.mark.parametrize(
    ("columns", "starts"),
    [
        ("Start (ns),Duration (ns)", (1000, 4000, 10000)),
        ("Start(sec),Duration(nsec)", ("0.000001", "0.000004", "0.000010")),
    ],
)
def test_the_gpu_trace(columns, starts):
    report = read(
        f"Using r.sqlite for SQL queries.\n\n{columns},GrdX,Device,Name\n"
        f"{starts[0]},2000,None,NVIDIA H200 (0),[CUDA memcpy HtoD]\n"
        f"{starts[1]},5000,8,NVIDIA H200 (0),k\n"
        f"{starts[2]},1000,8,NVIDIA H200 (0),k\n\n"
    )
    assert totals(report) == {"[CUDA memcpy HtoD]": 2, "k": 6}
    assert report.timeline.parts == approx(Timeline(6, 0, 2, 2).parts)
    assert report.device == "NVIDIA H200"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SUMMARY.replace('"', ""), "row 2 has more fields than the header"),
        (SUMMARY[:-40], "cut short"),
        (SUMMARY.splitlines()[0], "lists no kernels"),
        ("Start (ns),Duration (ns),GrdX,Name\n5,,1,k\n", "row 2.*time is missing"),
        ("Start (ns),Duration (ns),GrdX,Name\n,5,1,k\n", "row 2.*time is missing"),
        ("Start (ns),Duration (ns),GrdX,Device,Name\n1,5,1,0,\n", "name is missing"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_sqlite_export_gives_nothing_of_the_environment():
    report = read_report(export(EXPORT + MORE))
    assert totals(report) == {
        "add(float *)": 6,
        "[CUDA memcpy Host-to-Device]": 1,
        "[CUDA graph 4]": 8,
    }
    assert (report.timeline, report.device) == (Timeline(14, 0, 1, 2), "NVIDIA B200")
    assert report.written_at == datetime(2026, 1, 1, tzinfo=UTC)
    assert "--cuda-graph-trace=node" in report.notes[0]
    assert "hunter2" not in repr(report)


def test_a_gzipped_export_with_only_kernels():
    Path("r.gz").write_bytes(gzip.compress(export(EXPORT).read_bytes()))
    report = read_report(Path("r.gz"))
    assert (totals(report), report.device) == ({"add(float *)": 6}, None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL", "without GPU kernels"),
        ("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = NULL", "damaged"),
        ("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP deviceId", "no such column"),
        ("DROP TABLE StringIds", "no perf report"),
    ],
)
def test_an_export_that_cannot_be_used(change, cause):
    with pytest.raises(InputError, match=cause):
        read_report(export(EXPORT + change))


def test_too_many_events_are_refused(monkeypatch):
    monkeypatch.setattr(sqlite, "MAX_EVENTS", 1)
    with pytest.raises(InputError, match="limit of 1 events"):
        read_report(export(EXPORT))


def test_a_report_in_the_format_of_the_tool_says_how_to_export_it():
    Path("r.nsys-rep").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="nsys export --type sqlite"):
        read_report(Path("r.nsys-rep"))


HOST = SUMMARY.replace("Instances", "Num Calls")


def test_the_other_tables_in_a_folder_are_no_runs():
    tables = {
        "cuda_gpu_kern_sum": SUMMARY,
        "cuda_api_sum": HOST,
        "osrt_sum": HOST,
        "cuda_gpu_mem_time_sum": COPIES,
        "nvtx_kern_sum": SUMMARY.replace("Instances", "Kern Inst"),
    }
    for name, text in tables.items():
        Path(f"app_nvtx_{name}.csv").write_text(text)
    found = reports_in(Path())
    assert found.reports == [Path("app_nvtx_cuda_gpu_kern_sum.csv")]
    assert len(found.others) == 4
    for other in found.others:
        with pytest.raises(InputError, match="not of kernels"):
            read_report(other)


def test_the_hosts_calls_are_known_under_any_name():
    with pytest.raises(InputError, match="not of kernels"):
        read(HOST)


@pytest.mark.parametrize(("second_gpu", "compute_us"), [(0, 6), (1, 3)])
def test_two_processes_may_each_call_their_own_gpu_0(second_gpu, compute_us):
    processes = f"""
    ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD globalPid;
    UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET globalPid = (1 << 48) + (rowid << 24);
    CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 1), ({second_gpu}, 0, 2);
    """
    assert read_report(export(EXPORT + processes)).timeline.compute_us == compute_us
