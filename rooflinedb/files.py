"""The project's own data folders, and reading and writing users' files."""

import math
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
    """Which of the encodings that Excel and Windows editors save this text is in."""
    from charset_normalizer import from_bytes

    # Kernel names are no prose, so how much the text looks like a language must not
    # count: the sample is as small as can be, and no sample is too messy.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match and match.encoding != "utf_8" else "utf_8_sig"


def read_text(path: Path) -> str:
    """A text file, in whichever encoding it was saved."""
    try:
        return path.read_text(encoding_of(path.read_bytes()), errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error


def is_database(path: Path) -> bool:
    """Whether this is a SQLite file, ours or not."""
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
    """Writes UTF-8, whole or not at all."""
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def typed_path(text: str | Path) -> Path:
    """With `~` expanded. Path's own method raises an error for an unknown user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
