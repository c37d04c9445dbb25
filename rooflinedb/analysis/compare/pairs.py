"""What happened to one kernel between two runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Literal

from rooflinedb.analysis.compare.matching import Match, MatchLevel
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import family, operands, unnumbered
from rooflinedb.analysis.roofline.placement import roof_us
from rooflinedb.analysis.run import RunAnalysis
from rooflinedb.records import CUT_SHORT, Public, Result

Status = Literal["slower", "faster", "unchanged", "reshaped", "added", "removed"]

NOTES = {
    "gpu_kernel_changed": "launches a different GPU kernel",
    "flop_model_changed": "FLOP model changed",
    "work_changed": "does another number of FLOPs",
    "ceilings_changed": "profile changed",
    "within_scatter": "the calls' scatter could explain the change",
    "regrouped": "one side's wrapper counts more GPU kernels",
}

# A change in time per call must be this many standard errors to count.
STANDARD_ERRORS = 3
# With fewer calls, a kernel's own scatter is too uncertain to be trusted alone.
_FEW_CALLS = 5
# One computation counts a few percent more or fewer FLOPs on another device.
_OTHER_WORK = 1.2
_DUST_US = 1e-9  # what floating point leaves of equal times


@dataclass(frozen=True, kw_only=True)
class Pair(Result):
    """A kernel on both sides or on one, and its change. See docs/comparing.md."""

    baseline: Public[Kernel | None]
    candidate: Public[Kernel | None]
    match: Public[MatchLevel | None]
    status: Public[Status]
    delta_us: Public[float]
    equal_work_delta_us: Public[float]
    speed_effect_us: Public[float | None] = None
    calls_effect_us: Public[float | None] = None
    per_call_delta_pct: Public[float | None] = None
    speedup: Public[float | None] = None
    predicted_speedup: Public[float | None] = None
    bound_change_cause: Public[str | None] = None
    notes: Public[tuple[str, ...]] = ()

    @cached_property
    def sides(self) -> list[Kernel]:
        """The baseline's kernel and then the candidate's, as far as they exist."""
        return [kernel for kernel in (self.baseline, self.candidate) if kernel]

    @cached_property
    def kernel(self) -> Kernel:
        """The candidate's side, where there is one."""
        return self.sides[-1]

    @property
    def op(self) -> Public[str]:
        """The op's name in the candidate, where it has one."""
        return self.kernel.op

    @property
    def category(self) -> Public[str]:
        """One category for both sides, as TraceLens versions sort ops differently."""
        return min((k.category for k in self.sides), key=lambda c: (c == "other", c))

    @property
    def same_work(self) -> bool:
        """Whether the two times per call can be compared."""
        return self.match in ("exact", "equivalent")

    @property
    def verdict(self) -> str:
        """The status for a reader, who would not call a noisy 50% unchanged."""
        return "unclear" if "within_scatter" in self.notes else self.status

    @property
    def bound_changed(self) -> Public[bool]:
        """Whether it went from memory-bound to compute-bound, or back."""
        return self.bound_change_cause is not None


class Judge:
    """Turns the matches between two runs into pairs with a verdict."""

    def __init__(
        self,
        before: RunAnalysis,
        after: RunAnalysis,
        call_ratio: float,
        min_change_pct: float,
    ) -> None:
        self._profiles = before.profile, after.profile
        self._same_device = before.run.hardware == after.run.hardware
        self._call_ratio = call_ratio
        self._min_ratio = 1 + min_change_pct / 100
        self._usual_scatter = _usual_scatter([*before.kernels, *after.kernels])

    def pair(self, found: Match) -> Pair:
        """The verdict on one match, with its effects and notes."""
        a, b, level = found
        before_us, after_us = (k.total_us if k else 0.0 for k in (a, b))
        same_work = a and b and level != "reshaped"
        notes = self._notes(a, b, bool(same_work)) if a and b else ()
        status: Status = "reshaped" if a and b else "removed" if a else "added"
        effects = {}
        if a and b and same_work:
            status = "unchanged"
            if "regrouped" not in notes and self._is_large(a, b):
                if self._is_significant(a, b):
                    status = "slower" if b.mean_us > a.mean_us else "faster"
                else:
                    notes = (*notes, "within_scatter")
            effects = _effects(a, b) | {"predicted_speedup": self._predicted(a, b)}
        return Pair(
            baseline=a,
            candidate=b,
            match=level,
            status=status,
            delta_us=after_us - before_us,
            equal_work_delta_us=after_us / self._call_ratio - before_us,
            bound_change_cause=bound_change_cause(a, b) if a and b else None,
            notes=notes,
            **effects,
        )

    def _is_large(self, a: Kernel, b: Kernel) -> bool:
        low, high = sorted((a.mean_us, b.mean_us))
        return high - low > _DUST_US and high >= low * self._min_ratio - _DUST_US

    def _is_significant(self, a: Kernel, b: Kernel) -> bool:
        error = math.hypot(self._standard_error(a), self._standard_error(b))
        return abs(b.mean_us - a.mean_us) > STANDARD_ERRORS * error

    def _standard_error(self, kernel: Kernel) -> float:
        std_us = kernel.std_us or 0
        if kernel.std_us is None or kernel.calls < _FEW_CALLS:
            std_us = max(std_us, self._usual_scatter * kernel.mean_us)
        return std_us / math.sqrt(kernel.calls)

    def _predicted(self, a: Kernel, b: Kernel) -> float | None:
        before_us, after_us = map(roof_us, (a.work, b.work), self._profiles)
        on_slope = a.bound_type == b.bound_type == "memory"
        comparable = on_slope or a.ceiling_kind == b.ceiling_kind
        if not (before_us and after_us and comparable) or work_differs(a, b):
            return None
        return before_us / after_us

    def _notes(self, a: Kernel, b: Kernel, same_work: bool) -> tuple[str, ...]:
        regrouped = is_regrouped(a, b)
        new_roof = a.bound_type and b.bound_type and not work_differs(a, b)
        raised = {
            "gpu_kernel_changed": self._same_device
            and launches_differ(a, b)
            and not regrouped,
            "flop_model_changed": same_work and _is_remodelled(a, b),
            "work_changed": same_work and _does_other_work(a, b),
            "ceilings_changed": self._same_device
            and same_work
            and new_roof
            and _differ(a.reference_roofline, b.reference_roofline),
            "regrouped": same_work and regrouped,
        }
        return tuple(note for note, applies in raised.items() if applies)


