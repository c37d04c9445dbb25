"""What makes a comparison fair: one kind of ceiling, and one amount of work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rooflinedb.analysis.compare.matching import Match
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.compare.steps import step_ratio
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.formatting import percent
from rooflinedb.records import Profile, Run
from rooflinedb.text import listing


def on_equal_terms(side: RunAnalysis, other: RunAnalysis) -> RunAnalysis:
    """Falls back to the data sheet wherever the other device has nothing else."""

    def stays(spec: str, profile: Profile) -> bool:
        theirs = other.profile.ceiling(spec)
        return (
            not theirs or theirs.kind == "measured" or spec not in profile.theoretical
        )

    profile = side.profile
    measured = {s: rate for s, rate in profile.measured.items() if stays(s, profile)}
    return (
        side
        if measured == profile.measured
        else side.under(replace(profile, measured=measured))
    )


def call_ratio(before: Run, after: Run, matches: Sequence[Match]) -> float | None:
    """How many times the baseline's work the candidate covers."""
    pairs = [(a, b) for a, b, _ in matches if a and b]
    return step_ratio(
        (before.steps, after.steps),
        [b.calls / a.calls for a, b in pairs],
        [a.total_us + b.total_us for a, b in pairs],
    )


def collectives_unknown(*sides: RunAnalysis) -> bool:
    """A side that communicated but lists no collectives did not spend zero."""
    return any(
        not side.collectives
        and (not side.run.timeline or side.run.timeline.communication_us)
        for side in sides
    )


def unlike_terms(
    a: RunAnalysis, b: RunAnalysis, pairs: Sequence[Pair]
) -> Iterator[str]:
    """A warning for each way in which the two runs were measured differently."""
    if not (a.run.kernel_time_us and b.run.kernel_time_us):
        yield "A run has no kernel time, so there is no relative change to give."
    both_modelled = a.run.modelled_time_us and b.run.modelled_time_us
    if both_modelled and a.run.bytes_kind != b.run.bytes_kind:
        yield (
            f"The bytes differ in kind: {a.run.bytes_kind} in the baseline, "
            f"{b.run.bytes_kind} in the candidate. Times are comparable; "
            "intensity, bound and efficiency are not."
        )
    other_bandwidth = a.profile.bandwidth_kind != b.profile.bandwidth_kind
    if other_bandwidth or any(map(_has_two_kinds_of_ceiling, pairs)):
        yield (
            "One side has measured ceilings where the other has only data-sheet "
            "figures, which flatters its efficiency."
        )
    if (a.collectives or b.collectives) and collectives_unknown(a, b):
        yield "Only one report lists its collectives, so they are not compared."
    if moved := _changed_ceilings(a, b):
        yield (
            f"The runs were stored with different ceilings for {listing(moved)}. "
            "That moves efficiency and bounds, and is no change in speed."
        )


def unlike_work(pairs: Sequence[Pair], call_ratio: float) -> Iterator[str]:
    """A warning where much of what was matched may not do the same work."""
    matched = [pair for pair in pairs if pair.same_work]
    whole_us = time_of(pair.kernel for pair in matched)
    changed_us = time_of(p.kernel for p in matched if "work_changed" in p.notes)
    if changed_us > whole_us / 20:
        yield (
            f"{percent(share(changed_us, whole_us))} of the matched time is in kernels "
            "that do another number of FLOPs, so their change is not only in speed."
        )
    by_name_us = time_of(
        p.kernel for p in matched if _is_doubtful_namesake(p, call_ratio)
    )
    if by_name_us > whole_us / 2:
        yield (
            f"{percent(share(by_name_us, whole_us))} of the matched time is in ops "
            "that share only a name, and differ in their calls. These may be different "
            "workloads. Profile with record_shapes=True to tell."
        )


def _is_doubtful_namesake(pair: Pair, call_ratio: float) -> bool:
    """Any two models have ops of one name, but hardly as many calls of them."""
    a, b = pair.sides
    by_name = b.op.startswith("aten::") and not (a.input_dims and b.input_dims)
    return by_name and not math.isclose(b.calls / a.calls, call_ratio, rel_tol=0.05)


def _has_two_kinds_of_ceiling(pair: Pair) -> bool:
    a, b = pair.baseline, pair.candidate
    if not (a and b) or a.compute_spec != b.compute_spec:
        return False
    return {a.ceiling_kind, b.ceiling_kind} == {"theoretical", "measured"}


def _changed_ceilings(a: RunAnalysis, b: RunAnalysis) -> list[str]:
    """Measured ceilings vary a little from day to day, which is not worth a word."""
    if a.run.hardware != b.run.hardware:
        return []
    figures = {"bandwidth": (a.profile.bandwidth, b.profile.bandwidth)}
    for ours in a.ceilings:
        if theirs := b.profile.ceiling(ours.compute_spec):
            figures[ours.compute_spec] = ours.rate, theirs.rate
    return [
        name for name, (x, y) in figures.items() if not math.isclose(x, y, rel_tol=0.02)
    ]
