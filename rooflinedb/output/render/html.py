"""Documents as self-contained pages."""

import json

from markupsafe import Markup

from rooflinedb.output.model import Document, Medium
from rooflinedb.output.render.page.assets import import_map, style_sheet
from rooflinedb.output.render.page.sections import sections_of
from rooflinedb.output.render.templates import environment


def html_text(document: Document) -> str:
    """The page: its answer as markup, and its tables and charts as data."""
    # A bare #kernel=ID opens in the first part that lists kernels, so that one has no
    # number in the address.
    parts, lists = [], 0
    for position, part in enumerate(document.walk()):
        has_list = any(table.numbered for table in part.tables_in(Medium.PAGE))
        number = str(position) if lists else ""
        parts.append((part, list(sections_of(part, position, number))))
        lists += has_list
    data = [section.data for _, own in parts for section in own if section.data]
    template = environment().get_template("document.html")
    return template.render(
        document=document,
        parts=parts,
        data=_inert_json(data),
        import_map=import_map(),
        style_sheet=style_sheet(),
    )


def _inert_json(data: object) -> Markup:
    """Without `<`, no text can end the script element that holds it."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))
