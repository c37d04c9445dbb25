"""The manual names everything that is promised."""

import re
from pathlib import Path

import pytest
import typer.main

import rooflinedb
from rooflinedb.cli import application
from rooflinedb.records import FLAGS, Result
from rooflinedb.records.result import public_types
from rooflinedb.store import Store
from rooflinedb.store.query import VIEWS
from rooflinedb.store.schema import metadata
from rooflinedb.usecases import query
from tests.support import store_series

ROOT = Path(__file__).parents[1]


def missing_from(page, names):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return [
        name
        for name in names
        if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
    ]


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def subclasses(cls):
    return [
        found for child in cls.__subclasses__() for found in (child, *subclasses(child))
    ]


def test_every_command_and_option_is_documented(bare_cli):
    for name, command in commands(typer.main.get_command(application())):
        options = [
            flag
            for parameter in command.params
            for flag in parameter.opts
            if flag.startswith("--")
        ]
        assert missing_from("commands.md", [name, *options]) == []
        assert (
            f"rooflinedb {name}"
            in bare_cli(*name.split(), "--help").out.partition("\n")[2]
        )


def test_every_command_has_an_example():
    names = [name for name, _ in commands(typer.main.get_command(application()))]
    assert missing_from("examples.md", [f"$ rooflinedb {name}" for name in names]) == []


@pytest.mark.parametrize(
    "flag", ["--html", "--xlsx", "--markdown", "--plot", "--csv", "--top"]
)
def test_a_shared_option_is_listed_with_the_commands_that_have_it(flag):
    lines = (ROOT / "docs" / "commands.md").read_text("utf-8").splitlines()
    row = next(line for line in lines if line.startswith(f"| `{flag}"))
    assert set(re.findall(r"`(\w+)`", row.split("|")[3])) == {
        name
        for name, command in commands(typer.main.get_command(application()))
        if any(flag in parameter.opts for parameter in command.params)
    }


def test_every_public_name_field_and_flag_is_documented():
    assert missing_from("python.md", rooflinedb.__all__) == []
    assert all(
        getattr(rooflinedb, name) for name in rooflinedb.__all__
    )  # loads every result
    fields = {name for cls in subclasses(Result) for name in public_types(cls)}
    assert missing_from("json.md", sorted(fields)) == []
    assert missing_from("roofline.md", FLAGS) == []


def test_every_table_and_view_column_is_documented():
    store_series(store := Store("db.sqlite"), [1])
    columns = [
        name
        for view in VIEWS
        for name in query.run_sql(store, f"select * from {view}")[0]
    ]
    assert missing_from("database.md", [*VIEWS, *columns, *metadata.tables]) == []


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == []
