"""The several files that a profiler writes of one profile, which make one run."""

from collections.abc import Mapping, Sequence
from pathlib import Path


def is_superseded(file: Path, richer: Mapping[str, Sequence[str]]) -> bool:
    """Whether a file of the same profile, which tells as much, lies beside this one.

    `richer` maps how a file's name ends to how the names of such files end.
    """
    return any(
        file.with_name(file.name.removesuffix(ending) + other).is_file()
        for ending, others in richer.items()
        if file.name.endswith(ending)
        for other in others
    )
