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
    from rooflinedb.output.documents.lists import runs_document
    from rooflinedb.store import Store
    from rooflinedb.usecases.select import Line, list_runs, scope
    from rooflinedb.usecases.series import runs_on

    settings = Settings.load(db=db)
    store = Store.of(settings)
    if branch:
        found = runs_on(store, Line(model, hardware, branch, settings.main_branch))
    else:
        found = list_runs(store, scope(model, hardware))
    Output(as_json=as_json).deliver(found, runs_document(found))
