"""Scores how well total rows are told from kernels.

Run as `python -m benchmarks.totals REPORT...`. The kernels and their times are drawn
from these reports; the tables around them are simulated. See docs/inputs.md.
"""

import argparse
import csv
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rooflinedb.analysis.pooling import grouped
from rooflinedb.readers import read_report

Statistic = Callable[[list[float]], float]

OUTCOMES = ("Right", "Right, but in doubt", "Wrong, with a warning", "Wrong in silence")
WORDS = [
    *("qkv", "proj", "fc1", "fc2", "softmax", "gelu", "relu"),
    *("norm", "embed", "conv", "pool", "add", "copy", "loss"),
]


class Row(NamedTuple):
    """A kernel, or a summary of some."""

    name: str
    time: float
    calls: float
    category: str | None = None  # None for a summary


class Labels(NamedTuple):
    """What one author calls summaries. `{}` stands for a category."""

    total: str
    subtotal: str
    mean: str


LABELS = [
    Labels("Total", "Subtotal", "Average"),
    Labels("Grand Total", "{} Total", "Mean"),
    Labels("Overall", "{}", "Avg"),
    Labels("SUM", "Sum {}", "AVERAGE"),
    Labels("all", "all {}", "mean"),
    Labels("Gesamt", "Zwischensumme", "Mittelwert"),
    Labels("合计", "小计", "平均"),
    Labels("Итого", "{} Итог", "Среднее"),
]


def summary(name: str, rows: Sequence[Row], of: Statistic = math.fsum) -> Row:
    """A row with this statistic of each column."""
    calls = of([row.calls for row in rows])
    return Row(name, of([row.time for row in rows]), calls)


def groups(rows: Sequence[Row], labels: Labels) -> Iterator[tuple[list[Row], Row]]:
    """The rows of each category, and their subtotal."""
    for category, group in grouped(rows, attrgetter("category")).items():
        yield group, summary(labels.subtotal.format(category), group)


def tables_of(rows: list[Row], labels: Labels) -> dict[str, list[Row]]:
    """These kernels in each layout."""
    total, mean = summary(labels.total, rows), summary(labels.mean, rows, fmean)
    parts = list(groups(rows, labels))
    below = [row for group, subtotal in parts for row in (*group, subtotal)]
    above = [row for group, subtotal in parts for row in (subtotal, *group)]
    categories = [
        summary(f"{labels.total} {group[0].category}", group) for group, _ in parts
    ]
    others: dict[str, Statistic] = {
        "Geomean": geometric_mean,
        "Median": median,
        "Min": min,
        "Max": max,
    }
    footer = [summary(name, rows, of) for name, of in others.items()]
    first, subtotal = parts[0]
    rest = [row for group, _ in parts[1:] for row in group]
    return {
        "No total": rows,
        "No total, and four equal layers": rows[:4] * 4,
        "No total, and round times": [_rounded(row) for row in rows],
        "A total below": [*rows, total],
        "A total above": [total, *rows],
        "A total, sorted in by name": sorted([*rows, total], key=attrgetter("name")),
        "Subtotals below their groups": below,
        "The same, and a total": [*below, total],
        "A pivot table": [*above, total],
        "Totals of categories at the end": [*rows, *categories, total],
        "One subtotal, and a geometric mean": [*first, subtotal, *rest, footer[0]],
        "A mean below": [*rows, mean],
        "A total and five statistics": [*rows, total, mean, *footer],
    }


def _rounded(row: Row) -> Row:
    return row._replace(time=float(f"{row.time:.1g}"))


def draw(dice: Random, report: Sequence[Row]) -> list[Row]:
    """Some of a report's kernels, named and ordered in one of the usual ways."""
    rows = dice.sample(report, min(dice.choice([3, 5, 8, 14, 40]), len(report)))
    if len(rows) <= len(WORDS) and dice.random() < 2 / 3:
        case = dice.choice([str.lower, str.capitalize])
        names = map(case, dice.sample(WORDS, len(rows)))
        rows = [row._replace(name=name) for row, name in zip(rows, names, strict=True)]
    if dice.random() < 1 / 2:
        rows.sort(key=lambda row: -row.time)
    return rows


def outcome(path: Path, table: Sequence[Row], dice: Random) -> str:
    """Saves the table with few or many digits, and reads it back."""
    places, has_calls = dice.choice([0, 1, 3]), dice.random() < 1 / 2
    lines = [["name", "total_us", "calls"][: 2 + has_calls]]
    for row in table:
        cells = [row.name, f"{row.time:.{places}f}", f"{row.calls:.6g}"]
        lines.append(cells[: 2 + has_calls])
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(lines)
    report = read_report(path)
    read_us = sum(row.timing.total_us for row in report.observations)
    true_us = sum(round(row.time, places) for row in table if row.category)

    def warns(start: str) -> bool:
        return any(note.startswith(start) for note in report.notes)

    if math.isclose(read_us, true_us):
        return OUTCOMES[warns("Counted")]
    warning = "Counted" if read_us > true_us else "Left out"
    return OUTCOMES[2 if warns(warning) else 3]


def kernels_in(path: Path) -> list[Row]:
    """Those that take a microsecond or more."""
    return [
        Row(row.op[:60], row.timing.total_us, row.timing.calls, row.reported.category)
        for row in read_report(path).observations
        if row.timing.total_us >= 1 and row.reported.category
    ]


def main() -> None:
    """Prints a Markdown table of outcomes by layout."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--tables", type=int, default=1000, help="for each layout")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    reports = [rows for rows in map(kernels_in, options.reports) if len(rows) >= 3]
    dice, counts = Random(options.seed), Counter[tuple[str, str]]()
    with TemporaryDirectory() as folder:
        for number in range(options.tables):
            rows = draw(dice, dice.choice(reports))
            tables = tables_of(rows, dice.choice(LABELS))
            for index, (layout, table) in enumerate(tables.items()):
                path = Path(folder, f"{number}-{index}.csv")
                counts[layout, outcome(path, table, dice)] += 1
    print(f"| Layout | {' | '.join(OUTCOMES)} |\n|{' --- |' * 5}")
    for layout in tables:
        print(f"| {layout} | {' | '.join(str(counts[layout, o]) for o in OUTCOMES)} |")


if __name__ == "__main__":
    main()
