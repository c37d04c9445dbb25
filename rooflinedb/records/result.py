"""What every result can do: become JSON, a DataFrame, and a cell of a notebook."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

T = TypeVar("T")
R = TypeVar("R", bound="Result")

# Marks the type of a field or property that is in the JSON, and so is promised.
Public: TypeAlias = Annotated[T, "public"]


class Result:
    """A value that users' programs see. Only its `Public` attributes are promised.

    A notebook asks the value itself how it looks. So the methods for display reach up
    into `output`, as nothing else in this layer does.
    """

    def __init_subclass__(cls, short_repr: bool = True) -> None:
        super().__init_subclass__()
        if short_repr:  # a dataclass would write its own, with every kernel in it
            setattr(cls, "__repr__", Result.__repr__)  # noqa: B010 (mypy forbids =)

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain values: the same document that --json prints."""
        result_class: type = type(self)
        return {name: plain(getattr(self, name)) for name in public_types(result_class)}

    def plot(self) -> "Figure":
        """Its roofline, or else its first chart, as a Matplotlib figure."""
        from rooflinedb.output import notebook

        return notebook.figure(self)

    def __repr__(self) -> str:
        from rooflinedb.output import notebook

        return notebook.line(self)

    def _repr_html_(self) -> str:
        from rooflinedb.output import notebook

        return notebook.html(self)


@dataclass(frozen=True)
class Rows(Result, Generic[R]):
    """A result that is a list of results. Its JSON document is that list."""

    row_class: ClassVar[type]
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
        return frame_of(self.rows, self.row_class)


@cache
def public_types(result_class: type) -> dict[str, Any]:
    """The type of each of a class's `Public` fields and properties, by name."""
    annotations: dict[str, Any] = {}
    for base in reversed(result_class.__mro__):
        annotations |= inspect.get_annotations(base)
        for name, member in vars(base).items():
            if isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                annotations[name] = getter.__annotations__.get("return")
    return {
        name: annotation.__origin__
        for name, annotation in annotations.items()
        if "public" in getattr(annotation, "__metadata__", ())
    }


def plain(value: Any) -> Any:
    """A result, or anything that holds results, in the types that JSON has."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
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
    """A row per result; nested fields become columns such as `baseline.calls`.

    A column of numbers is numeric even if all of them are unknown.
    """
    rows = list(results)
    return frame_of(rows, *dict.fromkeys(map(type, rows)))


def frame_of(rows: Iterable[Result], *classes: type) -> "pd.DataFrame":
    """The same, with every column of these classes even if no row fills it."""
    import pandas as pd  # slow to import, and few commands need it

    frame = pd.json_normalize([row.to_dict() for row in rows])
    types = dict(column for kind in classes for column in _columns(kind))
    absent = [name for name in types if name not in frame]
    frame = frame.join(pd.DataFrame(None, frame.index, absent, dtype=object))
    untyped = (name for name in frame.columns if frame[name].dtype == object)
    return frame.astype({n: float for n in untyped if types.get(n) in (float, int)})


def _columns(result_class: type) -> Iterator[tuple[str, Any]]:
    """With their types. A mapping has a column for each key, which only rows know."""
    for name, annotation in public_types(result_class).items():
        is_union = type(None) in get_args(annotation)
        kind = get_args(annotation)[0] if is_union else annotation
        if type(kind) is type and issubclass(kind, Result):
            yield from ((f"{name}.{inner}", t) for inner, t in _columns(kind))
        elif get_origin(kind) not in (dict, Mapping):
            yield name, kind
