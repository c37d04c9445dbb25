"""Tags as users give them, made fit to store."""

from dataclasses import fields, replace

from rooflinedb.errors import InputError
from rooflinedb.records import Tags
from rooflinedb.text import clean, shorten
from rooflinedb.usecases.select import is_reserved

_LONGEST = 200  # three of these must fit one PostgreSQL index entry


def checked(tags: Tags) -> Tags:
    """Cleans each tag. An empty one, as from an unset shell variable, is absent."""

    def text(name: str, value: str | None) -> str | None:
        if len(value := clean(value or "")) > _LONGEST:
            raise InputError(
                f"The {name} '{shorten(value, 40)}' is over {_LONGEST} characters."
            )
        return value or None

    label = text("label", tags.label)
    if label and is_reserved(label):
        raise InputError(
            f"'{label}' selects a run, so it cannot be a label. Choose another."
        )
    return replace(
        tags,
        model=text("model", tags.model),
        label=label,
        commit=text("commit", tags.commit),
        branch=text("branch", (tags.branch or "").removeprefix("refs/heads/")),
        free={name: clean(v) for k, v in tags.free.items() if (name := text("tag", k))},
    )


def layered(specific: Tags, general: Tags) -> Tags:
    """The specific tags, with the general ones wherever those are silent."""
    values = {
        f.name: getattr(specific, f.name) or getattr(general, f.name)
        for f in fields(Tags)
    }
    return replace(Tags(**values), free={**general.free, **specific.free})
