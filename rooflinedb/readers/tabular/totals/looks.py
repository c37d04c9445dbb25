"""How much a row looks like a total, before any of its figures is added up."""

import re
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from rooflinedb.readers.tabular.table import Row, Table, cell_text, spelling
from rooflinedb.readers.tabular.totals.sums import Figures

# In digits of evidence.
TOTAL = 6  # it has no name, or one such as `attention_total`
UNUSUAL = 2  # it is written unlike the kernels, as `Gesamt` is among `gemm` and `norm`
PLAIN = -2
KERNEL = -inf  # it has a shape

_USUAL_SHARE = 2 / 3  # with a subtotal for every two kernels, they are half of the rows
_IS_CODE = re.compile(r"_|::|<|[a-z][A-Z\d]")


class Entry(NamedTuple):
    """A row, with its figures as they are written, in their columns' own units."""

    row: Row
    name: str
    figures: Figures
    looks: float

    @property
    def is_called_total(self) -> bool:
        """By that word alone. In a row without a name, any cell may hold it."""
        labels = [self.name] if self.name else map(cell_text, self.row.cells)
        return self.looks == TOTAL and any(
            re.fullmatch(r"(grand|sub)?totals?", spelling(label)) for label in labels
        )


def entries_of(table: Table, have_shapes: Sequence[bool]) -> list[Entry]:
    """An entry for each row."""
    time = "total_us" if "total_us" in table else "mean_us"
    times = [figure or 0 for figure in table.figures(time)]
    amounts = [table.figures(field) for field in ("calls", "flops", "bytes")]
    names = table.texts("op")
    words = _rare(
        [name[:1].isupper() and name[1:2].islower() for name in names],
        [" " in name for name in names],
        [not name.isascii() for name in names],
    )
    blanks = _rare(*([cell is None for cell in column] for column in amounts))
    unusual = [
        has_blank or (is_words and not _IS_CODE.search(name))
        for name, is_words, has_blank in zip(names, words, blanks, strict=True)
    ]
    if times == sorted(times, reverse=True):  # each row stands where a kernel would
        unusual[1:] = [False] * (len(times) - 1)
    looks = map(_looks, names, have_shapes, unusual)
    figures = zip(times, *amounts, strict=True)
    return list(map(Entry, table.rows, names, figures, looks))


def _rare(*traits: Sequence[bool]) -> list[bool]:
    """For each row, whether it has a trait that is not usual in this table."""
    rare = [rows for rows in traits if sum(rows) <= len(rows) * _USUAL_SHARE]
    return list(map(any, zip(*rare, [False] * len(traits[0]), strict=True)))


def _looks(name: str, has_shape: bool, is_unusual: bool) -> float:
    if has_shape:
        return KERNEL
    if not name or re.search(r"totals?\b", name.lower()):
        return TOTAL
    return UNUSUAL if is_unusual else PLAIN
