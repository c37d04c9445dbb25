"""The lasting changes of a series, and the gate's verdict on a run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rooflinedb.analysis.detection import MIN_HISTORY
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
from rooflinedb.text import counted

_WHOLE_RUN = {
    "all_kernels": "all kernels at once",
    "new_kernels": "kernels added, removed or reshaped",
    "more_calls": "the number of calls",
    "collectives": "collectives",
}


def verdict_of(check: Check | None) -> str:
    return check.verdict.replace("_", " ") if check else "all excluded"


def subject(shift: Change | Finding) -> str:
    return (
        brief(shift.kernel)
        if shift.kernel
        else f"the whole run, by {_WHOLE_RUN[shift.cause]}"
    )


def size(shift: Change | Finding) -> str:
    return (
        f"{percent(shift.delta_pct, signed=True)} "
        f"({duration(shift.delta_us, signed=True)} a run)"
    )


def commit_range(shift: Change | Finding) -> str | None:
    before, after = map(short_commit, shift.runs)
    if before and before == after:
        return f"{before} (same commit)"
    return f"{before}..{after}" if before and after else None


def shift_columns(links: Links) -> list[Column[Any]]:
    def efficiency(shift: Change) -> str | None:
        return arrow(
            shift.before["efficiency_pct"], shift.after["efficiency_pct"], percent
        )

    def bound(shift: Change) -> str | None:
        return arrow(shift.before["bound_type"], shift.after["bound_type"])

    def notes(shift: Change) -> str:
        raised = {
            "new GPU kernel": shift.gpu_kernel_changed,
            "accepted": shift.runs[1].accepted is not None,
        }
        return ", ".join(note for note, applies in raised.items() if applies)

    def evidence(shift: Change) -> str:
        return "; ".join(
            filter(
                None,
                (commit_range(shift), bound(shift), efficiency(shift), notes(shift)),
            )
        )

    wide = Medium.WIDE
    return [
        Column("Op", Unit.NAME, lambda shift: shift.op or "whole run", wide),
        Column(
            "Shape",
            Unit.NAME,
            lambda shift: shift.shape or _WHOLE_RUN.get(shift.cause),
            wide,
        ),
        Column(
            "What (commits; bound; efficiency)",
            Unit.TEXT,
            lambda s: subject(s) + (f" ({facts})" if (facts := evidence(s)) else ""),
            Medium.BRIEF,
        ),
        metric("Change", Unit.CHANGE, "delta_pct"),
        metric("Per run", Unit.DELTA, "delta_us"),
        Column(
            "Before",
            Unit.TEXT,
            lambda s: s.runs[0].label,
            link=lambda s: links.run(s.runs[0]),
        ),
        Column(
            "Since",
            Unit.TEXT,
            lambda s: s.runs[1].label,
            link=lambda s: links.run(s.runs[1]),
        ),
        Column(
            "Commits",
            Unit.TEXT,
            commit_range,
            wide,
            link=lambda s: links.commit(s.runs[1]),
        ),
        Column("Bound", Unit.TEXT, bound, wide),
        Column("Efficiency", Unit.TEXT, efficiency, wide),
        Column("Notes", Unit.TEXT, notes, wide),
    ]


def changes_answer(found: Changes) -> Iterator[str]:
    runs = counted(len(found.runs), "run")
    if not found.changes:
        few = len(found.runs) < MIN_HISTORY
        yield (
            f"{runs.capitalize()}: too few to show a lasting change."
            if few
            else f"No lasting change in {runs}."
        )
        return
    slower = sum(change.delta_us > 0 for change in found.changes)
    yield (
        f"{counted(len(found.changes), 'lasting change')} in {runs}: {slower} slower, "
        f"{len(found.changes) - slower} faster."
    )
    first = found.changes[0]
    where = f", commits {commit_range(first)}" if commit_range(first) else ""
    yield f"The largest is {subject(first)}, {size(first)}, since {first.run}{where}."


def changes_document(found: Changes) -> Document:
    run = found.runs[-1]
    return Document(
        title=f"Changes in {run.model} on {run.hardware}",
        answer=list(changes_answer(found)),
        sections=[Table("Changes", found.changes, shift_columns(NO_LINKS), long=True)],
    )


def check_answer(check: Check) -> Iterator[str]:
    if check.baseline is None:
        yield (
            f"{check.run} has no baseline yet: that takes {MIN_HISTORY} earlier runs "
            "on the main branch, or one pinned with --baseline."
        )
        return
    first = check.findings[0] if check.findings else None
    start, end = first.baseline if first else check.baseline
    baseline = f"its baseline, {start}" + (f" to {end}" if start != end else "")
    if first is None:
        yield f"Nothing in {check.run} is slower than {baseline}, beyond noise."
        return
    more = (
        f", and {counted(len(check.findings) - 1, 'more finding')}"
        if check.findings[1:]
        else ""
    )
    yield (
        f"{check.run} is slower than {baseline}: {subject(first)}, {size(first)}{more}."
    )
    if check.verdict == "suspect":
        yield "One slow run may be noise. A second one confirms it."
    else:
        yield (
            f"It has been slow since {first.since}. Mend it; or accept that run if "
            "the level is meant, or exclude the runs that were disturbed."
        )


def findings_table(check: Check, links: Links = NO_LINKS) -> Table[Finding]:
    mixed = len({finding.state for finding in check.findings}) > 1
    columns = [
        *shift_columns(links),
        metric("State", Unit.TEXT, "state", Medium.ALL if mixed else Medium.WIDE),
    ]
    return Table("Findings", check.findings, columns, long=True)


def check_document(check: Check) -> Document:
    run = check.judged
    return Document(
        title=(f"{verdict_of(check).upper()}: {run.model} on {run.hardware}"),
        subtitle=[describe(run)],
        answer=list(check_answer(check)),
        warnings=check.warnings,
        sections=[findings_table(check)],
    )


def replay_document(checks: Sequence[Check]) -> Document:
    def finding(check: Check) -> str | None:
        if not check.findings:
            return None
        more = f" and {len(check.findings) - 1} more" if check.findings[1:] else ""
        return (
            f"{subject(check.findings[0])} "
            f"{percent(check.findings[0].delta_pct, True)}{more}"
        )

    columns: list[Column[Check]] = [
        metric("Run", Unit.TEXT, "run"),
        metric("Verdict", Unit.TEXT, "verdict"),
        Column(
            "Baseline",
            Unit.TEXT,
            lambda check: check.baseline and " to ".join(dict.fromkeys(check.baseline)),
        ),
        Column("Finding", Unit.NAME, finding),
    ]
    tally = ", ".join(
        f"{n} {verdict}"
        for verdict, n in Counter(c.verdict for c in checks).most_common()
    )
    return Document(
        title="Replay of the gate",
        answer=[f"{counted(len(checks), 'run')}: {tally or 'none to judge'}."],
        sections=[Table("Verdicts", checks, columns)],
    )
