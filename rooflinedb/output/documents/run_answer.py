"""The sentences that one run leads with: its wall time, and the most to be won."""

from collections.abc import Iterator, Mapping

from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import Group, share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import duration, percent
from rooflinedb.output.documents.common import brief, flag_words, roofline_share
from rooflinedb.records import Run
from rooflinedb.text import counted

LEVELS = {"hbm": "HBM", "l2": "L2", "l1": "L1", "compute": "compute"}
LIMITS = {
    "compute": "compute",
    "memory": "memory",
    "launch": "launches",
    "transfer": "transfers",
    "unknown": "an unknown cause",
}
_WALL_PARTS = {
    "compute": "computes",
    "exposed communication": "waits on communication",
    "memcpy": "copies",
    "idle": "is idle",
}
# The flags that put a kernel's figures in doubt; the others only say how they were got.
_DOUBTS = ("above_roof", "outlier_calls")
_LEADING_OPPORTUNITIES = 3
_WORTH_A_WORD_PCT = 0.5
_DOUBT_PCT = 5
_UNSEEN_PCT = 2


def run_answer(analysis: RunAnalysis) -> list[str]:
    """From the whole to the detail, so that a reader may stop at any sentence."""
    if analysis.whole:
        return [_chosen(analysis, analysis.whole), *_roofline(analysis)]
    if analysis.run.suite:
        count = counted(analysis.run.kernel_count, "independent benchmark")
        return [f"A suite of {count}.", *_suite_efficiency(analysis)]
    return [
        _wall_time(analysis.run),
        *_most_to_win(analysis),
        *_roofline(analysis),
        *_doubts(analysis),
    ]


def limits_of(analysis: RunAnalysis) -> Mapping[str, Group]:
    """The time by limiter; by bound for a run that was stored without limiters."""
    summary = analysis.summary
    return summary.bounds if analysis.outdated else summary.limiters


def _wall_time(run: Run) -> str:
    kernels = f"{duration(run.kernel_time_us)} in {counted(run.kernel_count, 'kernel')}"
    steps = f" for {counted(run.steps, 'step')}" if run.steps else ""
    if not (run.timeline and run.timeline.total_us):
        return f"{kernels}{steps}. The input does not give the wall time."
    wall_us, parts = run.timeline.total_us, run.timeline.parts
    shares = [
        f"{_WALL_PARTS[name]} for {percent(share(parts[name], wall_us))}"
        for name in sorted(parts, key=parts.__getitem__, reverse=True)
        if 100 * parts[name] / wall_us >= _WORTH_A_WORD_PCT
    ]
    return (
        f"{duration(wall_us)} of wall time{steps}, with {kernels}. "
        f"The GPU {_series(shares)}."
    )


def _most_to_win(analysis: RunAnalysis) -> Iterator[str]:
    first = analysis.opportunities[:_LEADING_OPPORTUNITIES]
    if first:
        savings = (f"{duration(one.saving_us)} in {one.title}" for one in first)
        yield f"The most to win: up to {'; then '.join(savings)}."


def _chosen(analysis: RunAnalysis, whole: RunAnalysis) -> str:
    count, time_us = len(analysis.kernels), analysis.summary.time_us
    words = f"{count:,} of {counted(len(whole.kernels), 'kernel')} "
    words += f"{'has' if count == 1 else 'have'} {analysis.selection}"
    if analysis.run.suite:
        return f"{words}."
    part = percent(share(time_us, whole.run.kernel_time_us))
    return f"{words}: {duration(time_us)}, or {part} of the kernel time."


def _suite_efficiency(analysis: RunAnalysis) -> Iterator[str]:
    rated = [kernel for kernel in analysis.kernels if kernel.efficiency_pct is not None]
    if rated:
        worst = min(rated, key=lambda kernel: kernel.efficiency_pct or 0)
        yield (
            f"The {len(rated):,} with a roofline reach "
            f"{percent(analysis.summary.mean_efficiency_pct)} of it on average. The "
            f"lowest is {brief(worst)}, with {percent(worst.efficiency_pct)}."
        )


def _roofline(analysis: RunAnalysis) -> Iterator[str]:
    summary = analysis.summary
    if summary.weighted_efficiency_pct is None:
        heaviest = analysis.kernels[0]
        yield (
            "No kernel has a place under the roof. The heaviest is "
            f"{brief(heaviest)}, with {duration(heaviest.total_us)}."
        )
        return
    rated = percent(roofline_share(analysis))
    if analysis.whole:
        subject = "Those with a roofline run"
    elif rated == percent(100):
        subject = "The kernels run"
    else:
        subject = f"The {rated} of the kernel time with a roofline runs"
    yield (
        f"{subject} at {percent(summary.weighted_efficiency_pct)} of the roof, "
        f"weighted by time (mean {percent(summary.mean_efficiency_pct)})."
        + _heaviest_unseen(analysis)
    )
    limits = [
        f"{percent(group.time_pct)} by {LIMITS[name]}"
        for name, group in limits_of(analysis).items()
        if (group.time_pct or 0) >= _WORTH_A_WORD_PCT
    ]
    if limits:
        whose = "Their" if analysis.whole else "Kernel"
        yield f"{whose} time is limited {_series(limits)}."
    by_level = grouped(analysis.kernels, lambda kernel: kernel.limiting_level or "")
    levels = [
        f"{name} {percent(share(time_of(by_level[level]), summary.time_us))}"
        for level, name in LEVELS.items()
        if level in by_level
    ]
    if levels:
        yield f"Time by the level that limits it: {', '.join(levels)}."


def _heaviest_unseen(analysis: RunAnalysis) -> str:
    """The tables rank by headroom, so a kernel that has none may be in no list."""
    listed = {kernel.id for one in analysis.opportunities for kernel in one.members}
    least_us = _UNSEEN_PCT / 100 * analysis.run.kernel_time_us
    for kernel in analysis.kernels:
        is_unseen = kernel.efficiency_pct is None and kernel.id not in listed
        if is_unseen and kernel.total_us >= least_us:
            return f" {brief(kernel)} has none, and takes {duration(kernel.total_us)}."
    return ""


def _doubts(analysis: RunAnalysis) -> Iterator[str]:
    doubts = [
        f"{flag_words(flag)}, {percent(group.time_pct)}"
        for flag, group in analysis.summary.flags.items()
        if flag in _DOUBTS and (group.time_pct or 0) >= _DOUBT_PCT
    ]
    if doubts:
        yield f"In doubt, by share of the kernel time: {'; '.join(doubts)}."


def _series(items: list[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
