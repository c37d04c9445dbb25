"""Traces of torch.profiler, plain or gzipped, from CUDA and ROCm."""

import re
from pathlib import Path

from rooflinedb.readers.profilers.streams import start_of_json
from rooflinedb.records import Report

_TRACE = re.compile(rb'"(traceEvents|deviceProperties|ph)"\s*:')


def recognises(path: Path) -> bool:
    """Whether this is a Chrome trace, or a bare list of its events."""
    return _TRACE.search(start_of_json(path)) is not None


def read(path: Path) -> Report:
    """The kernels, collectives and timeline of a trace."""
    from rooflinedb.readers.pytorch.report import read_trace  # only traces need it

    return read_trace(path)
