"""Reports of the inputs that time GPU kernels, and know neither ops nor counters."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers import activity
from rooflinedb.readers.profilers.activity import GpuEvent
from rooflinedb.readers.source import report_of
from rooflinedb.readers.tabular.rows import keep_kernels, require_kernels, timings
from rooflinedb.readers.tabular.table import Table
from rooflinedb.records import Report
from rooflinedb.text import counted


def report_of_summary(path: Path, format: str, table: Table, advice: str) -> Report:
    """From a table with a row for each GPU kernel."""
    keep_kernels(table)
    require_kernels(table, len(table.rows))
    rows = list(map(activity.named, table.texts("op"), timings(table)))
    kernels, collectives = activity.split_collectives(rows)
    return report_of(
        path,
        format=format,
        observations=kernels,
        collectives=collectives,
        notes=(*table.notes, *activity.long_waits(rows), _times_only(advice)),
    )


def report_of_events(
    path: Path,
    format: str,
    events: Sequence[GpuEvent],
    advice: str,
    *,
    device: str | None = None,
    lists_copies: bool = True,
    notes: Iterable[str] = (),
) -> Report:
    """From each run of each GPU kernel, which also gives a timeline."""
    timed = [event for event in events if event.duration_us >= 0]
    if not any(event.duration_us for event in timed):
        raise InputError(
            f"{path} has no GPU kernel with a duration: none ran, they were not "
            "traced, or a spreadsheet rounded their timestamps. Export it again."
        )
    if len(timed) < len(events):
        untimed = counted(len(events) - len(timed), "GPU event")
        notes = [*notes, f"Left out for ending before their start: {untimed}."]
    listed = (event for event in timed if lists_copies or not event.is_copy)
    rows = activity.by_name(listed)
    kernels, collectives = activity.split_collectives(rows)
    devices = activity.by_device(timed)
    notes = [*notes, *activity.device_notes(devices), *activity.long_waits(rows)]
    return report_of(
        path,
        format=format,
        observations=kernels,
        collectives=collectives,
        timeline=activity.timeline(devices),
        device=device,
        notes=(*notes, _times_only(advice)),
    )


def _times_only(advice: str) -> str:
    return (
        "It has kernel times but no FLOPs or bytes, so it has no roofline. For one, "
        f"profile with {advice}, or with torch.profiler and record_shapes=True."
    )
