"""The family sheets, where older layouts and JAX reports keep FLOPs and bytes."""

import re
from collections.abc import Iterator, Sequence

from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.readers.tabular import Book
from rooflinedb.readers.tabular.headers import find_table, has_table
from rooflinedb.readers.tabular.table import spelling
from rooflinedb.readers.tracelens.kernels import observations
from rooflinedb.readers.tracelens.sheets import REQUIRED, named
from rooflinedb.readers.tracelens.spellings import FAMILY_SHEETS, SIGNATURES
from rooflinedb.records import Observation, Reported

_COLUMNS = (*REQUIRED, "family", "flops")
_CATEGORIES = {spelling(sheet): name for sheet, name in FAMILY_SHEETS.items()}
_BACKWARD = re.compile("backward|bwd", re.IGNORECASE)
_MULTIPLIES = re.compile(
    "cijk|nvjet|gemm|mma|conv(?!er)|winograd|fmha|attn", re.IGNORECASE
)


def family_rows(book: Book) -> list[Observation]:
    """From every sheet with a family's columns. A sheet's copy adds nothing."""
    rows: dict[str, Observation] = {}
    for sheet in sorted(book.names, key=lambda s: (spelling(s) not in _CATEGORIES, s)):
        if table := find_table(book, sheet, SIGNATURES, _COLUMNS):
            found = observations(table, _CATEGORIES.get(spelling(sheet), sheet))
            if "bwd" in spelling(sheet):
                found = list(map(_backward, found))
            if _is_from_jax(book, sheet):  # its rows are GPU kernels
                found = list(map(_with_direction, _work_once(pool(found))))
            rows = {row.id: row for row in pool(found)} | rows
    return list(rows.values())


def damaged_families(book: Book) -> list[str]:
    """A warning for each sheet that has a family's name, but not its columns."""
    return [
        f"The sheet {sheet} lacks a family's columns, so its kernels have no roofline."
        for sheet in named(book, FAMILY_SHEETS)
        if not has_table(book, sheet, SIGNATURES, _COLUMNS)
    ]


def _is_from_jax(book: Book, sheet: str) -> bool:
    """A renamed sheet is known by the report's sheets about XLA."""
    has_xla = any("xla" in re.split(r"[\W_]", name.casefold()) for name in book.names)
    return has_xla or sheet.casefold().startswith("op_")


def _backward(row: Observation) -> Observation:
    """Backward sheets list a row under its forward op's name and arguments."""
    if _BACKWARD.search(family(row.op)):
        return row
    return row._replace(op=f"{row.op}_backward")


def _with_direction(row: Observation) -> Observation:
    """One sheet holds both passes of attention, which only their names tell apart."""
    if row.reported.category == "SDPA_fwd" and _BACKWARD.search(row.op):
        return row._replace(reported=row.reported._replace(category="SDPA_bwd"))
    return row


def _work_once(rows: Sequence[Observation]) -> Iterator[Observation]:
    """Each GPU kernel of an op is listed with the op's whole work, but one does it.

    The others prepare or finish, as Im3d2Col does. A second kernel that multiplies,
    and takes about as long, belongs to another op of the same shape.
    """
    for kernels in grouped(rows, lambda r: (r.arguments, r.reported.flops)).values():
        multiplying = list(filter(_multiplies, kernels)) or [max(kernels, key=_time)]
        working = {
            row.id
            for alike in grouped(multiplying, lambda row: row.timing.calls).values()
            for row in alike
            if _time(row) >= max(map(_time, alike)) / 2
        }
        for row in kernels:
            no_work = Reported(row.reported.category)
            yield row if row.id in working else row._replace(reported=no_work)


def _time(row: Observation) -> float:
    return row.timing.total_us


def _multiplies(row: Observation) -> bool:
    return _MULTIPLIES.search(row.op) is not None
