"""Tells a column of rates from one of work, as people call both `tflops`."""

from collections.abc import Sequence
from math import isclose, prod
from statistics import median

from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.table import Table, spelling
from rooflinedb.records import Observation

# Several times the rate of any device. A rate that is read as work often gives more.
_IMPOSSIBLE_TFLOPS = 25_000


def check_work(table: Table, rows: Sequence[Observation]) -> None:
    """Refuses a column of FLOPs in the plural whose figures show it to be a rate."""
    rows = [row for row in rows if row.reported.flops and row.timing.total_us]
    header = table.columns["flops"].header if rows else ""
    if not spelling(header).endswith("s"):
        return
    advice = (
        "Multiply a rate by the seconds of one call, and name the column "
        f"{spelling(header).removesuffix('s')}."
    )
    if proof := _proof_of_rate(rows):
        raise InputError(
            f"{table.where}: column '{header}' must hold the work of one call, but "
            f"looks like a rate: {proof}. {advice}"
        )
    # FLOPs are counted, while FLOPS by custom means FLOP/s.
    if spelling(header) == "tflops" or "FLOPS" in header:
        table.notes.append(
            f"Column '{header}' was read as the work of one call, not a rate. {advice}"
        )


def _proof_of_rate(rows: Sequence[Observation]) -> str | None:
    products = [row for row in rows if _sizes(row)]
    if sum(map(_is_rate_of_product, products)) > len(products) / 2:
        return "it is 2·M·N·K divided by the time"
    tflops = (
        median((row.reported.flops or 0) / row.timing.mean_us for row in rows) / 1e6
    )
    if tflops > _IMPOSSIBLE_TFLOPS:
        return f"as work it would mean {tflops:,.0f} TFLOP/s"
    return None


def _is_rate_of_product(row: Observation) -> bool:
    stated, work = row.reported.flops or 0, 2 * prod(_sizes(row))
    rate = work / (row.timing.mean_us / 1e6)
    return isclose(stated, rate, rel_tol=0.1) and not isclose(stated, work, rel_tol=0.1)


def _sizes(row: Observation) -> Sequence[int]:
    """Those of a product, also under a name such as `sgemm` that gives no category."""
    shapes = row.arguments.tensors if "gemm" in row.op.lower() else ()
    return row.reported.gemm or next((s for s in shapes if len(s) == 3), ())
