"""Where a run's wall time is to be won. docs/advice.md gives each rule's evidence.

A rule is a function from a `Case` to opportunities. The kernels that it names are
withheld from the rules after it, so that no microsecond is promised twice.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from rooflinedb.analysis.diagnosis import fusing, straggling, tuning, waiting
from rooflinedb.analysis.diagnosis.case import Case, Opportunity
from rooflinedb.analysis.roofline.summary import time_of

Rule = Callable[[Case], Iterable[Opportunity]]

# These rest on times alone, and not on any kernel's work or limiter.
TIMELINE_RULES: Sequence[Rule] = (
    straggling.straggler,
    waiting.idling,
    waiting.exposed_communication,
    waiting.unlisted_copies,
)
# The more specific a rule's evidence, the earlier it claims its kernels.
RULES: Sequence[Rule] = (
    *TIMELINE_RULES,
    waiting.transfers,
    waiting.collective_kernels,
    fusing.unfused_attention,
    fusing.unfused_optimiser,
    fusing.launches,
    fusing.chains,
    tuning.alignment,
    tuning.tuning,
    tuning.unexplained,
)
# The rows of a suite never run together, so they can neither wait nor be fused.
SUITE_RULES: Sequence[Rule] = (tuning.alignment, tuning.tuning)

# Under this share of the kernel time, only the largest opportunity is listed.
_WORTH_LISTING = 0.01


def find_opportunities(case: Case, outdated: bool) -> list[Opportunity]:
    """What the rules find, from the largest saving down."""
    rules = SUITE_RULES if case.run.suite else RULES
    if outdated:  # its limiters are missing, so a host copy would look like tuning
        rules = TIMELINE_RULES
    exposed = _exposed_share(case)
    found: list[Opportunity] = []
    for rule in rules:
        new = list(rule(case))
        claimed = {kernel.id for one in new for kernel in one.members}
        if claimed:
            rest = [kernel for kernel in case.kernels if kernel.id not in claimed]
            case = replace(case, kernels=rest)
        found += (_in_wall_time(one, exposed) for one in new if one.saving_us > 0)
    found.sort(key=lambda one: (-one.saving_us, one.title))
    least_us = 0 if case.run.suite else _WORTH_LISTING * case.run.kernel_time_us
    return found[:1] + [one for one in found[1:] if one.saving_us >= least_us]


def _exposed_share(case: Case) -> float:
    """The wall time that a µs of kernel time costs: under 1 if kernels overlap."""
    timeline = case.run.timeline
    transfer_us = time_of(k for k in case.kernels if k.limiter == "transfer")
    kernel_us = time_of(case.kernels) - transfer_us
    if timeline is None or case.run.suite or kernel_us <= 0:
        return 1
    copy_us = timeline.memcpy_us - transfer_us - case.run.unlisted_copy_us
    busy_us = timeline.compute_us + max(copy_us, 0)
    return min(busy_us / kernel_us, 1)


def _in_wall_time(found: Opportunity, exposed: float) -> Opportunity:
    if not found.members or found.kind == "transfer":
        return found  # the timeline gave its saving
    if exposed < 0.95:
        overlap = f" Kernels run side by side, so {exposed:.0%} of their time counts."
        found = replace(found, evidence=found.evidence + overlap)
    return replace(found, saving_us=found.saving_us * exposed)
