"""Draws a workbook's charts on another core, while this one fills its sheets.

Importing Matplotlib and drawing take as long as all the rest of a comparison.
"""

import sys
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from rooflinedb import workers

if TYPE_CHECKING:
    from rooflinedb.output.model import Chart


class Painter:
    """Make one as early as possible: its worker imports Matplotlib at once."""

    def __init__(self) -> None:
        self._worker: Executor | None = None
        self._ordered: dict[int, Future[bytes]] = {}
        if workers.cores() > 1 and "matplotlib" not in sys.modules:
            with suppress(*workers.UNAVAILABLE):
                self._worker = workers.start_workers(1)
                self._worker.submit(_load)

    def order(self, charts: Iterable["Chart"]) -> None:
        """Starts on charts that will be asked for later."""
        if self._worker:
            with suppress(*workers.UNAVAILABLE):
                for chart in charts:
                    self._ordered[id(chart)] = self._worker.submit(png, chart)

    def png(self, chart: "Chart") -> bytes:
        """The chart's image, from the worker if it was ordered."""
        if id(chart) in self._ordered:
            with suppress(*workers.UNAVAILABLE):
                return self._ordered[id(chart)].result()
        return png(chart)


def png(chart: "Chart") -> bytes:
    """The chart's image, drawn in this process."""
    from rooflinedb.output.charts import image_bytes

    return image_bytes(chart, "png")


def _load() -> None:
    import_module("rooflinedb.output.charts")
