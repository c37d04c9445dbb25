"""The family sheets, where older layouts and JAX reports keep FLOPs and bytes."""

import re

from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import pool
from rooflinedb.readers.tabular import Book
from rooflinedb.readers.tabular.headers import find_table, has_table
from rooflinedb.readers.tabular.table import spelling
from rooflinedb.readers.tracelens.jax import is_from_jax, with_true_work
from rooflinedb.readers.tracelens.kernels import observations
from rooflinedb.readers.tracelens.sheets import REQUIRED, named
from rooflinedb.readers.tracelens.spellings import FAMILY_SHEETS, SIGNATURES
from rooflinedb.records import Observation

_COLUMNS = (*REQUIRED, "family", "flops")
_CATEGORIES = {spelling(sheet): name for sheet, name in FAMILY_SHEETS.items()}
_BACKWARD = re.compile("backward|bwd", re.IGNORECASE)


def family_rows(book: Book, notes: list[str]) -> list[Observation]:
    """From every sheet with a family's columns. A sheet's copy adds nothing."""
    rows: dict[str, Observation] = {}
    for sheet in sorted(book.names, key=lambda s: (spelling(s) not in _CATEGORIES, s)):
        if table := find_table(book, sheet, SIGNATURES, _COLUMNS):
            found = observations(table, _CATEGORIES.get(spelling(sheet), sheet))
            if "bwd" in spelling(sheet):
                found = list(map(_backward, found))
            if is_from_jax(book, sheet):
                found = list(map(_with_direction, with_true_work(table, found, notes)))
            rows = {row.id: row for row in pool(found)} | rows
    return list(rows.values())


def damaged_families(book: Book) -> list[str]:
    """A warning for each sheet that has a family's name, but not its columns."""
    return [
        f"The sheet {sheet} lacks a family's columns, so its kernels have no roofline."
        for sheet in named(book, FAMILY_SHEETS)
        if not has_table(book, sheet, SIGNATURES, _COLUMNS)
    ]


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
