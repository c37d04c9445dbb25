"""The first lines of a comparison: what happened, and why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rooflinedb.analysis.compare.comparison import Comparison, Part
from rooflinedb.analysis.compare.overlap import Overlap
from rooflinedb.analysis.compare.pairs import Pair
from rooflinedb.analysis.diagnosis.waiting import is_waiting
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import duration, factor, percent
from rooflinedb.output.documents.common import brief
from rooflinedb.text import counted, shorten

# A part must be this share of the largest one to be worth a mention.
_NOTABLE = 0.1
# Changes that are no larger a share of kernel time explain nothing worth telling.
_SLIGHT = 0.01
# So few kernels carry a change if they are this share of all that moved their way.
_FEW, _MOST = 3, 0.8


def story(found: Comparison) -> list[str]:
    """The answer in a sentence, and then what explains it."""
    if found.suite_speedup:
        lines = [*_suite(found), *_bounds(found)]
    elif found.overlap.is_subset:
        shared = [pair for pair in found.pairs if pair.same_work]
        lines = [
            f"{_shared(found)} {_surplus(found.overlap)}",
            *_largest_kernel(found, shared[0]),
            _with_surplus(found),
            *(_wall(found) if found.overlap.same_workload else ()),
            *_devices(found),
            *_bounds(found),
        ]
    elif found.overlap.same_workload:
        lines = [_headline(found), *_wall(found), *_devices(found)]
        if not _is_quiet(found):
            lines += [*_sources(found), *_against_the_rest(found), *_causes(found)]
        lines += _bounds(found)
    else:
        lines = [_unlike(found), *_bounds(found), *_profiles(found), *_sources(found)]
    return [*lines, *_side_notes(found), _coverage(found)]


def relative(found: Comparison, part: Part) -> float | None:
    """A part's change as a percentage, for equal work where the work is unequal."""
    return share(found.effect_us(part), part.baseline_us)


def _moved(found: Comparison, part: Part) -> str:
    return _shifted(found.effect_us(part), relative(found, part))


def _shifted(us: float, pct: float | None) -> str:
    if abs(us) < 1e-3 or (pct is not None and abs(pct) < 0.05):
        return "is unchanged"
    verb = "rose" if us > 0 else "fell"
    if pct is None:
        return f"{verb} by {duration(abs(us))}"
    return f"{verb} {percent(abs(pct))} ({duration(us, signed=True)})"


def _span(part: Part) -> str:
    return f"{duration(part.baseline_us)} → {duration(part.candidate_us)}"


def _headline(found: Comparison) -> str:
    moved = _moved(found, found.whole)
    if found.unequal_work:
        return (
            f"For equal work, kernel time {moved}. The candidate makes "
            f"{found.call_ratio:.3g}× the calls, so its total reads "
            f"{percent(found.delta_pct, signed=True)} ({_span(found.whole)})."
        )
    if found.wall and _wall_leads(found):
        wall = _moved(found, found.wall)
        return f"Wall time {wall}, while kernel time {moved}: {_span(found.whole)}."
    return f"Kernel time {moved}: {_span(found.whole)}."


def _shared(found: Comparison) -> str:
    kernels = counted(sum(pair.same_work for pair in found.pairs), "kernel")
    opening = "For equal work, the" if found.unequal_work else "The"
    before_us = found.shared.baseline_us
    after_us = before_us + found.effect_us(found.shared)
    return (
        f"{opening} time of the {kernels} that both runs have "
        f"{_moved(found, found.shared)}: {duration(before_us)} → {duration(after_us)}."
    )


def _surplus(overlap: Overlap) -> str:
    kernels = counted(len(overlap.surplus), "more kernel")
    spent = duration(time_of(overlap.surplus))
    return f"The {overlap.has_more} has {spent} in {kernels}."


def _with_surplus(found: Comparison) -> str:
    largest = brief(found.overlap.surplus[0])
    return (
        f"With the {found.overlap.has_more}'s own kernels (largest: {largest}), "
        f"kernel time reads {_span(found.whole)}."
    )


def _suite(found: Comparison) -> Iterator[str]:
    """Each benchmark counts the same, however long it is."""
    rated = [pair for pair in found.pairs if pair.speedup]
    change = percent(found.suite_delta_pct, signed=True)
    yield (
        f"Over the {counted(len(rated), 'benchmark')} that both runs have, the time "
        f"per call changed by {change}, as a geometric mean."
    )
    for status, most in ("slower", max), ("faster", min):
        if pairs := [pair for pair in rated if pair.status == status]:
            pair = most(pairs, key=lambda pair: pair.per_call_delta_pct or 0)
            change = percent(pair.per_call_delta_pct, signed=True)
            yield f"Of the {status} ones, {brief(pair.kernel)} moved most: {change}."


