"""A workbook, a folder of CSV files or one CSV file, all seen as named sheets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rooflinedb.readers.source import source_name
from rooflinedb.records import Report

TOP_ROWS = 50  # a table's header is among these


@dataclass
class Grid:
    """One way to read a sheet's cells. A CSV file has one for each delimiter."""

    rows: Iterable[Sequence[Any]]
    delimiter: str = ""
    ends_mid_line: bool = False  # known once the rows have been read


class Book(ABC):
    """Sheets whose top rows are cheap to look at, however large they are."""

    def __init__(self, path: Path, names: Iterable[str]) -> None:
        self.path = path
        self.names = list(names)

    @abstractmethod
    def tops(self, name: str) -> Iterator[Grid]:
        """The first rows of a sheet, in each way to read it."""

    @abstractmethod
    def grid(self, name: str, delimiter: str) -> Grid:
        """The whole sheet, read as the top with this delimiter was."""

    @abstractmethod
    def is_blank(self, name: str) -> bool:
        """Whether a sheet holds nothing."""

    @abstractmethod
    def where(self, name: str) -> str:
        """How a message names this sheet."""

    @abstractmethod
    def digest(self) -> str:
        """Tells this content from any other."""

    @abstractmethod
    def written_at(self) -> datetime:
        """When the content was made, as far as the files tell."""

    def report(self, **content: Any) -> Report:
        """A report with this content, and with the book's name, digest and date."""
        return Report(
            source=source_name(self.path),
            digest=self.digest(),
            written_at=self.written_at(),
            **content,
        )
