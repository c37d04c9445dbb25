"""`rooflinedb demo`."""

from pathlib import Path
from typing import Annotated

from rooflinedb.cli.options import (
    Json,
    UnusedDb,
    argument,
)
from rooflinedb.cli.output import Output, print_json, progress, say


def demo(
    folder: Annotated[
        Path, argument("DIR", "A new or empty folder; else rooflinedb-demo.")
    ] = Path("rooflinedb-demo"),
    as_json: Json = False,
    db: UnusedDb = None,
) -> None:
    """Try everything on simulated nightly reports.

    The demo has its own database in DIR, and never touches yours.

    \b
    rooflinedb demo
    """
    from rooflinedb.output.documents.verdicts import check_document
    from rooflinedb.usecases.demo import run_demo

    done = run_demo(folder, progress)
    paths = {
        "database": done.database,
        "comparison": done.comparison,
        "workbook": done.workbook,
        "site": done.index,
    }
    if as_json:
        print_json({name: str(path) for name, path in paths.items()})
        return
    say("Simulated three weeks of nightly runs. The gate finds the planted regression:")
    say("")
    Output().deliver(done.check, check_document(done.check))
    say("")
    say(f"Try: rooflinedb changes --model sim-vit --hardware h100 --db {done.database}")
    say(f"Comparison: {done.comparison} and {done.workbook}")
    say(f"Site: {done.index.resolve().as_uri()}")
