"""Doubts about a whole run, which every output repeats."""

from collections.abc import Iterator, Sequence

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.evidence import built_for, names_of
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import number, percent
from rooflinedb.records import Profile, Run
from rooflinedb.records.precisions import compute_spec
from rooflinedb.text import listing, shorten

OUTDATED = (
    "An earlier release derived this run's figures, with fewer op models and limits. "
    "`rooflinedb recompute` brings them up to date, and finds its kernels' "
    "opportunities."
)
SUPERSEDED = (
    "An earlier release derived this run's figures, and today's rules give others for "
    "some kernels. `rooflinedb recompute` brings them up to date."
)
# A measured ceiling under this share of the data sheet's is doubted.
FAR_UNDER = 0.4
_MOST_BOOST = 1.2  # a GPU may run above the clock of its data sheet
_LOWEST_RIDGE, _HIGHEST_RIDGE = 1, 10_000  # a slip of 1,000× falls outside

_QUESTION = "Is that the right --hardware?"
_EXAMPLES = {
    "gfx90a": "an MI210 or MI250X",
    "gfx942": "an MI300X or MI325X",
    "gfx950": "an MI350X or MI355X",
    "sm80": "an A100",
    "sm90": "an H100 or H200",
    "sm100": "a B200",
}


def run_warnings(run: Run, kernels: Sequence[Kernel], profile: Profile) -> list[str]:
    """What makes the figures of a run doubtful on this device."""
    return [
        *_implausible(profile),
        *_other_architecture(kernels, profile),
        *_too_fast(kernels, profile),
        *_one_die(run, profile),
        *_low_ceilings(kernels, profile),
        *_missing_ceilings(run, kernels, profile),
        *_outliers(run, kernels),
    ]


def _implausible(profile: Profile) -> Iterator[str]:
    """Slips in a profile that someone typed."""
    if profile.origin is None or not profile.ceilings:
        return
    ridge = max(c.rate for c in profile.ceilings.values()) / profile.bandwidth
    if not _LOWEST_RIDGE <= ridge <= _HIGHEST_RIDGE:
        yield (
            f"{profile.name} has its ridge at {number(ridge)} FLOP/byte, unlike any "
            "usual device. Are its rates in TFLOP/s, and its bandwidth in TB/s?"
        )
    for spec, ceiling in profile.ceilings.items():
        measured, peak = ceiling.measured, ceiling.theoretical
        if measured and peak and measured > _MOST_BOOST * peak:
            yield (
                f"The measured {spec} ceiling of {profile.name}, {number(measured)} "
                f"TFLOP/s, is above its peak of {number(peak)}. Are the two swapped?"
            )
        if (usual := compute_spec(spec) or spec) != spec:
            yield (
                f"The {spec} ceiling of {profile.name} is not used: its kernels are "
                f"held against {usual}, which another table gives. Keep one of the two."
            )


def _other_architecture(kernels: Sequence[Kernel], profile: Profile) -> Iterator[str]:
    own = profile.architecture
    if own is None:
        return
    names = {name for kernel in kernels for name in names_of(kernel.observed)}
    targets = {target for target in map(built_for, names) if target}
    foreign = [target for target in targets if not _runs_on(target, own)]
    # An AMD library may keep an older name for a kernel that it has built anew.
    if foreign and not (own.startswith("gfx") and own in targets):
        target = max(foreign, key=lambda target: (len(target), target))
        example = f", such as {_EXAMPLES[target]}" if target in _EXAMPLES else ""
        built = "an NVIDIA GPU" if target == "sm" else target
        yield (
            f"Its GPU kernels were built for {built}{example}, but {profile.name} is "
            f"{own}. {_QUESTION}"
        )


def _runs_on(target: str, device: str) -> bool:
    if not (target.startswith("sm") and device.startswith("sm")):
        return target == device or {target, device} <= {"gfx940", "gfx941", "gfx942"}
    needed, present = _generation(target), _generation(device)
    # NVIDIA's libraries keep older kernels for newer devices, except those of Hopper.
    return needed == present or (needed < present and needed != 9)


