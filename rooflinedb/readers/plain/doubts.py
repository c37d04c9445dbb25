"""What a plain table leaves out or leaves open, as warnings."""

import re
from collections.abc import Iterator, Mapping
from math import isclose

from rooflinedb.analysis.opmodels.names import category
from rooflinedb.analysis.pooling import grouped
from rooflinedb.readers.tabular.table import Table, cell_text, spelling
from rooflinedb.records import Observation
from rooflinedb.text import listing, shorten

_COUNT = re.compile(r"[1-9]\d*([,.' ]\d{3})*([,.]0+)?")
# A share or a mean, which usually stands beside the time of all calls.
_BESIDE_TOTAL = re.compile(
    r"(time|total|of)*(%|percent|percentage|pct|share)(time|total|of)*"
    r"|(avg|average|mean)(time)?[mun]?s"
)


def doubts_about(table: Table, rows: list[Observation]) -> Iterator[str]:
    """Warnings about a table, from which these rows were read."""
    has_sizes = any(row.reported.gemm for row in rows)  # they give the work
    if not has_sizes and all(row.reported.flops is None for row in rows):
        yield (
            "The table gives no FLOPs, so it has no roofline. Add a column flop or "
            "gflop, with 0 for kernels that only move data; or M, N and K."
        )
    elif not has_sizes and all(row.reported.bytes is None for row in rows):
        yield (
            "The table gives no bytes, so it has no roofline. Add a column bytes, mb "
            "or gb."
        )
    if "calls" not in table and "mean_us" not in table:
        unknown = listing(table.unknown_columns)
        yield (
            "The table gives total times but no calls, so each total is taken for "
            "one call. Add a column calls if it is not."
            + (f" These columns were not used: {unknown}." if unknown else "")
        )
    lacks_calls = "calls" not in table and "total_us" not in table
    if lacks_calls and (counts := listing(_unused_counts(table))):
        yield (
            "Each row is taken for one call. If a column counts the calls, name it "
            f"calls. These were not used: {counts}."
        )
    yield from _may_be_totals(table)
    if (calls := table.columns.get("calls")) and "hit" in calls.header.lower():
        yield (
            f"Column '{calls.header}' was read as the number of calls. Name it calls "
            "if it is, or cache_hits if it counts those."
        )
    shapes = zip(table.texts("shape"), rows, strict=True)
    if unread := [shape for shape, row in shapes if shape and _is_unsized_product(row)]:
        yield (
            f"A GEMM's shape such as '{shorten(unread[0], 40)}' gives no work. Write "
            "it as MxNxK or BxMxNxK, without thousands separators."
        )
    alike = grouped(rows, lambda row: row.id).values()
    if mixed := [group[0].op for group in alike if _differ_in_work(group)]:
        yield (
            f"Rows of {listing(mixed, 3)} differ in their work, but were pooled into "
            "one kernel. A column shape keeps them apart."
        )


def doubts_about_sheets(sheets: Mapping[str, list[Observation]]) -> Iterator[str]:
    """A summary has half of all sheets' time, in fewer than half of their rows."""
    times = {
        name: sum(r.timing.total_us for r in rows) for name, rows in sheets.items()
    }
    half_us, half_rows = sum(times.values()) / 2, sum(map(len, sheets.values())) / 2
    for name, rows in sheets.items():
        if len(rows) < half_rows and isclose(times[name], half_us, rel_tol=0.005):
            yield (
                f"Counted, though it may sum up the other sheets: the sheet {name}. "
                "Delete it if it does."
            )


def _may_be_totals(table: Table) -> Iterator[str]:
    if "calls" not in table or "total_us" in table:
        return
    time = table.columns["mean_us"].header
    hints = [h for h in table.unknown_columns if _BESIDE_TOTAL.fullmatch(spelling(h))]
    if hints and "mean" not in spelling(time):
        yield (
            f"Column '{time}' was read as the time of one call, though '{hints[0]}' "
            "suggests that of all calls. Call it mean or total, with its unit."
        )


def _unused_counts(table: Table) -> Iterator[str]:
    """The unused columns that hold mostly whole numbers, whatever they are called."""
    sizes = [table.columns[size].header for size in "mnk" if size in table]
    alone = sizes if len(sizes) < 3 else []  # without M and K, `n` may be a count
    for header in dict.fromkeys([*table.unknown_columns, *alone]):
        index = table.header.index(header)
        cells = [text for row in table.rows if (text := cell_text(row.cells[index]))]
        if sum(1 for cell in cells if _COUNT.fullmatch(cell)) > len(cells) / 2:
            yield header


def _differ_in_work(rows: list[Observation]) -> bool:
    return len({(row.reported.flops, row.reported.bytes) for row in rows}) > 1


def _is_unsized_product(row: Observation) -> bool:
    is_gemm = (row.reported.category or category(row.op)).casefold() == "gemm"
    return is_gemm and not row.reported.gemm and row.reported.flops is None
