import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from rooflinedb.records import Timeline

STATISTICS = '"Name","Calls","TotalDurationNs","AverageNs","Percentage"'
TRACE = "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp"
MI300X = "AMD Instinct MI300X with 304 CUs"


def read(*lines, name="1_kernel_trace.csv"):
    Path(name).write_text("\n".join([*lines, ""]))
    return read_report(Path(name))


def times(report):
    return {row.op: row.timing[:2] for row in report.observations}


def test_version_3_statistics():
    [row] = read(
        f'{STATISTICS},"MinNs","MaxNs","StdDev"',
        '"k(int, double)",4,8000,2000.000000,100.00,1000,3000,500.0',
    ).observations
    assert (row.op, row.timing) == ("k(int, double)", (4, 8, None, 0.5, 1, 3))


def test_version_1_statistics_with_symbols_and_unquoted_commas():
    report = read(
        STATISTICS,
        "void k<2, 3>(int, float*) [clone .kd],2,6000,3000,75.0",
        '"__amd_rocclr_fillBuffer.kd",1,2000,2000,25.0',
    )
    assert times(report) == {
        "void k<2, 3>(int, float*)": (2, 6),
        "__amd_rocclr_fillBuffer": (1, 2),
    }


@pytest.mark.parametrize(
    ("file", "name"), [("1_marker_api_stats.csv", "step"), ("a.csv", "hipMemcpy")]
)
def test_statistics_of_other_things_are_no_kernels(file, name):
    with pytest.raises(InputError, match="not of kernels. Give kernel_stats.csv"):
        read(STATISTICS, f"{name},1,5,5,100", name=file)


def test_a_trace_keeps_the_nanoseconds_and_finds_its_device():
    Path("1_agent_info.csv").write_text(
        "Agent_Type,Cu_Count,Name,Product_Name\n"
        "CPU,64,EPYC,EPYC\nGPU,304,gfx942,AMD Instinct MI300X\n"
    )
    t = 1_700_000_000_000_000_000
    report = read(
        TRACE,
        f"Agent 1,k,{t + 1},{t + 1002}",
        f"Agent 1,k,{t + 3001},{t + 4001}",
        f"Agent 1,k,{t + 9},{t}",
    )
    assert times(report)["k"] == approx((2, 2.001))
    assert (report.timeline.total_us, report.device) == (approx(4), MI300X)
    assert "ending before their start: 1 GPU event" in report.notes[0]


def test_a_row_of_units_and_a_total_are_no_dispatches():
    report = read(TRACE, ",,ns,ns", "1,k,0,2000", "1,k,3000,4000", ",,3000,6000")
    assert times(report) == {"k": (2, 3)}


def test_a_dispatch_with_several_counters_counts_once():
    report = read(f"{TRACE},Counter_Name", "1,k,0,2000,A", "1,k,0,2000,B")
    assert times(report) == {"k": (1, 2)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,k,3.42331E+14,3.42331E+14", "a spreadsheet rounded"),
        ("1,k,5,5", "no GPU kernel with a duration"),
        ("1,k,5,", "the time is missing"),
        ("1,,5,6", "the name is missing"),
    ],
)
def test_a_trace_that_cannot_be_used(row, cause):
    with pytest.raises(InputError, match=cause):
        read(TRACE, row)


def results():
    cpu, gpu = {"handle": 7}, {"handle": 8}

    def timed(start, end, **fields):
        return {"start_timestamp": start, "end_timestamp": end, **fields}

    target = {"kernel_id": 3, "agent_id": gpu}
    return {
        "agents": [
            {"id": cpu, "type": 1, "product_name": "EPYC"},
            {"id": gpu, "type": 2, "product_name": "AMD Instinct MI300X"}
            | {"cu_count": 304},
        ],
        "kernel_symbols": [
            {"kernel_id": 3, "kernel_name": "_Z1ki.kd", "formatted_kernel_name": "k"}
        ],
        "buffer_records": {
            "kernel_dispatch": [
                timed(1000, 3000, dispatch_info=target),
                timed(5000, 9000, dispatch_info=target),
            ],
            "memory_copy": [timed(0, 1000, src_agent_id=cpu, dst_agent_id=gpu)],
        },
    }


def test_json():
    text = json.dumps({"rocprofiler-sdk-tool": [results()]})
    report = read(text, name="r.json")
    assert (times(report), report.device) == ({"k": (2, 6)}, MI300X)
    assert report.timeline == Timeline(6, 0, 1, 2)
    with pytest.raises(InputError, match="r.json.*cut or damaged"):
        read(text[:-30], name="r.json")


