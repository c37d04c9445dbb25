"""The rule for a rank that keeps the others waiting."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from rooflinedb.analysis.diagnosis.case import Case, Opportunity
from rooflinedb.formatting import duration, percent
from rooflinedb.records import Rank

# Devices of one kind differ by a few percent, through their clocks alone.
_SLOWER = 1.05


def straggler(case: Case) -> Iterator[Opportunity]:
    """The rank whose kernels take clearly longer than the others'."""
    waiting_us = waiting_for_straggler(case.ranks)
    if not waiting_us:
        return
    *others, slowest = _fastest_first(case.ranks)
    usual_us = median(rank.kernel_time_us for rank in others)
    more = percent(100 * (slowest.kernel_time_us / usual_us - 1))
    peers = f"rank {others[0].rank}"
    if len(others) > 1:
        peers = f"the median of the other {len(others)} that were given"
    evidence = (
        f"Rank {slowest.rank} has {duration(slowest.kernel_time_us)} of kernel time, "
        f"{more} more than {peers}. Faster ranks wait for it in their collectives."
    )
    theirs = [rank.collective_time_us for rank in others if rank.collective_time_us]
    if (
        theirs
        and slowest.collective_time_us
        and slowest.collective_time_us < median(theirs)
    ):
        evidence += (
            f" Their collectives take {duration(median(theirs))} against its "
            f"{duration(slowest.collective_time_us)}."
        )
    remedy = (
        f"Compare {slowest.source} with another rank's report. More calls or larger "
        "shapes mean uneven work; slower calls point to that GPU's clocks or cooling."
    )
    title = f"waiting for rank {slowest.rank}"
    yield Opportunity("straggler", waiting_us, title, evidence, remedy)


def waiting_for_straggler(ranks: Sequence[Rank]) -> float:
    """How long the mean rank waits for the slowest; 0 unless one is clearly slow."""
    if len(ranks) < 2:
        return 0
    *others, slowest = times = [rank.kernel_time_us for rank in _fastest_first(ranks)]
    if not 0 < _SLOWER * median(others) < slowest:
        return 0
    return slowest - fmean(times)


def _fastest_first(ranks: Sequence[Rank]) -> list[Rank]:
    return sorted(ranks, key=lambda rank: rank.kernel_time_us)
