"""A drawing as SVG inside a page: themed, and with points that lead to their rows."""

import io
import re
from xml.etree import ElementTree

from rooflinedb.output.charts.style import (
    GRID,
    INK,
    MUTED,
    NARROW,
    PAPER,
    Drawing,
    styled,
)

_XLINK = "{http://www.w3.org/1999/xlink}href"
_DIGITS = re.compile(r"(\.\d\d)\d+")  # hundredths of a point are fine enough
_THEME = {
    INK: "var(--ink)",
    MUTED: "var(--muted)",
    GRID: "var(--line)",
    PAPER: "var(--card)",
}


def inline_svg(drawing: Drawing, title: str, prefix: str) -> str:
    """`prefix` keeps ids unique where a page has several tables of kernels."""
    out = io.BytesIO()
    with styled():
        drawing.figure.savefig(out, format="svg")
    root = ElementTree.fromstring(out.getvalue())
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
    for element in list(root.iter()):
        # Matplotlib's style sheet would apply to the whole page.
        element[:] = [
            child for child in element if child.tag not in ("metadata", "style")
        ]
        _adapt(element, drawing, prefix)
    size = "narrow" if drawing.figure.get_figwidth() == NARROW else "wide"
    root.attrib = {
        "class": size,
        "viewBox": root.attrib["viewBox"],
        "role": "group",
        "aria-label": title,
    }
    return ElementTree.tostring(root, encoding="unicode")


def _adapt(element: ElementTree.Element, drawing: Drawing, prefix: str) -> None:
    element.tail = None
    if element.tag != "text":
        element.text = None
    if element.tag == "g":
        element.attrib.pop("id", None)
    if "d" in element.attrib:
        element.set("d", " ".join(_DIGITS.sub(r"\1", element.attrib["d"]).split()))
    if style := element.get("style"):
        for colour, variable in _THEME.items():
            style = style.replace(colour, variable)
        element.set("style", style)
    target = element.attrib.pop(_XLINK, None) or element.get("href")
    if element.tag == "a" and target:
        row, tip = drawing.tips[target]
        # The table is the keyboard's way to a point; hundreds of tab stops are none.
        element.attrib = {"href": f"#{prefix}-{row}", "tabindex": "-1"}
        ElementTree.SubElement(element, "title").text = tip
    elif target:
        element.set("href", target)
