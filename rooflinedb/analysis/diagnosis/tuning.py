"""Rules for kernels that could be faster each on its own."""

from collections.abc import Iterator

from rooflinedb.analysis.diagnosis import signs
from rooflinedb.analysis.diagnosis.advice import NEAR_ROOF_PCT, efficiency_by_time
from rooflinedb.analysis.diagnosis.case import (
    Case,
    Opportunity,
    headroom_of,
    named,
    op_names,
)
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.summary import time_of
from rooflinedb.formatting import duration
from rooflinedb.text import counted, listing

# An op without a roofline is listed from this share of the kernel time on.
_HEAVY = 0.05


def alignment(case: Case) -> Iterator[Opportunity]:
    """Matrix products that one odd size slows down."""
    found = {
        kernel.id: odd
        for kernel in case.kernels
        if kernel.limiter != "launch"
        and (odd := signs.misalignment(kernel.observed, kernel.work, kernel.placement))
    }
    slowed = (kernel for kernel in case.kernels if kernel.id in found)
    for size, members in grouped(slowed, lambda k: found[k.id].size).items():
        odd = found[members[0].id]
        yield Opportunity(
            "alignment",
            headroom_of(members),
            f"products with the unaligned size {size}",
            f"{_standing(members)} {odd.finding}",
            odd.remedy,
            members,
        )


def tuning(case: Case) -> Iterator[Opportunity]:
    """Kernels far under their roof, together where the same work would mend them."""
    slow = (
        kernel
        for kernel in case.kernels
        if kernel.headroom_us
        and kernel.limiter in ("compute", "memory")
        and efficiency_by_time(kernel.observed, kernel.placement) < NEAR_ROOF_PCT
        and kernel.work.family != "sort"
    )
    for members in grouped(slow, lambda kernel: _kind(kernel, case)).values():
        advice = _most_to_win(members).diagnosis
        assert advice, "a kernel with a limiter has advice"
        yield Opportunity(
            "tuning",
            headroom_of(members),
            _title(members),
            _standing(members),
            advice.remedy,
            members,
        )


def unexplained(case: Case) -> Iterator[Opportunity]:
    """Heavy ops without a roofline. All that is known is their time."""
    roofless = (
        kernel
        for kernel in case.kernels
        if kernel.headroom_us is None and kernel.limiter not in ("launch", "transfer")
    )
    for members in grouped(roofless, lambda kernel: kernel.op).values():
        if time_of(members) >= _HEAVY * case.run.kernel_time_us:
            (name,) = op_names(members)
            lack, remedy = _lack(members[0], case)
            yield Opportunity(
                "unexplained",
                time_of(members),
                f"{name}, which has no roofline",
                f"{name} takes {duration(time_of(members))}. {lack}, so how much of "
                "that can be won is not known.",
                remedy,
                members,
            )


def _lack(kernel: Kernel, case: Case) -> tuple[str, str]:
    if "no_ceiling" in kernel.flags and kernel.bytes:
        spec = kernel.compute_spec or "its precision"
        return (
            f"{case.profile.name} has no ceiling for {spec}",
            "Add one to the profile.",
        )
    if kernel.op.startswith("aten::") and not kernel.input_dims:
        remedy = "Profile with record_shapes=True, and give `show` the trace itself."
        return "Its arguments are not given", remedy
    if kernel.work.family == "integer" and kernel.diagnosis:
        return "Integer arithmetic has no roof", kernel.diagnosis.remedy
    if case.run.bytes_kind == "measured":
        return "Its work is not given", "Collect the counters that the warnings name."
    if kernel.diagnosis:
        return "Its work is not given", kernel.diagnosis.remedy
    return (
        "Its work is not given",
        "Measure it with hardware counters (rocprofiler-compute or Nsight Compute).",
    )


def _kind(kernel: Kernel, case: Case) -> tuple[str | None, ...]:
    """What kernels share if one remedy serves them all."""
    if case.run.suite:
        return (kernel.id,)  # its rows are no parts of one whole
    is_convolution = kernel.work.family == "convolution"  # forward or backward
    return "convolution" if is_convolution else family(kernel.op), kernel.limiter


def _most_to_win(kernels: list[Kernel]) -> Kernel:
    return max(kernels, key=lambda kernel: kernel.headroom_us or 0)


def _title(kernels: list[Kernel]) -> str:
    if len(kernels) == 1:
        return named(kernels[0])
    ops = listing(op_names(kernels), 2)
    return f"{len(kernels)} {kernels[0].limiter}-bound shapes of {ops}"


def _standing(kernels: list[Kernel]) -> str:
    worst = _most_to_win(kernels)
    finding = worst.diagnosis.finding if worst.diagnosis else ""
    if len(kernels) == 1:
        return f"{named(worst)} takes {duration(worst.total_us)}. {finding}"
    return (
        f"{counted(len(kernels), 'shape')} of {listing(op_names(kernels), 2)} take "
        f"{duration(time_of(kernels))}. The most to win, "
        f"{duration(worst.headroom_us)}, is in {named(worst)}. {finding}"
    )
