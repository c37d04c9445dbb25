from contextlib import closing
from pathlib import Path

import pytest

from rooflinedb.store import Store
from tests.support import store_series


def test_backup_merge_and_verify(cli, store):
    store_series(store, [1, 1])
    cli("db", "backup", "copy.sqlite")
    assert cli.json("--db", "new.sqlite", "db", "merge", "copy.sqlite")["added"] == 2
    assert cli.json("db", "verify", "--db", "new.sqlite") == {
        "runs": 2,
        "faults": [],
        "outdated": 0,
    }
    assert "no rooflinedb database" in cli("db", "merge", "missing.sqlite", code=1).err


def test_a_damaged_file_fails_verification(bare_cli):
    store_series(Store(path := Path("rooflinedb.sqlite")), [1] * 5)
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    assert "damaged" in bare_cli("db", "verify", code=1).err


def test_a_misplaced_url_is_neither_printed_nor_written(bare_cli):
    url = "postgresql://ci:s3cret@localhost/perf"
    for command in (["db", "backup"], ["runs"], ["show"], ["db", "merge", url]):
        assert "s3cret" not in bare_cli(*command, url, code=2).err
    assert not list(Path().iterdir())


@pytest.mark.postgres
def test_a_server_can_be_the_source_of_a_merge(bare_cli, postgres):
    with closing(Store(postgres)) as server:
        store_series(server, [1])
    assert bare_cli.json("db", "merge", postgres)["added"] == 1
