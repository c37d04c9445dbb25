"""A row of any TraceLens kernel table, as a measurement."""

import re
from functools import lru_cache
from typing import Any

from rooflinedb.analysis.opmodels import names, work
from rooflinedb.readers.tabular.limits import MAX_NESTING, too_deep
from rooflinedb.readers.tabular.numbers import BLANKS
from rooflinedb.readers.tabular.rows import kernel_rows, timings
from rooflinedb.readers.tabular.table import Row, Table, cell_text, spelling
from rooflinedb.readers.tracelens.cells import (
    canonical,
    gpu_kernel_names,
    whole_numbers,
)
from rooflinedb.readers.tracelens.spellings import SHAPE_PARAMS, TYPE_PARAMS
from rooflinedb.records import Gemm, Measurement
from rooflinedb.records.shapes import as_text, compute_spec

_ARGUMENTS = ("input_dims", "input_types", "input_strides", "concrete_inputs")

_TEXTS = ("op", "category", "compute_spec", "params", *_ARGUMENTS)
_AMOUNTS = ("flops", "bytes", "tflops", "tb_per_s")
_SIZE = re.compile(r"(\d{1,18})(?:[.,]0*)?")

Arguments = dict[str, str | None]


class _TooDeep(Exception):
    """Names the field whose brackets pass the limit."""


def measurements(table: Table, category: str | None = None) -> list[Measurement]:
    """`category` is given for a family sheet, whose rows do not state theirs."""
    rows = kernel_rows(table)
    texts = zip(*(table.cells(field, rows) for field in _TEXTS), strict=True)
    amounts = zip(*(_amounts(table, field, rows) for field in _AMOUNTS), strict=True)
    param_columns = [
        (spelling(header).removeprefix("param"), index)
        for index, header in enumerate(table.header)
        if header.casefold().startswith("param:")
    ]
    has_dims = "input_dims" in table
    found = []
    for row, cells, values, timing in zip(
        rows, texts, amounts, timings(table, rows), strict=True
    ):
        params = tuple([(name, cell_text(row.cells[i])) for name, i in param_columns])
        try:
            described = _description(cells, params, category, has_dims)
        except _TooDeep as error:
            row.fail(str(error), f"brackets are nested past the limit of {MAX_NESTING}")
        fields = described | timing
        fields.update(zip(_AMOUNTS, values, strict=True))
        if launches := row.raw("gpu_kernels"):
            fields["gpu_kernels"] = gpu_kernel_names(str(launches))
        found.append(work.with_spec(work.corrected(Measurement.of(fields))))
    return found


def _amounts(table: Table, field: str, rows: list[Row]) -> list[float | None]:
    # A call that took no measurable time makes the mean of the rates infinite.
    if field in ("tflops", "tb_per_s") and "inf" in table.cells(field, rows):
        return [None if row.raw(field) == "inf" else row.number(field) for row in rows]
    return table.numbers(field, rows)


@lru_cache(maxsize=16384)  # night after night, these cells are the same
def _description(
    cells: tuple[Any, ...],
    params: tuple[tuple[str, str], ...],
    category: str | None,
    has_dims: bool,
) -> dict[str, Any]:
    op, stated_category, spec, perf_params, *given = map(cell_text, cells)
    arguments = dict(zip(_ARGUMENTS, map(canonical, given), strict=True))
    for field, text in arguments.items():
        if text and too_deep(text):
            raise _TooDeep(field)
    gemm = work.gemm_of(op, arguments["input_dims"]) or _stated_gemm(
        perf_params, dict(params)
    )
    if params and not has_dims:
        arguments = _arguments_from(op, dict(params), gemm)
    return {
        "op": op,
        "category": stated_category or category or names.category(op),
        "gemm": gemm,
        "compute_spec": None if spec.lower() in BLANKS else compute_spec(spec) or spec,
        **arguments,
    }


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
    stated = [canonical(params.get(spelling(name), "")) for name in SHAPE_PARAMS]
    shapes = [shape for shape in stated if shape] * (2 if op == "aten::copy_" else 1)
    if gemm:
        shapes = [as_text([gemm.m, gemm.k]), as_text([gemm.k, gemm.n])]
    types = (canonical(params.get(spelling(name), "")) for name in TYPE_PARAMS)
    values = [
        f"{name}={canonical(value) or ''}".lower()
        for name, value in sorted(params.items())
    ]
    return {
        "input_dims": f"[{','.join(shapes)}]" if shapes else None,
        "input_types": next(filter(None, types), None),
        "concrete_inputs": as_text(
            [value for value in values if not value.endswith("=")]
        ),
    }
