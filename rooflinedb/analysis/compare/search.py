"""Kernels found across runs, with those that do the same work side by side."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import family
from rooflinedb.analysis.pooling import grouped
from rooflinedb.errors import InputError
from rooflinedb.records import Gemm, Public, Result, Rows, Run

_SIZES = re.compile(r"(\d{1,18}|\*)(x(\d{1,18}|\*)){2,3}")


@dataclass(frozen=True)
class Hit(Result):
    """A kernel, and the run that has it."""

    run: Public[Run]
    kernel: Public[Kernel]


@dataclass(frozen=True)
class Search(Rows[Hit]):
    """The heaviest work first; of the kernels that do one work, the fastest first."""

    row_class = Hit
    groups: tuple[tuple[Hit, ...], ...]
    runs_searched: int
    wanted: str  # in words


def parse_shape(text: str) -> dict[str, int]:
    """The sizes that M×N×K or B×M×N×K fixes, by name. A `*` leaves one open."""
    bare = "".join(text.casefold().split()).replace("×", "x").replace(",", "x")
    # Beside an x, a comma separates thousands.
    if not _SIZES.fullmatch(bare) or ("," in text and re.search("[xX×]", text)):
        raise InputError(
            f"The shape '{text}' is not MxNxK or BxMxNxK. Write whole numbers without "
            "separators, as in 8944x2816x1024, or * for any size."
        )
    sizes = bare.split("x")
    names = Gemm._fields[-len(sizes) :]
    return {n: int(size) for n, size in zip(names, sizes, strict=True) if size != "*"}


def arrange(hits: Iterable[Hit], runs_searched: int, wanted: str) -> Search:
    """Groups the kernels by their work, so that times per call can be compared."""
    groups = [
        tuple(sorted(alike, key=_time_per_call))
        for alike in grouped(hits, _work_of).values()
    ]
    groups.sort(key=_weight)
    rows = tuple(hit for group in groups for hit in group)
    return Search(rows, tuple(groups), runs_searched, wanted)


def _work_of(hit: Hit) -> Hashable:
    kernel = hit.kernel
    if kernel.gemm:
        return kernel.gemm, kernel.precision
    # The FLOPs tell apart what only a scalar does, such as a convolution's stride.
    flops = kernel.flops and f"{kernel.flops:.2g}"
    if kernel.arguments.tensors:
        types = kernel.precision, *kernel.arguments.precisions
        is_transfer = kernel.limiter == "transfer"
        return family(kernel.op), kernel.arguments.tensors, types, is_transfer, flops
    # A name alone does not say how much work it stands for in another model.
    return kernel.id, hit.run.model, flops


def _time_per_call(hit: Hit) -> tuple[float, str, str]:
    return hit.kernel.mean_us, hit.run.name, hit.kernel.id


def _weight(group: tuple[Hit, ...]) -> tuple[float, str]:
    return -max(hit.kernel.total_us for hit in group), group[0].kernel.id
