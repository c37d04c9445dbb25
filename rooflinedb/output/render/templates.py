"""The Jinja environment over templates/."""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from rooflinedb.files import data_folder
from rooflinedb.output.model import Medium, Unit
from rooflinedb.text import shorten
from rooflinedb.version import __version__


@cache
def environment() -> Environment:
    """Escapes in HTML templates; Markdown ones use the filter `md`."""
    jinja = Environment(
        loader=FileSystemLoader(data_folder("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.globals.update(Medium=Medium, Unit=Unit, version=__version__)
    jinja.filters.update(shorten=shorten, md=_as_markdown_text)
    return jinja


def _as_markdown_text(text: str) -> str:
    text = re.sub(
        r"[\\`*\[\]<>|$~&]|^[-+=#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text
    )
    # A zero-width space keeps GitHub from making mentions, references and links.
    return re.sub(r"(?<!\w)@|#(?=\d)|:(?=//)|www(?=\.)", "\\g<0>\u200b", text)
