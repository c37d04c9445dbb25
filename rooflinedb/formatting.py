"""Numbers as people read them."""

import math

UNKNOWN = "–"


def number(value: float | None, precision: int = 3) -> str:
    """At least `precision` significant digits, without an exponent where it can."""
    if value is None:
        return UNKNOWN
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value + 0.0:.{precision}g}"
    decimals = max(precision - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{decimals}f}"


def duration(us: float | None, signed: bool = False) -> str:
    """Microseconds in the unit that suits them: `27.3 ms`."""
    if us is None:
        return UNKNOWN
    us = round(us, 4)  # differences of equal sums leave dust
    sign = "+" if signed and us > 0 else ""
    if abs(us) >= 1e6:
        return f"{sign}{number(us / 1e6)} s"
    if abs(us) >= 1e3:
        return f"{sign}{number(us / 1e3)} ms"
    return f"{sign}{number(us)} µs"


def percent(value: float | None, signed: bool = False) -> str:
    """With one decimal. A small share is never rounded down to nothing."""
    if value is None:
        return UNKNOWN
    if abs(value) < 0.05:
        return "<0.1%" if value > 0 and not signed else "0.0%"
    return f"{value:{'+' if signed else ''},.1f}%"


def factor(value: float | None) -> str:
    """A ratio: `1.35×`."""
    return UNKNOWN if value is None else f"{number(value)}×"
