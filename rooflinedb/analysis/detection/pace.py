"""The pace of a run: the slowdown that its kernels share, from clocks or drivers."""

import numpy as np

from rooflinedb.analysis.detection.robust import majority, median
from rooflinedb.analysis.detection.timings import Floats

MEMORY = 5  # runs from which a kernel's usual time is taken
REACH = 3.5  # median distances beyond which a kernel moves on its own


def track_pace(log_times: Floats) -> Floats:
    """[run] The log of the shared slowdown since the first run.

    Kernels are held against their recent past only, so that those which came, went
    or stepped long ago do not blur the result.
    """
    pace = np.zeros(log_times.shape[1])
    for run in range(1, len(pace)):
        past = slice(max(run - MEMORY, 0), run)
        expected = median(log_times[:, past] - pace[past]) + pace[run - 1]
        pace[run] = pace[run - 1] + shared_move(log_times[:, run] - expected)
    return pace


def shared_move(moves: Floats) -> float:
    """The mean move of the kernels that move with the majority."""
    # One more vote for standing still, so that a lone kernel is never a majority.
    votes = np.append(moves[np.isfinite(moves)], 0.0)
    # The second round drops what a large minority let slip through the first.
    for _ in range(2):
        middle, distance = majority(votes)
        votes = votes[np.abs(votes - middle) <= REACH * distance]
    return float(votes.mean())
