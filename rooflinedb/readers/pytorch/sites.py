"""Where in the model, and in which phase of a step, a launch was made."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter

from rooflinedb.readers.pytorch.events import Id
from rooflinedb.readers.pytorch.spans import Span, enclosing
from rooflinedb.readers.pytorch.trace import Op, Thread, Trace

Modules = tuple[str, ...]
_BACKWARD = "autograd::engine::evaluate_function"


class Sites:
    """The modules of a trace, also for backward ops, which run outside of them."""

    def __init__(self, trace: Trace) -> None:
        self._threads = trace.threads.values()
        self._forward: dict[Id, Modules] = {}  # of the ops that have a backward op
        for thread in self._threads:
            links = sorted(thread.forward_links.items(), key=itemgetter(1))
            stacks = enclosing(thread.modules, (time for _, time in links))
            for (link, _), frames in zip(links, stacks, strict=True):
                self._forward[link] = _names(frames)

    def at(
        self, thread: Thread, times: Sequence[float], stacks: Sequence[Sequence[Op]]
    ) -> Iterator[tuple[Modules, str]]:
        """The modules and the phase at each of the times."""
        for ops, frames, optimizer in zip(
            stacks,
            enclosing(thread.modules, times),
            enclosing(thread.optimizer, times),
            strict=True,
        ):
            modules = _names(frames)
            linked = [
                self._forward.get(thread.backward_links[op.start], ())
                for op in ops
                if op.start in thread.backward_links
            ]
            if linked:
                yield self._within(linked[0], modules or linked[-1]), "backward"
            elif any(op.name.startswith(_BACKWARD) for op in ops):
                yield modules, "backward"
            else:
                yield modules, "optimizer" if optimizer else "forward"

    def _within(self, outer: Modules, inner: Modules) -> Modules:
        """A checkpoint's modules run again without those around them, as in `outer`."""
        if inner in (outer, ()):
            return inner
        paths = (outer[:depth] + inner for depth in range(len(outer), 0, -1))
        return next((path for path in paths if path in self._paths), inner)

    @cached_property
    def _paths(self) -> set[Modules]:
        """Each module that was called, with those around it."""
        paths: set[Modules] = set()
        for thread in self._threads:
            starts = sorted(span.start for span in thread.modules)
            paths.update(map(_names, enclosing(thread.modules, starts)))
        return paths


def _names(spans: Sequence[Span]) -> Modules:
    return tuple([span.name for span in spans])
