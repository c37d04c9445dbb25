"""Decodes a Chrome trace piece by piece, so that it is never in memory as a whole."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from rooflinedb.errors import InputError
from rooflinedb.readers.profilers.streams import blocks

Id = int | str | None
ABSENT = Raw(b"null")

# No event or header comes near this, so text that long without an event is damaged.
_LONGEST_PIECE = 2**26
_INVALID = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_OPENING, _CLOSING = b'{"traceEvents":[', b"]}"
_BETWEEN_OBJECTS = re.compile(rb'\}\s*,\s*(?=\{\s*")')


class Args(Struct, frozen=True, gc=False):
    """What we use of an event's `args`. An op's inputs stay JSON until needed."""

    correlation: Id = None
    device: Any = None
    dims: Raw = field(default=ABSENT, name="Input Dims")
    early_dims: Raw = field(default=ABSENT, name="Input dims")
    types: Raw = field(default=ABSENT, name="Input type")
    strides: Raw = field(default=ABSENT, name="Input Strides")
    values: Raw = field(default=ABSENT, name="Concrete Inputs")
    collective: Any = field(default=None, name="Collective name")
    elements: Any = field(default=None, name="In msg nelems")
    dtype: Any = None


NO_ARGS = Args()


class Event(Struct, gc=False):
    """One entry of `traceEvents`."""

    ph: str | None = None
    cat: str | None = None
    name: str | None = None
    pid: Id = None
    tid: Id = None
    ts: float | None = None
    dur: float | None = None
    id: Id = None
    args: Args | None = None


class Device(Struct):
    """One entry of `deviceProperties`."""

    id: Id = None
    name: str | None = None
    units: int | None = field(default=None, name="numSms")


class Distributed(Struct):
    """The process's place in a distributed job."""

    rank: int | None = None


class Piece(Struct):
    """Some of the events, with the top-level fields that stood before or after them."""

    events: list[Event] = field(default_factory=list, name="traceEvents")
    devices: list[Device] | None = field(default=None, name="deviceProperties")
    distributed: Distributed | None = field(default=None, name="distributedInfo")
    base_ns: float | None = field(default=None, name="baseTimeNanoseconds")


_PIECE = msgspec.json.Decoder(Piece, strict=False)


def pieces(path: Path) -> Iterator[Piece]:
    """The trace in order, about a block at a time.

    The text is cut between two objects, and brackets are added to make each piece
    a trace of its own. A cut that was not between two events gives invalid JSON,
    and then another is tried further on.
    """
    content = blocks(path)
    text = bytearray(next(content, b"").removeprefix(codecs.BOM_UTF8).lstrip())
    ending, next_try = b"", 0
    if text.startswith(b"["):  # a bare list of events
        text[:1], ending = _OPENING, b"}"
    for block in content:
        if len(text) >= next_try:
            end, resume = _last_cut(text)
            try:
                piece = _decode(b"".join([memoryview(text)[:end], _CLOSING]))
            except _INVALID as error:
                if len(text) > _LONGEST_PIECE:
                    raise _damaged(path, error) from error
                next_try = 2 * len(text)  # which keeps the time linear
            else:
                text[:resume], next_try = _OPENING, 0
                yield piece
        text += block
    try:
        yield _decode(bytes(text + ending))
    except _INVALID as error:
        raise _damaged(path, error) from error


def _last_cut(text: bytearray) -> tuple[int, int]:
    """Where an object stops and the next starts, short of the fields at the end."""
    for start in (len(text) * 15 // 16, len(text) // 2):
        if found := _BETWEEN_OBJECTS.search(text, start):
            return found.start() + 1, found.end()
    return 0, 0


def _decode(text: bytes) -> Piece:
    try:
        return _PIECE.decode(text)
    except _INVALID:
        return _PIECE.decode(_mended(text))


_CONTROL_TO_SPACE = bytes.maketrans(bytes(range(32)), b" " * 32)
_ESCAPE = re.compile(rb'(\\[\\"/]|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4})|\\')
_NO_NUMBER = re.compile(rb'(?<!\\)": *(?:-?(?i:nan|inf|infinity))? *(?=[,}])')
_PYTHON_FRAME = re.compile(rb'("python_function", "name": ")(.{0,4096}?)(?=", "pid": )')


def _mended(text: bytes) -> bytes:
    """Valid JSON for what several releases of PyTorch write.

    They copy names into it without escaping them, be it a Windows path or a line
    of source code, and print `nan`, `inf` or nothing at all for some values.
    """
    text = text.decode(errors="replace").encode().translate(_CONTROL_TO_SPACE)
    text = _PYTHON_FRAME.sub(_without_quotes, text)
    text = _ESCAPE.sub(_valid_escape, text)
    return _NO_NUMBER.sub(b'":null', text)


def _without_quotes(frame: re.Match[bytes]) -> bytes:
    return frame[1] + frame[2].translate(None, b'"\\')


def _valid_escape(escape: re.Match[bytes]) -> bytes:
    return escape[1] or rb"\\"


def _damaged(path: Path, error: Exception) -> InputError:
    if "truncated" in str(error):
        return InputError(
            f"{path} is cut short: the trace ends in the middle. Copy it again, or "
            "let the profiled process finish writing it."
        )
    # Positions count from the start of a piece, and would mislead.
    reason = re.sub(r" \(byte \d+\)|\[\d+\]", "", str(error))
    return InputError(f"{path} is damaged ({reason}). Export the trace again.")
