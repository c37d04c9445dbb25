"""Reads files that may be far too large to hold, and tells of the progress."""

import codecs
import gzip
import io
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from rooflinedb import progress
from rooflinedb.errors import InputError
from rooflinedb.files import encoding_of
from rooflinedb.readers.limits import MAX_LINE_BYTES, MIB
from rooflinedb.readers.source import first_bytes, reading
from rooflinedb.records import Report

GIB = 1024 * MIB
MAX_BYTES = 8 * GIB  # of one file, unpacked

BLOCK = MIB
_WORTH_A_BAR = 4 * MIB
# Enough of a gzipped file to tell how well the rest of it is packed.
_SAMPLE = 64 * MIB
_EARLIEST = datetime(2018, 1, 1, tzinfo=UTC)


def blocks(path: Path, most: int | None = None) -> Iterator[bytes]:
    """The file's content, unpacked if it is gzipped. Refuses more than `most` bytes."""
    most = most or MAX_BYTES
    with reading(path), path.open("rb") as file:
        size = path.stat().st_size
        is_packed = file.peek(2).startswith(b"\x1f\x8b")
        stream = gzip.GzipFile(fileobj=file) if is_packed else file
        display = progress.display.get() if size > _WORTH_A_BAR else progress.unwatched
        with display(path.name, size) as update:
            done = 0
            while block := stream.read(BLOCK):
                done += len(block)
                # To refuse quickly, take the size that the start suggests, with room
                # for a start that is packed better than the rest.
                at_least = done * size / file.tell() / 2 if done > _SAMPLE else 0
                if max(size, done, at_least) > most:
                    raise InputError(
                        f"{path} holds more than the limit of {most / GIB:g} GiB, "
                        "unpacked. Profile fewer steps or a shorter run."
                    )
                update(file.tell())
                yield block


def lines(path: Path) -> Iterator[str]:
    """The lines of a text file, each with its line break if it has one."""
    encoding = encoding_of(start_of_text(path))
    rest = ""
    for text in codecs.iterdecode(blocks(path), encoding, "replace"):
        *whole, rest = io.StringIO(rest + text, newline="")
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(
                f"{path} has a line that is longer than the limit of "
                f"{MAX_LINE_BYTES // MIB} MiB."
            )
        yield from whole
    yield rest


def start_of_text(path: Path) -> bytes:
    """Enough to hold a table's header after a program's output, in whole lines."""
    start = first_bytes(path, MIB)
    if len(start) < MIB:
        return start
    end = start.rfind(b"\n") + 1
    return start[: end + end % 2] if start[end : end + 1] == b"\0" else start[:end]


def start_of_json(path: Path) -> bytes:
    """Enough to recognise a JSON file by; nothing for any other file."""
    start = first_bytes(path).removeprefix(codecs.BOM_UTF8).lstrip()
    return first_bytes(path, MIB) if start.startswith((b"{", b"[")) else b""


def dated(report: Report, epoch_us: float) -> Report:
    """With the time that the profiler recorded, which copying does not reset."""
    if not _EARLIEST.timestamp() < epoch_us / 1e6 < time.time() + 86400:
        return report  # the clock counted from something else, such as the boot
    return replace(report, written_at=datetime.fromtimestamp(epoch_us // 1e6, UTC))
