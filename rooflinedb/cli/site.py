"""`rooflinedb site`."""

from pathlib import Path
from typing import Annotated

from rooflinedb.cli.options import (
    Db,
    Json,
    MainBranch,
    argument,
    option,
)
from rooflinedb.cli.output import print_json, progress, say
from rooflinedb.text import clean, counted


def site(
    out_dir: Annotated[Path, argument("OUT_DIR", "The folder to write to.")],
    detail: Annotated[
        int,
        option(
            "--detail", "Runs of each series that get pages of their own.", "N", min=0
        ),
    ] = 30,
    depth: Annotated[
        int,
        option("--depth", "Runs that kernel histories and changes cover.", "N", min=1),
    ] = 180,
    commit_url: Annotated[
        str | None,
        option("--commit-url", "Link commits here; {commit} stands for one.", "URL"),
    ] = None,
    title: Annotated[
        str, option("--title", "The front page's title.", "TEXT")
    ] = "GPU performance",
    main_branch: MainBranch = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Write the whole database as static pages.

    \b
    rooflinedb site public --commit-url 'https://example.org/repo/commit/{commit}'
    """
    from rooflinedb.store import Store
    from rooflinedb.usecases.site import SiteOptions, build_site

    options = SiteOptions(
        detail=detail,
        depth=depth,
        commit_url=commit_url,
        main_branch=main_branch,
        title=clean(title),
    )
    built = build_site(Store(db), out_dir, options, progress)
    if as_json:
        print_json(built)
    else:
        say(
            f"Wrote {counted(built.written, 'page')}, kept {built.kept} and removed "
            f"{built.removed}."
        )
        say(f"Open {built.index}")
