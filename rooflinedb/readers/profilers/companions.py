"""The several files that a profiler writes of one profile, which make one run."""

import re
from pathlib import Path

_ROCPROF = ("_results.db", "_results.json", "_kernel_trace.csv")
# How a file's name ends, and how those of the same prefix end that tell as much.
_SUPERSEDED_BY = {
    "_results.json": _ROCPROF[:1],
    "_kernel_trace.csv": _ROCPROF[:2],
    "_kernel_stats.csv": _ROCPROF,
    "_counter_collection.csv": _ROCPROF,
    ".csv": (".stats.csv",),
    ".json": (".stats.csv",),
    "_cuda_gpu_trace.csv": (".sqlite",),
    "_cuda_gpu_kern_sum.csv": (".sqlite", "_cuda_gpu_trace.csv"),
    "_gputrace.csv": (".sqlite",),
    "_gpukernsum.csv": (".sqlite", "_gputrace.csv"),
}
# rocprof's statistics of API calls, copies and domains have the header of kernels'.
OTHER_STATISTICS = re.compile(
    r"(\.(hip|hsa|copy|roctx)|(^|_)(api|hip|hsa|domain|marker|scratch_memory"
    r"|memory_copy|memory_allocation))_stats\.csv"
)


def is_companion(file: Path) -> bool:
    """Whether a folder's file adds nothing to the run that another one there gives."""
    return OTHER_STATISTICS.search(file.name) is not None or any(
        file.with_name(file.name.removesuffix(ending) + other).is_file()
        for ending, others in _SUPERSEDED_BY.items()
        if file.name.endswith(ending)
        for other in others
    )
