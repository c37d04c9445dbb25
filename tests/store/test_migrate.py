import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from rooflinedb.errors import DatabaseError
from rooflinedb.files import data_folder
from rooflinedb.store import Store, migrate, schema
from rooflinedb.usecases import query, verify
from tests.fixtures.make import contents
from tests.support import store_series

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.sqlite"))

# Rebuilds the table that all the others hang from, which is the hardest case.
NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{head}"

def upgrade():
    for view in ("kernel_metrics", "run_metrics", "run_tags", "collective_metrics"):
        op.execute(f"DROP VIEW {{view}}")
    sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("runs", recreate="always" if sqlite else "never") as runs:
        runs.add_column(sa.Column("later", sa.Text))
    {ending}
"""


def holds(now, then):
    """Later releases may add fields, but not lose or change one."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def install(ending=""):
        folder = shutil.copytree(data_folder("migrations"), tmp_path / "100% new")
        script = NEXT_MIGRATION.format(head=schema.REVISION, ending=ending)
        (folder / "versions" / "9000.py").write_text(script)
        monkeypatch.setattr(migrate, "data_folder", lambda name: folder)
        monkeypatch.setattr(schema, "REVISION", "9000")

    return install


def test_migrations_and_table_definitions_agree(store):
    with store.writing(create=True) as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection), schema.metadata)
            == []
        )
        scripts = ScriptDirectory.from_config(migrate.alembic_config(connection))
    assert scripts.get_heads() == [schema.REVISION]
    assert FIXTURES[-1].stem == f"format-{schema.REVISION}"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_every_released_format_opens_whole(fixture):
    copy = shutil.copyfile(fixture, Path("old.sqlite"))
    assert holds(contents(copy), json.loads(fixture.with_suffix(".json").read_text()))
    assert verify.verify(Store(copy)).faults == []


def test_an_upgrade_keeps_a_copy_and_every_row(store, location, next_release):
    store_series(store, [1, 1])
    old = schema.REVISION
    next_release()
    with closing(Store(location)) as upgraded, upgraded.reading() as connection:
        assert "later" in [
            column["name"] for column in inspect(connection).get_columns("runs")
        ]
        assert (
            connection.exec_driver_sql("select count(*) from measurements").scalar()
            == 24
        )
        if store.location.file:
            copy = sqlite3.connect(f"{location}.format-{old}.bak")
            assert copy.execute("select count(*) from measurements").fetchone() == (24,)
        else:
            query = f"select count(*) from rooflinedb_format_{old}.measurements"
            assert connection.exec_driver_sql(query).scalar() == 24


def test_an_interrupted_upgrade_changes_nothing(store, location, next_release):
    store_series(store, [1])
    next_release("raise KeyboardInterrupt")
    with (
        pytest.raises(KeyboardInterrupt),
        closing(Store(location)) as later,
        later.reading(),
    ):
        pass
    assert query.run_sql(store, "select count(*) from kernel_metrics")[1] == [[12]]


def test_a_newer_database_is_refused(store, location):
    with store.writing(create=True) as connection:
        connection.exec_driver_sql("update alembic_version set version_num = '9999'")
    with (
        pytest.raises(DatabaseError, match="newer rooflinedb"),
        closing(Store(location)) as older,
    ):
        store_series(older, [1])


def test_a_foreign_file_is_left_untouched():
    with closing(sqlite3.connect("theirs.db")) as connection:
        connection.execute("create table runs (x)")
    Path("notes.txt").write_text("Not a database at all. " * 20)
    for path in (Path("theirs.db"), Path("notes.txt")):
        before = path.read_bytes()
        with pytest.raises(DatabaseError, match="left as it is"):
            store_series(Store(path), [1])
        assert path.read_bytes() == before
