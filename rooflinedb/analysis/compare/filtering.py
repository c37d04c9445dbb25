"""Narrows the kernels that a comparison lists, and leaves its totals alone."""

from dataclasses import dataclass, replace

from rooflinedb.analysis.compare.comparison import Comparison
from rooflinedb.analysis.compare.pairs import Pair


@dataclass(frozen=True)
class Filter:
    """What a kernel must be, on either side, to be listed. None lets all pass."""

    op: str | None = None
    category: str | None = None
    bound: str | None = None
    top: int | None = None

    def apply(self, comparison: Comparison) -> Comparison:
        """The comparison with only these kernels, and at most `top` of them."""
        kept = [pair for pair in comparison.pairs if self._keeps(pair)]
        return replace(comparison, kernels=tuple(kept[: self.top]))

    def _keeps(self, pair: Pair) -> bool:
        return any(
            (self.op or "").casefold() in kernel.op.casefold()
            and (self.category or "").casefold() in pair.category.casefold()
            and self.bound in (None, kernel.bound_type or "unknown")
            for kernel in pair.sides
        )
