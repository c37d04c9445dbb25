"""What `analyze` writes: roofline_analyzer's sheets and columns, and a summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rooflinedb.analysis.roofline.geometry import Point, frame
from rooflinedb.output.documents.common import ceilings_table, undrawn
from rooflinedb.output.model import Document, Dot, RooflineChart
from rooflinedb.output.render import xlsx
from rooflinedb.records import ANY_SPEC, Placement, Profile
from rooflinedb.text import counted

_ADDED = (
    "kernel_memory_roofline",
    "bound_type_maf",
    "reference_roofline",
    "bound_distance",
    "bound_distance_pct",
)


@dataclass(frozen=True)
class AnalyzedSheet:
    """A sheet's rows, each with its op and its place under the roof."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    profile: Profile
    ops: Sequence[str]
    placements: Sequence[Placement]

    def chart(self) -> RooflineChart:
        """A sheet need not give times, so all dots have one size."""
        points, dots = [], {}
        for row, (op, place) in enumerate(
            zip(self.ops, self.placements, strict=True), 1
        ):
            if place.intensity and place.tflops:
                points.append(Point(str(row), op, "hbm", place.intensity, place.tflops))
                dots[0, str(row)] = Dot(row, self.name, 0.04)
        missing = len(self.ops) - len(points)
        reasons = {"no intensity or rate above zero": missing} if missing else {}
        plot = frame([self.profile], points, reasons)
        note = "Each number is a kernel's ID." + undrawn(plot)
        return RooflineChart(
            plot, dots, [self.name], [self.profile.name], note, label_all=True
        )

    def document(self) -> Document:
        """The count of kernels by bound, the chart and the ceilings."""
        bounds = Counter(placement.bound_type for placement in self.placements)
        unknown = f", {bounds[None]} without an intensity" if bounds[None] else ""
        return Document(
            title=f"Sheet {self.name}",
            answer=[
                f"{counted(len(self.placements), 'kernel')}: {bounds['compute']} "
                f"compute-bound, {bounds['memory']} memory-bound{unknown}."
            ],
            sections=[
                self.chart(),
                ceilings_table([(self.profile, [self.profile.ceilings[ANY_SPEC]])]),
            ],
        )

    def write(self, path: Path, with_plot: bool) -> None:
        """Writes the workbook."""
        book, stem = xlsx.new_workbook(), self.name[:22]
        rows = [
            [number, *row, *self._added(placement)]
            for number, (row, placement) in enumerate(
                zip(self.rows, self.placements, strict=True), 1
            )
        ]
        xlsx.add_rows(
            xlsx.add_sheet(book, f"{stem}_analyzed"),
            ["ID", *self.header, *_ADDED],
            rows,
        )
        xlsx.add_rows(xlsx.add_sheet(book, f"{stem}_original"), self.header, self.rows)
        ceiling = self.profile.ceilings[ANY_SPEC]
        ridges = [
            ("AI_ridge_mtf", ceiling.ai_ridge_mtf),
            ("AI_ridge_maf", ceiling.ai_ridge_maf),
        ]
        xlsx.add_rows(xlsx.add_sheet(book, "ScalarValues"), ["Name", "Value"], ridges)
        if with_plot:
            xlsx.add_charts(xlsx.add_sheet(book, "RooflinePlot"), [self.chart()])
        xlsx.save(book, path)

    def _added(self, placement: Placement) -> list[float | str | None]:
        return [
            placement.intensity and placement.intensity * self.profile.bandwidth,
            placement.bound_type,
            placement.reference_roofline,
            placement.bound_distance,
            placement.bound_distance_pct,
        ]
