"""How results become JSON documents and DataFrames."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeAlias, TypeVar

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
R = TypeVar("R", bound="Result")

# Marks the type of a field or property that is in the JSON, and so is promised.
Public: TypeAlias = Annotated[T, "public"]


class Result:
    """A value that users' programs see. Only its `Public` attributes are promised."""

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain values: the same document that --json prints."""
        result_class: type = type(self)
        return {name: plain(getattr(self, name)) for name in public_names(result_class)}


@dataclass(frozen=True)
class Rows(Result, Generic[R]):
    """A result that is a list of results. Its JSON document is that list."""

    rows: tuple[R, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> R:
        return self.rows[index]

    def to_dict(self) -> dict[str, Any]:
        """The list that --json prints, under the key `rows`."""
        return {"rows": plain(self.rows)}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each result."""
        return to_frame(self.rows)


@cache
def public_names(result_class: type) -> tuple[str, ...]:
    """The names of a class's `Public` fields and properties."""
    types: dict[str, Any] = {}
    for base in reversed(result_class.__mro__):
        types |= inspect.get_annotations(base)
        for name, member in vars(base).items():
            if isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                types[name] = getter.__annotations__.get("return")
    return tuple(
        name
        for name, annotation in types.items()
        if "public" in getattr(annotation, "__metadata__", ())
    )


def plain(value: Any) -> Any:
    """A result, or anything that holds results, in the types that JSON has."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case Rows():
            return plain(value.rows)
        case Result():
            return value.to_dict()
        case Mapping():
            return {key: plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case datetime():
            return value.isoformat()
    return value


def to_frame(results: Iterable[Result]) -> "pd.DataFrame":
    """A row per result; nested fields become columns such as `baseline.calls`."""
    import pandas as pd  # slow to import, and no command needs it

    return pd.json_normalize([result.to_dict() for result in results])
