"""The copy of its profile that each run keeps, as a JSON document.

The keys of that document are part of the database format. A key may be added, but
never renamed, and a document that lacks it must still load.
"""

import json
from typing import Any

from sqlalchemy import Connection, select

from rooflinedb.digests import digest
from rooflinedb.errors import RunError
from rooflinedb.records import Profile, Run
from rooflinedb.store.schema import profiles, runs
from rooflinedb.store.shared import intern


def save_profile(connection: Connection, profile: Profile) -> int:
    """The id of this version of a profile, which is stored if it is new."""
    document = _document(profile)
    key = digest(json.dumps(document, sort_keys=True), length=32)
    return intern(connection, profiles, ["document"], {key: [document]})[key]


def load_profile_of(connection: Connection, run: Run) -> Profile:
    """The profile that a run's metrics were derived from."""
    query = select(profiles.c.document).join(runs).where(runs.c.id == run.id)
    document = connection.scalar(query)
    if document is None:
        raise RunError(f"Run {run.name} was deleted meanwhile. Run the command again.")
    return _profile(document)


def _document(profile: Profile) -> dict[str, Any]:
    return {
        "name": profile.name,
        "title": profile.title,
        "bandwidth": profile.bandwidth,
        "bandwidth_kind": profile.bandwidth_kind,
        "measured_bandwidth": profile.measured_bandwidth,
        "cache_bandwidth": dict(profile.cache_bandwidth),
        "memory_gb": profile.memory_gb,
        "host_bandwidth": profile.host_bandwidth,
        "shortest_kernel_us": profile.shortest_kernel_us,
        "architecture": profile.architecture,
        "theoretical": dict(profile.theoretical),
        "measured": dict(profile.measured),
        "same_as": dict(profile.same_as),
        "sources": dict(profile.sources),
        "origin": profile.origin,
    }


def _profile(document: dict[str, Any]) -> Profile:
    return Profile(
        name=document["name"],
        title=document["title"],
        bandwidth=document["bandwidth"],
        bandwidth_kind=document["bandwidth_kind"],
        measured_bandwidth=document["measured_bandwidth"],
        cache_bandwidth=document["cache_bandwidth"],
        memory_gb=document["memory_gb"],
        host_bandwidth=document.get("host_bandwidth"),
        shortest_kernel_us=document.get("shortest_kernel_us"),
        architecture=document.get("architecture"),
        theoretical=document["theoretical"],
        measured=document["measured"],
        same_as=document["same_as"],
        sources=document["sources"],
        origin=document["origin"],
    )
