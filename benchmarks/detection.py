"""Scores step detection and the gate on simulated histories, beside a flat rule.

Run as `python -m benchmarks.detection`.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchmarks.histories import SIZES_PCT, History, invent_history
from rooflinedb.analysis.detection import Floats, Timings, find_steps, replay

FLAT_RULE_PCT = 5
SETTLING_RUNS = 15  # the gate is scored from this run on

Place = tuple[int | None, int]  # a kernel, or None for all, and a run


@dataclass(frozen=True)
class Answers:
    """Where a method found steps in hindsight, and where it failed the gate."""

    steps: set[Place]
    failures: set[Place]


def ask_rooflinedb(timings: Timings) -> Answers:
    """What `changes` and `check --replay` say."""
    return Answers(
        steps={(step.kernel, step.run) for step in find_steps(timings)},
        failures={
            (alarm.kernel, run)
            for run, judgement in enumerate(replay(timings))
            for alarm in judgement.alarms
            if alarm.state == "regression"
        },
    )


def ask_flat_rule(timings: Timings) -> Answers:
    """Holds each kernel against the night before."""
    pct = 100 * (timings.typical_us[:, 1:] / timings.typical_us[:, :-1] - 1)

    def beyond(change: Floats) -> set[Place]:
        return {(k, run + 1) for k, run in np.argwhere(change > FLAT_RULE_PCT).tolist()}

    return Answers(steps=beyond(np.abs(pct)), failures=beyond(pct))


METHODS: dict[str, Callable[[Timings], Answers]] = {
    "rooflinedb": ask_rooflinedb,
    f"flat {FLAT_RULE_PCT}% rule": ask_flat_rule,
}


def trials(history: History, answers: Answers) -> Iterator[tuple[str, bool]]:
    """Each chance that a method had to be right, by figure, and whether it was."""
    unmatched = set(answers.steps)
    for step in history.planted:
        near = unmatched & {(step.kernel, step.run + off) for off in (-1, 0, 1)}
        yield "Planted steps found", bool(near)
        if near:
            unmatched.remove(near.pop())
            yield "Reported steps that are real", True
    for _ in unmatched:
        yield "Reported steps that are real", False

    rises = [step for step in history.planted if step.pct > 0]
    risen: dict[int | None, int] = {step.kernel: step.run for step in rises}
    wrong = {run for k, run in answers.failures if run < risen.get(k, run + 1)}
    scored = range(SETTLING_RUNS, history.timings.runs)
    for run in scored:
        yield "Nights without a false failure", run not in wrong
    for step in rises:
        if step.run in scored[:-1]:
            soon = {(step.kernel, step.run), (step.kernel, step.run + 1)}
            yield _caught(step.pct), bool(soon & answers.failures)


def _caught(pct: int) -> str:
    return f"+{pct}% steps failing by their second night"


FIGURES = (
    "Planted steps found",
    "Reported steps that are real",
    "Nights without a false failure",
    *map(_caught, SIZES_PCT),
)


def main() -> None:
    """Prints each figure for each method."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=40)
    parser.add_argument("--kernels", type=int, default=250)
    parser.add_argument("--runs", type=int, default=80)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--autocorrelation",
        type=float,
        default=0.0,
        help="correlation of a kernel's noise from one run to the next",
    )
    args = parser.parse_args()

    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for seed in range(args.seed, args.seed + args.histories):
        history = invent_history(seed, args.kernels, args.runs, args.autocorrelation)
        for method, ask in METHODS.items():
            for figure, right in trials(history, ask(history.timings)):
                outcomes[figure, method].append(right)

    print(f"{'':42}", *(f"{method:>16}" for method in METHODS))
    for figure in FIGURES:
        results = (outcomes[figure, method] for method in METHODS)
        cells = (f"{fmean(r):.1%} of {len(r)}" if r else "-" for r in results)
        print(f"{figure:42}", *(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main()
