"""Documents as Markdown, for a pull-request comment or a job summary."""

from rooflinedb.output.model import Document
from rooflinedb.output.render.templates import environment

# GitHub refuses a comment of 65,536 characters; the rest is room for the caller's own.
LIMIT = 60_000
ROWS = 25


def markdown_text(document: Document, top: int | None = None) -> str:
    """Shortens the tables, then leaves out candidates, until it fits; and says so."""
    template = environment().get_template("document.md")
    parts, rows = list(document.walk()), top or ROWS
    kept = len(parts)
    while (
        len(
            text := template.render(
                parts=parts[:kept], rows=rows, left_out=len(parts) - kept
            )
        )
        > LIMIT
    ):
        if rows > 3:
            rows = max(rows // 2, 3)
        elif kept > 1:
            kept -= max(kept // 4, 1)
        else:
            return (
                text[: LIMIT - 100]
                + "\n\nThe rest is left out to fit the size limit.\n"
            )
    return text
