"""Makes one observation of a kernel's dispatches, whichever counters each one has.

The formulas are linear, so the mean work of calls is the work of their mean counters.
That holds as well where passes launched differently, or counters took turns.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, median_low
from typing import NamedTuple

from rooflinedb.readers.rocprofiler.dispatches import Dispatch
from rooflinedb.readers.rocprofiler.formulas import Architecture, Counters
from rooflinedb.records import Arguments, Observation, Reported, Timing


class Calls(NamedTuple):
    """Alike calls of a kernel, in one run of the program."""

    times_us: list[float]
    counters: Counters  # of the mean call
    untimed: int
    is_uneven: bool  # some counters are from other dispatches than the timed ones


def calls_of(dispatches: Sequence[Dispatch], has_passes: bool) -> Calls:
    """From dispatches that are alike, in the order of their numbers."""
    having = defaultdict(list)
    for dispatch in dispatches:
        for name in dispatch.counters:
            having[name].append(dispatch)
    # A call can have another number in each pass, so one pass stands for all.
    calls = _typical_pass(having) if has_passes and having else dispatches
    durations = [call.duration_us for call in calls]
    untimed = {id(call) for call, us in zip(calls, durations, strict=True) if not us}
    counters: dict[str, float] = {}
    for name, measured in having.items():
        kept = [
            d.counters[name] for d in measured[: len(calls)] if id(d) not in untimed
        ]
        if kept:
            counters[name] = fmean(kept)
    grids = _grids(calls)
    return Calls(
        times_us=list(filter(None, durations)),
        counters=counters,
        untimed=len(untimed),
        is_uneven=any(_grids(measured) != grids for measured in having.values()),
    )


def _grids(dispatches: Sequence[Dispatch]) -> Counter[float | None]:
    return Counter(dispatch.grid for dispatch in dispatches)


def _typical_pass(having: dict[str, list[Dispatch]]) -> list[Dispatch]:
    """The dispatches with one counter: of the timed passes, one of median length."""
    passes = [having[name] for name in sorted(having)]
    timed = [one for one in passes if all(d.rows_by_ns for d in one)] or passes
    length = median_low(map(len, timed))
    return next(one for one in timed if len(one) == length)


def observation(
    kernel: str, launches: Sequence[Calls], architecture: Architecture
) -> Observation:
    """With the work of the mean call, and the spec that does most of the FLOPs."""
    by_spec = Counter[str]()
    for calls in launches:
        flops = architecture.flops_by_spec(calls.counters) or {}
        by_spec.update({spec: n * len(calls.times_us) for spec, n in flops.items()})
    spec = max(sorted(by_spec), key=by_spec.__getitem__, default=None)
    heaviest = max(launches, key=lambda calls: sum(calls.times_us))
    is_integer = architecture.is_integer_work(heaviest.counters)

    def mean(quantity: str) -> float | None:
        """Unknown if any launch's is: the calls of one name may differ in size."""
        amounts = [architecture.amount(quantity, calls.counters) for calls in launches]
        known = [amount for amount in amounts if amount is not None]
        weights = [len(calls.times_us) for calls in launches]
        return fmean(known, weights) if len(known) == len(amounts) else None

    return Observation(
        op=kernel,
        arguments=Arguments(),
        timing=Timing.of([us for calls in launches for us in calls.times_us]),
        reported=Reported(
            category="integer" if is_integer else spec or "other",
            compute_spec=spec,
            flops=mean("flops"),
            bytes=mean("bytes"),
            l2_bytes=mean("l2_bytes"),
            l1_bytes=mean("l1_bytes"),
        ),
        gpu_kernels=(kernel,),
    )
