"""The three files that describe a device: ours, roofline_analyzer's and TraceLens's."""

from typing import NamedTuple

from rooflinedb.hardware.sections import Section
from rooflinedb.records import ANY_SPEC, Profile
from rooflinedb.records.precisions import compute_spec

_KINDS = ("theoretical", "measured")
_CACHES = {"l2_bandwidth": "l2", "l1_bandwidth": "l1"}
_QUANTITIES = (
    "memory_bandwidth",
    "memory_size",
    "host_bandwidth",
    "shortest_kernel_us",
    *_CACHES,
)
_NAMES = ("name", "title", "aliases", "architecture")


def read_profile(section: Section) -> Profile:
    """The profile in a file of any of the three kinds."""
    if "accelerator" in section:
        return from_analyzer(section)
    if "mem_bw_gbps" in section or "max_achievable_tflops" in section:
        return _from_tracelens(section)
    return _from_own(section)


def from_analyzer(section: Section) -> Profile:
    """The `[accelerator]` table of a roofline_analyzer configuration."""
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
        bandwidth_kind="stated",  # often the data sheet's, but the file does not say
        memory_gb=size or None,
        measured={spec: rate for spec, rate in rates.items() if rate},
    )


def _from_own(section: Section) -> Profile:
    found = _Figures.of(section)
    rated, tested = (
        {name: figures.pop(name, None) for name in _QUANTITIES}
        for figures in (found.theoretical, found.measured)
    )
    best = {name: tested[name] or rated[name] for name in _QUANTITIES}
    bandwidth = rated["memory_bandwidth"] or tested["memory_bandwidth"]
    if not bandwidth:
        section.fail(
            "memory_bandwidth", "is missing; add it with `theoretical = <TB/s>`"
        )
    if not (found.theoretical or found.measured):
        section.fail("a compute spec", "is missing; add one such as [matrix_bf16]")
    for spec, lender in found.same_as.items():
        if lender not in found.theoretical | found.measured:
            section.fail(f"{spec}.same_as", f"names {lender}, which has no figure")
    caches = {level: best[name] for name, level in _CACHES.items()}
    name = section.text("name", section.path.stem)
    return Profile(
        name=name,
        title=section.text("title", name),
        architecture=section.text("architecture", "").lower().replace("_", "") or None,
        bandwidth=bandwidth,
        bandwidth_kind="theoretical" if rated["memory_bandwidth"] else "measured",
        measured_bandwidth=rated["memory_bandwidth"] and tested["memory_bandwidth"],
        cache_bandwidth={level: rate for level, rate in caches.items() if rate},
        memory_gb=rated["memory_size"],
        host_bandwidth=best["host_bandwidth"],
        shortest_kernel_us=best["shortest_kernel_us"],
        theoretical=found.theoretical,
        measured=found.measured,
        same_as=found.same_as,
        sources=found.sources,
    )


class _Figures(NamedTuple):
    """What the tables of one of our files say, by quantity or compute spec."""

    theoretical: dict[str, float]
    measured: dict[str, float]
    same_as: dict[str, str]
    sources: dict[str, str]

    @classmethod
    def of(cls, section: Section) -> "_Figures":
        figures = cls({}, {}, {}, {})
        for key, value in section.values.items():
            if key in _NAMES:
                continue
            if key in (*_QUANTITIES, ANY_SPEC) or compute_spec(key):
                figures._add(section, key)
            elif isinstance(value, dict):  # anything else is someone's own remark
                section.fail(
                    key, "is neither memory_bandwidth nor a spec such as matrix_bf16"
                )
        return figures

    def _add(self, section: Section, key: str) -> None:
        quantity, table = _quantity(section, key), section.table(key)
        strays = table.values.keys() - {*_KINDS, "same_as", "source", "note"}
        if strays:
            table.fail(
                min(strays), "is unknown; write theoretical, measured or same_as"
            )
        if not any(kind in table for kind in _KINDS):
            if "same_as" not in table:
                section.fail(key, "needs a theoretical or a measured figure")
            self.same_as[quantity] = _quantity(section, table.text("same_as"))
        for kind, figures in zip(
            _KINDS, (self.theoretical, self.measured), strict=True
        ):
            if kind in table:
                figures[quantity], source = _figure(table, kind)
                if source:
                    self.sources[f"{quantity} {kind}"] = source


def _quantity(section: Section, key: str) -> str:
    """What a table is filed under. Of one spec's variants, all but one keep their name.

    Of `matrix_fp8` and `matrix_mxfp8`, the usual name holds for kernels; else the last.
    """
    spec = compute_spec(key) or key
    variants = [name for name in section.values if compute_spec(name) == spec]
    is_set_aside = key in variants and (spec in variants or key != variants[-1])
    return key if is_set_aside else spec


def _figure(table: Section, kind: str) -> tuple[float, str]:
    """A bare number, or a table of `value`, `source` and `note`."""
    if isinstance(table.values[kind], dict):
        table, kind = table.table(kind), "value"
    source, note = table.text("source", ""), table.text("note", "")
    cited = f"{source} ({note})" if source and note else source or note
    return table.number(kind), cited
