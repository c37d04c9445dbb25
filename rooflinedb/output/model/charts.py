"""What each kind of chart says, in no particular medium."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from rooflinedb.analysis.roofline.geometry import Line, Plot
from rooflinedb.output.model.units import Unit
from rooflinedb.text import shorten

if TYPE_CHECKING:  # it loads pandas
    from rooflinedb.analysis.series.lineages import Lineage


_PALETTE_SIZE = 6
# These keep their colour from chart to chart.
_USUAL_CATEGORIES = ("GEMM", "elementwise", "SDPA_fwd")


class Dot(NamedTuple):
    """What a roofline chart says about one kernel."""

    number: int  # its row in the numbered table
    category: str
    share: float  # of its run's kernel time, from 0 to 1


@dataclass(frozen=True)
class RooflineChart:
    """Kernels as dots under their roofs. A page joins it to the numbered table."""

    plot: Plot
    dots: Mapping[tuple[int, str], Dot]  # by side and kernel id
    sides: Sequence[str]
    devices: Sequence[str]
    note: str = ""
    title: str = "Roofline"
    label_all: bool = False

    @cached_property
    def by_level(self) -> bool:
        """Whether a kernel has a dot for each memory level, which then colours it."""
        return any(point.level != "hbm" for point in self.plot.points)

    @cached_property
    def colours(self) -> dict[str, int]:
        """The place in the palette of each level, or of the heaviest categories."""
        if self.by_level:
            return {"HBM": 0, "L2": 1, "L1": 2}
        weights: Counter[str] = Counter()
        for point in self.plot.points:
            dot = self.dots[point.side, point.id]
            weights[dot.category] += round(dot.share * 1e6)
        heaviest = [name for name, _ in weights.most_common(_PALETTE_SIZE)]
        usual = {n: i for i, n in enumerate(_USUAL_CATEGORIES) if n in heaviest}
        spare = (i for i in range(_PALETTE_SIZE) if i not in usual.values())
        return {n: usual[n] if n in usual else next(spare) for n in heaviest}

    @property
    def two_sets_of_roofs(self) -> bool:
        """Whether the two sides have different ceilings."""
        return any(line.side for line in self.plot.lines)

    def device_of(self, line: Line) -> str:
        """What goes before a roof's name, where the sides have roofs of their own."""
        if not self.two_sets_of_roofs:
            return ""
        differ = len(set(self.devices)) > 1
        names = self.devices if differ else ("baseline", "candidate")
        return f"{shorten(names[line.side], 16)} "


@dataclass(frozen=True)
class Waterfall:
    """The changes that lead from one time to another, and their sum.

    The two times are not drawn: beside them, most changes would be too small to see.
    """

    title: str
    steps: Sequence[tuple[str, float]]
    note: str = ""

    @property
    def levels(self) -> list[float]:
        """Where the first step starts and each step ends. The lowest is at 0."""
        levels = list(accumulate((us for _, us in self.steps), initial=0.0))
        return [level - min(levels) for level in levels]

    @property
    def bars(self) -> list[tuple[str, float, float]]:
        """The name, start and change of each step, and last of their sum."""
        starts = [*self.levels[:-1], self.levels[0]]
        changes = [*self.steps, ("Net change", sum(us for _, us in self.steps))]
        return [
            (name, start, us) for start, (name, us) in zip(starts, changes, strict=True)
        ]


@dataclass(frozen=True)
class Stacks:
    """Times as bars, each split into the same parts."""

    title: str
    bars: Sequence[tuple[str, Mapping[str, float]]]
    note: str = ""


Chart = RooflineChart | Waterfall | Stacks


class RunPoint(NamedTuple):
    """A run on the axis of a chart over commits, and where it leads."""

    label: str
    date: str
    href: str | None
    commit: str | None
    commit_href: str | None
    commits: str | None  # since the run before
    commits_href: str | None
    comparison_href: str | None


class Event(NamedTuple):
    """Something that a chart over commits marks at a run."""

    run: int  # its position
    kind: str
    label: str  # on the chart
    text: str


class Curve(NamedTuple):
    """A value for each run."""

    name: str
    colour: str  # a class of templates/styles/theme.css
    values: Sequence[float | None]


class Lane(NamedTuple):
    """Curves that share an axis of values."""

    title: str
    unit: Unit
    lines: Sequence[Curve]


@dataclass(frozen=True)
class TrendChart:
    """Totals over commits. Only a page draws it."""

    title: str
    runs: Sequence[RunPoint]
    lanes: Sequence[Lane]
    events: Sequence[Event]
    note: str = ""


@dataclass(frozen=True)
class KernelMap:
    """Each row of the numbered table over commits. Only a page draws it."""

    title: str
    runs: Sequence[RunPoint]
    lineages: Sequence["Lineage"]
    events: Sequence[Sequence[Event]]
    note: str = ""
