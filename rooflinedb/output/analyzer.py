"""What `analyze` writes: roofline_analyzer's sheets and columns, and a summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.geometry import lay_out
from rooflinedb.output.documents.common import ceilings_table, undrawn
from rooflinedb.output.model import Document, Dot, RooflineChart
from rooflinedb.output.render import xlsx
from rooflinedb.records import ANY_SPEC, Profile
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
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    profile: Profile
    kernels: Sequence[Kernel]

    def chart(self) -> RooflineChart:
        plot = lay_out([(self.profile, self.kernels)])
        dots = {
            (0, k.id): Dot(row, self.name, 0.04)
            for row, k in enumerate(self.kernels, 1)
        }
        note = "Each number is a kernel's ID." + undrawn(plot)
        return RooflineChart(
            plot, dots, [self.name], [self.profile.name], note, label_all=True
        )

    def document(self) -> Document:
        bounds = Counter(kernel.bound_type for kernel in self.kernels)
        unknown = f", {bounds[None]} without an intensity" if bounds[None] else ""
        return Document(
            title=f"Sheet {self.name}",
            answer=[
                f"{counted(len(self.kernels), 'kernel')}: {bounds['compute']} "
                f"compute-bound, {bounds['memory']} memory-bound{unknown}."
            ],
            sections=[
                self.chart(),
                ceilings_table([(self.profile, [self.profile.ceilings[ANY_SPEC]])]),
            ],
        )

    def write(self, path: Path, with_plot: bool) -> None:
        book, stem = xlsx.new_workbook(), self.name[:22]
        rows = [
            [number, *row, *self._added(kernel)]
            for number, (row, kernel) in enumerate(
                zip(self.rows, self.kernels, strict=True), 1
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

    def _added(self, kernel: Kernel) -> list[float | str | None]:
        return [
            kernel.intensity and kernel.intensity * self.profile.bandwidth,
            kernel.bound_type,
            kernel.reference_roofline,
            kernel.bound_distance,
            kernel.bound_distance_pct if kernel.flops else None,
        ]
