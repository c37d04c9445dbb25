"""One sheet to one workbook, as TraceLens's roofline_analyzer writes it."""

import time
from pathlib import Path

from rooflinedb.analysis.roofline.placement import place
from rooflinedb.hardware.formats import from_analyzer
from rooflinedb.hardware.sections import Section
from rooflinedb.output.analyzer import AnalyzedSheet
from rooflinedb.readers.analyzer import read_sheet
from rooflinedb.records import Measurement


def analyze(report: Path, config: Path) -> tuple[AnalyzedSheet, Path, list[str]]:
    """The analysis, the workbook's name, and the spellings that were substituted."""
    section = Section.read(config)
    profile, excel = from_analyzer(section), section.table("excel")
    names = ("sheet_name", "flops_per_byte_column", "performance_column")
    output = Path(f"{section.table('output').text('prefix')}-{int(time.time())}.xlsx")
    sheet = read_sheet(report, *map(excel.text, names))
    # Only an intensity and a rate are known, so one byte and one µs stand for the work.
    kernels = [
        place(
            Measurement(
                op=name,
                concrete_inputs=str(index),
                calls=1,
                total_us=1 if rate else 0,
                flops=intensity,
                bytes=1,
                tflops=rate,
            ),
            profile,
        )
        for index, (name, intensity, rate) in enumerate(
            zip(sheet.names, sheet.intensities, sheet.rates, strict=True)
        )
    ]
    return (
        AnalyzedSheet(sheet.name, sheet.header, sheet.rows, profile, kernels),
        output,
        sheet.notes,
    )
