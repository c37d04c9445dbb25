"""Progress bars on standard error. Those of nested work stand below one another."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from rooflinedb.progress import Update
from rooflinedb.text import clean, shorten

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def bar(description: str, total: float) -> Iterator[Update]:
    """Shows a bar while the context lasts, and leaves nothing behind."""
    from rich.markup import escape

    bars = _bars()
    task = bars.add_task(escape(shorten(clean(description), 40)), total=total)

    def update(done: float) -> None:
        bars.update(task, completed=done)

    bars.start()
    try:
        yield update
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    # Output to a terminal is drawn above the bars; output to a pipe stays there.
    return Progress(
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
