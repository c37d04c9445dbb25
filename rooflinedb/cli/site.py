"""`rooflinedb site`."""

from pathlib import Path
from typing import Annotated

from rooflinedb.cli.options import (
    Db,
    Json,
    MainBranch,
    argument,
    setting,
    settings_across_series,
)
from rooflinedb.cli.output import print_json, progress, say
from rooflinedb.settings import Settings
from rooflinedb.text import counted


def site(
    out_dir: Annotated[Path, argument("OUT_DIR", "The folder to write to.")],
    detail: Annotated[
        int | None,
        setting(
            "--detail",
            "Runs of each series that get pages of their own.",
            "N",
            Settings.detail,
        ),
    ] = None,
    depth: Annotated[
        int | None,
        setting(
            "--depth",
            "Runs that kernel histories and changes cover.",
            "N",
            Settings.depth,
        ),
    ] = None,
    repository_url: Annotated[
        str | None,
        setting(
            "--repository-url",
            "Link commits and ranges of commits into this repository.",
            "URL",
            "no links",
        ),
    ] = None,
    commit_url: Annotated[
        str | None,
        setting(
            "--commit-url",
            "Link commits here instead; {commit} stands for one.",
            "URL",
            "no links",
        ),
    ] = None,
    title: Annotated[
        str | None,
        setting("--title", "The front page's title.", "TEXT", Settings.title),
    ] = None,
    main_branch: MainBranch = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Write the whole database as static pages.

    \b
    rooflinedb site public --repository-url https://example.org/team/repo
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases.site import build_site

    settings = settings_across_series(
        main_branch,
        db=db,
        detail=detail,
        depth=depth,
        repository_url=repository_url,
        commit_url=commit_url,
        title=title,
    )
    built = build_site(Store.of(settings), out_dir, settings, progress)
    if as_json:
        print_json(built)
    else:
        say(
            f"Wrote {counted(built.written, 'page')}, kept {built.kept} and removed "
            f"{built.removed}."
        )
        say(f"Open {built.index}")
