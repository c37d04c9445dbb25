"""Which ceilings a run gets, and when they deserve a second look."""

from collections.abc import Iterator
from dataclasses import replace

from rooflinedb.analysis.diagnosis.warnings import FAR_UNDER
from rooflinedb.errors import InputError
from rooflinedb.formatting import percent
from rooflinedb.hardware import built_in_name, hardware_name, load_profile
from rooflinedb.records import Profile, Report
from rooflinedb.store import Store
from rooflinedb.store.profiles import load_profile_of
from rooflinedb.store.runs import Where, find_runs
from rooflinedb.usecases.devices import contradictions, profile_of_device

# The built-in profile of each whole device that rocprofiler-compute names.
_DATA_SHEETS = {
    "mi200-104cu": "mi210",
    "mi200-110cu": "mi250x-gcd",
    "mi210-104cu": "mi210",
    "mi250-104cu": "mi210",
    "mi250x-110cu": "mi250x-gcd",
    "mi300a-228cu": "mi300a",
    "mi300x-304cu": "mi300x",
    "mi325x-304cu": "mi325x",
    "mi350-256cu": "mi350x",
    "mi350x-256cu": "mi350x",
    "mi355-256cu": "mi355x",
    "mi355x-256cu": "mi355x",
}


def find_profile(store: Store, name: str) -> Profile:
    """A built-in profile or a file; else that of the latest run on such hardware."""
    try:
        return load_profile(name)
    except InputError:
        where = Where(hardware=hardware_name(name))
        if store.exists():
            with store.reading() as connection:
                for run in find_runs(connection, where, last=1):
                    return load_profile_of(connection, run)
        raise


def profile_for(report: Report, given: Profile | None) -> Profile:
    """The user's profile; else the one that the report measured or names."""
    measured = report.profile
    if measured and (
        given is None or given.origin is None and given.name == measured.name
    ):
        return measured
    if given is None and report.device:
        return profile_of_device(report)
    if given is None:
        lack = (
            "has no roofline.csv with an HBM bandwidth and a compute ceiling"
            if report.machine
            else "does not say what it ran on"
        )
        raise InputError(
            f"{report.source} {lack}. Name the device with --hardware; `rooflinedb "
            "profiles` lists the built-in ones."
        )
    return with_caches(given, measured)


def with_caches(profile: Profile, measured: Profile | None) -> Profile:
    """The user's profile, with the cache roofs that were measured beside a report."""
    if measured is None:
        return profile
    return replace(
        profile, cache_bandwidth={**measured.cache_bandwidth, **profile.cache_bandwidth}
    )


def wrong_device(report: Report, profile: Profile) -> Iterator[str]:
    """Warns if the report names another device than the profile's."""
    if report.device:
        yield from contradictions(report.device, profile)
    elif len({report.architecture, profile.architecture} - {None}) > 1:
        yield (
            f"It ran on an {report.architecture} GPU, but {profile.name} is "
            f"{profile.architecture}. Is that the right --hardware?"
        )
    # Workloads name a generation, such as MI200, where profiles name a product.
    # An MI300A always has its own name.
    machine = report.machine or ""
    generation = "mi300a" if machine.startswith("mi300a") else machine[:3]
    if (
        generation.startswith("mi")
        and built_in_name(profile.name)
        and not profile.name.startswith(generation)
    ):
        yield (
            f"It ran on {report.machine}, but is held against {profile.name}. Is that "
            "the right --hardware?"
        )


def low_ceilings(report: Report, profile: Profile) -> Iterator[str]:
    """Doubts a workload's measured ceilings if they are far under the data sheet's."""
    if profile is not report.profile or profile.name not in _DATA_SHEETS:
        return
    sheet = load_profile(_DATA_SHEETS[profile.name])
    used = {row.reported.compute_spec for row in report.observations}
    figures = {"memory bandwidth": (profile.bandwidth, sheet.bandwidth)} | {
        f"{spec} ceiling": (rate, sheet.theoretical.get(spec, 0))
        for spec, rate in profile.measured.items()
        if spec in used
    }
    for name, (measured, peak) in figures.items():
        if measured < FAR_UNDER * peak:
            yield (
                f"The {name} in roofline.csv is only {percent(100 * measured / peak)} "
                "of the data sheet's, which flatters every efficiency under it. "
                f"Measure it again on an idle GPU, or use --hardware {sheet.name}."
            )


def outdated(stored: Profile, given: Profile) -> Iterator[str]:
    """Warns that a stored run does not take a profile's new ceilings by itself."""
    if stored.ceilings != given.ceilings:
        yield (
            "The run keeps the ceilings that it was stored with, which differ from "
            "this profile's. `rooflinedb recompute --hardware` applies it."
        )
