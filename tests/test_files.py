import errno

import pytest

from rooflinedb.errors import OutputError
from rooflinedb.files import read_text, whole_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "°",
        "µs",
        "name;Größe\ngemm;1,5\n",
        "Ã,1\n" * 50,
        "void k<a,b>(%$#@!~^&*) µ",
        "aten::mm,1.5\n" * 5000 + "€ – “x”,1\n",
    ],
    ids=len,
)
def test_text_reads_alike_in_each_encoding(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.csv") == text


def test_bytes_in_no_encoding_cost_only_themselves(tmp_path):
    (tmp_path / "t.csv").write_bytes("µ,".encode() + b"\x81")
    assert read_text(tmp_path / "t.csv") == "µ,\ufffd"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space"), OutputError),
    ],
)
def test_an_interrupted_write_leaves_the_old_file(tmp_path, failure, raised):
    page = tmp_path / "page.html"
    page.write_text("old")
    with pytest.raises(raised), whole_file(page) as draft:
        draft.write_text("half of the n")
        raise failure
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("page.html", "old")
    ]


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(OutputError, match="not a regular file"), whole_file(tmp_path):
        pass
