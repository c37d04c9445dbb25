"""The lasting changes of a series, and the gate's verdict on a run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rooflinedb.analysis.detection import MIN_HISTORY
from rooflinedb.analysis.kernel import Kernel
from rooflinedb.analysis.series.shifts import Change, Changes, Check, Finding
from rooflinedb.formatting import duration, percent
from rooflinedb.output.documents.common import (
    NO_LINKS,
    Links,
    arrow,
    brief,
    describe,
    metric,
    short_commit,
)
from rooflinedb.output.model import Column, Document, Medium, Table, Unit
from rooflinedb.records import Run
from rooflinedb.text import counted, listing, shorten

Shift = Change | Finding

_WHOLE_RUN = {
    "all_kernels": "most kernels at once",
    "new_kernels": "kernels added, removed or reshaped",
    "more_calls": "the number of calls",
    "collectives": "collectives",
    "idle": "the time that the GPU is idle",
}


def verdict_of(check: Check | None) -> str:
    """The verdict in words. A series has no check if all its runs are excluded."""
    return check.verdict.replace("_", " ") if check else "all excluded"


def subject(shift: Shift) -> str:
    """What moved, within a sentence."""
    if shift.kernel:
        return brief(shift.kernel)
    return f"the whole run, by {_WHOLE_RUN[shift.cause]}"


def size(shift: Shift) -> str:
    """How far it moved, and what that costs a run."""
    remarks = [f"{duration(shift.delta_us, signed=True)} a run", *growth(shift)]
    return f"{percent(shift.delta_pct, signed=True)} ({'; '.join(remarks)})"


def relaunch(old: Kernel, new: Kernel) -> str:
    """The GPU kernels that came and went. Their names may differ anywhere."""
    came, went = _launched_only_by(new, old), _launched_only_by(old, new)
    if came and went:
        return f"launches {came} instead of {went}"
    return f"also launches {came}" if came else f"no longer launches {went}"


def commit_range(shift: Shift) -> str | None:
    """The commits to bisect."""
    return _commits_between(shift.runs)


def _commits_between(runs: tuple[Run, Run]) -> str | None:
    before, after = map(short_commit, runs)
    if not (before and after):
        return None
    shorter, longer = sorted(runs, key=lambda run: len(run.commit or ""))
    if shorter.is_of_commit(longer.commit or ""):
        return f"{before} (same commit)"
    return f"{before}..{after}"


def shift_columns(links: Links) -> list[Column[Any]]:
    """The columns of a table of changes or findings."""

    def run_column(title: str, side: int) -> Column[Shift]:
        return Column(
            title,
            Unit.TEXT,
            lambda shift: shift.runs[side].label,
            link=lambda shift: links.run(shift.runs[side]),
        )

    def commits(shift: Shift) -> str | None:
        return links.commits(*shift.runs)

    wide = Medium.WIDE
    return [
        Column("Op", Unit.NAME, _op, wide, kernels=_kernels),
        Column("Shape", Unit.NAME, _shape, wide, beneath=True),
        Column("What (commits; bound; efficiency)", Unit.TEXT, _summary, Medium.BRIEF),
        metric("Change", Unit.CHANGE, "delta_pct", essential=True),
        metric("Per run", Unit.DELTA, "delta_us"),
        run_column("Before", 0),
        run_column("Since", 1),
        Column("Commits", Unit.TEXT, commit_range, wide, link=commits),
        Column("Bound", Unit.TEXT, _bound, wide),
        Column("Efficiency", Unit.TEXT, _efficiency, wide),
        Column("Notes", Unit.TEXT, _notes, wide),
    ]


def changes_answer(found: Changes) -> Iterator[str]:
    """How many lasting changes there are, and the largest."""
    runs = counted(len(found.runs), "run")
    if not found.changes:
        if len(found.runs) < MIN_HISTORY:
            yield f"{runs.capitalize()}: too few to show a lasting change."
        else:
            yield f"No lasting change in {runs}."
        return
    slower = sum(change.delta_pct > 0 for change in found.changes)
    yield (
        f"{counted(len(found.changes), 'lasting change')} in {runs}: {slower} slower, "
        f"{len(found.changes) - slower} faster."
    )
    first = found.changes[0]
    where = f", commits {commit_range(first)}" if commit_range(first) else ""
    yield f"The largest is {subject(first)}, {size(first)}, since {first.run}{where}."
    yield from (f"It {words}." for words in _relaunches(first))


def changes_document(found: Changes) -> Document:
    """What `changes` prints."""
    run = found.runs[-1]
    return Document(
        title=f"Changes in {run.model} on {run.hardware}",
        answer=list(changes_answer(found)),
        sections=[Table("Changes", found.changes, shift_columns(NO_LINKS), long=True)],
    )


def check_answer(check: Check) -> Iterator[str]:
    """The verdict's reason, and what to do about it."""
    if check.baseline is None:
        yield (
            f"{check.run} has no baseline yet: that takes {MIN_HISTORY} earlier runs "
            "on the main branch, or one pinned with --baseline."
        )
        return
    baseline = f"its baseline, {_baseline(check)}"
    if not check.findings:
        yield f"Nothing in {check.run} is slower than {baseline}, beyond noise."
        return
    first, *rest = check.findings
    more = f", and {counted(len(rest), 'more finding')}" if rest else ""
    yield (
        f"{check.run} is slower than {baseline}: {subject(first)}, {size(first)}{more}."
    )
    yield from (f"It {words}." for words in _relaunches(first))
    if check.verdict == "suspect":
        yield "That may be noise. It is a regression if the next runs are as slow."
    else:
        yield (
            f"It has been slow since {first.since}. Fix it, accept that run if the new "
            "level is intended, or exclude the runs that were disturbed."
        )


