"""What the database engine itself can say about a file's health."""

from sqlalchemy import Connection, inspect

from rooflinedb.store.query import VIEWS


def structural_faults(connection: Connection) -> list[str]:
    """Missing views, damaged pages and rows that point nowhere, as sentences."""
    present = inspect(connection).get_view_names()
    faults = [f"The view {view} is missing." for view in VIEWS if view not in present]
    if connection.dialect.name == "sqlite":  # a server enforces these as it writes
        checked = connection.exec_driver_sql("PRAGMA integrity_check(20)").scalars()
        faults += [f"The file is damaged: {line}" for line in checked if line != "ok"]
        orphans = connection.exec_driver_sql("PRAGMA foreign_key_check")
        broken = sorted({(row[0], row[2]) for row in orphans})
        faults += [
            f"Rows of {child} point to missing {parent}." for child, parent in broken
        ]
    return faults
