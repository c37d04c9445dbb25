"""Charts as data."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rooflinedb.output.model import Event, KernelMap, RunPoint, TrendChart
from rooflinedb.output.render.page.packing import packed, rounded, steps

if TYPE_CHECKING:  # it loads NumPy, which only the page of a series needs
    from rooflinedb.analysis.series.lineages import Lineage


def trend_data(chart: TrendChart) -> dict[str, Any]:
    """What templates/scripts/history/trend.js reads."""
    lanes = [
        {
            "title": lane.title,
            "unit": lane.unit.name.lower(),
            "lines": [
                {"name": name, "colour": colour, "values": rounded(values)}
                for name, colour, values in lane.lines
            ],
        }
        for lane in chart.lanes
    ]
    events = [event._asdict() for event in chart.events]
    return {"runs": _runs(chart.runs), "lanes": lanes, "events": events}


def map_data(chart: KernelMap) -> dict[str, Any]:
    """What templates/scripts/history/data.js reads."""
    rows = [row for row, events in enumerate(chart.events) for _ in events]
    events = [event for events in chart.events for event in events]
    fields = {
        name: packed([getattr(event, name) for event in events])
        for name in Event._fields
    }
    return {
        "type": "map",
        "runs": _runs(chart.runs),
        "kernels": [_lineage(lineage) for lineage in chart.lineages],
        "events": {"row": rows, **fields},
    }


def _runs(runs: Sequence[RunPoint]) -> list[dict[str, Any]]:
    return [
        {
            "label": run.label,
            "date": run.date,
            "href": run.href,
            "commit": run.commit,
            "commitHref": run.commit_href,
            "commits": run.commits,
            "commitsHref": run.commits_href,
            "comparisonHref": run.comparison_href,
        }
        for run in runs
    ]


def _lineage(lineage: "Lineage") -> dict[str, Any]:
    """The values from the kernel's first run to its last."""
    return {
        "first": lineage.first,
        "times": rounded(lineage.typical_us, digits=5),
        "efficiencies": [_as_shown(pct) for pct in lineage.efficiency_pct],
        "calls": steps(rounded(lineage.calls)),
        "bounds": steps(lineage.bounds),
    }


def _as_shown(pct: float | None) -> float | None:
    """Rounded once, so that it reads as on the run's own page, `<0.1%` included."""
    if pct is None:
        return None
    return 0.01 if 0 < pct < 0.05 else round(pct, 1)
