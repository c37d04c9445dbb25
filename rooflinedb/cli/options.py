"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rooflinedb.cli.output import warn
from rooflinedb.settings import Settings

if TYPE_CHECKING:
    from rooflinedb.records import Tags

ROWS = 10  # of each long table, in the terminal


def option(name: str, help: str, metavar: str | None = None, **settings: Any) -> Any:
    """An option with one name, for use in `Annotated`."""
    return typer.Option(name, help=help, metavar=metavar, **settings)


def setting(name: str, help: str, metavar: str | None, default: object) -> Any:
    """An option that the settings may give instead, and that they validate.

    Its own default is None, so that an option left out differs from one given.
    """
    return option(name, f"{help} Else from the settings, else {default}.", metavar)


def argument(metavar: str, help: str) -> Any:
    """A positional argument, for use in `Annotated`."""
    return typer.Argument(metavar=metavar, help=help, show_default=False)


def _chart_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise typer.BadParameter("a chart's name ends in .png, .svg or .pdf.")
    return path


def _unused_db(db: str | None) -> None:
    if db:
        warn("--db has no effect on this command.")


def settings_across_series(main_branch: str | None, **options: Any) -> Settings:
    """For a command that reads many series, and would not fail on a mistyped branch."""
    from rooflinedb.store import Store
    from rooflinedb.usecases.select import branches_in

    settings = Settings.load(main_branch=main_branch, **options)
    if main_branch and settings.main_branch not in branches_in(Store.of(settings)):
        warn(f"No run is on '{main_branch}', which --main-branch names.")
    return settings


def chart_option(name: str) -> Any:
    """An option that names an image file."""
    return option(
        name,
        "Save the roofline chart as PNG, SVG or PDF.",
        "FILE",
        callback=_chart_file,
    )


Db = Annotated[
    str | None,
    setting("--db", "SQLite file or PostgreSQL URL.", "PATH_OR_URL", Settings.db),
]
# So that a script can pass --db to every command alike.
UnusedDb = Annotated[str | None, typer.Option("--db", hidden=True, callback=_unused_db)]
Json = Annotated[bool, option("--json", "Print one JSON document.")]
Csv = Annotated[bool, option("--csv", "Print CSV.")]
Html = Annotated[Path | None, option("--html", "Write a self-contained page.", "FILE")]
Xlsx = Annotated[Path | None, option("--xlsx", "Write a workbook.", "FILE")]
Markdown = Annotated[
    Path | None, option("--markdown", "Write Markdown; - for standard output.", "FILE")
]
Plot = Annotated[Path | None, chart_option("--plot")]
Top = Annotated[int, option("--top", "Rows to print of each long table.", "N", min=1)]
Yes = Annotated[bool, option("--yes", "Do not ask first.")]

RunArgument = Annotated[
    str,
    argument("RUN", "A label, commit, latest, latest~N, #ID or MODEL@HARDWARE:RUN."),
]
Model = Annotated[str | None, option("--model", "The model's name.", "M")]
Hardware = Annotated[
    str | None, option("--hardware", "A profile's name, alias or file.", "H")
]
Label = Annotated[str | None, option("--run", "The run's label.", "LABEL")]
Commit = Annotated[
    str | None, option("--commit", "The commit that was measured.", "SHA")
]
Branch = Annotated[str | None, option("--branch", "The branch.", "B")]
Date = Annotated[
    str | None,
    option("--date", "The run's place in history; UTC without a zone.", "ISO"),
]
FreeTags = Annotated[
    list[str] | None, option("--tag", "A free tag; may be repeated.", "K=V")
]
Steps = Annotated[
    int | None, option("--steps", "How many steps the profile covers.", "N", min=1)
]
Suite = Annotated[bool, option("--suite", "The rows are independent benchmarks.")]
MainBranch = Annotated[
    str | None,
    setting("--main-branch", "The branch that is history.", "B", "main or master"),
]
MinChange = Annotated[
    float | None,
    setting(
        "--min-change",
        "The smallest change that counts, in percent.",
        "PCT",
        Settings.min_change,
    ),
]
Last = Annotated[
    int | None, option("--last", "Only the newest runs.", "N", min=1, max=10**9)
]
Reason = Annotated[str, option("--reason", "Why; it is shown with the run.", "TEXT")]
Undo = Annotated[bool, option("--undo", "Take it back.")]


def tags_from(
    hardware: str | None,
    model: str | None,
    label: str | None,
    commit: str | None,
    branch: str | None,
    date: str | None,
    free: list[str] | None,
    steps: int | None,
    suite: bool,
) -> "Tags":
    """The options that describe a run, as one value."""
    from rooflinedb.readers.dates import parse_date
    from rooflinedb.records import Tags

    pairs = key_values(free, "--tag")
    when = parse_date(date) if date else None
    return Tags(
        hardware=hardware,
        model=model,
        label=label,
        commit=commit,
        branch=branch,
        date=when,
        steps=steps,
        suite=suite,
        free=pairs,
    )


def key_values(given: list[str] | None, flag: str) -> dict[str, str]:
    """The values of a repeated K=V option."""
    pairs = {}
    for text in given or ():
        key, equals, value = text.partition("=")
        if not (key.strip() and equals):
            raise typer.BadParameter(
                f"'{text}' needs a name and an = before its value.", param_hint=flag
            )
        if key.strip() in pairs:
            warn(f"{flag} gives {key.strip()} more than once; only the last counts.")
        pairs[key.strip()] = value.strip()
    return pairs
