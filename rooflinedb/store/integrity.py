"""What the database engine can say about a file's health, without loading a run."""

from sqlalchemy import Connection, func, inspect, select

from rooflinedb.store import schema
from rooflinedb.store.query import VIEWS


def structural_faults(connection: Connection) -> list[str]:
    """Missing tables, damaged pages and rows that point nowhere, as sentences."""
    found = inspect(connection)
    views, tables = found.get_view_names(), found.get_table_names()
    faults = [f"The view {view} is missing." for view in VIEWS if view not in views]
    faults += [
        f"The table {table} is missing."
        for table in schema.metadata.tables
        if table not in tables
    ]
    if connection.dialect.name == "sqlite":  # a server enforces these as it writes
        checked = connection.exec_driver_sql("PRAGMA integrity_check(20)").scalars()
        faults += [f"The file is damaged: {line}" for line in checked if line != "ok"]
        orphans = connection.exec_driver_sql("PRAGMA foreign_key_check")
        broken = sorted({(row[0], row[2]) for row in orphans})
        faults += [
            f"Rows of {child} point to missing {parent}." for child, parent in broken
        ]
    return faults


def unbalanced_runs(connection: Connection) -> dict[int, str]:
    """Labels by id, of the runs whose kernels do not add up to their count and time."""
    runs, kernels = schema.runs.c, schema.measurements.c
    missing_us = runs.kernel_time_us - func.coalesce(func.sum(kernels.total_us), 0)
    query = (
        select(runs.id, runs.label)
        .outerjoin_from(schema.runs, schema.measurements)
        .group_by(runs.id)
        .having(
            (func.count(kernels.run_id) != runs.kernel_count)
            | (func.abs(missing_us) > 1e-9 * runs.kernel_time_us)
        )
    )
    return {row.id: row.label for row in connection.execute(query)}
