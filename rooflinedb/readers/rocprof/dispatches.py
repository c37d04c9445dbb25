"""Makes a report of dispatches, whichever of rocprof's files they came from."""

from collections.abc import Sequence
from pathlib import Path

from rooflinedb.readers.profilers.activity import GpuEvent
from rooflinedb.readers.profilers.timed import report_of_events
from rooflinedb.records import Report

FORMAT, ADVICE = "rocprof", "rocprofiler-compute"


def report_of_dispatches(
    path: Path, events: Sequence[GpuEvent], device: str | None
) -> Report:
    """Copies count in the timeline alone, so that all files give the same kernels."""
    return report_of_events(
        path, FORMAT, events, ADVICE, device=device, lists_copies=False
    )
