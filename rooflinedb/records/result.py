"""How results become JSON documents and DataFrames."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """A value that users' programs see. Only the names in `public` are promised."""

    public: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain values: the same document that --json prints."""
        return {name: plain(getattr(self, name)) for name in self.public.split()}


def plain(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            return None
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
