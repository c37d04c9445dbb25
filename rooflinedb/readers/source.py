"""What every reader needs from the file or folder behind a report."""

import gzip
import hashlib
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import wraps
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar, cast

from rooflinedb.errors import InputError
from rooflinedb.records import Report
from rooflinedb.text import clean

T = TypeVar("T")

_GZIP = b"\x1f\x8b"
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
# For each function that is `opened_once`: the path that it last opened, and its result.
_open: ContextVar[dict[object, tuple[Path, Any]]] = ContextVar("open")


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Turns a failure to read or unpack, and these errors, into an `InputError`."""
    failures: tuple[type[Exception], ...] = (*_DAMAGE, *errors)
    try:
        yield
    except failures as error:
        reason = getattr(error, "strerror", None) or f"it is cut or damaged ({error})"
        raise InputError(
            f"Cannot read {path}: {reason}. Export or copy it again."
        ) from error


def check_exists(path: Path) -> None:
    """Refuses a path that is neither a regular file nor a folder."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(
            f"{path} is not a regular file. Save the report to a file first."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    """A stream of the file's content, unpacked if it is gzipped under any name."""
    with reading(path), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file


def first_bytes(path: Path, count: int = 4096) -> bytes:
    """The start of a file's content, to recognise it by. A folder has none."""
    if not path.is_file():
        return b""
    with open_bytes(path) as stream:
        return stream.read(count)


def unpacked_size(path: Path, most: int) -> int:
    """The size of a file's content, counted no further than just past `most`."""
    with open_bytes(path) as stream:
        # The size in a gzip trailer need not be true, and wraps around at 4 GiB.
        is_packed = isinstance(stream, gzip.GzipFile)
        return stream.seek(most + 1) if is_packed else path.stat().st_size


def files_in(folder: Path) -> list[Path]:
    """Without hidden files and the lock files of Excel and LibreOffice."""
    with reading(folder):
        return sorted(p for p in folder.iterdir() if not p.name.startswith(("~$", ".")))


def report_of(path: Path, **content: Any) -> Report:
    """A report with this content, and with the name, digest and date of one file."""
    return Report(
        source=source_name(path),
        digest=file_digest(path).hex(),
        written_at=last_modified([path]),
        **content,
    )


def source_name(path: Path) -> str:
    """What a run is called by default: `trace` for `trace.json.gz`."""
    if path.is_dir():
        return clean((path.resolve() if path.name in ("", "..") else path).name)
    return clean(Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)


def file_digest(path: Path) -> bytes:
    """The SHA-256 of a file as it is stored."""
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def last_modified(files: Iterable[Path]) -> datetime:
    """When the newest of these files was written."""
    return datetime.fromtimestamp(max(file.stat().st_mtime for file in files), UTC)


@contextmanager
def keeping_open() -> Iterator[None]:
    """The span in which `opened_once` remembers. Such spans may be nested."""
    token = _open.set(_open.get({}))
    try:
        yield
    finally:
        _open.reset(token)


def opened_once(opener: Callable[[Path], T]) -> Callable[[Path], T]:
    """Lets the readers that ask for a path, one after another, share one opening."""

    @wraps(opener)
    def shared(path: Path) -> T:
        latest = _open.get({})
        if opener not in latest or latest[opener][0] != path:
            latest.pop(opener, None)  # so that two are never held at once
            latest[opener] = path, opener(path)
        return cast(T, latest[opener][1])

    return shared
