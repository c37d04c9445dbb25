"""Every kernel of a series over its runs, followed across new names and new shapes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.series.history import Mark, every_kernel, marks_in
from rooflinedb.analysis.series.tracks import BOUND_CODES, Series

_BOUND_OF_CODE = {code: bound for bound, code in BOUND_CODES.items()}


@dataclass(frozen=True)
class Lineage:
    """One kernel from its first run to its last. A run that lacks it has None."""

    kernels: Sequence[Kernel]  # under each id that it has had, the latest last
    marks: Sequence[Mark]
    first: int  # the position of its first run in the series
    typical_us: Sequence[float | None]  # the median call, if every run gives one
    mean_us: Sequence[float | None]
    calls: Sequence[float | None]
    efficiency_pct: Sequence[float | None]
    bounds: Sequence[str | None]

    @property
    def latest(self) -> Kernel:
        """The kernel in the last run that has it."""
        return self.kernels[-1]

    @property
    def end(self) -> int:
        """The position after its last run."""
        return self.first + len(self.typical_us)

    @property
    def successive_bounds(self) -> list[str]:
        """Its first bound, and each one that it changed to."""
        known = [bound for bound in self.bounds if bound]
        return [b for i, b in enumerate(known) if not i or b != known[i - 1]]


def lineages_in(series: Series) -> list[Lineage]:
    """Every kernel that any of the runs has."""
    met, marks = every_kernel(series), marks_in(series)
    track_of = {kernel.id: track for track, kernel in met}
    owner_of = _join_reshaped(series, marks, track_of)
    kernels_of = grouped(met, lambda found: int(owner_of[found[0]]))
    marks_of = grouped(marks, lambda mark: int(owner_of[track_of[mark.id]]))

    lineages = []
    owners = owner_of[np.concatenate(series.tracks)]
    for key, rows in _measurements(series).groupby(owners):
        owner = cast(int, key)
        span = rows.reindex(range(rows.index[0], rows.index[-1] + 1))
        values = span.to_numpy(object, na_value=None)  # type: ignore[arg-type]
        median_us, mean_us, calls, efficiency, codes = values.T.tolist()
        # Means beside medians would draw a step where only a layout changed.
        has_medians = median_us.count(None) == mean_us.count(None)
        lineages.append(
            Lineage(
                kernels=[kernel for _, kernel in kernels_of[owner]],
                marks=marks_of.get(owner, []),
                first=int(span.index[0]),
                typical_us=median_us if has_medians else mean_us,
                mean_us=mean_us,
                calls=calls,
                efficiency_pct=efficiency,
                bounds=[_BOUND_OF_CODE.get(code) for code in codes],
            )
        )
    return lineages


def _measurements(series: Series) -> pd.DataFrame:
    """A row for each kernel of each run, under the run's position."""
    return pd.concat(
        pd.DataFrame(
            np.c_[
                night.median_us,
                night.total_us / night.calls,
                night.calls,
                states.efficiency_pct,
                states.bounds,
            ],
            index=np.full(len(night.ids), column),
        )
        for column, (night, states) in enumerate(
            zip(series.nights, series.states, strict=True)
        )
    )


def _join_reshaped(
    series: Series, marks: Sequence[Mark], track_of: dict[str, int]
) -> Any:
    """For each track, the track that stands for its lineage.

    Detection starts a new track at a new shape, since the time is not comparable. Bound
    and efficiency are, so the two are joined here, unless some run has both.
    """
    owner_of = np.arange(max(int(tracks.max()) for tracks in series.tracks) + 1)
    joins = [
        (track_of[mark.before.id], track_of[mark.id])
        for mark in marks
        if mark.kind == "shape" and mark.before
    ]
    involved = [track for join in joins for track in join]
    columns_of = defaultdict(set)
    for column, tracks in enumerate(series.tracks):
        for track in np.intersect1d(tracks, involved).tolist():
            columns_of[int(track)].add(column)
    members = {track: [track] for track in involved}
    for old_track, new_track in joins:
        old, new = int(owner_of[old_track]), int(owner_of[new_track])
        if columns_of[old].isdisjoint(columns_of[new]):
            columns_of[old] |= columns_of.pop(new)
            owner_of[members[new]] = old
            members[old] += members.pop(new)
    return owner_of
