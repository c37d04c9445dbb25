"""Where the kernels of a series changed their bound, and why."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rooflinedb.analysis.compare.matching import match
from rooflinedb.analysis.compare.pairs import bound_change_cause
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import Aliases, current_name, family
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.placement import BALANCED
from rooflinedb.records import Public, Result, Rows, Run


class Side(NamedTuple):
    """On which side of the ridge a kernel is, and whether it is near it."""

    compute_bound: bool
    balanced: bool


# For each kernel of a run that has a bound, by its row in the store.
Sides = Mapping[int, Side]
Loader = Callable[[Run, Iterable[int]], dict[int, Kernel]]


@dataclass(frozen=True)
class BoundChange(Result):
    """One kernel's move from one bound to the other."""

    earlier: Run  # the last with the old bound
    run: Public[Run]  # the first with the new one
    old: Kernel
    kernel: Kernel

    @property
    def id(self) -> Public[str]:
        return self.kernel.id

    @property
    def op(self) -> Public[str]:
        return self.kernel.op

    @property
    def shape(self) -> Public[str]:
        return self.kernel.shape

    @property
    def before(self) -> Public[str | None]:
        return self.old.bound_type

    @property
    def after(self) -> Public[str | None]:
        return self.kernel.bound_type

    @property
    def cause(self) -> Public[str | None]:
        """In the words that a comparison of the two runs uses."""
        return bound_change_cause(self.old, self.kernel)


@dataclass(frozen=True)
class Bounds(Rows[BoundChange]):
    """Every change of bound in some series, newest first."""

    row_class = BoundChange
    runs_searched: int
    has_history: bool  # whether any series had two runs to compare
    hovering: int  # kernels whose crossings were left out, as they kept to the ridge


class _Sighting(NamedTuple):
    run: Run
    row: int
    side: Side


@dataclass
class _Track:
    """One kernel through the series, under all its shapes and names."""

    settled: bool  # whether it was compute-bound when it last made news
    crossing: tuple[_Sighting, _Sighting] | None = None  # the latest, until reported
    hovered: bool = False


class Follower:
    """Takes the runs of one series in order, and collects the changes of bound.

    A crossing of the ridge counts once the kernel is clear of the balanced zone on its
    new side, or if it jumped by more than that zone is wide. Anything less is hovering.
    """

    def __init__(self, load: Loader, aliases: Aliases) -> None:
        self._load, self._aliases = load, aliases
        self._latest: tuple[Run, Sides] | None = None
        self._tracks: dict[int, _Track] = {}
        self._absent: dict[int, _Sighting] = {}
        self.changes: list[BoundChange] = []

    @property
    def hovering(self) -> int:
        """How many kernels crossed the ridge without making news."""
        tracks = {id(track): track for track in self._tracks.values()}.values()
        return sum(track.hovered or bool(track.crossing) for track in tracks)

    def add(self, run: Run, sides: Sides) -> None:
        """Holds the next run against the one before it."""
        earlier, before = self._latest or (run, {})
        self._latest = run, sides
        if sides is before:
            return
        gone = before.keys() - sides.keys()
        heir_of = self._heirs(earlier, gone, run, sides.keys() - before.keys())
        for row in gone - set(heir_of.values()):
            self._absent[row] = _Sighting(earlier, row, before[row])
        for row, side in sides.items() - before.items():
            old_row = heir_of.get(row, row)
            last = self._absent.pop(row, None)
            if old_row in before:
                last = _Sighting(earlier, old_row, before[old_row])
            if last:
                self._tracks[row] = self._tracks[last.row]
                self._move(last, _Sighting(run, row, side))
            else:
                self._tracks[row] = _Track(settled=side.compute_bound)

    def _move(self, last: _Sighting, now: _Sighting) -> None:
        track = self._tracks[now.row]
        crossed = now.side.compute_bound != last.side.compute_bound
        if now.side.compute_bound == track.settled:
            track.hovered |= crossed
            track.crossing = None
            return
        if crossed:
            track.crossing = last, now
        may_have_jumped = crossed and not last.side.balanced
        if track.crossing and (may_have_jumped or not now.side.balanced):
            change = self._change(*track.crossing)
            if not now.side.balanced or _is_jump(change):
                self.changes.append(change)
                track.settled, track.crossing = now.side.compute_bound, None

    def _change(self, last: _Sighting, first: _Sighting) -> BoundChange:
        old, new = (self._load(s.run, [s.row])[s.row] for s in (last, first))
        return BoundChange(last.run, first.run, old, new)

    def _heirs(
        self, earlier: Run, gone: set[int], run: Run, new: set[int]
    ) -> dict[int, int]:
        """For each new row, the vanished row whose place it takes."""
        if not (gone and new):
            return {}
        before, after = self._load(earlier, gone), self._load(run, new)
        rows = {kernel.id: row for row, kernel in (before | after).items()}
        pairs = _successions(before.values(), after.values(), self._aliases)
        return {rows[heir.id]: rows[old.id] for old, heir in pairs}


def _successions(
    before: Iterable[Kernel], after: Iterable[Kernel], aliases: Aliases
) -> Iterator[tuple[Kernel, Kernel]]:
    """The pairs of a comparison; then an op that lost one shape and gained one."""

    def name(kernel: Kernel) -> str:
        return family(current_name(kernel.op, aliases))

    matches = match(before, after, aliases)
    yield from ((old, new) for old, new, _ in matches if old and new)
    # A matrix product with other weights is another layer, not a new shape.
    lost = grouped((a for a, b, _ in matches if a and not b and not a.gemm), name)
    gained = grouped((b for a, b, _ in matches if b and not a and not b.gemm), name)
    for op in lost.keys() & gained.keys():
        if len(lost[op]) == len(gained[op]) == 1:
            yield lost[op][0], gained[op][0]


def _is_jump(change: BoundChange) -> bool:
    """Whether its distance from the ridge changed by more than the balanced zone."""
    ratios = [
        kernel.intensity / kernel.ai_ridge_maf
        for kernel in (change.old, change.kernel)
        if kernel.intensity and kernel.ai_ridge_maf
    ]
    return len(ratios) < 2 or max(ratios) / min(ratios) > BALANCED[1] / BALANCED[0]
