"""Gives the older tables of time the FLOPs that only their family sheets have.

The table of time decides how much time there is. A family row only lends its model,
since families miss some ops and list others twice, as wrapper and as inner op.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from math import isclose

from rooflinedb.analysis.opmodels.names import family, operands
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import time_of
from rooflinedb.records import Measurement
from rooflinedb.records.shapes import tensors

# A wrapper's time may include a bias add or a copy, but not more than this share.
_WRAPPER_EXTRA = 0.25

_KEYS: tuple[Callable[[Measurement], Hashable], ...] = (
    lambda row: row.id,
    lambda row: (row.op, row.input_dims, row.input_types, row.input_strides),
)


def join(
    timed: Sequence[Measurement], models: Sequence[Measurement]
) -> list[Measurement]:
    """Both must be pooled already."""
    models = [model for model in models if model.total_us]  # else it ran on the CPU
    if any(row.input_dims for row in timed):
        return _by_arguments(timed, models)
    return _by_name(timed, models)


def _by_arguments(
    timed: Sequence[Measurement], models: Sequence[Measurement]
) -> list[Measurement]:
    waiting = {row.id: row for row in timed}
    joined, used = [], set()
    for key in _KEYS:
        lenders = grouped(models, key)
        for row in list(waiting.values()):
            if len(found := lenders.get(key(row), [])) == 1:
                joined.append(_lend(found[0], waiting.pop(row.id)))
                used.add(found[0].id)

    by_calls = grouped(waiting.values(), lambda row: row.calls)
    for model in sorted(models, key=lambda row: (-row.total_us, row.id)):
        if model.id in used:
            continue
        inner = [
            r
            for r in by_calls.get(model.calls, [])
            if r.id in waiting and _wraps(model, r)
        ]
        if inner:
            row = min(
                inner,
                key=lambda r: (not _holds(r, model), abs(r.total_us - model.total_us)),
            )
            joined.append(_lend(model, waiting.pop(row.id)))
        elif _is_memcpy(model):
            joined.append(model)
    return [*joined, *waiting.values()]


def _wraps(model: Measurement, row: Measurement) -> bool:
    if family(model.op) == family(row.op) and _holds(row, model):
        return True
    if _is_memcpy(model) or not _could_contain(model.total_us, row.total_us):
        return False
    if model.gpu_kernels and row.gpu_kernels:
        return set(row.gpu_kernels) <= set(model.gpu_kernels)
    return isclose(model.total_us, row.total_us, rel_tol=1e-6)


def _holds(row: Measurement, model: Measurement) -> bool:
    """Whether the row has the model's operands among its arguments."""
    shapes = {tuple(sorted(shape)) for shape in tensors(row.input_dims)}
    wanted = operands(model) or [
        tuple(sorted(s)) for s in tensors(model.input_dims)[:2]
    ]
    return bool(wanted) and shapes >= set(wanted)


def _could_contain(wrapper_us: float, inner_us: float) -> bool:
    return (1 - _WRAPPER_EXTRA) * wrapper_us <= inner_us <= 1.0001 * wrapper_us


def _is_memcpy(model: Measurement) -> bool:
    """Before 2025-10, a copy that is only a memcpy is in no table of time."""
    return model.op == "aten::copy_" and all(
        "Memcpy" in name for name in model.gpu_kernels
    )


def _lend(model: Measurement, row: Measurement) -> Measurement:
    same_time = isclose(model.mean_us, row.mean_us, rel_tol=1e-6)
    return replace(
        row,
        category=model.category,
        gemm=row.gemm or model.gemm,
        gpu_kernels=row.gpu_kernels or (model.gpu_kernels if same_time else ()),
        compute_spec=model.compute_spec,
        flops=model.flops,
        bytes=model.bytes,
        tflops=model.tflops if same_time else None,
        tb_per_s=model.tb_per_s if same_time else None,
        reported_flops=model.reported_flops,
        reported_bytes=model.reported_bytes,
        flags=model.flags,
    )


def _by_name(
    timed: Sequence[Measurement], models: Sequence[Measurement]
) -> list[Measurement]:
    """The family rows become the kernels; what they leave of an op stays one row."""
    waiting = {row.op: row for row in timed}
    joined: list[Measurement] = []
    by_op = grouped(models, lambda row: row.op)
    # Ops under their own name go first, so that their wrappers find nothing left.
    for op in sorted(by_op, key=lambda op: (op not in waiting, op)):
        # An op that calls its own overload is listed twice, with the very same time.
        rows = list(
            {(r.input_dims, r.calls, r.total_us): r for r in by_op[op]}.values()
        )
        whole = waiting.get(op) or _inner_op(rows, list(waiting.values()))
        has_memcpy = any(map(_is_memcpy, rows))
        if whole is None:
            joined += filter(_is_memcpy, rows)
            continue
        del waiting[whole.op]
        calls = whole.calls - sum(row.calls for row in rows)
        rest_us = whole.total_us - time_of(rows)
        if calls > 0 and rest_us > 0:
            waiting[whole.op] = Measurement(
                op=whole.op, category=rows[0].category, calls=calls, total_us=rest_us
            )
        elif time_of(rows) and not (has_memcpy and rest_us < 0):
            rows = [_scaled(row, whole.total_us / time_of(rows)) for row in rows]
        joined += rows
    return [*joined, *waiting.values()]


def _inner_op(
    rows: Sequence[Measurement], timed: Sequence[Measurement]
) -> Measurement | None:
    calls, wrapper_us = sum(row.calls for row in rows), time_of(rows)
    kin = [
        row
        for row in timed
        if family(row.op) == family(rows[0].op) and not rows[0].gemm
    ]
    if not kin and not any(map(_is_memcpy, rows)):
        kin = [
            r
            for r in timed
            if r.calls == calls and isclose(r.total_us, wrapper_us, rel_tol=1e-4)
        ]
    kin = [row for row in kin if row.total_us >= (1 - _WRAPPER_EXTRA) * wrapper_us]
    return min(kin, key=lambda row: abs(row.total_us - wrapper_us), default=None)


def _scaled(row: Measurement, by: float) -> Measurement:
    if isclose(by, 1, rel_tol=1e-6):
        return row
    times = ("total_us", "median_us", "std_us", "min_us", "max_us")
    scaled = {name: us * by for name in times if (us := getattr(row, name)) is not None}
    return replace(row, tflops=None, tb_per_s=None, **scaled)
