"""Short, stable names for values."""

import hashlib
from collections.abc import Hashable
from functools import lru_cache


@lru_cache(maxsize=65536)
def known_digest(*parts: Hashable) -> str:
    """`digest`, remembered: every run asks again for the same kernels."""
    return digest(*parts)


def digest(*parts: object, length: int = 16) -> str:
    """A short name for some values. Kernel ids rest on it, so it never changes."""
    joined = "\x1f".join("" if part is None else str(part) for part in parts)
    return hashlib.sha256(joined.encode()).hexdigest()[:length]
