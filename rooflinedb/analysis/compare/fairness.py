"""What makes a comparison fair: one kind of ceiling, and one amount of work."""

from collections.abc import Sequence
from dataclasses import replace

from rooflinedb.analysis.compare.matching import Match
from rooflinedb.analysis.compare.steps import step_ratio
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import Profile, Run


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
