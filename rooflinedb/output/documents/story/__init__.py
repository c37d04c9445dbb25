"""The first lines of a comparison: what happened, and why."""

from collections import Counter
from collections.abc import Iterator

from rooflinedb.analysis.compare.comparison import Comparison
from rooflinedb.analysis.compare.overlap import Overlap
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import duration, factor, percent
from rooflinedb.output.documents.common import brief
from rooflinedb.output.documents.story.kernels import (
    against_the_rest,
    causes,
    largest_kernel,
    sources,
)
from rooflinedb.output.documents.story.wall import wall_leads, wall_time
from rooflinedb.output.documents.story.words import (
    NOTABLE,
    SLIGHT,
    moved,
    span,
)
from rooflinedb.text import counted


def story(found: Comparison) -> list[str]:
    """The answer in a sentence, and then what explains it."""
    if found.suite_speedup:
        lines = [*_suite(found), *_bounds(found)]
    elif found.overlap.is_subset:
        shared = [pair for pair in found.pairs if pair.same_work]
        lines = [
            f"{_shared(found)} {_surplus(found.overlap)}",
            *largest_kernel(found, shared[0]),
            _with_surplus(found),
            *(wall_time(found) if found.overlap.same_workload else ()),
            *_devices(found),
            *_bounds(found),
        ]
    elif found.overlap.same_workload:
        lines = [_headline(found), *wall_time(found), *_devices(found)]
        if not _is_quiet(found):
            lines += [*sources(found), *against_the_rest(found), *causes(found)]
        lines += _bounds(found)
    else:
        lines = [_unlike(found), *_bounds(found), *_profiles(found), *sources(found)]
    return [*lines, *_side_notes(found), _coverage(found)]


def _headline(found: Comparison) -> str:
    change = moved(found, found.whole)
    if found.unequal_work:
        return (
            f"For equal work, kernel time {change}. The candidate makes "
            f"{found.call_ratio:.3g}× the calls, so its total reads "
            f"{percent(found.delta_pct, signed=True)} ({span(found.whole)})."
        )
    if found.wall and wall_leads(found):
        wall = moved(found, found.wall)
        return f"Wall time {wall}, while kernel time {change}: {span(found.whole)}."
    return f"Kernel time {change}: {span(found.whole)}."


def _shared(found: Comparison) -> str:
    kernels = counted(sum(pair.same_work for pair in found.pairs), "kernel")
    opening = "For equal work, the" if found.unequal_work else "The"
    before_us = found.shared.baseline_us
    after_us = before_us + found.effect_us(found.shared)
    return (
        f"{opening} time of the {kernels} that both runs have "
        f"{moved(found, found.shared)}: {duration(before_us)} → {duration(after_us)}."
    )


def _surplus(overlap: Overlap) -> str:
    kernels = counted(len(overlap.surplus), "more kernel")
    spent = duration(time_of(overlap.surplus))
    return f"The {overlap.has_more} has {spent} in {kernels}."


def _with_surplus(found: Comparison) -> str:
    largest = brief(found.overlap.surplus[0])
    return (
        f"With the {found.overlap.has_more}'s own kernels (largest: {largest}), "
        f"kernel time reads {span(found.whole)}."
    )


def _suite(found: Comparison) -> Iterator[str]:
    """Each benchmark counts the same, however long it is."""
    rated = [pair for pair in found.pairs if pair.speedup]
    change = percent(found.suite_delta_pct, signed=True)
    yield (
        f"Over the {counted(len(rated), 'benchmark')} that both runs have, the time "
        f"per call changed by {change}, as a geometric mean."
    )
    for status, most in ("slower", max), ("faster", min):
        if pairs := [pair for pair in rated if pair.status == status]:
            pair = most(pairs, key=lambda pair: pair.per_call_delta_pct or 0)
            change = percent(pair.per_call_delta_pct, signed=True)
            yield f"Of the {status} ones, {brief(pair.kernel)} moved most: {change}."


