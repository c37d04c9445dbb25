import pytest

from rooflinedb.store import Store
from tests.support import store_series


@pytest.mark.parametrize("option", ["--model", "--hardware"])
def test_an_option_that_contradicts_the_run_changes_nothing(bare_cli, option):
    store_series(Store("rooflinedb.sqlite"), [1])
    refused = bare_cli("exclude", "m@lab", option, "b200", code=1)
    assert f"{option} b200 does not fit m@lab:n00" in refused.err
    assert bare_cli.json("runs")[0]["excluded"] is None
