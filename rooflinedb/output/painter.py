"""Draws a workbook's charts in a second process, while this one does all the rest.

To import Matplotlib and draw takes as long as to compare two runs and write their
tables. So the process starts early, and is given the charts once they are known.
"""

import gc
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rooflinedb.output.model import Chart, Document

Paint = Callable[["Chart"], bytes]
_IMAGES_FOLLOW = b"\0images\0"


def paint_here(chart: "Chart") -> bytes:
    """The chart as a PNG file."""
    from rooflinedb.output.charts import image_bytes

    return image_bytes(chart, "png")


class Painter:
    """The second process, which lasts no longer than this object."""

    def __init__(self) -> None:
        self._process = None
        with suppress(OSError):  # a container may forbid it
            self._process = subprocess.Popen(
                # -P: no file in the current folder is taken for a library.
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            weakref.finalize(self, _end, self._process)

    def begin(self, document: "Document") -> Paint:
        """Has the charts drawn, and returns at once a function that waits for one."""
        process = self._process
        if process is None:
            return paint_here
        charts = [chart for part in document.walk() for chart in part.charts]
        answer = ThreadPoolExecutor(1).submit(process.communicate, pickle.dumps(charts))

        def paint(chart: "Chart") -> bytes:
            output, _ = answer.result()
            if process.returncode:  # if the chart was the cause, it will be met again
                return paint_here(chart)
            # A site's start-up code may have printed something first.
            images = output.partition(_IMAGES_FOLLOW)[2]
            image: bytes = pickle.loads(images)[charts.index(chart)]
            return image

        return paint


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def _serve() -> None:
    gc.disable()  # the process is short, and an import makes no garbage
    from rooflinedb.output.charts import image_bytes

    images = [image_bytes(chart, "png") for chart in pickle.load(sys.stdin.buffer)]
    sys.stdout.buffer.write(_IMAGES_FOLLOW + pickle.dumps(images))
    gc.freeze()  # spares the interpreter a last sweep on its way out


if __name__ == "__main__":
    _serve()
