"""The three files that describe a device: ours, roofline_analyzer's and TraceLens's."""

from pathlib import Path

from rooflinedb.hardware.sections import Section
from rooflinedb.records import ANY_SPEC, Profile
from rooflinedb.records.precisions import compute_spec

_KINDS = ("theoretical", "measured")
_CACHES = {"l2_bandwidth": "l2", "l1_bandwidth": "l1"}
_MEMORY = ("memory_bandwidth", "memory_size", *_CACHES)
_NAMES = ("name", "title", "aliases")


def read_profile(path: Path) -> Profile:
    section = Section.read(path)
    if "accelerator" in section:
        return from_analyzer(section)
    if "mem_bw_gbps" in section or "max_achievable_tflops" in section:
        return _from_tracelens(section)
    return _from_own(section)


def from_analyzer(section: Section) -> Profile:
    device = section.table("accelerator")
    name = device.text("name", section.path.stem)
    peak = device.number("max_compute_teraflops")
    achievable = device.number("max_achievable_teraflops")
    return Profile(
        name=name,
        title=name,
        bandwidth=device.number("max_memory_bandwidth"),
        theoretical={ANY_SPEC: peak},
        measured={ANY_SPEC: achievable},
    )


def _from_tracelens(section: Section) -> Profile:
    table = section.table("max_achievable_tflops")
    rates = {
        compute_spec(key) or key: table.number(key, zero_allowed=True)
        for key in table.values
        if key in table
    }
    if not any(rates.values()):
        section.fail(
            "max_achievable_tflops", "needs a rate for at least one compute spec"
        )
    name = section.text("name", section.path.stem)
    size = (
        section.number("memory_gb", zero_allowed=True) if "memory_gb" in section else 0
    )
    return Profile(
        name=name,
        title=name,
        bandwidth=section.number("mem_bw_gbps") / 1e3,
        bandwidth_kind="measured",  # these files hold no data-sheet figures
        memory_gb=size or None,
        measured={spec: rate for spec, rate in rates.items() if rate},
    )


def _from_own(section: Section) -> Profile:
    figures: dict[str, dict[str, float]] = {kind: {} for kind in _KINDS}
    same_as, sources = {}, {}
    for key in (key for key in section.values if key not in _NAMES):
        quantity = key if key in (*_MEMORY, ANY_SPEC) else compute_spec(key)
        if quantity is None:
            if not isinstance(section.values[key], dict):
                continue  # someone's own remark
            section.fail(
                key, "is neither memory_bandwidth nor a spec such as matrix_bf16"
            )
        table = section.table(key)
        kinds = [kind for kind in _KINDS if kind in table]
        if strays := sorted(
            table.values.keys() - {*_KINDS, "same_as", "source", "note"}
        ):
            table.fail(strays[0], "is unknown; write theoretical, measured or same_as")
        if "same_as" in table and not kinds:
            same_as[quantity] = compute_spec(table.text("same_as")) or table.text(
                "same_as"
            )
        elif not kinds:
            section.fail(key, "needs a theoretical or a measured figure")
        for kind in kinds:
            figures[kind][quantity], source = _figure(table, kind)
            if source:
                sources[f"{quantity} {kind}"] = source

    theoretical, measured = figures.values()
    rated, tested = (
        {k: found.pop(k, None) for k in _MEMORY} for found in figures.values()
    )
    bandwidth = rated["memory_bandwidth"] or tested["memory_bandwidth"]
    if not bandwidth:
        section.fail(
            "memory_bandwidth", "is missing; add it with `theoretical = <TB/s>`"
        )
    if not (theoretical or measured):
        section.fail("a compute spec", "is missing; add one such as [matrix_bf16]")
    for spec, lender in same_as.items():
        if lender not in theoretical | measured:
            section.fail(f"{spec}.same_as", f"names {lender}, which has no figure")
    name = section.text("name", section.path.stem)
    return Profile(
        name=name,
        title=section.text("title", name),
        bandwidth=bandwidth,
        bandwidth_kind="theoretical" if rated["memory_bandwidth"] else "measured",
        measured_bandwidth=rated["memory_bandwidth"] and tested["memory_bandwidth"],
        cache_bandwidth={
            level: rate
            for key, level in _CACHES.items()
            if (rate := tested[key] or rated[key])
        },
        memory_gb=rated["memory_size"],
        theoretical=theoretical,
        measured=measured,
        same_as=same_as,
        sources=sources,
    )


def _figure(table: Section, kind: str) -> tuple[float, str]:
    """A bare number, or a table of `value`, `source` and `note`."""
    if isinstance(table.values[kind], dict):
        table, kind = table.table(kind), "value"
    source, note = table.text("source", ""), table.text("note", "")
    return table.number(
        kind
    ), f"{source} ({note})" if source and note else source or note