def findings_table(check: Check, links: Links = NO_LINKS) -> Table[Finding]:
    """Everything that is slower than its baseline."""
    mixed = len({finding.state for finding in check.findings}) > 1
    columns = [
        *shift_columns(links),
        metric("State", Unit.TEXT, "state", Medium.ALL if mixed else Medium.WIDE),
    ]
    return Table("Findings", check.findings, columns, long=True)


def overdue_table(check: Check, links: Links = NO_LINKS) -> Table[Finding]:
    """The regressions that are too old to fail the gate."""
    return Table("Overdue", check.overdue, shift_columns(links), long=True)


def check_document(check: Check) -> Document:
    """What `check` prints."""
    run = check.judged
    return Document(
        title=f"{verdict_of(check).upper()}: {run.model} on {run.hardware}",
        subtitle=[describe(run)],
        answer=list(check_answer(check)),
        warnings=check.warnings,
        sections=[findings_table(check), overdue_table(check)],
    )


def replay_document(checks: Sequence[Check]) -> Document:
    """What `check --replay` prints."""
    columns: list[Column[Check]] = [
        metric("Run", Unit.TEXT, "run"),
        metric("Verdict", Unit.TEXT, "verdict"),
        Column("Baseline", Unit.TEXT, _baseline),
        Column("Finding", Unit.NAME, _first_finding),
        Column("Overdue", Unit.COUNT, lambda check: len(check.overdue) or None),
    ]
    verdicts = Counter(check.verdict for check in checks).most_common()
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
    return Document(
        title="Replay of the gate",
        answer=[f"{counted(len(checks), 'run')}: {tally or 'none to judge'}."],
        sections=[Table("Verdicts", checks, columns)],
    )


def _op(shift: Shift) -> str:
    return shift.op or "whole run"


def _shape(shift: Shift) -> str | None:
    return shift.shape or _WHOLE_RUN.get(shift.cause)


def _kernels(shift: Shift) -> list[Kernel]:
    return [shift.kernel] if shift.kernel else []


def _bound(shift: Shift) -> str | None:
    return arrow(shift.before["bound_type"], shift.after["bound_type"])


def _efficiency(shift: Shift) -> str | None:
    return arrow(shift.before["efficiency_pct"], shift.after["efficiency_pct"], percent)


def _launched_only_by(kernel: Kernel, other: Kernel) -> str:
    names = (name for name in kernel.gpu_kernels if name not in other.gpu_kernels)
    return listing((shorten(name, 200) for name in names), 3)


def _relaunches(shift: Shift) -> list[str]:
    old, new = shift.kernels
    return [relaunch(old, new)] if old and new and shift.gpu_kernel_changed else []


def growth(shift: Shift) -> list[str]:
    """To bisect a finding's commits explains only what it began with."""
    if not (isinstance(shift, Finding) and shift.has_grown):
        return []
    words = f"only {percent(shift.first_pct, signed=True)} at first"
    if shift.further:
        words += f", and most of the rest came with {shift.further[1].label}"
        if commits := _commits_between(shift.further):
            words += f", {commits}"
    return [words]


def _notes(shift: Shift) -> str:
    notes = [*growth(shift), *_relaunches(shift)]
    if shift.runs[1].accepted is not None:
        notes.append("accepted")
    return "; ".join(notes)


def _summary(shift: Shift) -> str:
    facts = commit_range(shift), _bound(shift), _efficiency(shift), _notes(shift)
    evidence = "; ".join(filter(None, facts))
    return f"{subject(shift)} ({evidence})" if evidence else subject(shift)


def _baseline(check: Check) -> str | None:
    return check.baseline and " to ".join(dict.fromkeys(check.baseline))


def _first_finding(check: Check) -> str | None:
    if not check.findings:
        return None
    first, *rest = check.findings
    more = f" and {len(rest)} more" if rest else ""
    return f"{subject(first)} {percent(first.delta_pct, signed=True)}{more}"
