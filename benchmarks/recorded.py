"""Scores the gate and `changes` on real benchmark histories.

Run as `python -m benchmarks.recorded FILE...`. Each CSV file has a row for each run, in
order, the columns `commit` and `date`, and a column of times for each benchmark.
docs/detection.md explains the figures.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.histories import timings_of
from rooflinedb.analysis.detection import Floats, find_steps, replay
from rooflinedb.analysis.detection.timings import Bools, Ints

HINDSIGHT = 8  # runs after a night that tell whether a benchmark rose
STRETCH = 40  # runs that are shuffled together
DEADLINE = 3  # runs within which a rise must fail

Trial = tuple[str, bool]  # a figure, and whether the gate was right that once


def failures(time_us: Floats) -> tuple[Ints, Bools]:
    """Where the gate fails: for single benchmarks, and [run] for all at once.

    The first is [benchmark, run] the run that is blamed, or 0 without a failure.
    """
    single, together = np.zeros(time_us.shape, int), np.zeros(time_us.shape[1], bool)
    timings = timings_of(time_us, np.ones_like(time_us), suite=True)
    for run, judgement in enumerate(replay(timings)):
        for alarm in judgement.alarms:
            if alarm.state == "regression" and alarm.kernel is None:
                together[run] = True
            elif alarm.state == "regression":
                single[alarm.kernel, run] = alarm.since
    return single, together


def rose(logs: Floats, run: int, runs: int, by: float) -> Bools:
    """[benchmark] Whether so many runs from this one all exceed the 20 before it."""
    slowest = np.nanmax(logs[:, max(run - 20, 0) : run], axis=1)
    return np.asarray(logs[:, run : run + runs].min(axis=1) > slowest + by)


def may_have_risen(logs: Floats, run: int) -> Bools:
    """[benchmark] Whether hindsight gives any reason to fail from this run on."""
    old, new = logs[:, max(run - HINDSIGHT, 0) : run], logs[:, run : run + HINDSIGHT]
    moves = (new[:, :, None] - old[:, None, :]).reshape(len(logs), -1)
    pairs = np.maximum(np.isfinite(moves).sum(axis=1), 9)
    mostly_slower = (moves > 0).sum(axis=1) >= 0.9 * pairs
    higher = np.nanmedian(new, axis=1) > np.nanmedian(old, axis=1) + 0.015
    return np.asarray((mostly_slower & higher) | rose(logs, run, 4, 0.015))


def as_recorded(time_us: Floats) -> Iterator[Trial]:
    """Holds each night's failures against what the later runs showed."""
    single, together = failures(time_us)
    logs, runs = np.log(time_us), time_us.shape[1]
    reasons = np.zeros(time_us.shape, bool)
    for run in range(3, runs - 3):
        reasons[:, run] = may_have_risen(logs, run)
    for run in range(5, runs - HINDSIGHT):
        excused = reasons[:, max(run - 24, 0) : run + 2].any(axis=1)
        many = excused.sum() >= np.isfinite(logs[:, run]).sum() / 4
        wrong = single[~excused, run].any() or (together[run] and not many)
        yield "As recorded: nights without a false failure", not wrong
    for run in range(20, runs - HINDSIGHT + 1):
        failed = np.asarray((single | together)[:, run : run + DEADLINE].any(axis=1))
        for caught in failed[rose(logs, run, HINDSIGHT, 0.05)].tolist():
            yield "As recorded: plain rises caught", caught


def shuffled(stretch: Floats, rng: np.random.Generator) -> Iterator[Trial]:
    """Runs in random order keep their noise and hold no step, until one is planted."""
    time_us = rng.permutation(stretch, axis=1)
    steps = find_steps(timings_of(time_us, np.ones_like(time_us), suite=True))
    moved = {step.kernel for step in steps}
    for row in range(len(time_us)):
        yield "Shuffled: benchmarks without a false change", row not in moved

    rows = rng.permutation(len(time_us))[: len(time_us) // 5]
    onsets = rng.integers(20, STRETCH - DEADLINE, len(rows), endpoint=True)
    sizes_pct = rng.choice((10, 25), len(rows))
    for row, onset, pct in zip(rows, onsets, sizes_pct, strict=True):
        time_us[row, onset:] *= 1 + pct / 100
    single, together = failures(time_us)
    for row, onset, pct in zip(rows, onsets, sizes_pct, strict=True):
        caught = single[row, onset : onset + DEADLINE].any()
        yield f"Shuffled: +{pct}% caught", bool(caught)
        for blamed in np.trim_zeros(single[row, onset:])[:1].tolist():
            yield "Shuffled: steps first blamed on the right run", blamed == onset
        single[row, onset:] = 0
    for wrong in (single.any(axis=0) | together)[10:].tolist():
        yield "Shuffled: nights without a false failure", not wrong


def pinned(stretch: Floats, rng: np.random.Generator) -> Iterator[Trial]:
    """Shuffled runs against their first, with a step planted in every fifth row."""
    time_us = rng.permutation(stretch, axis=1)
    time_us[::5, 1:] *= 1.25
    planted = set(range(0, len(time_us), 5))
    nights = replay(timings_of(time_us, np.ones_like(time_us), suite=True), reference=0)
    for later in (3, 30):
        alarms = nights[later - 1].alarms
        failed = {alarm.kernel for alarm in alarms if alarm.state == "regression"}
        yield f"Pinned, {later} runs on: no false failure", failed <= planted
        for row in planted:
            yield f"Pinned, {later} runs on: +25% caught", row in failed


def trials(path: Path, shuffles: int, seed: int) -> Iterator[Trial]:
    """Every chance that one history gives the gate to be right."""
    time_us = pd.read_csv(path).drop(columns=["commit", "date"]).to_numpy(float).T
    yield from as_recorded(time_us)
    rng, pin_rng = np.random.default_rng(seed), np.random.default_rng(seed + 1)
    for start in range(0, time_us.shape[1] - STRETCH + 1, STRETCH):
        stretch = time_us[:, start : start + STRETCH]
        stretch = stretch[np.isfinite(stretch).all(axis=1)]
        for _ in range(shuffles):
            yield from shuffled(stretch, rng)
            yield from pinned(stretch, pin_rng)


def main() -> None:
    """Prints each figure, over all the files."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--shuffles", type=int, default=20, help="of each stretch")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # of benchmarks that came later

    outcomes: dict[str, list[bool]] = defaultdict(list)
    for path in args.files:
        for figure, right in trials(path, args.shuffles, args.seed):
            outcomes[figure].append(right)
    for figure, results in sorted(outcomes.items()):
        print(f"{figure:46}{fmean(results):7.2%} of {len(results)}")


if __name__ == "__main__":
    main()
