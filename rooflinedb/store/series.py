"""The few numbers per kernel that history and detection need, as arrays."""

import numpy as np
from sqlalchemy import Connection, bindparam, case, func, select

from rooflinedb.analysis.detection import Floats
from rooflinedb.analysis.series.tracks import BOUND_CODES, Night
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.store.schema import measurements

_column = measurements.c
_NIGHT = (
    select(
        _column.kernel_id,
        _column.traits_id,
        case(BOUND_CODES, value=_column.bound_type, else_=0),
        _column.calls,
        _column.total_us,
        func.coalesce(_column.median_us, _column.total_us / _column.calls),
        _column.std_us,
    )
    .where(_column.run_id == bindparam("run_id"))
    .order_by(_column.kernel_id)
)


def load_night(connection: Connection, run: Run) -> Night:
    """One run's kernels as arrays."""
    rows = connection.execute(_NIGHT, {"run_id": run.id}).all()
    if not rows:
        raise RunError(f"Run {run.name} was deleted meanwhile. Run the command again.")
    columns = list(zip(*rows, strict=True))
    ids, traits, bounds = (np.array(column, dtype=np.int32) for column in columns[:3])
    return Night(ids, traits, bounds, *(np.array(c, dtype=float) for c in columns[3:]))


def load_efficiencies(connection: Connection, run: Run) -> Floats:
    """Each kernel's efficiency in the order of the run's night; NaN where unknown."""
    query = _NIGHT.with_only_columns(_column.efficiency_pct)
    values = connection.scalars(query, {"run_id": run.id}).all()
    if not values:
        raise RunError(f"Run {run.name} was deleted meanwhile. Run the command again.")
    return np.array(values, dtype=float)
