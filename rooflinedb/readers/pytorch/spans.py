"""Stretches of a thread's time, which nest as the calls that they stand for do."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Struct

# Python's own limit is 1,000 frames. Without one, a damaged trace could take hours.
_DEEPEST = 1000


class Span(Struct, gc=False):
    """A named stretch of time on the host, in µs."""

    name: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        """Inside the span's callers even where rounding has moved its ends."""
        return (self.start + self.end) / 2


S = TypeVar("S", bound=Span)


def enclosing(spans: Iterable[S], times: Iterable[float]) -> Iterator[tuple[S, ...]]:
    """For each of the ascending times, the spans around it, outermost first."""
    # Callers are written first, so a stable sort keeps the order of equal spans.
    waiting = sorted(spans, key=_outermost_first)[::-1]
    around: list[S] = []
    for time in times:
        while waiting and waiting[-1].start <= time:
            around.append(waiting.pop())
        around = [span for span in around if span.end >= time][:_DEEPEST]
        yield tuple(around)


def _outermost_first(span: Span) -> tuple[float, float]:
    return span.start, -span.end
