"""The project's own data folders, and reading and writing users' files."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rooflinedb.errors import InputError, OutputError


def data_folder(name: str) -> Path:
    """Inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "data" / name
    return installed if installed.is_dir() else package.parent / name


def encoding_of(data: bytes) -> str:
    """The three encodings in which Excel and Windows editors save text."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding_of(path.read_bytes()), errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a draft that takes the place of `path` only once it is complete."""
    path = path.resolve() if path.is_symlink() else path
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        if path.is_dir() or (path.exists() and not path.is_file()):
            raise OutputError(f"Cannot write {path}: it is not a regular file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8")
