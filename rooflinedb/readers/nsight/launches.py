"""The launches in a CSV file of Nsight Compute, long or wide, with their metrics."""

import re
import sys
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rooflinedb.decimals import decimal_mark, parse_number
from rooflinedb.errors import InputError
from rooflinedb.readers.nsight.metrics import DEVICE_NAME, is_used
from rooflinedb.readers.profilers.tables import Header
from rooflinedb.text import shorten

_PREFIXES = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
_PREFIXES |= {"m": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9}
_UNIT = re.compile(
    f"([{''.join(_PREFIXES)}]?)"
    r"(s|second|[hH]z|bytes?|B|cycles?|inst|thread|sectors?|warp|%|1|)"
)
# Counted in whole numbers, so that in 13.312 or 13,312 the mark separates thousands.
_WHOLE_UNITS = ("ns", "nsecond", "byte", "inst", "")
# Times, bytes and rates come in any of several units, so none can be assumed.
_SCALED = re.compile("duration|bytes|per_second|frequency", re.IGNORECASE)
_MOST_SAMPLES = 10_000


@dataclass
class Launch:
    """One run of a kernel. Its metrics are in seconds, bytes and counts."""

    kernel: str
    capability: str  # such as 7.0; empty where the export does not say
    device: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)


class _Cell(NamedTuple):
    launch: Launch
    line: int
    metric: str
    unit: str
    text: str


class _Row(NamedTuple):
    launch: Launch
    line: int
    cells: list[str]
    units: list[str] | None  # the row of them that the wide layout has


def read_launches(header: Header) -> list[Launch]:
    """Each launch once, with the metrics that we use."""
    launches: dict[Hashable, Launch] = {}
    layout = _wide_cells if header.index("Metric Name") is None else _long_cells
    used, samples = [], set[str]()
    for cell in layout(header, _rows(header, launches)):
        if len(samples) < _MOST_SAMPLES and cell.unit:
            samples.add(cell.text)  # any metric may show which decimal mark is in use
        if cell.metric == DEVICE_NAME:
            cell.launch.device = cell.text
        elif is_used(cell.metric, cell.unit):
            used.append(cell)
    mark = decimal_mark(samples)
    for cell in used:
        try:
            value = _value(cell, mark)
        except ValueError as problem:
            raise InputError(
                f"{header.path}, row {cell.line}, metric '{cell.metric}': "
                f"'{shorten(cell.text, 40)}' {problem}."
            ) from problem
        if value is not None:
            cell.launch.metrics.setdefault(cell.metric, value)
    return list(launches.values())


def _rows(header: Header, launches: dict[Hashable, Launch]) -> Iterator[_Row]:
    """The rows that belong to a launch. Adds each new launch to `launches`."""
    columns = [header.index(name) for name in ("ID", "Kernel Name", "CC", "Process ID")]
    units, in_body = None, False
    headers = 1  # where exports were joined, the IDs start again below each header
    for line, cells in header.rows():
        number, kernel, capability, process = [_at(cells, index) for index in columns]
        if number[:1].isdigit() and kernel:
            key = headers, process, number, kernel
            if key not in launches:
                launches[key] = Launch(sys.intern(kernel), capability)
            yield _Row(launches[key], line, cells, units)
            in_body = True
        elif cells == header.names:
            units, in_body, headers = None, False, headers + 1
        elif any(cells) and not (in_body or number or kernel):
            if units not in (None, cells):
                raise InputError(
                    f"{header.path}, row {line} is a second row of units. Keep only "
                    "the one that ncu wrote."
                )
            units = cells


def _long_cells(header: Header, rows: Iterable[_Row]) -> Iterator[_Cell]:
    columns = [header.index(f"Metric {part}") for part in ("Name", "Unit", "Value")]
    for launch, line, cells, _ in rows:
        yield _Cell(launch, line, *[_at(cells, index) for index in columns])


def _wide_cells(header: Header, rows: Iterable[_Row]) -> Iterator[_Cell]:
    # There may be thousands of columns. One launch's are enough of a sample.
    columns = [
        (index, name.lower() if "__" in name else name)  # a metric, or its label
        for index, name in enumerate(header.names)
    ]
    used = [
        (i, name) for i, name in columns if name == DEVICE_NAME or is_used(name, "")
    ]
    for launch, line, cells, units in rows:
        if units is None:
            raise InputError(
                f"{header.path} lacks the row of units below its header. Export it "
                "again with `ncu --csv --page raw`."
            )
        for index, name in columns:
            yield _Cell(launch, line, name, _at(units, index), _at(cells, index))
        columns = used


def _at(row: list[str], index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


def _value(cell: _Cell, mark: str | None) -> float | None:
    if mark is None and cell.unit in _WHOLE_UNITS:
        mark = "," if re.search(r"\.\d{3}$", cell.text) else "."
    # Metrics that failed to be collected read `n/a`, `(!) n/a` or `no data`.
    if cell.text.startswith("(!)") or cell.text == "no data":
        return None
    value = parse_number(cell.text, mark)
    if value is None:
        return None
    if not 0 <= value < 1e30:
        raise ValueError("is out of range")
    if not cell.unit and _SCALED.search(cell.metric):
        raise ValueError("has no unit")
    return value * _scale(cell.unit)


@lru_cache(maxsize=256)
def _scale(unit: str) -> float:
    """From `Gbyte/s`, `cycle/usecond` and the like, to seconds, bytes and counts."""
    top, _, bottom = unit.strip().partition("/")
    above, below = _UNIT.fullmatch(top), _UNIT.fullmatch(bottom)
    if not (above and below):
        raise ValueError(f"is in the unknown unit '{shorten(unit, 40)}'")
    return _PREFIXES[above[1]] / _PREFIXES[below[1]]
