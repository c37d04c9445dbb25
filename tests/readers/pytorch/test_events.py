import gzip
import json
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from rooflinedb.readers.profilers import streams
from rooflinedb.readers.pytorch import events
from tests.readers.pytorch.traces import gpu, launch, matmuls, op, read, span, times

TEXT = json.dumps({"traceEvents": matmuls(3)}).encode()


def read_bytes(content, name="trace.json"):
    Path(name).write_bytes(content)
    return read_report(Path(name))


@pytest.mark.parametrize("block", [7, 64, 500, 4096])
@pytest.mark.parametrize("indent", [None, 2])
def test_the_result_is_the_same_wherever_the_text_is_cut(monkeypatch, block, indent):
    monkeypatch.setattr(streams, "BLOCK", block)
    lookalikes = {"frames": [{"a": 1}, {"b": [{"c": 2}, {"d": '}, {"'}]}]}
    listed = [
        event
        for useful in matmuls(20)
        for event in (useful, span("other", "x}, {", 0, 1, args=lookalikes))
    ]
    trace = {"a": [{"x": 1}, {"x": 2}], "traceEvents": listed}
    trace["distributedInfo"] = {"rank": 3, "groups": [{"a": 1}, {"a": 2}]}
    report = read_bytes(json.dumps(trace, indent=indent).encode())
    assert (times(report), report.rank) == ({"aten::mm": (20, 200)}, 3)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(TEXT), b"\xef\xbb\xbf\n" + TEXT, json.dumps(matmuls(3)).encode()],
    ids=["gzipped", "byte-order mark", "bare list"],
)
def test_a_trace_is_recognised_by_its_content(content):
    assert times(read_bytes(content, "anything.txt")) == {"aten::mm": (3, 30)}


@pytest.mark.parametrize(
    "event",
    [
        rb'{"name": "torch\cuda\utils.py(219): \\init", "args": {}}',
        b'{"name": "config.py(0): \xff\x01\n"}',
        b'{"args": {"bandwidth": inf, "occupancy": -nan, "group": , "ratio": NaN}}',
        b'{"cat": "python_function", "name": "Library("a", "b")\n(1)", "pid": 1}',
        b'{"ph": "M", "pid": "Spans", "tid": "", "ts": "12", "args": null}',
    ],
)
def test_what_pytorch_writes_is_not_always_json(event):
    content = TEXT.replace(b"[", b"[" + event + b",", 1)
    assert times(read_bytes(content)) == {"aten::mm": (3, 30)}


def test_the_spellings_of_pytorch_1():
    report = read(
        [
            op("ProfilerStep#4", 0, 99) | {"cat": "Operator"},
            op("aten::mm", 5, 20, {"Input dims": [[2, 3]]}) | {"cat": "Operator"},
            launch(10) | {"cat": "Runtime", "tid": "1"},
            gpu("gemm", 10, 50, 6, cat="Kernel") | {"tid": "stream 7"},
        ]
    )
    [row] = report.observations
    assert (row.op, row.arguments.tensors, report.steps) == ("aten::mm", ((2, 3),), 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT[:-40], "is cut short"),
        (TEXT[:-2], "is cut short"),
        (gzip.compress(TEXT)[:-20], "cut or damaged"),
        (TEXT.replace(b'"ts":', b'"ts";'), r"is damaged \(JSON is malformed"),
        (b'{"traceEvents": [{"dur": [1]}]}', "is damaged.*dur"),
        # It is both: which is found first depends on how deep this Python can recurse.
        (b'{"traceEvents": [{"x":' + b"[" * 100_000, "is (damaged|cut short)"),
    ],
    ids=["in an event", "at the end", "gzipped", "syntax", "type", "nesting"],
)
def test_a_broken_trace_is_refused_with_its_name_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"trace.json.*{cause}"):
        read_bytes(content)


def test_damage_is_reported_before_the_rest_is_read(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 100)
    monkeypatch.setattr(events, "_LONGEST_PIECE", 1000)
    content = json.dumps({"traceEvents": matmuls(200)}).replace(":", ";", 3)[1:]
    # Reading on would find that the gzip stream is cut, and say that instead.
    packed = gzip.compress(b'{"traceEvents": [{' + content.encode())[:-20]
    Path("t.json").write_bytes(packed)
    with pytest.raises(InputError, match="is damaged .JSON"):
        list(events.pieces(Path("t.json")))
