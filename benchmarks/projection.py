"""Back-tests `project` on models that were profiled on more than one device.

    python -m benchmarks.projection history.sqlite

Each model's latest run on one device is projected to each other device that has run
the model, by its roofs alone, and is held against the kernel time measured there.
"""

import argparse
from itertools import permutations
from statistics import geometric_mean

from rooflinedb import Database
from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.compare.projection import project
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.run import RunAnalysis

PEAK_SPEC = "matrix_bf16"


def errors(source: RunAnalysis, target: RunAnalysis) -> tuple[float, float]:
    """The projection over the truth: by each kernel's roof, and by peak FLOP/s."""
    truth_us = target.run.kernel_time_us / (compare(source, target, {}).call_ratio or 1)
    by_roofs_us = project(source, target.profile, [], {}, {}).projected_us
    here, there = (side.profile.theoretical[PEAK_SPEC] for side in (source, target))
    return by_roofs_us / truth_us, source.run.kernel_time_us * here / there / truth_us


def main() -> None:
    """Prints a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    with Database(parser.parse_args().database) as database:
        latest = [cell.analysis for cell in database.matrix().cells]

    print("| Model | From | To | By each kernel's roof | By peak FLOP/s |")
    print("| --- | --- | --- | --- | --- |")
    found = []
    for model, runs in grouped(latest, lambda analysis: analysis.run.model).items():
        for source, target in permutations(runs, 2):
            found.append(errors(source, target))
            cells = " | ".join(f"{ratio - 1:+.0%}" for ratio in found[-1])
            print(
                f"| {model} | {source.run.hardware} | {target.run.hardware} | {cells} |"
            )
    factors = [
        [max(ratio, 1 / ratio) for ratio in method]
        for method in zip(*found, strict=True)
    ]
    for name, summary in (
        ("Mean factor (geometric)", geometric_mean),
        ("Largest factor", max),
    ):
        cells = " | ".join(f"{summary(method):.2f}×" for method in factors)
        print(f"| {name} | | | {cells} |")


if __name__ == "__main__":
    main()
