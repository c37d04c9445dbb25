"""`rooflinedb accept`."""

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


def accept(
    run: RunArgument,
    reason: Reason = "",
    undo: Undo = False,
    model: Model = None,
    hardware: Hardware = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Make a run's level the new normal for the gate.

    \b
    rooflinedb accept 4f2a9c1 --reason "accumulates in FP32 now"
    """
    annotate("accepted", run, None if undo else reason, model, hardware, as_json, db)
