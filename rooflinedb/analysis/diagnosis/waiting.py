"""Rules for the wall time in which the GPU computes nothing."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from operator import attrgetter, itemgetter
from statistics import median

from rooflinedb.analysis.diagnosis.case import Case, Opportunity, named
from rooflinedb.analysis.diagnosis.signs import is_to_peer
from rooflinedb.analysis.diagnosis.straggling import waiting_for_straggler
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.opmodels.names import communicates
from rooflinedb.analysis.roofline.summary import share, time_of
from rooflinedb.formatting import duration, factor, percent
from rooflinedb.records import Collective
from rooflinedb.text import counted

_CAUSES = {
    "host": (
        "the host had not yet launched the next kernel",
        "Look at what the host does in the gaps. If it is issuing ops, use CUDA or HIP "
        "graphs, torch.compile or a larger batch; if it is loading data, prefetch.",
    ),
    "synchronisation": (
        "a synchronisation had kept the host from working ahead",
        "Remove calls that wait for the GPU, such as .item(), .cpu(), synchronize() "
        "and copies from pageable memory.",
    ),
    "data_loading": (
        "the host was getting the next batch from a DataLoader",
        "Give the DataLoader more workers (num_workers) and pin_memory=True, or "
        "prepare the data ahead of time or on the GPU.",
    ),
    "launch": (
        "the GPU was between kernels that were already queued",
        "Launch fewer kernels: fuse them, or capture a CUDA or HIP graph.",
    ),
    "stall": (
        "the next kernel had long been launched, so the host is not the cause",
        "The GPU waits for another process, or runs work that the trace lacks. Call "
        "torch.cuda.synchronize() before the profile starts, and look for other users "
        "of the GPU.",
    ),
}
_LOOK_AT_THE_HOST = (
    "Look for data loading, synchronisation and other work on the host, above all "
    "between the steps. `show` on a PyTorch trace tells which."
)
_PREFETCH = (
    "Look in the gaps for data loading, preprocessing and other work on the host, and "
    "do it ahead of time or on the GPU."
)
_PROFILER_OVERHEAD = " Profiling slows the host, so confirm the wall time without it."
# A host issues an op in some tens of µs, so it keeps ahead of calls longer than this.
_SHORT_CALL_US = 50
_MANY_CALLS = 100
# Even under a profiler, issuing one op does not take this long.
_LONGEST_ISSUE_US = 200
# A collective this many times slower per byte than its like is waiting, not sending.
_WAITING_FACTOR = 5
_SUSPECTS = 10  # the longest collectives, which are held against their like


def idling(case: Case) -> Iterator[Opportunity]:
    """The time in which the GPU ran nothing."""
    run = case.run
    if run.timeline is None:
        return
    idle_us = run.timeline.idle_us
    evidence = f"The GPU is idle for {case.amount(idle_us)}."
    if any(run.idle_causes.values()):
        sign, remedy = _idle_by_cause(case, idle_us)
    else:
        sign, remedy = _idle_by_calls(case, idle_us)
    evidence += sign
    # Ranks wait for a straggler inside their collectives, and otherwise by idling.
    late_us = waiting_for_straggler(case.ranks) - run.timeline.communication_us
    late_us -= _waiting_in_kernels(case)
    if late_us > 0:
        evidence += (
            f" Up to {duration(late_us)} of it is spent waiting for a slow rank."
        )
        idle_us -= late_us
    yield Opportunity("idle", idle_us, "idling", evidence, remedy)


def _idle_by_cause(case: Case, idle_us: float) -> tuple[str, str]:
    """A trace tells what the GPU was waiting for."""
    cause, us = max(case.run.idle_causes.items(), key=itemgetter(1))
    reason, remedy = _CAUSES.get(cause, (cause, ""))
    sign = f" For {percent(share(us, idle_us))} of that, {reason}."
    if cause == "host" and (long_gaps := _more_than_launches(case, us)):
        sign, remedy = sign + long_gaps, _PREFETCH
    return sign, remedy if cause == "stall" else remedy + _PROFILER_OVERHEAD


def _idle_by_calls(case: Case, idle_us: float) -> tuple[str, str]:
    """Without the gaps themselves, only the length of the calls hints at a cause."""
    calls = sum(kernel.calls for kernel in case.kernels)
    mean_us = time_of(case.kernels) / calls
    replayed = any("GraphLaunch" in kernel.op for kernel in case.kernels)
    sign, remedy = _more_than_launches(case, idle_us), _LOOK_AT_THE_HOST
    if not sign and mean_us < _SHORT_CALL_US and calls >= _MANY_CALLS and not replayed:
        sign = (
            f" Its {calls:,.0f} calls take {duration(mean_us)} on average, so the host "
            "may not keep up."
        )
        # A report may list a replay's kernels under the ops that were captured.
        remedy = (
            "Try a larger batch, or CUDA or HIP graphs if it uses none yet. `show` on "
            "a PyTorch trace tells whether the host has other work in the gaps."
        )
    return sign, remedy + _PROFILER_OVERHEAD


def _more_than_launches(case: Case, idle_us: float) -> str:
    """A sentence, if the host cannot have spent this long on issuing the calls."""
    calls = sum(kernel.calls for kernel in case.kernels)
    if calls < _MANY_CALLS or idle_us / calls <= _LONGEST_ISSUE_US:
        return ""
    return f" That is {duration(idle_us / calls)} a call, more than launches explain."


def exposed_communication(case: Case) -> Iterator[Opportunity]:
    """The time in which only collectives ran."""
    if case.run.timeline is None:
        return
    exposed_us = case.run.timeline.communication_us
    evidence = f"No computation hides {case.amount(exposed_us)} of communication."
    remedy = (
        "Overlap it with computation (bucket sizes, prefetching), or send less. Check "
        "too that no rank arrives late."
    )
    late_us = waiting_for_straggler(case.ranks)
    if late_us:
        evidence += f" Up to {duration(late_us)} of it is waiting for a slow rank."
        exposed_us -= late_us
    elif waiting := _waiting_collective(case.collectives, exposed_us):
        slowness = factor(_slowness(waiting, case.collectives))
        evidence += (
            f" The collective {_with_time(waiting)}, takes {slowness} as long per byte "
            "as others of its kind."
        )
        remedy = (
            "So it probably waits for a late rank, and not for the network. Compare "
            "the ranks (ingest --ranks)."
        )
    elif case.collectives:
        longest = max(case.collectives, key=attrgetter("total_us"))
        evidence += f" The longest collective is {_with_time(longest)}."
    title = "exposed communication"
    yield Opportunity("communication", exposed_us, title, evidence, remedy)


def _with_time(collective: Collective) -> str:
    calls = counted(round(collective.calls), "call")
    return f"{collective.label}, with {duration(collective.total_us)} in {calls}"


def _waiting_collective(
    collectives: Sequence[Collective], exposed_us: float
) -> Collective | None:
    """One that is far slower than its like, and long enough to explain the time."""
    longest = nlargest(_SUSPECTS, collectives, key=attrgetter("total_us"))
    for one in longest:
        matters = one is longest[0] or one.total_us > exposed_us / 2
        if matters and is_waiting(one, collectives):
            return one
    return None


def is_waiting(one: Collective, collectives: Sequence[Collective]) -> bool:
    """Whether it is too slow, beside the others of its run, to be only sending."""
    return _slowness(one, collectives) > _WAITING_FACTOR


def _slowness(one: Collective, collectives: Sequence[Collective]) -> float:
    """Its time per byte over that of its kind, among messages of a like size."""

    def us_per_byte(collective: Collective) -> float:
        sent = collective.calls * (collective.message_bytes or 0)
        return collective.total_us / (sent or 1)

    size = one.message_bytes or 0
    peers = [
        us_per_byte(other)
        for other in collectives
        if other is not one
        and other.name == one.name
        and other.total_us
        and size / 2 < (other.message_bytes or 0) < size * 2
    ]
    return us_per_byte(one) / median(peers) if peers else 1


def transfers(case: Case) -> Iterator[Opportunity]:
    """Copies that leave the GPU, as far as no computation hides them."""
    copies = [kernel for kernel in case.kernels if kernel.limiter == "transfer"]
    if not copies:
        return
    timeline, largest = case.run.timeline, copies[0]
    exposed_us = min(
        time_of(copies), timeline.memcpy_us if timeline else time_of(copies)
    )
    route = "to or from the host"
    if to_peers := [kernel for kernel in copies if is_to_peer(kernel.observed)]:
        route = "between GPUs" if to_peers == copies else f"{route} or other GPUs"
    evidence = f"Copies {route} take {duration(time_of(copies))}"
    if exposed_us < 0.95 * time_of(copies):
        evidence += f", of which computation hides all but {duration(exposed_us)}"
    advice = largest.diagnosis
    assert advice, "every transfer has advice"
    evidence += f". The longest is {named(largest)}. {advice.finding}"
    link = case.profile.host_bandwidth
    if link and "GB/s" in advice.finding and largest not in to_peers:
        evidence += f" The host link carries up to {link * 1e3:g} GB/s."
    title = f"copies {route}"
    yield Opportunity("transfer", exposed_us, title, evidence, advice.remedy, copies)


def unlisted_copies(case: Case) -> Iterator[Opportunity]:
    """Copies that only the timeline has."""
    copy_us = case.run.unlisted_copy_us
    evidence = f"No kernel hides {case.amount(copy_us)} of copies."
    remedy = "Copy less, or hide it: use pinned memory and a stream of its own."
    yield Opportunity("transfer", copy_us, "copies", evidence, remedy)


def collective_kernels(case: Case) -> Iterator[Opportunity]:
    """A framework's own collectives, which a profile counts among the kernels."""
    if found := _own_collectives(case):
        yield Opportunity(
            "communication",
            time_of(found) - _waiting_in_kernels(case),
            "collectives among the kernels",
            f"Collectives such as {named(found[0])} take {duration(time_of(found))}, "
            "which includes waiting for the other ranks.",
            "Overlap them with computation, or split the model over fewer GPUs.",
            found,
        )


def _own_collectives(case: Case) -> list[Kernel]:
    return [kernel for kernel in case.kernels if communicates(kernel.op)]


def _waiting_in_kernels(case: Case) -> float:
    """How much of the waiting for a slow rank is in a framework's own collectives."""
    waiting_us = waiting_for_straggler(case.ranks)
    exposed_us = time_of(_own_collectives(case))
    if timeline := case.run.timeline:
        waiting_us -= timeline.communication_us
        busy_us = timeline.compute_us + timeline.memcpy_us
        # Kernel time beyond the timeline's is hidden, and so is no waiting.
        exposed_us -= max(case.run.kernel_time_us - busy_us, 0)
    return max(min(waiting_us, exposed_us), 0)
