"""Some of a run's kernels, chosen by op, category or module."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.errors import InputError
from rooflinedb.records import Profile, Timing
from rooflinedb.text import listing, shorten


class Selection(NamedTuple):
    """Texts that the names must contain, in any letter case."""

    op: str | None = None
    category: str | None = None
    module: str | None = None

    def __str__(self) -> str:
        given = self._asdict().items()
        return " and ".join(f"'{text}' in the {name}" for name, text in given if text)

    def apply(self, kernels: Sequence[Kernel], profile: Profile) -> list[Kernel]:
        """The kernels that match, each with only its calls in a matching module."""
        found = [
            kernel
            for kernel in kernels
            if _has(kernel.op, self.op) and _has(kernel.category, self.category)
        ]
        if self.module:
            found = list(self._in_module(found, profile))
        if not found:
            raise InputError(f"No kernel has {self}. {self._choices(kernels)}")
        return found

    def _in_module(self, kernels: list[Kernel], profile: Profile) -> Iterator[Kernel]:
        for kernel in kernels:
            observed = kernel.observed
            sites = [
                s for s in observed.sites if _has("/".join(s.modules), self.module)
            ]
            calls = math.fsum(site.calls for site in sites)
            if math.isclose(calls, kernel.calls):
                yield kernel
            elif sites:
                timing = Timing(calls, math.fsum(site.total_us for site in sites))
                part = observed.retimed(timing)._replace(sites=tuple(sites))
                yield Kernel(part, kernel.work, place(part, kernel.work, profile))

    def _choices(self, kernels: Sequence[Kernel]) -> str:
        if self.module:
            sites = (site for kernel in kernels for site in kernel.observed.sites)
            noun, names = "modules", [name for site in sites for name in site.modules]
        elif self.category:
            noun, names = "categories", [kernel.category for kernel in kernels]
        else:
            noun, names = "ops", [kernel.op for kernel in kernels]
        if not names:
            return "This run has no modules: profile with with_stack=True to get them."
        return (
            f"Its {noun} are {listing(shorten(n, 40) for n in dict.fromkeys(names))}."
        )


def _has(name: str, text: str | None) -> bool:
    return (text or "").casefold() in name.casefold()
