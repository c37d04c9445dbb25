"""Tags as users give them, made fit to store."""

from dataclasses import fields, replace
from numbers import Integral

from rooflinedb.errors import InputError
from rooflinedb.records import Tags
from rooflinedb.text import clean, shorten
from rooflinedb.usecases.select import is_reserved

_LONGEST = 200  # three of these must fit one PostgreSQL index entry
_MOST_STEPS = 10**9  # fits a 32-bit column


def checked(tags: Tags) -> Tags:
    """Cleans each tag. An empty one, as from an unset shell variable, is absent."""
    label = _text("label", tags.label)
    if label and is_reserved(label):
        raise InputError(
            f"'{label}' selects a run, so it cannot be a label. Choose another."
        )
    if tags.steps is not None and not _is_step_count(tags.steps):
        raise InputError(
            f"The number of steps must be a whole number from 1 to {_MOST_STEPS:,}."
        )
    free = {}
    for key, value in tags.free.items():
        if name := _text("tag", key):
            free[name] = clean(value)
    return replace(
        tags,
        model=_text("model", tags.model),
        label=label,
        commit=_text("commit", tags.commit),
        branch=_text("branch", (tags.branch or "").removeprefix("refs/heads/")),
        steps=None if tags.steps is None else int(tags.steps),
        free=free,
    )


def layered(specific: Tags, general: Tags) -> Tags:
    """The specific tags, with the general ones wherever those are silent."""
    values = {
        f.name: getattr(specific, f.name) or getattr(general, f.name)
        for f in fields(Tags)
    }
    return replace(Tags(**values), free={**general.free, **specific.free})


def _text(name: str, value: str | None) -> str | None:
    text = clean(value or "")
    if len(text) > _LONGEST:
        raise InputError(
            f"The {name} '{shorten(text, 40)}' is over {_LONGEST} characters."
        )
    return text or None


def _is_step_count(steps: object) -> bool:
    return isinstance(steps, Integral) and 1 <= int(steps) <= _MOST_STEPS
