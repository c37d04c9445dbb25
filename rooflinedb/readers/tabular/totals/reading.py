"""One way to read a table's rows: each is a kernel, or a total of rows before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log10
from typing import Any

from rooflinedb.readers.tabular.totals.looks import Entry
from rooflinedb.readers.tabular.totals.sums import MOST_ROUNDING, Sums


@dataclass(slots=True, eq=False, repr=False)
class Reading:
    """The rows so far. It links to shorter readings, which its rivals may share."""

    entry: Entry  # the last row
    before: "Reading"  # without that row
    start: "Reading"  # without that row and the rows that it sums up
    earlier: "Reading"  # up to the last total before that row
    sums: Sums  # of all its kernels
    evidence: float = 0  # for all its totals
    gap: int = 0  # the number of kernels since the last total

    def with_kernel(self, entry: Entry) -> "Reading":
        """With one more row, as a kernel."""
        sums = self.sums.plus(entry.figures)
        earlier = self._up_to_last_total()
        return Reading(entry, self, self, earlier, sums, self.evidence, self.gap + 1)

    def with_total(self, entry: Entry, start: "Reading", evidence: float) -> "Reading":
        """With one more row, as the total of the rows since `start`."""
        evidence += self.evidence - _cost_of_gap(start.gap)
        earlier = self._up_to_last_total()
        return Reading(entry, self, start, earlier, self.sums, evidence)

    @property
    def has_totals(self) -> bool:
        """Whether any row is read as a total."""
        return self._up_to_last_total() is not NO_ROWS

    def final_evidence(self) -> float:
        """The evidence, if no further row follows."""
        return self.evidence - _cost_of_gap(self.gap)

    def likely_starts(self, time: float) -> Iterator["Reading"]:
        """Where the group of a total with this time may start: a few places, mostly."""
        starts = [NO_ROWS, self._up_to_last_total()]
        for group in self._groups():
            starts.append(group.start)
            if self.sums.time - group.start.sums.time >= time * (1 + MOST_ROUNDING):
                break
        return (start for start in dict.fromkeys(starts) if start is not self)

    def kernels(self) -> list[Entry]:
        """The rows that are read as kernels."""
        return [row.entry for row in self._rows() if row.gap]

    def totals(self) -> list[Entry]:
        """The rows that are read as totals."""
        return [row.entry for row in self._rows() if not row.gap]

    def loose(self) -> list[Entry]:
        """The kernels that no total includes."""
        return [group.entry for group in self._groups() if group.gap]

    def _up_to_last_total(self) -> "Reading":
        return self.earlier if self.gap else self

    def _rows(self) -> Iterator["Reading"]:
        """From the last row to the first."""
        reading = self
        while reading is not NO_ROWS:
            yield reading
            reading = reading.before

    def _groups(self) -> Iterator["Reading"]:
        """As `_rows`, but without the rows that a total includes."""
        reading = self
        while reading is not NO_ROWS:
            yield reading
            reading = reading.start


_NOTHING: Any = None  # every walk back ends here, so its links are never followed
NO_ROWS = Reading(_NOTHING, _NOTHING, _NOTHING, _NOTHING, Sums())


def _cost_of_gap(rows: int) -> float:
    """Real groups follow each other, where chance puts them anywhere."""
    return 4 * log10(1 + rows)
