"""rocprofiler-compute (Omniperf) workload folders, with work from hardware counters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.errors import InputError
from rooflinedb.readers.rocprofiler.dispatches import (
    Dispatch,
    has_counters,
    read_dispatches,
)
from rooflinedb.readers.rocprofiler.formulas import Architecture
from rooflinedb.readers.rocprofiler.machine import (
    read_ceilings,
    read_machine,
    sheet_named,
)
from rooflinedb.readers.tabular import open_book
from rooflinedb.records import Arguments, Observation, Report, Reported, Timing
from rooflinedb.text import listing

_COLLECT = "Collect them with `rocprof-compute profile --name NAME -- COMMAND`"
_QUANTITIES = {
    "flops": "FLOPs",
    "bytes": "HBM bytes",
    "l2_bytes": "L2 bytes",
    "l1_bytes": "L1 bytes",
}


def recognises(path: Path) -> bool:
    book = open_book(path)
    described = book.path.is_dir() and sheet_named(book, "sysinfo") is not None
    return described or has_counters(book)


def read(path: Path) -> Report:
    book = open_book(path)
    if not book.path.is_dir():
        raise InputError(
            f"{book.path} is one file of a workload. Give its whole folder."
        )
    machine = read_machine(book)
    dispatches = read_dispatches(book, machine.architecture.counters)
    if not any(dispatch.counters for dispatch in dispatches):
        raise InputError(
            f"{book.path} has no FLOP or memory counters in a pmc_perf.csv, "
            f"results_*.csv or pmc_perf_*.csv. {_COLLECT}."
        )
    timed = [dispatch for dispatch in dispatches if dispatch.duration_us]
    if not timed:
        raise InputError(
            f"The timestamps in {book.path} give no duration: they are missing, or a "
            f"spreadsheet rounded them. {_COLLECT}, and copy the files unopened."
        )
    by_kernel = grouped(timed, lambda dispatch: dispatch.kernel)
    rows = pool(
        _observation(calls, machine.architecture) for calls in by_kernel.values()
    )
    return book.report(
        format="rocprofiler-compute",
        bytes_kind="measured",
        device=machine.name,
        observations=rows,
        profile=read_ceilings(book, machine),
        notes=tuple(_notes(rows, len(dispatches), len(timed))),
    )


def _observation(calls: Sequence[Dispatch], architecture: Architecture) -> Observation:
    times = [call.duration_us or 0 for call in calls]
    flops = [architecture.flops_by_spec(call.counters) for call in calls]
    by_spec = sum((Counter(specs) for specs in flops if specs), Counter[str]())

    def moved(field: str) -> float | None:
        return _mean([architecture.bytes_at(field, call.counters) for call in calls])

    spec = max(sorted(by_spec), key=by_spec.__getitem__, default=None)
    totals = [None if specs is None else sum(specs.values()) for specs in flops]
    return Observation(
        op=calls[0].kernel,
        arguments=Arguments(),
        timing=Timing.of(times),
        reported=Reported(
            category=spec or "other",
            compute_spec=spec,
            flops=_mean(totals),
            bytes=moved("bytes"),
            l2_bytes=moved("l2_bytes"),
            l1_bytes=moved("l1_bytes"),
        ),
        gpu_kernels=(calls[0].kernel,),
    )


def _mean(values: Sequence[float | None]) -> float | None:
    """Unknown if any call's is: the calls of one name may differ in size."""
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _notes(rows: Sequence[Observation], dispatches: int, timed: int) -> Iterator[str]:
    if timed < dispatches:
        yield (
            f"{dispatches - timed} of {dispatches} dispatches have timestamps that "
            "give no duration, and are left out."
        )
    if any(row.reported.flops == 0 for row in rows):
        yield (
            "Integer instructions are not counted as FLOPs, so a kernel with zero "
            "FLOPs is held against the bandwidth alone, and its headroom may not be "
            "real."
        )
    missing = [
        name
        for f, name in _QUANTITIES.items()
        if any(getattr(r.reported, f) is None for r in rows)
    ]
    if missing:
        yield (
            f"The counters for {listing(missing)} were not collected for every "
            "kernel, so those figures are unknown. Profile without a --block filter "
            "to get them."
        )
