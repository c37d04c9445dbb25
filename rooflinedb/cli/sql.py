"""`rooflinedb sql`."""

from typing import Annotated

from rooflinedb.cli.options import (
    Csv,
    Db,
    Json,
    argument,
)
from rooflinedb.cli.output import Output, print_json
from rooflinedb.settings import Settings


def sql(
    query: Annotated[str, argument("QUERY", "One SELECT.")],
    csv: Csv = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Run a read-only query over the documented views.

    The views are kernel_metrics, run_metrics, run_tags and collective_metrics.

    \b
    rooflinedb sql "select op, sum(total_us) from kernel_metrics group by op"
    """
    from rooflinedb.output.documents.lists import query_document
    from rooflinedb.output.render.csv import csv_text
    from rooflinedb.store import Store
    from rooflinedb.usecases.query import run_sql

    names, rows = run_sql(Store.of(Settings.load(db=db)), query)
    if as_json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    elif csv:
        print(csv_text(names, rows), end="")
    else:
        Output().deliver(rows, query_document(names, rows))
