import json
import os
import sys
import uuid
from contextlib import closing
from dataclasses import dataclass

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from rooflinedb.cli import main
from rooflinedb.settings import Settings
from rooflinedb.store import Store

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    """Each reason for skipping once, instead of once for each test."""
    skipped = terminalreporter.stats.get("skipped", [])
    for reason in sorted({report.longrepr[2] for report in skipped}):
        terminalreporter.write_line(reason)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in vars(Settings()):
        monkeypatch.delenv(f"ROOFLINEDB_{name.upper()}", raising=False)


@pytest.fixture
def postgres():
    """The URL of a new, empty database on the test server."""
    server = os.environ.get("ROOFLINEDB_TEST_POSTGRES")
    if not server:
        pytest.skip("set ROOFLINEDB_TEST_POSTGRES to a server's URL to test PostgreSQL")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def location(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    return str(tmp_path / "test.sqlite")


@pytest.fixture
def store(location):
    with closing(Store(location)) as opened:
        yield opened


@dataclass
class Cli:
    """The command, run in this process."""

    monkeypatch: pytest.MonkeyPatch
    capsys: pytest.CaptureFixture

    def __call__(self, *arguments, code=0):
        self.monkeypatch.setattr(sys, "argv", ["rooflinedb", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = self.capsys.readouterr()
        assert (stopped.value.code or 0) == code, printed.err
        return printed

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).out)


@pytest.fixture
def bare_cli(monkeypatch, capsys):
    return Cli(monkeypatch, capsys)


@pytest.fixture
def cli(bare_cli, location, monkeypatch):
    """The command on each kind of database."""
    monkeypatch.setenv("ROOFLINEDB_DB", location)
    return bare_cli
