"""What a team sets once, for the command line and Python alike. See docs/settings.md.

An option beats the environment, which beats the file.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from rooflinedb import defaults
from rooflinedb.errors import OptionError, SettingsError
from rooflinedb.files import read_text, typed_path


class FailOn(StrEnum):
    """The verdict from which `check` fails."""

    regression = "regression"
    suspect = "suspect"


@dataclass(frozen=True)
class _Rule:
    """What a setting may be: in words, as a type, and as msgspec's constraints."""

    words: str
    kind: type
    limits: Mapping[str, Any] = field(default_factory=dict)


_TEXT = _Rule("text", str)
_PERCENT = _Rule("a percentage of 0 or more", float, {"ge": 0})
_SECONDS = _Rule("seconds, from 0 to 86400", float, {"ge": 0, "le": 86400})
_VERDICT = _Rule(" or ".join(FailOn), FailOn)
_COMMIT_URL = _Rule(
    "like https://HOST/REPO/commit/{commit}",
    str,
    {"pattern": r"^https?://.*\{commit\}"},
)
_REPOSITORY_URL = _Rule("like https://HOST/REPO", str, {"pattern": r"^https?://\S+$"})


def _runs(least: int) -> _Rule:
    return _Rule(f"a whole number of {least} or more", int, {"ge": least, "le": 10**9})


def _setting(default: Any, rule: _Rule, secret: bool = False) -> Any:
    return field(default=default, metadata={"rule": rule}, repr=not secret)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every setting, under its option's name. `Settings()` holds the defaults."""

    db: str = _setting("rooflinedb.sqlite", _TEXT, secret=True)
    lock_wait: float = _setting(120, _SECONDS)

    # These two describe new reports and choose a series. They never narrow a listing,
    # change a stored run, or hide a run that the user named.
    model: str | None = _setting(None, _TEXT)
    hardware: str | None = _setting(None, _TEXT)
    main_branch: str | None = _setting(None, _TEXT)

    window: int = _setting(defaults.WINDOW, _runs(least=2))
    min_change: float = _setting(defaults.MIN_CHANGE_PCT, _PERCENT)
    compare_min_change: float = _setting(defaults.COMPARE_MIN_CHANGE_PCT, _PERCENT)
    fail_on: FailOn = _setting(FailOn.regression, _VERDICT)

    title: str = _setting("GPU performance", _TEXT)
    detail: int = _setting(30, _runs(least=0))
    depth: int = _setting(180, _runs(least=1))
    commit_url: str | None = _setting(None, _COMMIT_URL)
    repository_url: str | None = _setting(None, _REPOSITORY_URL)

    @classmethod
    def load(cls, **options: object) -> "Settings":
        """Reads the nearest settings file and the environment, then the options."""
        return cls(**(_from_file() | _from_environment())).with_options(**options)

    def with_options(self, **options: object) -> "Settings":
        """A copy with these values. An option that is None or empty was not given."""
        values = dict(vars(self))
        for key, value in options.items():
            if value not in (None, ""):
                try:
                    # As text, a Path or one of NumPy's numbers is as good as any.
                    values[key] = _checked(key, str(value), key)
                except SettingsError as error:
                    raise OptionError(key, _RULES[key].words) from error
        return Settings(**values)


_RULES: dict[str, _Rule] = {f.name: f.metadata["rule"] for f in fields(Settings)}
_PREFIX = "ROOFLINEDB_"
_VARIABLES = {_PREFIX + key.upper(): key for key in _RULES}


def _checked(key: str, value: object, source: str) -> Any:
    """The value as its setting's type. Errors leave it out: it may hold a password."""
    import msgspec

    rule = _RULES[key]
    kind: Any = Annotated[rule.kind, msgspec.Meta(**rule.limits)]
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{source} must be {rule.words}.") from error


def _from_environment() -> dict[str, Any]:
    return {
        key: _checked(key, os.environ[variable], variable)
        for variable, key in _VARIABLES.items()
        if os.environ.get(variable)
    }


def misspelt_variables() -> Iterator[str]:
    """Warnings of near misses only, as a team's scripts have their own variables."""
    for name in sorted(os.environ.keys() - _VARIABLES.keys()):
        if name.upper().startswith(_PREFIX):
            import difflib

            key = name[len(_PREFIX) :].lower()
            for meant in difflib.get_close_matches(key, _RULES, n=1, cutoff=0.8):
                yield f"{name} is no setting. Did you mean {_PREFIX}{meant.upper()}?"


def _from_file() -> dict[str, Any]:
    """The first settings in the current folder or above it. Files are not merged."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        for path in (folder / "rooflinedb.toml", folder / "pyproject.toml"):
            table = _table_in(path)
            if table is not None:
                return _values_of(table, path)
    return {}


def _table_in(path: Path) -> dict[str, Any] | None:
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises in a forbidden folder)
        return None
    shared = path.name == "pyproject.toml"
    if shared and b"rooflinedb" not in path.read_bytes():
        return None  # another project's mistakes are not ours to report
    import tomllib

    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from error
    table = document.get("tool", {}).get("rooflinedb") if shared else document
    if table is not None and not isinstance(table, dict):
        raise SettingsError(f"{path}: tool.rooflinedb must be a table.")
    return table


def _values_of(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    values = {}
    for name, value in table.items():
        key = name.replace("-", "_")
        if key not in _RULES:
            raise SettingsError(f"{path}: {_unknown(name, value)}")
        if value != "":
            values[key] = _checked(key, value, f"{path}: {name}")
    if "db" in values:
        values["db"] = _database_beside(path, values["db"])
    if "hardware" in values:
        values["hardware"] = _profile_beside(path, values["hardware"])
    return values


def _unknown(name: str, value: object) -> str:
    import difflib

    if isinstance(value, dict):
        return f"the settings stand on their own, without the heading [{name}]."
    [nearest] = difflib.get_close_matches(name.lower(), _RULES, n=1, cutoff=0)
    return f"there is no setting '{name}'. The nearest is '{nearest}'."


def _database_beside(settings_file: Path, db: str) -> str:
    db = db.strip().removeprefix("sqlite:///")
    return db if "://" in db else str(settings_file.parent / typed_path(db))


def _profile_beside(settings_file: Path, hardware: str) -> str:
    if Path(hardware).suffix.lower() not in (".toml", ".json"):
        return hardware  # a name
    return str(settings_file.parent / typed_path(hardware))
