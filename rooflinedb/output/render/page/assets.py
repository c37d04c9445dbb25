"""The scripts and style sheets that every page carries within it."""

import json
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

from rooflinedb.files import data_folder

# All that a data URL inside a script element can hold as it is, to keep it small.
_UNESCAPED = " !$&'()*+,/:;=>?@[]^`{|}\""
# Later sheets override earlier ones.
_SHEETS = ("theme", "page", "tables", "charts", "panel", "print")


@cache
def import_map() -> Markup:
    """Each module as a data URL, under the name by which the others import it.

    So the modules need no bundler, and a page still loads nothing from elsewhere.
    """
    folder = data_folder("templates") / "scripts"
    imports = {
        f"page/{path.relative_to(folder).as_posix()}": "data:text/javascript,"
        + quote(path.read_text(encoding="utf-8"), safe=_UNESCAPED)
        for path in sorted(folder.rglob("*.js"))
    }
    return Markup(json.dumps({"imports": imports}))


@cache
def style_sheet() -> Markup:
    """The style sheets as one."""
    folder = data_folder("templates") / "styles"
    sheets = ((folder / f"{name}.css").read_text(encoding="utf-8") for name in _SHEETS)
    return Markup("".join(sheets))