def _is_quiet(found: Comparison) -> bool:
    """Whether nothing moved but small amounts, as between two rows of a report."""
    slight_us = SLIGHT * found.whole.baseline_us
    has_verdict = any(pair.status in ("slower", "faster") for pair in found.pairs)
    # Where the whole stays, what is added and removed is the same time by other names.
    paired = (pair for pair in found.pairs if pair.baseline and pair.candidate)
    effects_us = found.effect_us(found.whole), *map(found.effect_us, paired)
    return not has_verdict and all(abs(us) < slight_us for us in effects_us)


def _unlike(found: Comparison) -> str:
    wall = f" and wall time {span(found.wall)}" if found.wall else ""
    return (
        "These runs do mostly different work, so kernel time "
        f"{span(found.whole)}{wall} is no verdict on speed."
    )


def _devices(found: Comparison) -> Iterator[str]:
    measured, predicted = found.speedup, found.predicted_speedup
    if not (found.across_devices and measured and predicted):
        return
    ratio = measured / predicted
    cause = "the chips explain it"
    if abs(ratio - 1) > 0.1:
        cause = f"its kernels use their chip {'better' if ratio > 1 else 'less well'}"
    yield (
        f"On kernels with a roofline, {found.candidate.hardware} runs at "
        f"{factor(measured)} the speed, where the rooflines predict "
        f"{factor(predicted)}: {cause}."
    )


def _bounds(found: Comparison) -> Iterator[str]:
    flips = Counter(
        (pair.sides[0].bound_type, pair.kernel.bound_type, pair.bound_change_cause)
        for pair in found.pairs
        if pair.bound_changed
    )
    for (before, after, cause), count in flips.most_common(2):
        yield (
            f"{counted(count, 'kernel')} went from {before}-bound to {after}-bound "
            f"(cause: {cause})."
        )


def _profiles(found: Comparison) -> Iterator[str]:
    a, b = found.before.summary, found.after.summary
    if a.weighted_efficiency_pct is not None and b.weighted_efficiency_pct is not None:
        shares = [percent(summary.bounds["compute"].time_pct) for summary in (a, b)]
        yield (
            f"Compute-bound share of the time: {shares[0]} → {shares[1]}. Efficiency: "
            f"{percent(a.weighted_efficiency_pct)} → "
            f"{percent(b.weighted_efficiency_pct)}."
        )


def _side_notes(found: Comparison) -> Iterator[str]:
    same = [pair for pair in found.pairs if pair.same_work]
    if relaunched := [pair for pair in same if "gpu_kernel_changed" in pair.notes]:
        slower = sum(pair.status == "slower" for pair in relaunched)
        yield (
            f"A different GPU kernel is launched by {counted(len(relaunched), 'op')}; "
            f"{slower} got slower."
        )
    rated_once = (
        pair.kernel
        for pair in same
        if sum(side.efficiency_pct is None for side in pair.sides) == 1
    )
    if (us := time_of(rated_once)) > NOTABLE * found.whole.candidate_us:
        yield (
            f"Kernels with {percent(share(us, found.whole.candidate_us))} of the time "
            "have a roofline in only one run, so the runs' efficiencies are of "
            "different kernels."
        )
    if remodelled := sum("flop_model_changed" in pair.notes for pair in same):
        yield (
            f"The FLOP model changed for {counted(remodelled, 'kernel')}, which moves "
            "efficiency and is no change in speed."
        )


def _coverage(found: Comparison) -> str:
    statuses = Counter(pair.verdict for pair in found.pairs)
    order = ("slower", "faster", "unclear", "reshaped", "added", "removed", "unchanged")
    counts = ", ".join(f"{statuses[s]} {s}" for s in order if statuses[s])
    return (
        f"Matched {percent(found.baseline_matched_pct)} of the baseline's time and "
        f"{percent(found.candidate_matched_pct)} of the candidate's: {counts}."
    )
