"""One sheet to one workbook, as TraceLens's roofline_analyzer writes it."""

import time
from pathlib import Path

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.hardware.formats import from_analyzer
from rooflinedb.hardware.sections import Section
from rooflinedb.output.analyzer import AnalyzedSheet
from rooflinedb.readers.analyzer import read_sheet
from rooflinedb.records import Arguments, Observation, Reported, Timing, Work


def analyze(report: Path, config: Path) -> tuple[AnalyzedSheet, Path, list[str]]:
    """The analysis, the workbook's name, and the spellings that were substituted."""
    section = Section.read(config)
    profile, excel = from_analyzer(section), section.table("excel")
    names = ("sheet_name", "flops_per_byte_column", "performance_column")
    output = Path(f"{section.table('output').text('prefix')}-{int(time.time())}.xlsx")
    sheet = read_sheet(report, *map(excel.text, names))
    # Only an intensity and a rate are known, so one byte and one µs stand for the work.
    kernels = []
    for index, (name, intensity, rate) in enumerate(
        zip(sheet.names, sheet.intensities, sheet.rates, strict=True)
    ):
        reported = Reported(flops=intensity, bytes=1, tflops=rate)
        observed = Observation(
            name, Arguments.of(values=[index]), Timing(1, 1 if rate else 0), reported
        )
        work = Work(flops=intensity, bytes=1, source="report")
        kernels.append(Kernel(observed, work, place(observed, work, profile)))
    return (
        AnalyzedSheet(sheet.name, sheet.header, sheet.rows, profile, kernels),
        output,
        sheet.notes,
    )
