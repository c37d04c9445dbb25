"""`site` and `demo`."""

from pathlib import Path
from typing import Annotated

from rooflinedb.cli.options import Db, Json, MainBranch, UnusedDb, argument, option
from rooflinedb.cli.output import Output, print_json, progress, say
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


def demo(
    folder: Annotated[
        Path, argument("DIR", "A new or empty folder; else rooflinedb-demo.")
    ] = Path("rooflinedb-demo"),
    as_json: Json = False,
    db: UnusedDb = None,
) -> None:
    """Try everything on simulated nightly reports.

    The demo has its own database in DIR, and never touches yours.

    \b
    rooflinedb demo
    """
    from rooflinedb.reports.documents.findings import check_document
    from rooflinedb.usecases.demo import run_demo

    done = run_demo(folder, progress)
    paths = {
        "database": done.database,
        "comparison": done.comparison,
        "workbook": done.workbook,
        "site": done.index,
    }
    if as_json:
        print_json({name: str(path) for name, path in paths.items()})
        return
    say("Simulated three weeks of nightly runs. The gate finds the planted regression:")
    say("")
    Output().deliver(done.check, check_document(done.check))
    say("")
    say(f"Try: rooflinedb changes --model sim-vit --hardware h100 --db {done.database}")
    say(f"Comparison: {done.comparison} and {done.workbook}")
    say(f"Site: {done.index.resolve().as_uri()}")
