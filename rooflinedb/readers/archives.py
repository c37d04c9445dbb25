"""Zip and tar archives, unpacked into a temporary folder and read as that folder."""

import hashlib
import os
import shutil
import tarfile
import tempfile
import weakref
import zipfile
from calendar import timegm
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from rooflinedb.errors import InputError
from rooflinedb.readers import limits
from rooflinedb.readers.source import (
    file_digest,
    first_bytes,
    opened_once,
    reading,
    source_name,
)
from rooflinedb.readers.tabular.workbook import is_workbook
from rooflinedb.text import shorten

# A CI service zips what a job uploads, which is often a tar file already.
_MOST_NESTED = 2
_BZIP2, _XZ = b"BZh", b"\xfd7zXZ"


class _Member(NamedTuple):
    name: str
    size: int
    modified: float
    open: Callable[[], Any]


class Unpacked:
    """An archive's regular files, in a folder that lasts as long as this object."""

    def __init__(self, archive: Path) -> None:
        temporary = Path(tempfile.mkdtemp(prefix="rooflinedb-"))
        weakref.finalize(self, shutil.rmtree, temporary, ignore_errors=True)
        # A report whose files lie at the top of the archive takes its name.
        name = source_name(archive).strip(".") or "archive"
        self.archive, self.folder = archive, temporary / name
        self._bytes = self._files = 0
        # zipfile's word for a password or an unknown compression is RuntimeError.
        with reading(archive, RuntimeError, ValueError):
            self._unpack(archive, self.folder, depth=1)

    def _unpack(self, archive: Path, folder: Path, depth: int) -> None:
        folder.mkdir()
        for member in _members(archive):
            self._check_limits(member)
            file = folder.joinpath(*self._parts(member.name))
            if file.exists():
                self._check_repeat(member, file)
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            with member.open() as content, file.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            with suppress(OverflowError):
                os.utime(file, (member.modified, member.modified))
            if is_archive(file):
                if depth == _MOST_NESTED:
                    raise InputError(
                        f"{self.archive} nests archives more than {depth} deep. Unpack "
                        "it, and give the report inside."
                    )
                packed = file.rename(self.folder.with_name(".packed"))
                self._unpack(packed, file, depth + 1)

    def _check_limits(self, member: _Member) -> None:
        self._bytes += member.size
        self._files += 1
        most_bytes, most_files = limits.MAX_ARCHIVE_BYTES, limits.MAX_ARCHIVE_FILES
        if self._bytes > most_bytes or self._files > most_files:
            raise InputError(
                f"{self.archive} unpacks to more than the limit of "
                f"{most_bytes // limits.MIB:,} MiB or {most_files:,} files. Unpack it, "
                "and give the report inside."
            )

    def _check_repeat(self, member: _Member, file: Path) -> None:
        """A file that is packed twice comes again as a copy, or as a link to itself."""
        with member.open() as content:
            digest = hashlib.file_digest(content, "sha256").digest()
        if member.size and not (file.is_file() and digest == file_digest(file)):
            raise InputError(
                f"{self.archive} holds two files called '{shorten(member.name, 80)}'. "
                "Pack the report's folder again."
            )

    def _parts(self, name: str) -> tuple[str, ...]:
        """A member's path below the folder, with either kind of slash."""
        path = PureWindowsPath(name)
        if ".." in path.parts:
            raise InputError(
                f"{self.archive} holds '{shorten(name, 80)}', which points outside "
                "the archive. Pack the report's folder again."
            )
        return path.parts[1:] if path.anchor else path.parts


_unpacked = opened_once(Unpacked)


def is_archive(path: Path) -> bool:
    """Whether this is a zip or tar file. A workbook is a zip file, but no archive."""
    try:
        start = first_bytes(path, 512)
    except InputError:
        return False  # reading it as a report will say what is wrong
    if start.startswith(b"PK"):
        return zipfile.is_zipfile(path) and not is_workbook(path)
    if start.startswith((_BZIP2, _XZ)):
        with suppress(InputError), reading(path):
            return tarfile.is_tarfile(path)
        return True  # unpacking it will say what is wrong
    return start[257:262] == b"ustar"


class Place(NamedTuple):
    """Where a path's content lies on disk: inside an archive, that is elsewhere."""

    given: Path
    on_disk: Path

    def as_given(self, text: str) -> str:
        """Text that names files on disk, with the names that the user knows."""
        return text.replace(str(self.on_disk), str(self.given))


@contextmanager
def located(path: Path) -> Iterator[Place]:
    """Makes a path readable that is an archive, or leads into one: `ci.zip/a.csv`."""
    with reading(path):
        file = next((part for part in (path, *path.parents) if part.is_file()), None)
    if file is None or not is_archive(file):
        yield Place(path, path)
        return
    unpacked = _unpacked(file)
    place = Place(path, unpacked.folder / path.relative_to(file))
    try:
        yield place
    except InputError as error:
        raise InputError(place.as_given(str(error))) from error


def _members(archive: Path) -> Iterator[_Member]:
    if first_bytes(archive, 2) == b"PK" and zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                if not info.filename.endswith(("/", "\\")):
                    opener = partial(zipped.open, info)
                    written = timegm(info.date_time) if all(info.date_time[:3]) else 0
                    yield _Member(info.filename, info.file_size, written, opener)
        return
    with tarfile.open(archive) as tarred:
        for entry in tarred:
            if entry.isfile():
                extractor = partial(tarred.extractfile, entry)
                yield _Member(entry.name, entry.size, entry.mtime, extractor)
            elif not entry.isdir():
                # An empty file stands for a link, so that it is named and not followed.
                yield _Member(entry.name, 0, entry.mtime, BytesIO)
        # tarfile takes a cut or damaged header for the end, which is a block of zeros.
        tarred.fileobj.seek(tarred.offset)
        if not tarred.fileobj.read(limits.MIB).startswith(bytes(tarfile.BLOCKSIZE)):
            raise tarfile.ReadError("the list of its files breaks off")
