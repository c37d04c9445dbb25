"""Users' own SQL."""

from rooflinedb.store import Store
from rooflinedb.store.query import Rows, run_query


def run_sql(store: Store, sql: str) -> Rows:
    """The column names and rows of one read-only query."""
    with store.reading() as connection:
        return run_query(connection, sql)