def _is_quiet(found: Comparison) -> bool:
    """Whether nothing moved but small amounts, as between two rows of a report."""
    slight_us = _SLIGHT * found.whole.baseline_us
    has_verdict = any(pair.status in ("slower", "faster") for pair in found.pairs)
    # Where the whole stays, what is added and removed is the same time by other names.
    paired = (pair for pair in found.pairs if pair.baseline and pair.candidate)
    effects_us = found.effect_us(found.whole), *map(found.effect_us, paired)
    return not has_verdict and all(abs(us) < slight_us for us in effects_us)


def _wall_leads(found: Comparison) -> bool:
    """Whether most of a sizeable change happened outside the kernels."""
    wall = found.wall
    if (
        wall is None
        or found.unequal_work
        or found.timelines_disagree
        or found.overlap.is_subset
    ):
        return False
    return abs(wall.delta_us) > max(2 * abs(found.delta_us), wall.baseline_us / 20)


def _unlike(found: Comparison) -> str:
    wall = f" and wall time {_span(found.wall)}" if found.wall else ""
    return (
        "These runs do mostly different work, so kernel time "
        f"{_span(found.whole)}{wall} is no verdict on speed."
    )


def _largest(found: Comparison, parts: Sequence[Part]) -> str:
    ranked = sorted(parts, key=lambda part: -abs(found.effect_us(part)))[:3]
    least = max(_NOTABLE * abs(found.effect_us(ranked[0])), 1e-3) if ranked else 0
    return ", ".join(
        f"{shorten(part.name, 30)} {duration(found.effect_us(part), signed=True)}"
        for part in ranked
        if abs(found.effect_us(part)) >= least
    )


def _wall(found: Comparison) -> Iterator[str]:
    if found.wall and found.timelines_disagree:
        yield (
            f"Wall time reads {_span(found.wall)}, which is no verdict on speed: one "
            "timeline has computation that its kernels do not explain."
        )
    elif found.wall and _timeline_moved(found):
        parts = _largest(found, found.timeline)
        told = _wall_leads(found)
        wall = "For equal work, wall time" if found.unequal_work else "Wall time"
        yield (
            f"On the timeline: {parts}."
            if told
            else f"{wall} {_moved(found, found.wall)}: {parts}."
        )
    if parts := _largest(found, found.collectives[:1]):
        in_all = duration(sum(map(found.effect_us, found.collectives)), signed=True)
        wait = _waiting(found, found.collectives[0])
        yield f"Collectives: {in_all} in all; the largest change is {parts}.{wait}"


def _timeline_moved(found: Comparison) -> bool:
    """By more than two reports of one trace differ in their rounding."""
    return any(abs(found.effect_us(part)) >= 0.1 for part in found.timeline)


def _waiting(found: Comparison, part: Part) -> str:
    """Whether that collective is waiting, and not sending, on its slower side."""
    slower = found.after if found.effect_us(part) > 0 else found.before
    own = (one for one in slower.collectives if one.label == part.name)
    if not any(is_waiting(one, slower.collectives) for one in own):
        return ""
    side = "candidate" if slower is found.after else "baseline"
    return f" In the {side} it probably waits for a late rank, and not for the network."


def _devices(found: Comparison) -> Iterator[str]:
    measured, predicted = found.speedup, found.predicted_speedup
    if not (found.across_devices and measured and predicted):
        return
    ratio = measured / predicted
    cause = "the chips explain it"
    if abs(ratio - 1) > 0.1:
        cause = f"its kernels use their chip {'better' if ratio > 1 else 'less well'}"
    yield (
        f"On kernels with a roofline, {found.candidate.hardware} runs at "
        f"{factor(measured)} the speed, where the rooflines predict "
        f"{factor(predicted)}: {cause}."
    )


def _why(pair: Pair, found: Comparison) -> str:
    by_calls = abs(pair.calls_effect_us or 0) > abs(pair.speed_effect_us or 0)
    if by_calls and not found.unequal_work:
        return "more calls" if pair.delta_us > 0 else "fewer calls"
    if "regrouped" in pair.notes:
        return "regrouped"
    reasons = {"unclear": "within its scatter", "unchanged": "under the threshold"}
    return reasons.get(pair.verdict, pair.verdict)


def _sources(found: Comparison) -> Iterator[str]:
    if parts := _largest(found, found.categories):
        yield f"By category: {parts}."
    yield from _largest_kernel(found, found.pairs[0])


