import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rooflinedb.errors import DatabaseError, OutputError
from rooflinedb.store import Store
from rooflinedb.store.runs import Where
from rooflinedb.usecases import edit
from rooflinedb.usecases.backup import backup
from rooflinedb.usecases.select import list_runs
from tests.support import store_series

COPY = Path("copy.sqlite")
FORMAT_0001 = Path(__file__).parents[1] / "fixtures" / "format-0001.sqlite"


def runs_in(path):
    with closing(Store(path)) as store:
        return list_runs(store, Where())


def refused(store, target, reason, error=OutputError):
    before = target.read_bytes()
    with pytest.raises(error, match=reason):
        backup(store, target)
    assert target.read_bytes() == before
    assert not list(Path().glob(".*.part*"))


def test_each_night_replaces_the_last_even_after_runs_were_removed(store):
    runs = store_series(store, [1, 1, 1])
    for _ in range(2):
        backup(store, COPY)
    edit.delete(store, [runs[0], runs[2]])
    backup(store, COPY)
    assert [(run.id, run.label) for run in runs_in(COPY)] == [(2, "n01")]


def test_another_database_stays_even_if_it_holds_the_same_runs(store):
    store_series(store, [1, 1])
    store_series(Store(COPY), [1])
    refused(store, COPY, "another database")
    backup(store, COPY, overwrite=True)
    assert len(runs_in(COPY)) == 2


def test_swapped_arguments_do_not_turn_the_clock_back():
    [run] = store_series(live := Store("live.sqlite"), [1])
    backup(live, COPY)
    edit.accept(live, run, "meant")
    refused(Store(COPY), Path("live.sqlite"), "a newer state")


@pytest.mark.parametrize("added_to_copy", [0, 1])
def test_a_much_used_copy_does_not_replace_runs_that_it_never_had(added_to_copy):
    [run] = store_series(live := Store("live.sqlite"), [1])
    backup(live, COPY)
    copy = Store(COPY)
    store_series(live, [2], first=1)
    store_series(copy, [3] * added_to_copy, first=1)
    for _ in range(5):
        edit.accept(copy, run, "meant")
    refused(copy, Path("live.sqlite"), "is the original")
    for _ in range(10):
        edit.accept(live, run, "meant")
    refused(live, COPY, "has been written to")


def test_a_restored_database_is_backed_up_as_before():
    store_series(Store("lost.sqlite"), [1])
    backup(Store("lost.sqlite"), COPY)
    backup(Store(COPY), Path("live.sqlite"))
    store_series(live := Store("live.sqlite"), [2], first=1)
    backup(live, COPY)
    assert len(runs_in(COPY)) == 2


def test_a_file_that_is_no_database_stays_unless_it_is_empty(store):
    store_series(store, [1])
    COPY.write_text("name,time_us")
    refused(store, COPY, "cannot be read as a rooflinedb database")
    COPY.write_text("")
    backup(store, COPY)
    assert len(runs_in(COPY)) == 1


@pytest.mark.parametrize("table", ["measurements", "runs", "profiles"])
def test_a_damaged_database_does_not_replace_its_backup(table):
    live = Path("live.sqlite")
    store_series(Store(live), [1] * 5)
    backup(Store(live), COPY)
    with closing(sqlite3.connect(live)) as raw:
        [[size]] = raw.execute("pragma page_size")
        [[page]] = raw.execute(
            "select rootpage from sqlite_master where name = ?", [table]
        )
    with live.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    refused(Store(live), COPY, "damaged", DatabaseError)
    backup(Store(COPY), live, overwrite=True)
    assert len(runs_in(live)) == 5


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("delete from measurements where run_id = 2", "n01 do not add up"),
        ("update measurements set total_us = 1e9 where run_id = 1", "n00 do not add"),
        ("drop table sites", "table sites is missing"),
    ],
)
def test_a_database_with_lost_rows_does_not_replace_its_backup(damage, cause):
    store_series(live := Store("live.sqlite"), [1, 1])
    backup(live, COPY)
    with closing(sqlite3.connect("live.sqlite")) as raw, raw:
        raw.execute(damage)
    refused(live, COPY, cause, DatabaseError)


def test_two_databases_that_grew_from_one_file_keep_their_own_runs():
    [run] = store_series(live := Store("live.sqlite"), [1])
    store_series(Store(shutil.copy("live.sqlite", COPY)), [2], first=1)
    for _ in range(3):
        edit.accept(live, run, "meant")
    refused(live, COPY, "or a newer state")


def test_a_restored_database_keeps_the_backup_of_the_runs_that_it_lost():
    store_series(live := Store("live.sqlite"), [1])
    backup(live, Path("monday.sqlite"))
    store_series(live, [2], first=1)
    backup(live, COPY)
    backup(Store("monday.sqlite"), Path("restored.sqlite"))
    store_series(restored := Store("restored.sqlite"), [3, 4], first=2)
    refused(restored, COPY, "runs that this database never had")


def test_a_backup_in_format_0001_is_known_by_its_last_run():
    live = Store(shutil.copy(FORMAT_0001, "live.sqlite"))
    runs = sorted(list_runs(live, Where()), key=lambda run: run.id)
    edit.delete(live, runs[:1])
    backup(live, Path(shutil.copy(FORMAT_0001, COPY)))
    assert len(runs_in(COPY)) == len(runs) - 1
    edit.delete(live, runs[-1:])
    refused(live, Path(shutil.copy(FORMAT_0001, COPY)), "or a newer state")


def test_a_file_in_format_0001_whose_last_run_has_another_date_stays():
    live = Store(shutil.copy(FORMAT_0001, "live.sqlite"))
    with closing(sqlite3.connect(shutil.copy(FORMAT_0001, COPY))) as raw, raw:
        raw.execute("update runs set date = '2031' || substr(date, 5)")
    refused(live, COPY, "another database")


def test_a_connection_string_is_no_target(store):
    with pytest.raises(DatabaseError, match="a file's path"):
        backup(store, Path("host=db password=s3cret"))
