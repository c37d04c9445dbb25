"""Files in, records out. A new input format is one module and one entry in READERS."""

from contextlib import suppress
from pathlib import Path
from typing import Protocol

from rooflinedb.errors import InputError
from rooflinedb.readers import plain, rocprofiler, tracelens
from rooflinedb.readers.tabular.book import WORKBOOK_SUFFIXES, Book, files_in, open_book
from rooflinedb.records import Report
from rooflinedb.text import listing


class Reader(Protocol):
    def recognises(self, book: Book) -> bool: ...

    def read(self, book: Book) -> Report: ...


READERS: tuple[Reader, ...] = (tracelens, rocprofiler, plain)


def read_report(path: Path) -> Report:
    book = open_book(path)
    for reader in READERS:
        if reader.recognises(book):
            return reader.read(book)
    raise InputError(
        f"{path} is no perf report: it holds {listing(book.names) or 'no tables'}, and "
        "no table of kernel times. Give a TraceLens perf report, a rocprofiler-compute "
        "workload folder, or a table with the columns name and time_us."
    )


def reports_in(path: Path) -> list[Path]:
    """The path itself if it is one report; else the reports inside that folder."""
    if not path.is_dir() or _is_folder_report(path):
        return [path]
    return [entry for entry in files_in(path) if _is_report(entry)] or [path]


def _is_report(path: Path) -> bool:
    if path.is_dir():
        return _is_folder_report(path)
    if path.suffix.lower() in (".csv", ".tsv"):  # or a manifest, or someone's notes
        with suppress(InputError):
            return plain.recognises(open_book(path))
        return True
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def _is_folder_report(folder: Path) -> bool:
    try:
        book = open_book(folder)
        return rocprofiler.recognises(book) or tracelens.recognises(book)
    except InputError:
        return True  # reading it will say what is wrong
