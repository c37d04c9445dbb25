"""A path in, a `Report` out. A new format is one module and one entry in READERS."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import NoReturn, Protocol, cast

from rooflinedb.errors import InputError
from rooflinedb.readers.archives import is_archive, located
from rooflinedb.readers.source import check_exists, files_in, first_bytes, keeping_open
from rooflinedb.readers.tabular.delimited import CSV_NAME
from rooflinedb.readers.tabular.workbook import SUFFIXES, is_workbook
from rooflinedb.records import Report
from rooflinedb.text import listing

# Each reader's module, and what to call its input. The first that recognises a path
# reads it, and those after it are not even imported.
READERS = {
    "pytorch": "a PyTorch trace",
    "tracelens": "a TraceLens perf report",
    "rocprofiler": "a rocprofiler-compute workload folder",
    "nsight.compute": "a CSV file of Nsight Compute",
    "nsight.systems": "an export of Nsight Systems",
    "rocprof": "rocprof's kernel statistics or trace",
    "plain": "a table with the columns name and time_us",
}

# What a file that no reader recognises may be instead, by its first bytes.
_MISHAPS = {
    b"PK": "is cut short or damaged. Download or copy it again",
    b"<": "is an HTML or XML page, perhaps an error page. Download the report again",
    b"\xd0\xcf": "is an old .xls workbook or has a password. Save it as a plain .xlsx",
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it first",
    b"7z\xbc\xaf": "is a 7-Zip archive. Unpack it first",
    b"version https://git-lfs": "is a Git LFS pointer. Run `git lfs pull`",
}

# The profilers' own formats, which only their tools can read, and how to export each.
_EXPORTS = {
    ".nsys-rep": "nsys export --type sqlite FILE",
    ".qdrep": "nsys export --type sqlite FILE",
    ".ncu-rep": "ncu --import FILE --csv --page raw",
}


class Reader(Protocol):
    """What a reader's module has.

    If its profiler writes several files of one profile, it may add
    `is_companion(file)`, true of those that a folder's listing should pass over. If
    its report is a folder, `is_own(file)` is true of the usual CSV files in it.
    """

    def recognises(self, path: Path) -> bool:
        """Whether this file or folder is in its format, by a look at the content."""

    def read(self, path: Path) -> Report:
        """The report. Raises `InputError`, with the cause, if it cannot be used."""


@dataclass
class Contents:
    """The reports at a path, and what else lies beside them."""

    reports: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """A warning that names the others, if there are any."""
        names = listing(map(str, self.others), 20)
        return [f"Not read as a report, and left out: {names}."] if names else []


def read_report(path: Path) -> Report:
    """The report at a path, or the only one inside that folder or archive."""
    with keeping_open(), located(path) as place:
        report = _read(place.on_disk)
        return replace(report, notes=tuple(map(place.as_given, report.notes)))


def reports_in(path: Path) -> Contents:
    """The reports inside a folder or an archive; any other path is one report."""
    try:
        with keeping_open(), located(path) as place:
            is_collection = place.on_disk.is_dir() and not _is_report(place.on_disk)
            found = _contents(place.on_disk) if is_collection else Contents()
    except InputError:
        found = Contents()  # reading it will say what is wrong
    if not found.reports:
        return Contents([path])
    return Contents(
        [path / report.relative_to(place.on_disk) for report in found.reports],
        [path / other.relative_to(place.on_disk) for other in found.others],
    )


def _read(path: Path) -> Report:
    check_exists(path)
    if reader := _reader_for(path):
        beside = files_in(path) if path.is_dir() else []
        unread = [entry for entry in beside if _is_another_report(entry, reader)]
        return _noted(reader.read(path), Contents(others=unread))
    found = _contents(path) if path.is_dir() else Contents()
    if not found.reports:
        _refuse(path)
    if len(found.reports) > 1:
        raise InputError(
            f"{path} holds {len(found.reports)} reports. Name one of "
            f"{listing(map(str, found.reports), 5)}."
        )
    return _noted(read_report(found.reports[0]), found)


def _is_another_report(entry: Path, reader: Reader) -> bool:
    """For an entry of a folder that is a report, which is read from its CSV files."""
    if entry.is_symlink():
        return False
    if CSV_NAME.fullmatch(entry.name):
        is_own = hasattr(reader, "is_own") and reader.is_own(entry)
        return not is_own and _is_read_by_another(entry, reader)
    holds_one = entry.is_dir() and bool(_contents(entry).reports)
    return holds_one or is_archive(entry) or _is_report(entry)


def _is_read_by_another(file: Path, reader: Reader) -> bool:
    """A report's own tables have names and times too, but are of no use alone."""
    with suppress(InputError):
        other = _reader_for(file)
        return bool(other and other is not reader and other.read(file))
    return False


def _noted(report: Report, found: Contents) -> Report:
    return replace(report, notes=(*report.notes, *found.notes))


def _readers() -> Iterator[Reader]:
    for name in READERS:
        yield cast(Reader, import_module(f"{__name__}.{name}"))


def _reader_for(path: Path) -> Reader | None:
    return next((reader for reader in _readers() if reader.recognises(path)), None)


def _is_companion(file: Path) -> bool:
    return any(
        reader.is_companion(file)
        for reader in _readers()
        if hasattr(reader, "is_companion")
    )


def _is_report(path: Path) -> bool:
    """A workbook is taken for one unseen, so that it is opened only once."""
    try:
        if path.is_file() and path.suffix.lower() in SUFFIXES:
            return True
        return (path.is_file() or path.is_dir()) and _reader_for(path) is not None
    except InputError:
        return True  # reading it will say what is wrong


def _contents(folder: Path) -> Contents:
    """The reports among a folder's entries; if there are none, those further down."""
    found = Contents()
    for entry in files_in(folder):
        if is_archive(entry):
            inside = reports_in(entry)
            found.reports += inside.reports
            found.others += inside.others
        elif _is_companion(entry):
            found.others.append(entry)
        else:
            (found.reports if _is_report(entry) else found.others).append(entry)
    if found.reports:
        return found
    below = Contents()
    for entry in found.others:
        is_searched = entry.is_dir() and not entry.is_symlink()
        inside = _contents(entry) if is_searched else Contents()
        below.reports += inside.reports
        below.others += inside.others if inside.reports else [entry]
    return below


def _refuse(path: Path) -> NoReturn:
    start = first_bytes(path).removeprefix(b"\xef\xbb\xbf").lstrip()
    if path.is_file() and not start:
        raise InputError(f"{path} is empty. Export the report again.")
    for mark, problem in _MISHAPS.items():
        if start.startswith(mark) and not is_workbook(path):
            raise InputError(f"{path} {problem}.")
    if command := _EXPORTS.get(path.suffix):
        raise InputError(
            f"{path} is in a profiler's own format. Give what `{command}` writes."
        )
    *formats, last = READERS.values()
    raise InputError(
        f"{path} is no perf report: no table of kernel times was found in it. Give "
        f"{', '.join(formats)}, or {last}."
    )
