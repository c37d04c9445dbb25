"""rocprofiler-compute (Omniperf) workload folders, with work from hardware counters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers.activity import split_collectives
from rooflinedb.readers.profilers.mixtures import mixed_launches
from rooflinedb.readers.rocprofiler.calls import Calls, calls_of, observation
from rooflinedb.readers.rocprofiler.dispatches import Workload, has_counters
from rooflinedb.readers.rocprofiler.formulas import Architecture
from rooflinedb.readers.rocprofiler.machine import (
    describes_machine,
    read_ceilings,
    read_machine,
)
from rooflinedb.readers.tabular import open_book
from rooflinedb.readers.tabular.delimited import CsvFiles
from rooflinedb.records import Observation, Report
from rooflinedb.text import listing, shorten

_OWN_FILES = re.compile(r"(results|pmc|SQC?)_|timestamps\.", re.IGNORECASE)
_COLLECT = "Collect them with `rocprof-compute profile --name NAME -- COMMAND`"
_QUANTITIES = {
    "flops": "FLOPs",
    "bytes": "HBM bytes",
    "l2_bytes": "L2 bytes",
    "l1_bytes": "L1 bytes",
}


def recognises(path: Path) -> bool:
    """Whether this is a folder with a sysinfo.csv, or has a counter file."""
    book = open_book(path)
    if path.is_dir() and describes_machine(book):
        return True
    return isinstance(book, CsvFiles) and has_counters(book)


def is_own(file: Path) -> bool:
    """Whether a CSV file has a name that the profiler gives its own."""
    return _OWN_FILES.match(file.name) is not None


def read(path: Path) -> Report:
    """Each kernel name with the mean work of its calls, and any measured ceilings."""
    if not path.is_dir():
        raise InputError(f"{path} is one file of a workload. Give its whole folder.")
    book = CsvFiles(path)
    machine = read_machine(book)
    workload = Workload(book, machine.architecture.counters)
    if not workload.collected:
        raise InputError(
            f"{path} has no FLOP or memory counters in a pmc_perf.csv, "
            f"results_*.csv or pmc_perf_*.csv. {_COLLECT}."
        )
    launches = [
        (kernel, calls_of(dispatches, workload.has_passes))
        for kernel, dispatches in workload.alike()
    ]
    by_kernel = defaultdict(list)
    for kernel, calls in launches:
        if calls.times_us:
            by_kernel[kernel].append(calls)
    if not by_kernel:
        raise InputError(
            f"The timestamps in {path} give no duration: they are missing, or a "
            f"spreadsheet rounded them. {_COLLECT}, and copy the files unopened."
        )
    architecture = machine.architecture
    rows, collectives = split_collectives(
        [observation(*each, architecture) for each in by_kernel.items()]
    )
    by_size = (
        observation(kernel, [calls], architecture)
        for kernel, sizes in by_kernel.items()
        for calls in sizes
    )
    return book.report(
        format="rocprofiler-compute",
        bytes_kind="measured",
        machine=machine.name,
        observations=rows,
        collectives=collectives,
        profile=read_ceilings(book, machine),
        notes=(
            *_untimed([calls for _, calls in launches]),
            *_uneven(by_kernel, workload.has_passes),
            *_unknown_work(rows, architecture, workload),
            *mixed_launches(by_size),
        ),
    )


def _untimed(launches: Sequence[Calls]) -> Iterator[str]:
    if untimed := sum(calls.untimed for calls in launches):
        count = untimed + sum(len(calls.times_us) for calls in launches)
        yield (
            f"{untimed} of {count} dispatches have timestamps that give no duration, "
            "and are left out."
        )


def _uneven(by_kernel: dict[str, list[Calls]], has_passes: bool) -> Iterator[str]:
    names = [
        shorten(kernel, 40)
        for kernel, launches in by_kernel.items()
        if any(calls.is_uneven for calls in launches)
    ]
    if names and has_passes:
        yield (
            f"The passes launched {listing(names, 3)} unequally often, or at unlike "
            "sizes. Calls and times are those of one pass, and counters are matched in "
            "order of launch, so FLOPs and bytes may be those of different work."
        )
    elif names:
        yield (
            f"The dispatches of {listing(names, 3)} took turns with the counters, so "
            "each is the mean of those dispatches of the same size that have it."
        )


def _unknown_work(
    rows: Sequence[Observation], architecture: Architecture, workload: Workload
) -> Iterator[str]:
    if any(r.reported.flops == 0 and r.reported.category != "integer" for r in rows):
        yield (
            "Integer instructions are not counted as FLOPs, so a kernel with zero "
            "FLOPs is held against the bandwidth alone, and its headroom may not be "
            "real."
        )
    unknown = [
        quantity
        for quantity in _QUANTITIES
        if any(getattr(row.reported, quantity) is None for row in rows)
    ]
    if "bytes" in unknown and architecture.lacks_read_sizes(workload.collected):
        unknown.remove("bytes")
        yield (
            "HBM bytes are unknown, as this workload lacks the counters of reads by "
            "size. Profile it with rocprofiler-compute 3.5 or later, which has them."
        )
    absent = [q for q in unknown if not architecture.can_tell(q, workload.collected)]
    if absent:
        yield (
            f"The counters for {_named(absent)} were not collected, so those figures "
            "are unknown. Profile without a --block filter to get them."
        )
    if partial := [quantity for quantity in unknown if quantity not in absent]:
        yield (
            f"The counters for {_named(partial)} were not collected for every kernel, "
            "so some figures are unknown. A kernel must run in every pass, or with "
            "--iteration-multiplexing often enough for each group of counters."
        )


def _named(quantities: Sequence[str]) -> str:
    return listing(_QUANTITIES[quantity] for quantity in quantities)