def test_rocpd():
    with closing(sqlite3.connect("r.db")) as connection:
        connection.executescript(
            """
            CREATE TABLE rocpd_kernel_dispatch (start, end);
            INSERT INTO rocpd_kernel_dispatch VALUES (1000, 3000), (5000, 9000);
            CREATE VIEW kernels AS
                SELECT 'k' AS name, 2 AS agent_abs_index, * FROM rocpd_kernel_dispatch;
            CREATE VIEW memory_copies AS
                SELECT 'MEMORY_COPY_DEVICE_TO_HOST' AS name, 0 AS start, 1000 AS "end",
                    'CPU' AS dst_agent_type, 0 AS dst_agent_abs_index,
                    2 AS src_agent_abs_index;
            CREATE TABLE rocpd_info_agent (type, product_name, extdata);
            INSERT INTO rocpd_info_agent VALUES ('CPU', 'EPYC', '{}'),
                ('GPU', 'AMD Instinct MI300X', '{"cu_count": 304}');
            """
        )
    report = read_report(Path("r.db"))
    assert (times(report), report.device) == ({"k": (2, 6)}, MI300X)
    assert report.timeline == Timeline(6, 0, 1, 2)


def rocpd(*dispatches):
    """From each dispatch's node, GPU, start and end."""
    with closing(sqlite3.connect("r.db")) as connection:
        connection.executescript(
            """
            CREATE TABLE rocpd_kernel_dispatch (nid, agent_abs_index, start, end);
            CREATE VIEW kernels AS SELECT 'k' AS name, * FROM rocpd_kernel_dispatch;
            CREATE TABLE rocpd_info_agent (absolute_index, type, product_name, extdata);
            INSERT INTO rocpd_info_agent VALUES
                (1, 'GPU', 'AMD Instinct MI300X', '{"cu_count": 304}'),
                (9, 'GPU', 'AMD Radeon Graphics', '{"cu_count": 2}');
            """
        )
        insert = "INSERT INTO rocpd_kernel_dispatch VALUES (?, ?, ?, ?)"
        connection.executemany(insert, dispatches)
        connection.commit()
    return read_report(Path("r.db"))


def test_a_gpu_that_ran_nothing_is_not_named():
    assert rocpd((0, 1, 1000, 3000)).device == MI300X


def test_the_clocks_of_several_nodes_give_no_timeline():
    report = rocpd((0, 1, 1000, 3000), (1, 1, 10**13, 10**13 + 4000))
    assert (times(report), report.timeline) == ({"k": (2, 6)}, None)
    assert "several nodes" in report.notes[0]


def test_an_event_without_timestamps_does_not_begin_the_timeline():
    report = rocpd((0, 1, 0, 0), (0, 1, 10**13, 10**13 + 4000))
    assert report.timeline == Timeline(4, 0, 0, 0)


def test_a_gpu_that_was_only_set_up_is_not_idle():
    report = rocpd((0, 1, 0, 10**7), (0, 2, 1000, 3000))
    assert report.timeline == Timeline(10_000, 0, 0, 0)


@pytest.mark.parametrize(("second", "has_timeline"), [(8, True), (900, False)])
def test_the_gaps_of_a_filtered_trace_are_not_idle_time(second, has_timeline):
    report = read(f"{TRACE},Dispatch_Id", "1,k,0,2000,7", f"1,k,9000,9500,{second}")
    assert bool(report.timeline) == has_timeline
    assert ("only 2 of 894 dispatches" in report.notes[0]) != has_timeline

    process = results()
    dispatches = process["buffer_records"]["kernel_dispatch"]
    for dispatch, number in zip(dispatches, (7, second), strict=True):
        dispatch["dispatch_info"] = dispatch["dispatch_info"] | {"dispatch_id": number}
    report = read(json.dumps({"rocprofiler-sdk-tool": [process]}), name="r.json")
    assert bool(report.timeline) == has_timeline

    with closing(sqlite3.connect("r.db")) as connection:
        connection.executescript(
            f"""
            CREATE TABLE rocpd_kernel_dispatch (dispatch_id, start, end);
            INSERT INTO rocpd_kernel_dispatch VALUES (7, 0, 20), ({second}, 90, 95);
            CREATE VIEW kernels AS SELECT 'k' AS name, * FROM rocpd_kernel_dispatch;
            """
        )
    assert bool(read_report(Path("r.db")).timeline) == has_timeline


@pytest.mark.parametrize(
    ("calls", "longest", "gemm", "warns"),
    [
        (20, 700, 900, True),
        (20, 400, 900, False),
        (2, 700, 900, False),
        (20, 700, 9000, False),
    ],
)
def test_one_call_that_is_most_of_the_collectives_time(calls, longest, gemm, warns):
    rows = f"ncclDevKernel,{calls},1000000,{longest}000", f"gemm,1,{gemm}000,{gemm}000"
    notes = read("Name,Calls,TotalDurationNs,MaxNs", *rows).notes
    assert ("ncclDevKernel takes 700 µs, or 70.0%" in notes[0]) == warns
