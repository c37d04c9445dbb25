"""Makes a report of dispatches, whichever of rocprof's files they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rooflinedb.readers.profilers.activity import GpuEvent
from rooflinedb.readers.profilers.timed import report_of_events
from rooflinedb.records import Report

FORMAT, ADVICE = "rocprof", "rocprofiler-compute"
_LEAST_PRESENT = 0.99  # of the dispatches, for the gaps between them to be idle time


def report_of_dispatches(
    path: Path, events: Sequence[GpuEvent], device: str | None, ids: Iterable[float]
) -> Report:
    """Copies count in the timeline alone, so that all files give the same kernels.

    rocprof numbers every dispatch, so their `ids` tell if a filter left some out.
    """
    report = report_of_events(
        path, FORMAT, events, ADVICE, device=device, lists_copies=False
    )
    present = set(ids)
    dispatched = max(present) - min(present) + 1 if present else 0
    if len(present) >= _LEAST_PRESENT * dispatched:
        return report
    note = (
        f"By their ids, it has only {len(present):,} of {dispatched:,.0f} dispatches, "
        "as when kernels are filtered or tracing is paused. Its gaps may hide work, "
        "so it has no timeline."
    )
    return replace(report, timeline=None, notes=(note, *report.notes))
