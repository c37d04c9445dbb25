import shlex

import pytest

from rooflinedb.store import Store
from tests.support import store_series


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("sql 'select 1' --csv --json", ["--csv"]),
        ("show --top 1 --json", ["--top"]),
        ("accept n00 --undo --reason why", ["--reason"]),
        ("prune --yes --dry-run", ["--yes"]),
        ("check --replay --fail-on suspect", ["--fail-on"]),
        ("check --replay --top 1 --markdown m.md", ["--top"]),
        ("check --replay --top 1 --json", ["--top"]),
        ("--db x profiles", ["--db"]),
        ("history --csv --top 1", ["--top"]),
        ("history --csv --top 1 --op op", []),
        ("show --json", []),
        ("show --top 1 --json --markdown m.md", []),
        ("compare n00 n01 --top 1 --json", []),
    ],
)
def test_an_option_without_effect_is_named(bare_cli, command, idle):
    store_series(Store("rooflinedb.sqlite"), [1, 1])
    lines = bare_cli(*shlex.split(command)).err.splitlines()
    assert [line.split()[1] for line in lines if "has no effect" in line] == idle


def test_a_value_that_a_later_one_replaces_is_named(bare_cli):
    store_series(Store("rooflinedb.sqlite"), [1, 1])
    assert "--op was given 2 times" in bare_cli("kernels", "--op=a", "--op", "b").err
    twice = bare_cli("--db", "x", "runs", "--db", "rooflinedb.sqlite").err
    assert twice.count("--db was given 2 times") == 1
    aliases = ["--alias", "a=b", "--alias", "c=d"]
    warnings = bare_cli("compare", "n00", "n01", *aliases).err
    assert "was given" not in warnings and "No run has an op called 'c'" in warnings


@pytest.mark.parametrize("command", ["kernels", "bounds", "matrix", "site pages"])
def test_a_main_branch_without_runs_is_named(bare_cli, command):
    store_series(Store("rooflinedb.sqlite"), [1, 1])
    bare_cli("tag", "n00", "--branch", "trunk")
    words = [*command.split(), "--main-branch"]
    assert "No run is on 'trnuk'" in bare_cli(*words, "trnuk").err
    assert "No run is on" not in bare_cli(*words, "trunk").err


def test_an_alias_may_go_on_from_a_stored_one(bare_cli):
    store_series(Store("rooflinedb.sqlite"), [1, 1])
    bare_cli("alias", "aten::mm", "b")
    assert "no effect" not in bare_cli("compare", "n00", "n01", "--alias", "b=c").err


def test_a_key_that_is_given_twice_is_named(bare_cli):
    store_series(Store("rooflinedb.sqlite"), [1])
    printed = bare_cli("tag", "n00", "--tag", "k=1", "--tag", "k=2")
    assert "--tag gives k more than once" in printed.err


def test_more_runs_than_can_be_counted_is_a_usage_error(bare_cli):
    assert "--last" in bare_cli("history", "--last", "9" * 20, code=2).err


def test_an_unknown_users_home_is_a_missing_file(bare_cli):
    assert "~nobody-here" in bare_cli("runs", "--db", "~nobody-here/x.db", code=1).err
    assert "~nobody-here" in bare_cli("profiles", "~nobody-here/x.toml", code=1).err


def test_a_misspelt_variable_is_named(bare_cli, monkeypatch):
    monkeypatch.setenv("ROOFLINEDB_FAILON", "suspect")
    monkeypatch.setenv("ROOFLINEDB_BRANCH", "try")
    [warning] = bare_cli("profiles").err.splitlines()
    assert "ROOFLINEDB_FAILON" in warning and "ROOFLINEDB_FAIL_ON?" in warning