def _largest_kernel(found: Comparison, first: Pair) -> Iterator[str]:
    if abs(effect := found.effect_us(first)) >= 1e-3:
        yield (
            f"Largest: {brief(first.kernel)}, {duration(effect, signed=True)} "
            f"({_why(first, found)}).{_counterpart(found, first)}"
        )


def _counterpart(found: Comparison, first: Pair) -> str:
    """An added kernel often replaces a removed one, and then costs far less."""
    status = {"added": "removed", "removed": "added"}.get(first.status)
    other = next((pair for pair in found.pairs if pair.status == status), None)
    if other is None or abs(found.effect_us(other) / found.effect_us(first)) < _NOTABLE:
        return ""
    effect = duration(found.effect_us(other), signed=True)
    return f" The largest {status} one is {brief(other.kernel)}, {effect}."


def _against_the_rest(found: Comparison) -> Iterator[str]:
    """A few kernels may carry a verdict that the others contradict."""
    whole_us = found.effect_us(found.whole)

    def goes_along(pair: Pair) -> bool:
        return found.effect_us(pair) * whole_us > 0

    few = list(takewhile(lambda p: p.same_work and goes_along(p), found.pairs[:_FEW]))
    few_us = sum(map(found.effect_us, few))
    along_us = sum(map(found.effect_us, filter(goes_along, found.pairs)))
    rest_us = whole_us - few_us
    is_slight = min(abs(rest_us), abs(whole_us)) <= _SLIGHT * found.whole.baseline_us
    if rest_us * whole_us < 0 and not is_slight and few_us / along_us > _MOST:
        before_us = found.whole.baseline_us - time_of(pair.sides[0] for pair in few)
        yield (
            f"Without the {counted(len(few), 'kernel')} that moved most, kernel time "
            f"{_shifted(rest_us, share(rest_us, before_us))}."
        )


def _causes(found: Comparison) -> Iterator[str]:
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
    least = max(_NOTABLE * max(map(abs, parts_us.values())), 1e-3)
    effects = [
        f"{name} {duration(us, signed=True)}"
        for name, us in parts_us.items()
        if abs(us) >= least
    ]
    if len(effects) > 1:
        yield f"By cause: {'; '.join(effects)}."


def _bounds(found: Comparison) -> Iterator[str]:
    flips = Counter(
        (pair.sides[0].bound_type, pair.kernel.bound_type, pair.bound_change_cause)
        for pair in found.pairs
        if pair.bound_changed
    )
    for (before, after, cause), count in flips.most_common(2):
        yield (
            f"{counted(count, 'kernel')} went from {before}-bound to {after}-bound "
            f"(cause: {cause})."
        )


def _profiles(found: Comparison) -> Iterator[str]:
    a, b = found.before.summary, found.after.summary
    if a.weighted_efficiency_pct is not None and b.weighted_efficiency_pct is not None:
        shares = [percent(summary.bounds["compute"].time_pct) for summary in (a, b)]
        yield (
            f"Compute-bound share of the time: {shares[0]} → {shares[1]}. Efficiency: "
            f"{percent(a.weighted_efficiency_pct)} → "
            f"{percent(b.weighted_efficiency_pct)}."
        )


def _side_notes(found: Comparison) -> Iterator[str]:
    same = [pair for pair in found.pairs if pair.same_work]
    if relaunched := [pair for pair in same if "gpu_kernel_changed" in pair.notes]:
        slower = sum(pair.status == "slower" for pair in relaunched)
        yield (
            f"A different GPU kernel is launched by {counted(len(relaunched), 'op')}; "
            f"{slower} got slower."
        )
    rated_once = (
        pair.kernel
        for pair in same
        if sum(side.efficiency_pct is None for side in pair.sides) == 1
    )
    if (us := time_of(rated_once)) > _NOTABLE * found.whole.candidate_us:
        yield (
            f"Kernels with {percent(share(us, found.whole.candidate_us))} of the time "
            "have a roofline in only one run, so the runs' efficiencies are of "
            "different kernels."
        )
    if remodelled := sum("flop_model_changed" in pair.notes for pair in same):
        yield (
            f"The FLOP model changed for {counted(remodelled, 'kernel')}, which moves "
            "efficiency and is no change in speed."
        )


def _coverage(found: Comparison) -> str:
    statuses = Counter(pair.verdict for pair in found.pairs)
    order = ("slower", "faster", "unclear", "reshaped", "added", "removed", "unchanged")
    counts = ", ".join(f"{statuses[s]} {s}" for s in order if statuses[s])
    return (
        f"Matched {percent(found.baseline_matched_pct)} of the baseline's time and "
        f"{percent(found.candidate_matched_pct)} of the candidate's: {counts}."
    )
