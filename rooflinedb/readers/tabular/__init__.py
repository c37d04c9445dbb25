"""Workbooks and CSV files as tables, for the readers whose format is one."""

from pathlib import Path

from rooflinedb.readers.source import opened_once
from rooflinedb.readers.tabular.book import Book
from rooflinedb.readers.tabular.delimited import CsvFiles
from rooflinedb.readers.tabular.workbook import Workbook, is_workbook

__all__ = ["Book", "open_book"]


@opened_once
def open_book(path: Path) -> Book:
    """Any path as sheets of cells. A file of another kind just has no table in it."""
    return Workbook(path) if is_workbook(path) else CsvFiles(path)
