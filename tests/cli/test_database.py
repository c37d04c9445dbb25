from pathlib import Path

from rooflinedb.store import Store
from tests.support import store_series


def test_backup_merge_and_verify(cli, store):
    store_series(store, [1, 1])
    cli("db", "backup", "copy.sqlite")
    assert cli.json("--db", "new.sqlite", "db", "merge", "copy.sqlite")["added"] == 2
    assert cli.json("db", "verify", "--db", "new.sqlite") == {"runs": 2, "faults": []}
    assert "no rooflinedb database" in cli("db", "merge", "missing.sqlite", code=1).err


def test_a_damaged_file_fails_verification(bare_cli):
    store_series(Store(path := Path("rooflinedb.sqlite")), [1] * 5)
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    assert "damaged" in bare_cli("db", "verify", code=1).err
