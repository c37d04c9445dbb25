from pathlib import Path

import pytest

from rooflinedb.store.location import Location


@pytest.mark.parametrize(
    ("given", "password"),
    [
        ("postgres://ci:s3cret@db:5/perf", "s3cret"),
        ("postgresql+psycopg://ci:s3?c/ret@db:5/perf", "s3?c/ret"),
        ("postgresql://ci:s3%40cret@db:5/perf?sslmode=require", "s3@cret"),
        ("postgresql://ci@db:5/perf?password=s3@cret", "s3@cret"),
    ],
)
def test_a_password_is_used_and_not_shown(given, password):
    location = Location.parse(given)
    assert str(location) == "postgresql://ci@db:5/perf"
    assert (location.url.password or location.url.query["password"]) == password


@pytest.mark.parametrize(
    "given",
    [
        "postgresql://ci:s3@cret@db/perf",
        "postgresql://ci:s3?x@cret@db/perf",
        "postgresql://ci:s3@cret?x@db/perf",
        "postgresql://ci:s3cret/perf",
        "postgresql:/ci:s3cret@db",
        "mysql://ci:s3cret@db/perf",
        "jdbc:postgresql://db/perf?user=ci&password=s3cret",
        "ci:s3cret@db/perf",
        "postgresql//ci:s3cret@db/perf",
        "host=db dbname=perf password=s3cret",
        "host=/run/postgresql dbname=perf",
        "Server=db;Pwd=s3/cret",
        "postgresql://db/perf&password=s3cret",
        "postgresql://db/perf password=s3cret",
        "postgresql://db;password=s3cret",
        "ci:s3/cret@db:5/perf",
        "PGPASSWORD=s3cret",
        "db:5432:perf:ci:s3cret",
    ],
)
def test_what_was_meant_for_a_server_is_neither_a_file_nor_printed(bare_cli, given):
    printed = bare_cli("db", "verify", "--db", given, code=1)
    assert "postgresql://USER:PASSWORD@HOST" in printed.err
    assert "cret" not in printed.err


@pytest.mark.parametrize(
    "path",
    [
        "perf.sqlite",
        "/data/host=a/h.db",
        "llama@h100.db",
        "12:00.db",
        "C:/me@x/h.db",
        "T10:15:00/at-10:15:00.db",
        "llama3:70b/main@abc123.db",
    ],
)
def test_an_odd_path_is_still_a_path(path):
    assert Location.parse(path).file == Path(path)
    assert Location.parse(f"sqlite:///{path}").file == Path(path)


@pytest.mark.postgres
def test_a_failed_login_never_shows_the_password(bare_cli, postgres):
    url = Location.parse(postgres).url.set(username="nobody", password="s3cret")
    printed = bare_cli(
        "runs", "--db", url.render_as_string(hide_password=False), code=1
    )
    assert "nobody" in printed.err
    assert "s3cret" not in printed.err


def test_a_connection_string_without_quotes_is_not_printed(bare_cli):
    printed = bare_cli("runs", "--db", "host=db", "password=s3cret", code=2)
    assert "URL" in printed.err and "cret" not in printed.err
