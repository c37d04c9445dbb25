"""The few numbers per kernel that history and detection need, as arrays."""

from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, bindparam, case, select

from rooflinedb.analysis.detection import Floats
from rooflinedb.analysis.series.tracks import BOUND_CODES, Night, States
from rooflinedb.errors import RunError
from rooflinedb.records import Run
from rooflinedb.store.schema import measurements

_column = measurements.c
_TIMES = (
    select(
        _column.kernel_id,
        _column.calls,
        _column.total_us,
        _column.median_us,
    )
    .where(_column.run_id == bindparam("run_id"))
    .order_by(_column.kernel_id)
)
_STATES = _TIMES.with_only_columns(
    _column.traits_id,
    case(BOUND_CODES, value=_column.bound_type, else_=0),
    _column.efficiency_pct,
)


def load_night(connection: Connection, run: Run) -> Night:
    """The times of one run's kernels."""
    ids, *times = _columns(connection, _TIMES, run)
    return Night(ids.astype(np.int32), *times)


def load_states(connection: Connection, run: Run) -> States:
    """What else may change about one run's kernels, in the order of its night."""
    traits, bounds, efficiency_pct = _columns(connection, _STATES, run)
    return States(traits.astype(np.int32), bounds.astype(np.int32), efficiency_pct)


def _columns(connection: Connection, query: Select[Any], run: Run) -> Floats:
    """[column, kernel], with NaN for NULL."""
    rows = connection.execute(query, {"run_id": run.id}).all()
    if not rows:
        raise RunError(f"Run {run.name} was deleted meanwhile. Run the command again.")
    values = np.array(list(chain.from_iterable(rows)), dtype=float)
    return values.reshape(len(rows), -1).T
