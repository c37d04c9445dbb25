"""What a rule for opportunities is given, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import duration, percent
from rooflinedb.records import Collective, Profile, Public, Rank, Result, Run
from rooflinedb.text import shorten


@dataclass(frozen=True)
class Opportunity(Result):
    """Time that one kind of change could win. The saving is an upper limit."""

    kind: Public[str]
    saving_us: Public[float]
    title: Public[str]  # where the time is, to follow "12 ms in"
    evidence: str
    remedy: str
    members: Sequence[Kernel] = ()

    @property
    def kernels(self) -> Public[list[str]]:
        """The ids of its kernels, from the heaviest down."""
        return [kernel.id for kernel in self.members]

    @property
    def text(self) -> Public[str]:
        """The evidence, then what to try."""
        return f"{self.evidence} {self.remedy}"


@dataclass(frozen=True)
class Case:
    """A run, with only those kernels that no earlier rule has claimed."""

    run: Run
    profile: Profile
    kernels: Sequence[Kernel]
    collectives: Sequence[Collective] = ()
    ranks: Sequence[Rank] = ()

    @property
    def whole_us(self) -> float:
        """The wall time, or the kernel time where there is no timeline."""
        timeline = self.run.timeline
        return timeline.total_us if timeline else self.run.kernel_time_us

    def amount(self, us: float) -> str:
        """A time with its share of the wall time."""
        return f"{duration(us)} ({percent(share(us, self.whole_us))} of the wall time)"


def named(kernel: Kernel) -> str:
    """A kernel within a sentence."""
    return f"{shorten(kernel.op, 48)} {shorten(kernel.shape, 40)}".strip()


def op_names(kernels: Iterable[Kernel]) -> list[str]:
    """The kernels' ops, each once and short enough for a sentence."""
    return list(dict.fromkeys(shorten(kernel.op, 48) for kernel in kernels))


def roof_time(kernel: Kernel) -> float:
    """How long all its calls would take on the roof; 0 where that is unknown."""
    return 0 if kernel.headroom_us is None else kernel.total_us - kernel.headroom_us


def headroom_of(kernels: Sequence[Kernel]) -> float:
    """Their time over the roof. A kernel without a roof counts in full."""
    return time_of(kernels) - sum(map(roof_time, kernels))
