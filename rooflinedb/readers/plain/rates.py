"""Rates, and how to tell them from work, as people call both `tflops`."""

from collections.abc import Iterator, Sequence
from math import isclose, prod
from statistics import median

from rooflinedb.errors import InputError
from rooflinedb.readers.tabular.table import Row, Table, spelling
from rooflinedb.records import Observation, Timing

# Several times the rate of any device. A rate that is read as work often gives more.
_IMPOSSIBLE_TFLOPS = 25_000


def amount_from_rate(row: Row, field: str, timing: Timing) -> float | None:
    """The FLOPs or bytes of one call, at the rate in this column."""
    rate = row.figure(field)
    if rate is None or not timing.total_us:
        return None
    return rate * row.table.factor(field) * timing.mean_us / 1e6


def unlike_rates(table: Table, rows: Sequence[Observation]) -> Iterator[str]:
    """A warning if a GEMM's stated rate is far from the one that its sizes give."""
    for row, found in zip(table.rows, rows, strict=True):
        gemm = found.reported.gemm if found.reported.flops is None else None
        stated = gemm and amount_from_rate(row, "flops_per_s", found.timing)
        if gemm and stated and not isclose(stated, 2 * prod(gemm), rel_tol=0.25):
            yield (
                f"The rate in row {row.line} means {stated / (2 * prod(gemm)):.3g} "
                "times the work of its sizes, which were used. If a column holds the "
                "batch, name it batch."
            )
            return


def check_work(table: Table, rows: Sequence[Observation]) -> None:
    """FLOPs in the plural get a warning, or a refusal if the figures show a rate."""
    rows = [row for row in rows if row.reported.flops and row.timing.total_us]
    header = table.columns["flops"].header if rows and "flops" in table else ""
    if not spelling(header).endswith("s"):
        return
    unit = spelling(header).removesuffix("s")
    advice = f"Name it {unit} if it is the work of one call, or {unit}/s if a rate."
    if proof := _proof_of_rate(rows):
        raise InputError(
            f"{table.where}: column '{header}' looks like a rate: {proof}. {advice}"
        )
    table.notes.append(f"Column '{header}' was read as work, not a rate. {advice}")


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
