"""Compares ops with the GPU kernels that they launch, where one run has only those.

A graph replay records no ops, so its rows are single GPU kernels. A report that was
given the graph's capture lists the ops. One op may launch several of those kernels,
and several ops the same one, so each side is pooled.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import fsum, isclose

from rooflinedb.analysis.compare.detail import Profiles, as_one
from rooflinedb.analysis.compare.matching import Match
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import is_synthetic
from rooflinedb.analysis.pooling import grouped
from rooflinedb.analysis.roofline.placement import place
from rooflinedb.records import Profile, Timing


def by_gpu_kernels(matches: list[Match], profiles: Profiles) -> list[Match]:
    """The matches, with one pair wherever unpaired ops have the other side's rows."""
    before = [match.before for match in matches if match.before and not match.level]
    after = [match.after for match in matches if match.after and not match.level]
    pairs, used = [], set()
    for ops, rows in _launchers(before, after):
        sides = as_one(ops, profiles[0]), _as_one_call(rows, profiles[1])
        pairs.append(Match(*sides, "equivalent"))
        used |= {kernel.id for kernel in (*ops, *rows)}
    for ops, rows in _launchers(after, before):
        sides = _as_one_call(rows, profiles[0]), as_one(ops, profiles[1])
        pairs.append(Match(*sides, "equivalent"))
        used |= {kernel.id for kernel in (*ops, *rows)}
    others = (
        m for m in matches if m.level or not any(k.id in used for k in m[:2] if k)
    )
    return [*others, *pairs]


def _launchers(
    ours: Sequence[Kernel], theirs: Sequence[Kernel]
) -> Iterator[tuple[list[Kernel], list[Kernel]]]:
    """Our ops that launch the same GPU kernels, with their rows for those kernels."""
    rows = grouped((k for k in theirs if is_synthetic(k.op)), lambda k: k.gpu_kernels)
    ops = grouped((k for k in ours if not is_synthetic(k.op)), lambda k: k.gpu_kernels)
    users = Counter(name for names in ops for name in names)
    for names, alike in ops.items():
        calls = fsum(kernel.calls for kernel in alike)
        launched = [rows.get((name,), []) for name in names]
        # Each GPU kernel must be these ops' alone, and run once in each of their calls.
        launches = (fsum(kernel.calls for kernel in each) for each in launched)
        is_theirs = all(users[name] == 1 for name in names)
        if names and is_theirs and all(isclose(count, calls) for count in launches):
            yield alike, [kernel for each in launched for kernel in each]


def _as_one_call(rows: Sequence[Kernel], profile: Profile) -> Kernel:
    """Pools GPU kernels that run one after the other in each call of an op."""
    whole = as_one(rows, profile)
    if len(whole.gpu_kernels) == 1:
        return whole
    timing = Timing(whole.calls / len(whole.gpu_kernels), whole.total_us)
    observed = whole.observed.retimed(timing)
    return Kernel(observed, whole.work, place(observed, whole.work, profile))
