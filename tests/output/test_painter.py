import sys

import pytest

from rooflinedb import workers
from rooflinedb.output import painter
from rooflinedb.output.model import Stacks

CHART = Stacks("Wall time", [("run", {"compute": 3.0, "idle": 1.0})])


def forbidden(count):
    raise PermissionError


@pytest.mark.parametrize("start_workers", [workers.start_workers, forbidden])
def test_the_image_is_the_same_with_a_worker_and_without(monkeypatch, start_workers):
    expected = painter.png(CHART)
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "matplotlib")
        patch.setattr(workers, "cores", lambda: 2)
        patch.setattr(workers, "start_workers", start_workers)
        elsewhere = painter.Painter()
    elsewhere.order([CHART])
    assert elsewhere.png(CHART) == expected
    assert expected.startswith(b"\x89PNG")
