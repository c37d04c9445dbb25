"""One sheet to one workbook, as TraceLens's roofline_analyzer writes it."""

import time
from itertools import count
from pathlib import Path

from rooflinedb.analysis.roofline.placement import locate
from rooflinedb.hardware.formats import from_analyzer
from rooflinedb.hardware.sections import Section
from rooflinedb.output.analyzer import AnalyzedSheet
from rooflinedb.readers.analyzer import read_sheet
from rooflinedb.records import ANY_SPEC, Placement


def analyze(report: Path, config: Path) -> tuple[AnalyzedSheet, Path, list[str]]:
    """The analysis, the workbook's name, and the spellings that were substituted."""
    section = Section.read(config)
    profile, excel = from_analyzer(section), section.table("excel")
    names = ("sheet_name", "flops_per_byte_column", "performance_column")
    output = _free_name(section.table("output").text("prefix"))
    sheet = read_sheet(report, *map(excel.text, names))
    ceiling = profile.ceilings[ANY_SPEC]
    placements = [
        Placement()
        if intensity is None
        else locate(intensity, rate or None, ceiling, profile.bandwidth)
        for intensity, rate in zip(sheet.intensities, sheet.rates, strict=True)
    ]
    analyzed = AnalyzedSheet(
        sheet.name, sheet.header, sheet.rows, profile, sheet.names, placements
    )
    return analyzed, output, sheet.notes


def _free_name(prefix: str) -> Path:
    """By the time in seconds, of which a loop over reports may need the next."""
    paths = (Path(f"{prefix}-{second}.xlsx") for second in count(int(time.time())))
    return next(path for path in paths if not path.exists())
