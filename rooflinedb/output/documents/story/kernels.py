"""Which kernels explain a comparison's change in kernel time."""

from collections.abc import Iterator
from itertools import takewhile

from rooflinedb.analysis.compare.comparison import Comparison
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import duration
from rooflinedb.output.documents.common import brief
from rooflinedb.output.documents.story.words import (
    NOTABLE,
    SLIGHT,
    largest,
    shifted,
)
from rooflinedb.text import counted

# So few kernels carry a change if they are this share of all that moved their way.
_FEW, _MOST = 3, 0.8


def _why(pair: Pair, found: Comparison) -> str:
    by_calls = abs(pair.calls_effect_us or 0) > abs(pair.speed_effect_us or 0)
    if by_calls and not found.unequal_work:
        return "more calls" if pair.delta_us > 0 else "fewer calls"
    if "regrouped" in pair.notes:
        return "regrouped"
    reasons = {"unclear": "within its scatter", "unchanged": "under the threshold"}
    return reasons.get(pair.verdict, pair.verdict)


def sources(found: Comparison) -> Iterator[str]:
    """The categories that moved most, and the kernel."""
    if parts := largest(found, found.categories):
        yield f"By category: {parts}."
    yield from largest_kernel(found, found.pairs[0])


def largest_kernel(found: Comparison, first: Pair) -> Iterator[str]:
    """This pair's change, and its reason."""
    if abs(effect := found.effect_us(first)) >= 1e-3:
        yield (
            f"Largest: {brief(first.kernel)}, {duration(effect, signed=True)} "
            f"({_why(first, found)}).{_counterpart(found, first)}"
        )


def _counterpart(found: Comparison, first: Pair) -> str:
    """An added kernel often replaces a removed one, and then costs far less."""
    status = {"added": "removed", "removed": "added"}.get(first.status)
    other = next((pair for pair in found.pairs if pair.status == status), None)
    if other is None or abs(found.effect_us(other) / found.effect_us(first)) < NOTABLE:
        return ""
    effect = duration(found.effect_us(other), signed=True)
    return f" The largest {status} one is {brief(other.kernel)}, {effect}."


def against_the_rest(found: Comparison) -> Iterator[str]:
    """A few kernels may carry a verdict that the others contradict."""
    whole_us = found.effect_us(found.whole)

    def goes_along(pair: Pair) -> bool:
        return found.effect_us(pair) * whole_us > 0

    few = list(takewhile(lambda p: p.same_work and goes_along(p), found.pairs[:_FEW]))
    few_us = sum(map(found.effect_us, few))
    along_us = sum(map(found.effect_us, filter(goes_along, found.pairs)))
    rest_us = whole_us - few_us
    is_slight = min(abs(rest_us), abs(whole_us)) <= SLIGHT * found.whole.baseline_us
    if rest_us * whole_us < 0 and not is_slight and few_us / along_us > _MOST:
        before_us = found.whole.baseline_us - time_of(pair.sides[0] for pair in few)
        yield (
            f"Without the {counted(len(few), 'kernel')} that moved most, kernel time "
            f"{shifted(rest_us, share(rest_us, before_us))}."
        )


def causes(found: Comparison) -> Iterator[str]:
    """The change by speed, by calls, and by kernels that came or went."""
    unpaired = [pair for pair in found.pairs if not pair.same_work]
    unpaired_us = sum(map(found.effect_us, unpaired))
    whole_us = found.effect_us(found.whole)
    shared_us = whole_us - unpaired_us
    pace = "slower" if shared_us > 0 else "faster"
    parts_us = {f"{pace} calls of the matched kernels": shared_us}
    if not found.unequal_work:
        parts_us = {
            "time per call": found.speed_effect_us,
            "number of calls": found.calls_effect_us,
        }
    parts_us["added, removed or reshaped kernels"] = unpaired_us
    least = max(NOTABLE * max(map(abs, parts_us.values())), 1e-3)
    effects = [
        f"{name} {duration(us, signed=True)}"
        for name, us in parts_us.items()
        if abs(us) >= least
    ]
    if len(effects) > 1:
        yield f"By cause: {'; '.join(effects)}."
