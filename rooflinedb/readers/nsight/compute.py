"""Nsight Compute's CSV, long or wide, with work from hardware counters."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from statistics import fmean

from rooflinedb.analysis.pooling import grouped
from rooflinedb.errors import InputError
from rooflinedb.formatting import percent
from rooflinedb.readers.nsight import metrics
from rooflinedb.readers.nsight.launches import Launch, read_launches
from rooflinedb.readers.profilers.activity import named, one_device, split_collectives
from rooflinedb.readers.profilers.mixtures import mixed_launches
from rooflinedb.readers.profilers.tables import Header, find_header
from rooflinedb.readers.source import report_of
from rooflinedb.records import Observation, Report, Reported, Timing
from rooflinedb.text import listing

_COLUMNS = {"id": ("ID",), "process": ("Process ID",), "op": ("Kernel Name",)}
_VECTOR_METRICS = "sm__sass_thread_inst_executed_op_{d,f,h}{add,mul,fma}_pred_on.sum"
_TENSOR_METRICS = "sm__ops_path_tensor_src_*.sum"


def recognises(path: Path) -> bool:
    """Whether the file has the header of `ncu --csv` near its start."""
    return _header(path) is not None


def read(path: Path) -> Report:
    """Each GPU kernel with the mean work of its launches."""
    header = _header(path)
    assert header, "recognised"
    launches = read_launches(header)
    timed = [launch for launch in launches if metrics.seconds(launch.metrics)]
    if not timed:
        raise InputError(
            f"{path} has no launch with a duration. Add gpu__time_duration.sum to "
            "the --metrics of ncu."
        )
    by_kernel = grouped(timed, attrgetter("kernel"))
    kernels, collectives = split_collectives(
        [_observation(calls) for calls in by_kernel.values()]
    )
    notes = [*_unknown_work(kernels), *_uncounted_work(kernels, timed)]
    notes += mixed_launches(_observation([launch]) for launch in timed)
    if len(timed) < len(launches):
        notes.append(
            f"{len(launches) - len(timed)} of {len(launches)} launches have no "
            "duration, and are left out."
        )
    return report_of(
        path,
        format="nsight-compute",
        bytes_kind="measured",
        observations=kernels,
        collectives=collectives,
        device=one_device(launch.device for launch in timed),
        architecture=_architecture(timed[0]),
        notes=tuple(notes),
    )


def _header(path: Path) -> Header | None:
    return find_header(path, _COLUMNS, list(_COLUMNS))


def _observation(calls: Sequence[Launch]) -> Observation:
    each = [call.metrics for call in calls]
    flops = [metrics.flops_by_spec(c.metrics, c.kernel, _is_volta(c)) for c in calls]
    by_spec = sum((Counter(specs) for specs in flops if specs), Counter[str]())
    mean_flops = _mean([None if s is None else sum(s.values()) for s in flops])
    spec = max(sorted(by_spec), key=by_spec.__getitem__) if mean_flops else None
    reported = Reported(
        category=spec or "",
        compute_spec=None if spec == metrics.MIXED else spec,
        flops=mean_flops,
        bytes=_mean([metrics.dram_bytes(one) for one in each]),
        l2_bytes=_mean([metrics.cache_bytes(one, "lts") for one in each]),
        l1_bytes=_mean([metrics.cache_bytes(one, "l1tex") for one in each]),
    )
    timing = Timing.of([(metrics.seconds(one) or 0) * 1e6 for one in each])
    return named(calls[0].kernel, timing)._replace(reported=reported)


def _architecture(launch: Launch) -> str | None:
    """From its compute capability, which a spreadsheet may have saved as 7 or 8,9."""
    found = re.fullmatch(r"(\d\d?)(?:[.,](\d))?", launch.capability)
    return f"sm{found[1]}{found[2] or 0}" if found else None


def _is_volta(launch: Launch) -> bool:
    return _architecture(launch) == "sm70" or "V100" in (launch.device or "")


def _mean(values: Sequence[float | None]) -> float | None:
    """Unknown if any launch's is: the launches of one name may differ in size."""
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _unknown_work(kernels: Sequence[Observation]) -> Iterator[str]:
    whole_us = sum(kernel.timing.total_us for kernel in kernels)
    needs = {
        "flops": ("FLOPs", f"{_VECTOR_METRICS} and {_TENSOR_METRICS}"),
        "bytes": ("Bytes", "dram__bytes.sum, lts__t_bytes.sum and l1tex__t_bytes.sum"),
    }
    for field, (quantity, names) in needs.items():
        lacking = [k for k in kernels if getattr(k.reported, field) is None]
        if lacking:
            share = 100 * sum(kernel.timing.total_us for kernel in lacking) / whole_us
            yield (
                f"{quantity} are unknown for {percent(share)} of the time. Collect "
                f"the metrics {names}."
            )


def _uncounted_work(
    kernels: Sequence[Observation], launches: Sequence[Launch]
) -> Iterator[str]:
    """What the FLOPs that we do give may lack."""
    uncounted = [
        name
        for name in metrics.VECTOR_LETTERS
        if any(None in metrics.vector_flops(one.metrics, name) for one in launches)
    ]
    if uncounted and any(kernel.reported.flops is not None for kernel in kernels):
        yield (
            f"The FLOPs leave out vector instructions in {listing(uncounted)}, which "
            f"were not counted. Collect {_VECTOR_METRICS}."
        )
    if any(kernel.reported.flops == 0 for kernel in kernels):
        yield (
            "Integer instructions are not counted as FLOPs, so a kernel with zero "
            "FLOPs is held against the bandwidth alone, and its headroom may not be "
            "real."
        )
