"""Gives the older tables of time the FLOPs that only their family sheets have.

The table of time decides how much time there is. A family row only lends its model,
since families miss some ops and list others twice, as wrapper and as inner op.
"""

from collections.abc import Callable, Hashable, Sequence
from math import fsum, isclose

from rooflinedb.analysis.opmodels.names import family, operands
from rooflinedb.analysis.pooling import grouped
from rooflinedb.records import Arguments, Observation, Reported, Timing

# A wrapper's time may include a bias add or a copy, but not more than this share.
_WRAPPER_EXTRA = 0.25

_KEYS: tuple[Callable[[Observation], Hashable], ...] = (
    lambda row: row.id,
    lambda row: (
        row.op,
        row.arguments.input_dims,
        row.arguments.input_types,
        row.arguments.input_strides,
    ),
)


def kernel_time(rows: Sequence[Observation]) -> float:
    """The time of all rows, in µs."""
    return fsum(row.timing.total_us for row in rows)


def join(
    timed: Sequence[Observation], models: Sequence[Observation]
) -> list[Observation]:
    """The timed rows, with the work of their models. Both must be pooled already."""
    # A row without GPU time ran on the CPU.
    models = [model for model in models if model.timing.total_us]
    if any(row.arguments.input_dims for row in timed):
        return _by_arguments(timed, models)
    return _by_name(timed, models)


def _by_arguments(
    timed: Sequence[Observation], models: Sequence[Observation]
) -> list[Observation]:
    waiting = {row.id: row for row in timed}
    joined, used = [], set()
    for key in _KEYS:
        lenders = grouped(models, key)
        for row in list(waiting.values()):
            if len(found := lenders.get(key(row), [])) == 1:
                joined.append(_lend(found[0], waiting.pop(row.id)))
                used.add(found[0].id)

    by_calls = grouped(waiting.values(), lambda row: row.timing.calls)
    for model in sorted(models, key=lambda row: (-row.timing.total_us, row.id)):
        if model.id in used:
            continue
        inner = [
            r
            for r in by_calls.get(model.timing.calls, [])
            if r.id in waiting and _wraps(model, r)
        ]
        if inner:
            row = min(
                inner,
                key=lambda r: (
                    not _holds(r, model),
                    abs(r.timing.total_us - model.timing.total_us),
                ),
            )
            joined.append(_lend(model, waiting.pop(row.id)))
        elif _is_memcpy(model):
            joined.append(model)
    return [*joined, *waiting.values()]


def _wraps(model: Observation, row: Observation) -> bool:
    if family(model.op) == family(row.op) and _holds(row, model):
        return True
    if _is_memcpy(model) or not _could_contain(
        model.timing.total_us, row.timing.total_us
    ):
        return False
    if model.gpu_kernels and row.gpu_kernels:
        return set(row.gpu_kernels) <= set(model.gpu_kernels)
    return isclose(model.timing.total_us, row.timing.total_us, rel_tol=1e-6)


def _holds(row: Observation, model: Observation) -> bool:
    """Whether the row has the model's operands among its arguments."""
    shapes = {tuple(sorted(shape)) for shape in row.arguments.tensors}
    wanted = operands(model) or [tuple(sorted(s)) for s in model.arguments.tensors[:2]]
    return bool(wanted) and shapes >= set(wanted)


def _could_contain(wrapper_us: float, inner_us: float) -> bool:
    return (1 - _WRAPPER_EXTRA) * wrapper_us <= inner_us <= 1.0001 * wrapper_us


def _is_memcpy(model: Observation) -> bool:
    """Before 2025-10, a copy that is only a memcpy is in no table of time."""
    return model.op == "aten::copy_" and all(
        "Memcpy" in name for name in model.gpu_kernels
    )


def _lend(model: Observation, row: Observation) -> Observation:
    lent = model.retimed(row.timing).reported
    same_time = isclose(model.timing.mean_us, row.timing.mean_us, rel_tol=1e-6)
    return row._replace(
        reported=lent._replace(gemm=row.reported.gemm or lent.gemm),
        gpu_kernels=row.gpu_kernels or (model.gpu_kernels if same_time else ()),
    )


def _by_name(
    timed: Sequence[Observation], models: Sequence[Observation]
) -> list[Observation]:
    """The family rows become the kernels; what they leave of an op stays one row."""
    waiting = {row.op: row for row in timed}
    joined: list[Observation] = []
    by_op = grouped(models, lambda row: row.op)
    # Ops under their own name go first, so that their wrappers find nothing left.
    for op in sorted(by_op, key=lambda op: (op not in waiting, op)):
        # An op that calls its own overload is listed twice, with the very same time.
        rows = list(
            {
                (r.arguments.input_dims, r.timing.calls, r.timing.total_us): r
                for r in by_op[op]
            }.values()
        )
        whole = waiting.get(op) or _inner_op(rows, list(waiting.values()))
        has_memcpy = any(map(_is_memcpy, rows))
        if whole is None:
            joined += filter(_is_memcpy, rows)
            continue
        del waiting[whole.op]
        calls = whole.timing.calls - sum(row.timing.calls for row in rows)
        rest_us = whole.timing.total_us - kernel_time(rows)
        if calls > 0 and rest_us > 0:
            waiting[whole.op] = Observation(
                whole.op,
                Arguments(),
                Timing(calls, rest_us),
                Reported(rows[0].reported.category),
            )
        elif kernel_time(rows) and not (has_memcpy and rest_us < 0):
            rows = [
                scaled(row, whole.timing.total_us / kernel_time(rows)) for row in rows
            ]
        joined += rows
    return [*joined, *waiting.values()]


def _inner_op(
    rows: Sequence[Observation], timed: Sequence[Observation]
) -> Observation | None:
    calls, wrapper_us = sum(row.timing.calls for row in rows), kernel_time(rows)
    kin = [
        row
        for row in timed
        if family(row.op) == family(rows[0].op) and not rows[0].reported.gemm
    ]
    if not kin and not any(map(_is_memcpy, rows)):
        kin = [
            r
            for r in timed
            if r.timing.calls == calls
            and isclose(r.timing.total_us, wrapper_us, rel_tol=1e-4)
        ]
    kin = [
        row for row in kin if row.timing.total_us >= (1 - _WRAPPER_EXTRA) * wrapper_us
    ]
    return min(kin, key=lambda row: abs(row.timing.total_us - wrapper_us), default=None)


def scaled(row: Observation, by: float) -> Observation:
    """With all of its times multiplied."""
    if isclose(by, 1, rel_tol=1e-6):
        return row
    calls, total_us, *spread = row.timing
    others = [None if us is None else us * by for us in spread]
    sites = tuple(site._replace(total_us=site.total_us * by) for site in row.sites)
    return row.retimed(Timing(calls, total_us * by, *others))._replace(sites=sites)
