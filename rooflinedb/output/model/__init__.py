"""A document: an answer, then its evidence, in no particular medium."""

from rooflinedb.output.model.charts import (
    Chart,
    Curve,
    Dot,
    Event,
    KernelMap,
    Lane,
    RooflineChart,
    RunPoint,
    Stacks,
    TrendChart,
    Waterfall,
)
from rooflinedb.output.model.document import Document, Figure, Link, Notice
from rooflinedb.output.model.tables import Column, Medium, Ranked, Table
from rooflinedb.output.model.units import Unit, trend_heights

__all__ = [
    "Chart",
    "Column",
    "Curve",
    "Document",
    "Dot",
    "Event",
    "Figure",
    "KernelMap",
    "Lane",
    "Link",
    "Medium",
    "Notice",
    "Ranked",
    "RooflineChart",
    "RunPoint",
    "Stacks",
    "Table",
    "TrendChart",
    "Unit",
    "Waterfall",
    "trend_heights",
]
