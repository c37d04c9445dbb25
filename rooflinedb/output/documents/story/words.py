"""How a comparison's story words a change."""

from collections.abc import Sequence

from rooflinedb.analysis.compare.comparison import Comparison, Part
from rooflinedb.analysis.roofline.summary import share
from rooflinedb.formatting import duration, percent
from rooflinedb.text import shorten

# A part must be this share of the largest one to be worth a mention.
NOTABLE = 0.1
# Changes that are no larger a share of kernel time explain nothing worth telling.
SLIGHT = 0.01


def relative(found: Comparison, part: Part) -> float | None:
    """A part's change as a percentage, for equal work where the work is unequal."""
    return share(found.effect_us(part), part.baseline_us)


def moved(found: Comparison, part: Part) -> str:
    """Such as `rose 10.0% (+200 µs)`."""
    return shifted(found.effect_us(part), relative(found, part))


def shifted(us: float, pct: float | None) -> str:
    """As `moved`, from the figures themselves."""
    if abs(us) < 1e-3 or (pct is not None and abs(pct) < 0.05):
        return "is unchanged"
    verb = "rose" if us > 0 else "fell"
    if pct is None:
        return f"{verb} by {duration(abs(us))}"
    return f"{verb} {percent(abs(pct))} ({duration(us, signed=True)})"


def span(part: Part) -> str:
    """Such as `2.00 ms → 2.20 ms`."""
    return f"{duration(part.baseline_us)} → {duration(part.candidate_us)}"


def largest(found: Comparison, parts: Sequence[Part]) -> str:
    """Up to three of the parts that moved most, each with its change."""
    ranked = sorted(parts, key=lambda part: -abs(found.effect_us(part)))[:3]
    least = max(NOTABLE * abs(found.effect_us(ranked[0])), 1e-3) if ranked else 0
    return ", ".join(
        f"{shorten(part.name, 30)} {duration(found.effect_us(part), signed=True)}"
        for part in ranked
        if abs(found.effect_us(part)) >= least
    )
