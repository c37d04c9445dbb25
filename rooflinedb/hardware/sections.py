"""A TOML or JSON file of settings, as forgiving as the readers of reports."""

import json
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from rooflinedb.decimals import parse_number
from rooflinedb.errors import InputError
from rooflinedb.files import read_text
from rooflinedb.text import clean, slug


@dataclass(frozen=True)
class Section:
    """One table of a file. Keys match in any letter case and spacing."""

    path: Path
    values: dict[str, Any]
    prefix: str = ""

    @classmethod
    def read(cls, path: Path) -> "Section":
        """The whole of a user's file, in whatever encoding it has."""
        return cls.parse(path, read_text(path).replace("\xa0", " "))

    @classmethod
    def parse(cls, path: Path, text: str) -> "Section":
        """The whole of a file whose text has been read."""
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        try:
            document = json.loads(text) if is_json else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            kind = "JSON" if is_json else "TOML"
            raise InputError(
                f"{path} is not valid {kind}: {error}. Look there for a stray comma, a "
                "curly quote or a line that does not belong."
            ) from error
        return cls._of(path, document, "")

    @classmethod
    def _of(cls, path: Path, table: object, prefix: str) -> "Section":
        if not isinstance(table, dict):
            raise InputError(
                f"{path}: {prefix[:-1] or 'the file'} must be a table of keys."
            )
        values = {slug(key).replace("-", "_"): value for key, value in table.items()}
        return cls(path, values, prefix)

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) not in (None, "")

    def fail(self, key: str, problem: str) -> NoReturn:
        """Refuses the file, naming the key and its problem."""
        raise InputError(f"{self.path}: {self.prefix}{key} {problem}.")

    def table(self, key: str) -> "Section":
        """The table under a key; an empty one if it is missing."""
        return self._of(self.path, self.values.get(key, {}), f"{self.prefix}{key}.")

    def text(self, key: str, default: str | None = None) -> str:
        """A value as text. Without a default it is required."""
        if key in self:
            return clean(str(self.values[key]))
        return self.fail(key, "is missing; add it") if default is None else default

    def number(self, key: str, zero_allowed: bool = False) -> float:
        """A positive number, with a decimal point or a decimal comma."""
        text = self.text(key)
        try:
            # In these files a point is always a decimal point; a comma may be either.
            value = parse_number(text, None if "," in text else ".")
        except ValueError as problem:
            self.fail(key, f"is '{text}', which {problem}")
        if value is None or not 0 <= value < math.inf or not (value or zero_allowed):
            self.fail(key, f"is {text}; it must be a number above zero")
        return value
