import gzip
from contextlib import contextmanager
from pathlib import Path

import pytest

from rooflinedb import progress
from rooflinedb.errors import InputError
from rooflinedb.readers.profilers import streams


def file(content):
    Path("f").write_bytes(content)
    return Path("f")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_is_on_the_unpacked_size(pack):
    path = file(pack(b"x" * 1000))
    assert b"".join(streams.blocks(path, most=1000)) == b"x" * 1000
    with pytest.raises(InputError, match="f holds more than the limit"):
        list(streams.blocks(path, most=999))


def test_a_gzipped_file_far_past_the_limit_is_refused_early(monkeypatch):
    monkeypatch.setattr(streams, "_SAMPLE", 2**20)
    path = file(gzip.compress(bytes(2**20)) * 20_000)
    content = streams.blocks(path)
    with pytest.raises(InputError, match="limit of 8 GiB"):
        # Of 20,000 blocks. Newer Pythons read further ahead, which delays the estimate.
        for _ in range(1000):
            next(content)


def test_progress_is_told_in_bytes_of_the_file(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 4)
    monkeypatch.setattr(streams, "_WORTH_A_BAR", 5)
    seen = []

    @contextmanager
    def display(*task):
        seen.append(task)
        yield seen.append

    token = progress.display.set(display)
    list(streams.blocks(file(b"short")))
    list(streams.blocks(file(b"0123456789")))
    progress.display.reset(token)
    assert seen == [("f", 10), 4, 8, 10]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lines_do_not_break_between_blocks(monkeypatch, encoding):
    monkeypatch.setattr(streams, "BLOCK", 3)
    expected = ["time µs\r\n", "ab\n", "\n", "last"]
    assert list(streams.lines(file("".join(expected).encode(encoding)))) == expected


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE_BYTES", 10)
    with pytest.raises(InputError, match="line that is longer"):
        list(streams.lines(file(b"x" * 11)))
