"""How long work tells of its progress, without knowing who is watching."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

# Takes how much of the total is done.
Update = Callable[[float], None]
# Takes a description and a total, and shows one task until the context ends.
Display = Callable[[str, float], AbstractContextManager[Update]]


def _ignore(done: float) -> None:
    pass


def unwatched(description: str, total: float) -> AbstractContextManager[Update]:
    """The display that shows nothing."""
    return nullcontext(_ignore)


# The command line sets one that draws bars.
display: ContextVar[Display] = ContextVar("display", default=unwatched)
