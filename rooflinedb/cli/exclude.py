"""`rooflinedb exclude`."""

from rooflinedb.cli.options import (
    Db,
    Hardware,
    Json,
    Model,
    Reason,
    RunArgument,
    Undo,
)
from rooflinedb.cli.run_edits import annotate


def exclude(
    run: RunArgument,
    reason: Reason = "",
    undo: Undo = False,
    model: Model = None,
    hardware: Hardware = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Have the gate ignore a disturbed run.

    \b
    rooflinedb exclude llama@mi300x:latest --reason "shared node"
    """
    annotate("excluded", run, None if undo else reason, model, hardware, as_json, db)
