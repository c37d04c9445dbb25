"""`rooflinedb runs`."""

from rooflinedb.cli.options import (
    Branch,
    Db,
    Hardware,
    Json,
    Model,
)
from rooflinedb.cli.output import Output
from rooflinedb.settings import Settings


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

    from rooflinedb.output.documents.lists import runs_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.select import list_runs, scope

    where = replace(scope(model, hardware), branches=[branch] if branch else None)
    found = list_runs(Store.of(Settings.load(db=db)), where)
    Output(as_json=as_json).deliver(found, runs_document(found))
