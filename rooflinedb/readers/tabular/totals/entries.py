"""Each row's figures, and how much it looks like a total before they are added up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rooflinedb.readers.tabular.table import Row, Table, cell_text, spelling
from rooflinedb.readers.tabular.totals.sums import Figures

# Looks, in digits of evidence.
LABELLED = 8  # it has no name, or one such as `attention_total`
UNUSUAL = 4  # it is written unlike the rest, as `Gesamt` is among `gemm` and `norm`
PLAIN = 0
CODE = -0.5  # its name is a function's
_SHAPE = PLAIN - UNUSUAL  # is added to any of these

_RARE = 2 / 3  # of the rows: with a subtotal for each kernel, totals are over half
_TOTAL = re.compile("(grand|sub)?totals?")
_SIZES = re.compile(r"[\d(\[]")
_AMOUNTS = ("flops", "bytes", "m", "n", "k")


@dataclass(eq=False, slots=True)
class Entry:
    """A row, with its figures as they are written, in their columns' own units."""

    row: Row
    name: str
    figures: Figures
    looks: float

    @property
    def time(self) -> float:
        """The first of its figures."""
        return self.figures[0] or 0

    @property
    def may_be_total(self) -> bool:
        """All rows may, but for those with a shape and a kernel's name."""
        return self.looks >= CODE

    @property
    def is_called_total(self) -> bool:
        """By that word alone. Without a name, any of its cells may hold it."""
        if self.looks != LABELLED:
            return False
        return any(map(_is_heading, [self.name] if self.name else self.row.cells))


def entries_of(table: Table) -> list[Entry]:
    """An entry for each row."""
    time = "total_us" if "total_us" in table else "mean_us"
    times = [figure or 0 for figure in table.figures(time)]
    amounts = [table.figures(f) for f in ("calls", *table.columns.keys() & _AMOUNTS)]
    names = table.texts("op")
    unusual = _with_rare_traits(
        [name[:1].isupper() and name[1:2].islower() for name in names],
        [" " in name for name in names],
        [not name.isascii() for name in names],
        *([figure is None for figure in column] for column in amounts),
    )
    if times == sorted(times, reverse=True):  # a total can then only be the top row
        unusual &= {0}
    shapes = table.cells("shape" if "shape" in table else "input_dims")
    looks = [
        _looks(name, index in unusual) + _SHAPE * _has_sizes(shape)
        for index, (name, shape) in enumerate(zip(names, shapes, strict=True))
    ]
    figures = zip(times, *amounts, strict=True)
    return list(map(Entry, table.rows, names, figures, looks))


def _with_rare_traits(*traits: Sequence[bool]) -> set[int]:
    rare = (rows for rows in traits if sum(rows) <= len(rows) * _RARE)
    return {index for rows in rare for index, has_it in enumerate(rows) if has_it}


@lru_cache(maxsize=16384)  # night after night, the names are the same
def _looks(name: str, is_unusual: bool) -> float:
    if not name or re.search(r"totals?\b", name.lower()):
        return LABELLED
    if re.search(r"_|::|<|[a-z][A-Z\d]", name):
        return CODE
    return UNUSUAL if is_unusual else PLAIN


def _has_sizes(shape: object) -> bool:
    """A total may say `all` or `*` for its shape."""
    return _SIZES.search(str(shape)) is not None


def _is_heading(cell: object) -> bool:
    """In lower case, `total` may be a function."""
    text = cell_text(cell)
    return not text.islower() and _TOTAL.fullmatch(spelling(text)) is not None
