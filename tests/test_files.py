import errno

import pytest

from rooflinedb.errors import OutputError
from rooflinedb.files import whole_file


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
