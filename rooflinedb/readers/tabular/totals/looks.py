"""How much a row looks like a total, before any of its figures is added up."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rooflinedb.readers.tabular.table import Row, Table, cell_text, spelling
from rooflinedb.readers.tabular.totals.sums import Figures

# In digits of evidence.
TOTAL = 6  # it has no name, or one such as `attention_total`
UNUSUAL = 2  # it is written unlike the kernels, as `Gesamt` is among `gemm` and `norm`
PLAIN = -2
_CODE = -3  # its name is a function's
# Added to any of these:
_LAST = 2  # it stands where a grand total does, and is longer than all other rows
_SHAPE = -4

_USUAL_SHARE = 2 / 3  # with a subtotal for every two kernels, they are half of the rows
_IS_CODE = re.compile(r"_|::|<|[a-z][A-Z\d]")
_SHAPES = ("shape", "input_dims", "k")
_SIZES = re.compile(r"[\d(\[]")  # a total may say `all` or `*` for its shape


class Entry(NamedTuple):
    """A row, with its figures as they are written, in their columns' own units."""

    row: Row
    name: str
    figures: Figures
    looks: float
    is_kernel: bool  # beyond doubt: by its shape and name

    @property
    def time(self) -> float:
        """Its figure for the time, or 0."""
        return self.figures[0] or 0

    @property
    def is_called_total(self) -> bool:
        """By that word alone. In a row without a name, any cell may hold it."""
        labels = [self.name] if self.name else map(cell_text, self.row.cells)
        return self.looks >= TOTAL and any(
            re.fullmatch(r"(grand|sub)?totals?", spelling(label)) for label in labels
        )


def may_have_totals(table: Table) -> bool:
    """A quick look: in most reports each row has a shape and a function's name."""
    names = set(table.texts("op"))
    is_shaped = len(_with_shapes(table)) == len(table.rows)
    return not is_shaped or any(_looks(name, True) > PLAIN for name in names)


def entries_of(table: Table) -> list[Entry]:
    """An entry for each row."""
    time = "total_us" if "total_us" in table else "mean_us"
    times = [figure or 0 for figure in table.figures(time)]
    amounts = [table.figures(field) for field in ("calls", "flops", "bytes")]
    names = table.texts("op")
    unusual = _with_rare_traits(
        [name[:1].isupper() and name[1:2].islower() for name in names],
        [" " in name for name in names],
        [not name.isascii() for name in names],
        *([cell is None for cell in column] for column in amounts),
    )
    if times == sorted(times, reverse=True):  # each row stands where a kernel would
        unusual &= {0}
    # In an ascending table, such as a sweep of sizes, a kernel is last and longest.
    is_longest_last = times != sorted(times) and times[-1] > max(times[:-1])
    shaped = _with_shapes(table)
    entries = []
    for index, figures in enumerate(zip(times, *amounts, strict=True)):
        name, has_shape = names[index], index in shaped
        looks = _looks(name, index in unusual) + _SHAPE * has_shape
        is_kernel = has_shape and looks < PLAIN
        looks += _LAST * (is_longest_last and index == len(times) - 1)
        entries.append(Entry(table.rows[index], name, figures, looks, is_kernel))
    return entries


def _with_rare_traits(*traits: Sequence[bool]) -> set[int]:
    """The rows that have a trait which is not usual in this table."""
    rare = (rows for rows in traits if sum(rows) <= len(rows) * _USUAL_SHARE)
    return {index for rows in rare for index, has_it in enumerate(rows) if has_it}


def _with_shapes(table: Table) -> set[int]:
    columns = map(table.cells, table.columns.keys() & _SHAPES)
    shaped = {
        index
        for cells in columns
        for index, cell in enumerate(cells)
        if _SIZES.search(str(cell))
    }
    return shaped - _summing_sizes(table)


def _summing_sizes(table: Table) -> set[int]:
    """A spreadsheet's row of sums adds up M, N and K too."""
    if len(table.rows) < 3 or not all(field in table for field in "mnk"):
        return set()
    columns = [[size or 0 for size in table.figures(field)] for field in "mnk"]
    halves = tuple(sum(sizes) / 2 for sizes in columns)
    rows = enumerate(zip(*columns, strict=True))
    return {index for index, sizes in rows if sizes == halves}


@lru_cache(maxsize=16384)  # night after night, the names are the same
def _looks(name: str, is_unusual: bool) -> float:
    if not name or re.search(r"totals?\b", name.lower()):
        return TOTAL
    if _IS_CODE.search(name):
        return _CODE
    return UNUSUAL if is_unusual else PLAIN
