"""A row of any TraceLens kernel table, as a measurement."""

from rooflinedb.analysis import ops, work
from rooflinedb.readers.limits import MAX_NESTING, too_deep
from rooflinedb.readers.numbers import BLANKS
from rooflinedb.readers.rows import kernel_rows, timing
from rooflinedb.readers.table import Row, Table, cell_text, spelling
from rooflinedb.readers.tracelens.cells import (
    canonical,
    gpu_kernel_names,
    whole_numbers,
)
from rooflinedb.readers.tracelens.spellings import SHAPE_PARAMS, TYPE_PARAMS
from rooflinedb.records import Gemm, Measurement
from rooflinedb.records.shapes import as_text, compute_spec

_ARGUMENTS = ("input_dims", "input_types", "input_strides", "concrete_inputs")

Arguments = dict[str, str | None]


def measurements(table: Table, category: str | None = None) -> list[Measurement]:
    """`category` is given for a family sheet, whose rows do not state theirs."""
    params = {
        spelling(header).removeprefix("param"): index
        for index, header in enumerate(table.header)
        if header.casefold().startswith("param:")
    }
    return [
        _measurement(
            row, {name: cell_text(row.cells[i]) for name, i in params.items()}, category
        )
        for row in kernel_rows(table)
    ]


def _measurement(row: Row, params: dict[str, str], category: str | None) -> Measurement:
    op = row.text("op")
    category = row.text("category") or category or ops.category(op)
    arguments = {field: _argument(row, field) for field in _ARGUMENTS}
    gemm = work.gemm_of(op, arguments["input_dims"]) or _stated_gemm(row, params)
    if params and "input_dims" not in row.table:
        arguments = _arguments_from(op, params, gemm)
    spec = row.text("compute_spec")
    measured = Measurement(
        op=op,
        category=category,
        gemm=gemm,
        gpu_kernels=gpu_kernel_names(str(row.raw("gpu_kernels"))),
        compute_spec=None if spec.lower() in BLANKS else compute_spec(spec) or spec,
        flops=row.number("flops"),
        bytes=row.number("bytes"),
        tflops=_rate(row, "tflops"),
        tb_per_s=_rate(row, "tb_per_s"),
        **arguments,  # type: ignore[arg-type]
        **timing(row),
    )
    return work.with_spec(work.corrected(measured))


def _argument(row: Row, field: str) -> str | None:
    text = canonical(str(row.raw(field)))
    if text and too_deep(text):
        row.fail(field, f"brackets are nested past the limit of {MAX_NESTING}")
    return text


def _rate(row: Row, field: str) -> float | None:
    # A call that took no measurable time makes the mean of the rates infinite.
    return None if str(row.raw(field)).strip() == "inf" else row.number(field)


def _stated_gemm(row: Row, params: dict[str, str]) -> Gemm | None:
    sizes = whole_numbers(str(row.raw("params")) + str(params).replace("': '", "': "))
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