def is_regrouped(a: Kernel, b: Kernel) -> bool:
    """A wrapper and the op inside it: one report draws the line elsewhere."""
    ours, theirs = set(a.gpu_kernels), set(b.gpu_kernels)
    wraps = a.op != b.op and family(a.op) == family(b.op) and bool(operands(a.observed))
    return wraps and bool(ours and theirs) and (ours < theirs or theirs < ours)


def launches_differ(a: Kernel, b: Kernel) -> bool:
    """Whether both lists of GPU kernels are known, and differ."""
    known = all(k.gpu_kernels and CUT_SHORT not in k.gpu_kernels for k in (a, b))
    ours, theirs = ({unnumbered(name) for name in k.gpu_kernels} for k in (a, b))
    return known and ours != theirs


def _effects(a: Kernel, b: Kernel) -> dict[str, float | None]:
    """Each effect is priced at the midpoint, so that swapping the sides mirrors it."""
    return {
        "speed_effect_us": (b.mean_us - a.mean_us) * (a.calls + b.calls) / 2,
        "calls_effect_us": (b.calls - a.calls) * (a.mean_us + b.mean_us) / 2,
        "per_call_delta_pct": 100 * (b.mean_us / a.mean_us - 1) if a.mean_us else None,
        "speedup": a.mean_us / b.mean_us if b.mean_us else None,
    }


def _usual_scatter(kernels: Sequence[Kernel]) -> float:
    known = [
        k.std_us / k.mean_us for k in kernels if k.std_us is not None and k.mean_us
    ]
    return median(known) if known else 0.0


def _differ(a: float | None, b: float | None) -> bool:
    if a is None or b is None:
        return a is not b
    return not math.isclose(a, b, rel_tol=0.01)


def work_differs(a: Kernel, b: Kernel) -> bool:
    """Whether their FLOPs or bytes are over 1% apart, or known for only one."""
    return _differ(a.flops, b.flops) or _differ(a.bytes, b.bytes)


def _does_other_work(a: Kernel, b: Kernel) -> bool:
    """Whether counters, or a scalar such as `is_causal`, account for other FLOPs."""
    ours, theirs = a.concrete_inputs, b.concrete_inputs
    other_scalars = a.op == b.op and bool(ours and theirs) and ours != theirs
    less, more = sorted((a.flops or 0, b.flops or 0))
    flops_differ = 0 < less * _OTHER_WORK < more
    return flops_differ and (other_scalars or _are_counted(a, b))


def _is_remodelled(a: Kernel, b: Kernel) -> bool:
    by_models = a.modelled and b.modelled and not _are_counted(a, b)
    return by_models and work_differs(a, b) and not _does_other_work(a, b)


def _are_counted(a: Kernel, b: Kernel) -> bool:
    return a.work_source == b.work_source == "counters"


def bound_change_cause(a: Kernel, b: Kernel) -> str | None:
    """Why a kernel has another bound than it had; None if it has not."""
    if not (a.bound_type and b.bound_type) or a.bound_type == b.bound_type:
        return None
    if _is_resized(a, b):
        return "shape" if a.precision == b.precision else "shape and precision"
    if a.compute_spec != b.compute_spec:
        return "precision"
    new_ridge = a.ai_ridge_maf != b.ai_ridge_maf and not work_differs(a, b)
    if a.intensity == b.intensity or new_ridge:
        return "ceilings"
    if _are_counted(a, b):
        return "measured work"
    return "scalars" if _does_other_work(a, b) else "FLOP model"


def _is_resized(a: Kernel, b: Kernel) -> bool:
    if a.gemm and b.gemm:
        return a.gemm != b.gemm
    ours, theirs = a.arguments.tensors, b.arguments.tensors
    return a.op == b.op and bool(ours and theirs) and ours != theirs