def _generation(architecture: str) -> int:
    return int("".join(filter(str.isdecimal, architecture))[:4] or 0) // 10


def _too_fast(kernels: Sequence[Kernel], profile: Profile) -> Iterator[str]:
    above = [k for k in kernels if "above_roof" in k.placement.flags]
    if not above:
        return
    above_us = time_of(above)
    rated_us = time_of(k for k in kernels if k.efficiency_pct is not None)
    # Caches can beat the bandwidth, but nothing beats the peak rate of arithmetic.
    impossible = [
        (kernel, ceiling.theoretical)
        for kernel in above
        if (ceiling := profile.ceiling(kernel.compute_spec))
        and ceiling.theoretical
        and (kernel.tflops or 0) > ceiling.theoretical
    ]
    if time_of(kernel for kernel, _ in impossible) > rated_us / 100:
        kernel, peak = impossible[0]
        yield (
            f"{shorten(kernel.op, 40)} reaches {number(kernel.tflops)} TFLOP/s, above "
            f"the {number(peak)} of {profile.name}'s data sheet. Unless its FLOPs or "
            f"precision are misstated, it ran on another device. {_QUESTION}"
        )
    elif above_us > rated_us / 2:
        yield (
            f"{percent(share(above_us, rated_us))} of the time with a roofline is "
            f"above the roof of {profile.name}. {_QUESTION}"
        )


def _one_die(run: Run, profile: Profile) -> Iterator[str]:
    if profile.name == "mi250x" and run.bytes_kind != "given":
        yield (
            "A profiler sees each of an MI250X's two dies as a device, but mi250x has "
            "the ceilings of both together. Use --hardware mi250x-gcd."
        )


def _low_ceilings(kernels: Sequence[Kernel], profile: Profile) -> Iterator[str]:
    specs = {k.work.compute_spec for k in kernels if k.work.flops}
    used = set(map(profile.ceiling, specs))
    for ceiling in profile.ceilings.values():
        measured, peak = ceiling.measured, ceiling.theoretical
        if ceiling in used and measured and peak and measured < FAR_UNDER * peak:
            yield (
                f"The measured {ceiling.compute_spec} ceiling of {profile.name}, "
                f"{number(measured)} TFLOP/s, is far under the data sheet's "
                f"{number(peak)}. If it is too low, so is the headroom."
            )


def _missing_ceilings(
    run: Run, kernels: Sequence[Kernel], profile: Profile
) -> Iterator[str]:
    roofless = [
        k for k in kernels if "no_ceiling" in k.placement.flags and not k.bound_type
    ]
    roofless_us, whole_us = time_of(roofless), run.kernel_time_us
    if roofless_us > whole_us / 20:
        by_spec = grouped(roofless, lambda k: k.compute_spec or "unknown precisions")
        specs = [
            s for s, alike in by_spec.items() if time_of(alike) > roofless_us / 100
        ]
        yield (
            f"{percent(share(roofless_us, whole_us))} of the time has no bound: "
            f"{profile.name} has no ceiling for {listing(specs)}."
        )
    has_levels = run.bytes_kind == "measured" and any(k.levels for k in kernels)
    if has_levels and not profile.cache_bandwidth:
        yield (
            f"{profile.name} has no cache bandwidths, so the level that limits each "
            "kernel is unknown. Give l2_bandwidth and l1_bandwidth in a profile file, "
            "or keep rocprofiler-compute's roofline.csv in its workload folder."
        )


def _outliers(run: Run, kernels: Sequence[Kernel]) -> Iterator[str]:
    wild_us = time_of(k for k in kernels if "outlier_calls" in k.placement.flags)
    if wild_us > run.kernel_time_us / 10:
        yield (
            f"{percent(share(wild_us, run.kernel_time_us))} of the time is in kernels "
            "whose mean a few outlying calls inflated."
        )
