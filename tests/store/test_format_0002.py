"""The upgrade from format 0001, on both kinds of database."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import Engine, MetaData, create_engine, event

from rooflinedb import Database
from rooflinedb.errors import DatabaseError
from rooflinedb.store import Store, migrate
from rooflinedb.store.connection import open_engine
from rooflinedb.store.location import Location
from rooflinedb.usecases import edit

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-0001.sqlite"
RELEASED = json.loads(FIXTURE.with_suffix(".json").read_text())["views"]
COPIES = 3000  # of a measurement, so that the upgrade writes to the file as it goes

KILLED_MIDWAY = """
import os, signal, sys
from sqlalchemy import Engine, event
from rooflinedb import Database

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if statement.startswith("DROP VIEW") and connection.dialect.name == "sqlite":
        cursor.execute("PRAGMA cache_size = 1")
    if "UPDATE measurements" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

Database(sys.argv[1]).runs()
"""


def execute(location, *statements):
    """Runs SQL without upgrading the database; returns the last statement's rows."""
    engine = open_engine(Location.parse(location, 5))
    with engine.begin() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        rows = result.all() if result.returns_rows else None
    engine.dispose()
    return rows


@pytest.fixture
def old(location):
    """The released fixture's rows, in a format 0001 database of either kind."""
    source = create_engine(f"sqlite:///file:{FIXTURE}?mode=ro&uri=true")
    target = open_engine(Location.parse(location, 5))
    with source.connect() as theirs, target.begin() as ours:
        command.upgrade(migrate.alembic_config(ours), "0001")
        tables = MetaData()
        tables.reflect(ours)
        for table in tables.sorted_tables:
            if table.name == "alembic_version":
                continue
            rows = theirs.execute(table.select()).mappings().all()
            ours.execute(table.insert(), list(map(dict, rows)))
            if ours.dialect.name == "postgresql" and "id" in table.c:
                ours.exec_driver_sql(f"select setval('{table.name}_id_seq', 9000)")
    source.dispose()
    target.dispose()
    return location


@pytest.fixture
def large(old):
    execute(
        old,
        f"""with recursive n(i) as (select 100 union all select i + 1 from n
            where i < {99 + COPIES}) insert into kernels (id, digest, op)
            select i, 'd' || i, 'op' || i from n""",
        """insert into measurements (run_id, kernel_id, traits_id, calls, total_us,
            flops, bytes, flags) select 1, id, 1, 1, 1.5, 2.5, 3.5, '' from kernels
            where id >= 100""",
    )
    return old


def assert_untouched_and_upgradable(location):
    assert execute(location, "select * from alembic_version") == [("0001",)]
    assert execute(location, "select count(*) from kernel_metrics") == [(COPIES + 3,)]
    with Database(location) as database:
        found = database.sql("select count(work_source) as n from kernel_metrics")
    assert found.n[0] == COPIES + 2


def test_no_figure_moves(old):
    with Database(old) as database:
        frame = database.sql("select * from kernel_metrics")
    now = {(row["run_id"], row["id"]): row for row in frame.to_dict("records")}
    for then in RELEASED["kernel_metrics"]:
        row = now[then["run_id"], then["id"]]
        for name, value in then.items():
            if value is None:
                assert row[name] is None or row[name] != row[name], name
            elif name != "date":
                assert row[name] == value, name


def test_old_rows_gain_their_shape_and_the_source_of_their_work(old):
    query = """select shape, batch, m, n, k, precision, work_source from kernel_metrics
        where op = 'aten::mm' order by run_id"""
    with Database(old) as database:
        assert database.sql(query).to_numpy().tolist() == [
            ["256×512×1024 bf16", 1, 256, 512, 1024, "bf16", source]
            for source in ("model", "counters")
        ]


def test_an_inferred_spec_does_not_become_a_reported_one(old):
    execute(old, "update measurements set flags = 'spec_inferred' where run_id = 2")
    with Database(old) as database, closing(Store(old)) as store:
        edit.recompute(store, database.runs()[0], None)
        [kernel] = database.show("counted").kernels
        assert kernel.observed.reported.compute_spec is None
        assert (kernel.compute_spec, kernel.flags) == (
            "matrix_bf16",
            ("spec_inferred",),
        )


def test_a_kill_in_the_middle_changes_nothing(large):
    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, large])
    assert killed.returncode == -signal.SIGKILL
    if not large.startswith("postgres"):
        assert Path(f"{large}-journal").stat().st_size > 100_000
    assert_untouched_and_upgradable(large)


def test_a_full_disk_in_the_middle_changes_nothing(large):
    def fill_the_disk(connection, cursor, statement, *rest):
        if "UPDATE measurements" not in statement:
            return
        if isinstance(cursor, sqlite3.Cursor):
            cursor.execute("PRAGMA max_page_count = 1")  # the file may not grow
        else:
            cursor.execute("""
                create function fail() returns trigger language plpgsql as $$ begin
                    raise disk_full using message = 'No space left on device';
                end $$;
                create trigger fail after update on measurements for each row
                    when (new.kernel_id = 2000) execute function fail()""")

    event.listen(Engine, "before_cursor_execute", fill_the_disk)
    try:
        with Database(large) as database, pytest.raises(DatabaseError, match="Free"):
            database.runs()
    finally:
        event.remove(Engine, "before_cursor_execute", fill_the_disk)
    assert_untouched_and_upgradable(large)
