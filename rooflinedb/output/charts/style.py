"""The look that all charts share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDE, NARROW = 11.0, 5.6  # inches

INK, MUTED, GRID, PAPER = "#1c2430", "#667085", "#e4e7ec", "#ffffff"
# Okabe and Ito's colours, which stay apart for readers with colour-vision deficiency.
BLUE, VERMILION, ORANGE, GREEN = "#0072b2", "#d55e00", "#e69f00", "#009e73"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", VERMILION)
GREY = "#98a2b3"

_SETTINGS: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "text.color": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "rooflinedb",
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "axes.edgecolor": GRID,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Applies the look while a chart is drawn or saved."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # Users' names may be in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def canvas(
    width: float, height: float, left: float, right: float, top: float, bottom: float
) -> tuple[Figure, Axes]:
    """In inches. Margins are fixed, as an automatic layout draws everything twice."""
    figure = Figure((width, height), dpi=72)
    box = (
        left / width,
        bottom / height,
        1 - (left + right) / width,
        1 - (top + bottom) / height,
    )
    return figure, figure.add_axes(box)
