"""`rooflinedb alias`."""

from typing import Annotated

import typer

from rooflinedb.cli.options import (
    Db,
    Json,
    argument,
    option,
)
from rooflinedb.cli.output import Output, warn
from rooflinedb.settings import Settings


def alias(
    old: Annotated[
        str | None,
        argument("OLD", "An op's earlier name. Without it, list the aliases."),
    ] = None,
    new: Annotated[str | None, argument("NEW", "Its name now.")] = None,
    undo: Annotated[bool, option("--undo", "Forget OLD's alias.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Declare an op's new name, for comparisons and history.

    \b
    rooflinedb alias my_attention_v1 my_attention_v2
    """
    declares = old and new and not undo
    forgets = old and undo and not new
    if (old or new or undo) and not (declares or forgets):
        raise typer.BadParameter("give OLD and NEW, or OLD and --undo.")
    from rooflinedb.output.documents.lists import aliases_document
    from rooflinedb.store import Store
    from rooflinedb.usecases import edit

    store = Store.of(Settings.load(db=db))
    if old:
        edit.set_alias(store, old, None if undo else new)
    for op in filter(None, (old, new) if declares else ()):
        if not edit.is_stored_op(store, op):
            warn(f"No run has an op called '{op}'. Is it spelt right?")
    known = edit.aliases(store)
    Output(as_json=as_json).deliver(known, aliases_document(known))
