import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from rooflinedb.errors import DatabaseError
from rooflinedb.store import Store, kernels
from rooflinedb.usecases import backup, query, verify
from tests.support import gemm, row, store_night, store_series, write_folder

COUNTS = "select count(*) from kernel_metrics group by run_id"
KILLED_WHILE_REPLACING = """
import os, sys
from rooflinedb import Database
from rooflinedb.store import kernels

insert = kernels.insert_many
kernels.insert_many = lambda *arguments: (insert(*arguments), os._exit(9))
Database(sys.argv[1]).ingest("large", hardware="h100", label="night", replace=True)
"""


def test_sixteen_jobs_race_to_create_and_fill(store, location):
    write_folder(Path("report"), [row(k=k) for k in range(1, 31)])
    command = [
        sys.executable,
        "-m",
        "rooflinedb",
        "ingest",
        "report",
        "--hardware",
        "h100",
        "--db",
        location,
    ]
    jobs = [
        subprocess.Popen([*command, "--tag", f"job={i}"], stdout=subprocess.DEVNULL)
        for i in range(16)
    ]
    for job in jobs:
        assert job.wait() == 0
        assert all(counts == [30] for counts in query.run_sql(store, COUNTS)[1])
        backup.backup(store, Path("copy.sqlite"))
        assert verify.verify(Store("copy.sqlite")).faults == []
    assert query.run_sql(store, "select count(distinct label) from run_metrics")[1] == [
        [16]
    ]


def test_a_kill_during_replace_leaves_the_old_run(cli, store, location):
    cli(
        "ingest",
        write_folder(Path("small"), [row()]),
        "--hardware",
        "h100",
        "--run",
        "night",
    )
    write_folder(Path("large"), [row(k=k) for k in range(1, 2000)])
    assert (
        subprocess.run(
            [sys.executable, "-c", KILLED_WHILE_REPLACING, location]
        ).returncode
        == 9
    )
    assert query.run_sql(store, COUNTS)[1] == [[1]]
    assert verify.verify(store).faults == []


def test_ctrl_c_during_recompute_leaves_the_run_whole(cli, store, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    store_series(store, [1])
    monkeypatch.setattr(kernels, "insert_many", interrupted)
    cli("recompute", code=130)
    assert query.run_sql(store, COUNTS)[1] == [[12]]


def test_a_full_disk_is_named_and_loses_nothing():
    store = Store("small.sqlite")
    store_series(store, [1])
    with store.reading() as connection:
        connection.exec_driver_sql(
            "PRAGMA max_page_count = 1"
        )  # no growth, from now on
    with pytest.raises(DatabaseError, match="full.*Free some space"):
        store_night(store, 1, [gemm(k=k) for k in range(1, 500)])
    assert query.run_sql(store, COUNTS)[1] == [[12]]


def test_a_lock_that_outlasts_the_wait(store, location):
    with (
        store.writing(create=True),
        closing(Store(location, lock_wait=0.05)) as other,
        pytest.raises(DatabaseError, match="Another job held it"),
    ):
        store_series(other, [1])


def test_reading_creates_nothing(store):
    with pytest.raises(DatabaseError, match="no database"), store.reading():
        pass
    assert not store.exists()
    assert not list(Path().glob("*.sqlite"))
