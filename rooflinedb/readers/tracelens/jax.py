"""The family sheets of a JAX report, whose rows are GPU kernels and not ops."""

import re
from collections.abc import Iterator, Sequence

from rooflinedb.analysis.opmodels.products import convolution_pass
from rooflinedb.analysis.opmodels.tensors import UNFIT, Call
from rooflinedb.analysis.pooling import grouped, pool
from rooflinedb.readers.tabular import Book
from rooflinedb.readers.tabular.table import Row, Table
from rooflinedb.readers.tracelens.cells import literal
from rooflinedb.records import Observation, Reported

_MULTIPLIES = re.compile(
    "cijk|nvjet|gemm|mma|conv(?!er)|winograd|fmha|attn", re.IGNORECASE
)
_RECOUNTED = (
    "TraceLens leaves the input channels out of a JAX convolution's FLOPs. Its work "
    "was counted again from the shapes, or is unknown where they do not settle it."
)


def is_from_jax(book: Book, sheet: str) -> bool:
    """A renamed sheet is known by the report's sheets about XLA."""
    has_xla = any("xla" in re.split(r"[\W_]", name.casefold()) for name in book.names)
    return has_xla or sheet.casefold().startswith("op_")


def with_true_work(
    table: Table, rows: Sequence[Observation], notes: list[str]
) -> list[Observation]:
    """A sheet's rows, with the work of each op counted in full and only once."""
    recounted = list(map(_recounted, table.rows, rows))
    if recounted != rows and _RECOUNTED not in notes:
        notes.append(_RECOUNTED)
    return list(_work_once(pool(recounted)))


def _recounted(cells: Row, row: Observation) -> Observation:
    """TraceLens takes a convolution's window, such as 3×3, for all of its filters."""
    window, output = (literal(cells.text(field)) for field in ("window", "output"))
    if not (type(window) is type(output) is list and len(window) < len(output)):
        return row
    reported = Reported(row.reported.category, row.reported.compute_spec)
    try:
        cost = convolution_pass(Call(row.arguments.all), tuple(output), tuple(window))
    except UNFIT:
        return row._replace(reported=reported)
    work = reported._replace(flops=cost.flops, bytes=float(cost.bytes))
    return row._replace(reported=work)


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
