"""`rooflinedb profiles`."""

from typing import Annotated

from rooflinedb.cli.options import (
    Json,
    UnusedDb,
    argument,
)
from rooflinedb.cli.output import Output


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
    from rooflinedb.output.documents.lists import profile_document, profiles_document

    if name:
        profile = load_profile(name)
        Output(as_json=as_json).deliver(profile, profile_document(profile))
    else:
        found = built_in_profiles()
        Output(as_json=as_json).deliver(found, profiles_document(found))
