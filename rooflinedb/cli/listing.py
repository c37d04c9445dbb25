"""`runs`, `profiles` and `sql`."""

from typing import Annotated

from rooflinedb.cli.options import (
    Branch,
    Csv,
    Db,
    Hardware,
    Json,
    Model,
    UnusedDb,
    argument,
)
from rooflinedb.cli.output import Output, print_json


def runs(
    model: Model = None,
    hardware: Hardware = None,
    branch: Branch = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List runs, oldest first.

    \b
    rooflinedb runs --model llama
    """
    from dataclasses import replace

    from rooflinedb.reports.documents.lists import runs_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.select import list_runs, scope

    where = replace(scope(model, hardware), branches=[branch] if branch else None)
    found = list_runs(Store(db), where)
    Output(as_json=as_json).deliver(found, runs_document(found))


def profiles(
    name: Annotated[
        str | None, argument("NAME", "A profile's name, alias or file.")
    ] = None,
    as_json: Json = False,
    db: UnusedDb = None,
) -> None:
    """List the built-in hardware profiles, or show one with its sources.

    \b
    rooflinedb profiles h100
    """
    from rooflinedb.hardware import built_in_profiles, load_profile
    from rooflinedb.reports.documents.lists import profile_document, profiles_document

    if name:
        profile = load_profile(name)
        Output(as_json=as_json).deliver(profile, profile_document(profile))
    else:
        found = built_in_profiles()
        Output(as_json=as_json).deliver(found, profiles_document(found))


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
    from rooflinedb.reports.documents.lists import query_document
    from rooflinedb.reports.render.csv import csv_text
    from rooflinedb.store import Store
    from rooflinedb.usecases import maintain

    names, rows = maintain.query(Store(db), query)
    if as_json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    elif csv:
        print(csv_text(names, rows), end="")
    else:
        Output().deliver(rows, query_document(names, rows))
