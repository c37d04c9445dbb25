"""What a plain table leaves out or leaves open, as warnings."""

import re
from collections.abc import Iterator, Mapping
from math import isclose

from rooflinedb.analysis.opmodels.names import category
from rooflinedb.analysis.pooling import grouped
from rooflinedb.decimals import last_place
from rooflinedb.readers.plain.columns import COLUMNS
from rooflinedb.readers.plain.rates import unlike_rates
from rooflinedb.readers.tabular.table import Table, cell_text, spelling
from rooflinedb.records import Observation
from rooflinedb.text import listing, shorten

_COUNT = re.compile(r"[1-9]\d*([,.' ]\d{3})*([,.]0+)?")
_POINT_FOR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
# A share, which usually stands beside the time of all calls.
_BESIDE_TOTAL = re.compile(
    r"(time|total|of)*(%|percent|percentage|pct|share)(time|total|of)*"
    r"|ratio%"
)
_PER_CALL = re.compile("mean|avg|average|percall")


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
    if "calls" in table:
        yield from _doubts_about_calls(table)
    yield from _doubts_about_sizes(table, rows)
    yield from _pooled_though_unlike(table, rows)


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
    if _PER_CALL.search(spelling(time)):
        others = [h for h in table.unknown_columns if _is_spelling_of("mean_us", h)]
        if others and any(map(_has_one_digit, table.figures("mean_us"))):
            yield (
                f"Column '{time}' has few digits, and '{others[0]}' was not used. Call "
                "that total, with its unit, if it is the time of all calls."
            )
    elif hints:
        yield (
            f"Column '{time}' was read as the time of one call, though '{hints[0]}' "
            "suggests that of all calls. Call it mean or total, with its unit."
        )


def _has_one_digit(figure: float | None) -> bool:
    return figure is not None and figure < 10 * min(last_place(figure), 1)


def _is_spelling_of(field: str, header: str) -> bool:
    return spelling(header) in map(spelling, COLUMNS[field])


def _doubts_about_calls(table: Table) -> Iterator[str]:
    header, texts = table.columns["calls"].header, table.texts("calls")
    read = f"Column '{header}' was read as the number of calls"
    if "hit" in header.lower():
        yield f"{read}. Name it calls if it is, or cache_hits if it counts those."
    rivals = [
        f"'{other}'"
        for other, cells in _unused_columns(table)
        if _is_spelling_of("calls", other) and cells != texts
    ]
    if rivals and spelling(header) != "calls":
        yield f"{read}, and not {listing(rivals)}. Name the right one calls."
    grouped_digits = next(filter(_POINT_FOR_THOUSANDS.fullmatch, texts), None)
    if grouped_digits and table.mark == "." and not all("." in t for t in texts):
        yield (
            f"{read}, and '{grouped_digits}' as having a decimal point. Write "
            "thousands without a separator."
        )


def _doubts_about_sizes(table: Table, rows: list[Observation]) -> Iterator[str]:
    shapes = zip(table.texts("shape"), rows, strict=True)
    if unread := [shape for shape, row in shapes if shape and _is_unsized_product(row)]:
        yield (
            f"A GEMM's shape such as '{shorten(unread[0], 40)}' gives no work. Write "
            "it as MxNxK or BxMxNxK, without thousands separators."
        )
    batches = [h for h in table.unknown_columns if "batch" in spelling(h)]
    sizes_give_work = "flops" not in table and any(row.reported.gemm for row in rows)
    if sizes_give_work and batches and "batch" not in table:
        yield (
            f"Column '{batches[0]}' was not used. Name it batch if each call makes so "
            "many products of M, N and K."
        )
    else:
        yield from unlike_rates(table, rows)


def _unused_columns(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each with its cells. Sizes are unused unless M, N and K are all there."""
    unused = {header: table.header.index(header) for header in table.unknown_columns}
    if not all(size in table for size in "mnk"):
        sizes = (table.columns[size] for size in ("batch", *"mnk") if size in table)
        unused |= {column.header: column.index for column in sizes}
    for header, index in unused.items():
        yield header, [cell_text(row.cells[index]) for row in table.rows]


def _unused_counts(table: Table) -> Iterator[str]:
    """The unused columns that hold mostly whole numbers, whatever they are called."""
    for header, texts in _unused_columns(table):
        cells = [text for text in texts if text]
        if sum(1 for cell in cells if _COUNT.fullmatch(cell)) > len(cells) / 2:
            yield header


def _pooled_though_unlike(table: Table, rows: list[Observation]) -> Iterator[str]:
    """Rows of one name may be launches of one kernel, or a sweep over its sizes."""
    groups = grouped(range(len(rows)), lambda index: rows[index].id).values()
    pooled = [group for group in groups if len(group) > 1]
    if not pooled:
        return
    work = [str((row.reported.flops, row.reported.bytes)) for row in rows]
    causes, names = [], []
    for title, cells in [("their work", work), *_unused_columns(table)]:
        if mixed := [group for group in pooled if len({cells[i] for i in group}) > 1]:
            causes.append(title)
            names += [shorten(rows[group[0]].op, 40) for group in mixed]
    if causes:
        yield (
            f"Rows of {listing(dict.fromkeys(names), 3)} differ in {listing(causes)}, "
            "but were pooled into one kernel. A column shape keeps them apart."
        )


def _is_unsized_product(row: Observation) -> bool:
    is_gemm = (row.reported.category or category(row.op)).casefold() == "gemm"
    return is_gemm and not row.reported.gemm and row.reported.flops is None
