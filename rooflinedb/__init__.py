"""Roofline history for GPU performance teams.

`__all__` is the public API; every other module is private. Names load on first use,
so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rooflinedb.errors import RooflineError
from rooflinedb.version import __version__

if TYPE_CHECKING:
    from rooflinedb.analysis.compare.comparison import Comparison, Comparisons
    from rooflinedb.analysis.compare.matrix import Matrix
    from rooflinedb.analysis.compare.projection import Projection
    from rooflinedb.analysis.compare.search import Search
    from rooflinedb.analysis.kernel import Kernel
    from rooflinedb.analysis.roofline.geometry import Plot
    from rooflinedb.analysis.roofline.model import Roofline, Workload
    from rooflinedb.analysis.roofline.summary import Summary
    from rooflinedb.analysis.run import RunAnalysis
    from rooflinedb.analysis.series.bounds import Bounds
    from rooflinedb.analysis.series.history import History
    from rooflinedb.analysis.series.shifts import Changes, Check
    from rooflinedb.api import Database
    from rooflinedb.hardware import load_profile
    from rooflinedb.records import Profile, Run, to_frame

__all__ = [
    "Bounds",
    "Changes",
    "Check",
    "Comparison",
    "Comparisons",
    "Database",
    "History",
    "Kernel",
    "Matrix",
    "Plot",
    "Profile",
    "Projection",
    "Roofline",
    "RooflineError",
    "Run",
    "RunAnalysis",
    "Search",
    "Summary",
    "Workload",
    "__version__",
    "load_profile",
    "to_frame",
]

_HOMES = {
    "analysis.compare.comparison": ("Comparison", "Comparisons"),
    "analysis.compare.matrix": ("Matrix",),
    "analysis.compare.projection": ("Projection",),
    "analysis.compare.search": ("Search",),
    "analysis.series.bounds": ("Bounds",),
    "analysis.series.shifts": ("Changes", "Check"),
    "analysis.roofline.geometry": ("Plot",),
    "analysis.series.history": ("History",),
    "analysis.roofline.model": ("Roofline", "Workload"),
    "analysis.roofline.summary": ("Summary",),
    "analysis.run": ("RunAnalysis",),
    "analysis.kernel": ("Kernel",),
    "api": ("Database",),
    "hardware": ("load_profile",),
    "records": ("Profile", "Run", "to_frame"),
}

if not TYPE_CHECKING:  # or a type checker would accept any name at all

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"rooflinedb.{module}"), name)
        raise AttributeError(f"module 'rooflinedb' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
