"""A row of any TraceLens kernel table, as an observation."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from rooflinedb.decimals import BLANKS
from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.rows import keep_kernels, timings
from rooflinedb.readers.tabular.table import Table, cell_text, spelling
from rooflinedb.readers.tracelens.cells import (
    canonical,
    gpu_kernel_names,
    literal,
    whole_numbers,
)
from rooflinedb.readers.tracelens.sites import call_sites
from rooflinedb.readers.tracelens.spellings import SHAPE_PARAMS, TYPE_PARAMS
from rooflinedb.records import Arguments, Gemm, Observation, Reported
from rooflinedb.records.precisions import compute_spec

_TEXTS = ("op", "category", "compute_spec", "params", *Arguments._fields)
_AMOUNTS = ("flops", "bytes", "tflops", "tb_per_s")
_SIZE = re.compile(r"(\d{1,18})(?:[.,]0*)?")


class _Description(NamedTuple):
    """What the cells of text in a row say."""

    op: str
    arguments: Arguments
    category: str
    compute_spec: str | None
    gemm: Gemm | None


def observations(table: Table, category: str = "") -> list[Observation]:
    """`category` is given for a family sheet, whose rows do not state theirs."""
    keep_kernels(table)
    if not table.rows:
        return []
    described = _descriptions(table)
    ops, arguments, categories, specs, gemms = zip(*described, strict=True)
    flops, moved, tflops, tb_per_s = (_amounts(table, f) for f in _AMOUNTS)
    categories = tuple(stated or category for stated in categories)
    no_caches = repeat(None), repeat(None)
    reported = map(
        Reported, categories, specs, gemms, flops, moved, *no_caches, tflops, tb_per_s
    )
    times = timings(table)
    launches = map(gpu_kernel_names, map(str, table.cells("gpu_kernels")))
    sites = call_sites(table, times)
    return list(map(Observation, ops, arguments, times, reported, launches, sites))


def _descriptions(table: Table) -> Iterator[_Description]:
    texts = zip(*map(table.cells, _TEXTS), strict=True)
    param_columns = [
        (spelling(header).removeprefix("param"), index)
        for index, header in enumerate(table.header)
        if header.casefold().startswith("param:")
    ]
    has_dims = "input_dims" in table
    params: tuple[tuple[str, str], ...] = ()
    for row, cells in zip(table.rows, texts, strict=True):
        if param_columns:
            params = tuple((name, cell_text(row.cells[i])) for name, i in param_columns)
        try:
            yield _description(cells, params, has_dims)
        except ValueError as problem:
            raise InputError(f"{table.where}, row {row.line}: {problem}.") from problem


def _amounts(table: Table, field: str) -> list[float | None]:
    # A call that took no measurable time makes the mean of the rates infinite.
    if field in ("tflops", "tb_per_s") and "inf" in table.cells(field):
        rows = table.rows
        return [None if row.raw(field) == "inf" else row.number(field) for row in rows]
    return table.numbers(field)


@lru_cache(maxsize=16384)  # night after night, these cells are the same
def _description(
    cells: tuple[Any, ...], params: tuple[tuple[str, str], ...], has_dims: bool
) -> _Description:
    op, category, spec, perf_params, *argument_cells = map(cell_text, cells)
    gemm = _stated_gemm(perf_params, dict(params))
    if params and not has_dims:
        arguments = _arguments_from(op, dict(params), gemm)
    else:
        arguments = Arguments(*map(canonical, argument_cells))
    known_spec = None if spec.lower() in BLANKS else compute_spec(spec) or spec
    return _Description(op, arguments, category, known_spec, gemm)


def _stated_gemm(perf_params: str, params: dict[str, str]) -> Gemm | None:
    sizes = whole_numbers(perf_params)
    sizes |= {
        name: int(found[1])
        for name, text in params.items()
        if (found := _SIZE.fullmatch(text))
    }
    if not {"m", "n", "k"} <= sizes.keys():
        return None
    return Gemm(sizes.get("b", 1), sizes["m"], sizes["n"], sizes["k"])


def _arguments_from(op: str, params: dict[str, str], gemm: Gemm | None) -> Arguments:
    """The oldest layout has only `param:` columns to tell its rows apart."""

    def stated(names: tuple[str, ...]) -> list[Any]:
        values = (literal(params.get(spelling(name), "")) for name in names)
        return [value for value in values if value is not None]

    shapes = stated(SHAPE_PARAMS) * (2 if op == "aten::copy_" else 1)
    if gemm:
        shapes = [[gemm.m, gemm.k], [gemm.k, gemm.n]]
    texts = {name: canonical(cell) for name, cell in sorted(params.items())}
    return Arguments.of(
        dims=shapes,
        types=next(iter(stated(TYPE_PARAMS)), None),
        values=[f"{name}={text}".lower() for name, text in texts.items() if text],
    )
