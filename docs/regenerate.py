"""Runs the manual's examples, and writes their real output into its pages.

A page takes part if it holds the comment in MARK. It gets an empty folder, in which
its blocks run from top to bottom:

- In a `console` block, each line that starts with `$ ` is a shell command, and what
  follows is its output. A command that is meant to fail ends in `# exits N`.
- A block that opens with `toml title="NAME"`, or the like, is saved as the file NAME.

With --check nothing is written, and a page that is out of date is an error.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

MARK = "<!-- `make docs` runs the commands on this page and fills in their output. -->"
BLOCK = re.compile(
    r"^```(?P<kind>[^\n]+)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
FILE_NAME = re.compile(r'title="(.+)"')
EXIT_CODE = re.compile(r"# exits (\d+)$")
STARTED = datetime.now(UTC)


def environment() -> dict[str, str]:
    """This Python's rooflinedb, with nothing of the user's that would show."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ROOFLINEDB_")}
    return inherited | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
        "NO_COLOR": "1",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",  # keeps warnings in their place among the results
    }


def steadied(output: str, folder: Path) -> str:
    """Puts fixed values in place of the folder and the clock."""
    output = output.replace(str(folder), "/home/you")
    for moment in (STARTED, datetime.now(UTC)):  # midnight may pass meanwhile
        output = output.replace(f"{moment:%Y-%m-%d}", "2026-03-23")
    return re.sub(r"-\d{10}\.xlsx", "-1774224000.xlsx", output)


def output_of(command: str, folder: Path) -> str:
    """What a terminal would show. An unexpected exit code ends the script."""
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    stated = EXIT_CODE.search(command)
    if done.returncode != (int(stated[1]) if stated else 0):
        sys.exit(f"$ {command}\n{done.stdout}It exited with {done.returncode}.")
    lines = steadied(done.stdout, folder).rstrip().splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def regenerated(page: str, folder: Path) -> str:
    """The page, with today's output under each of its commands."""

    def run_block(block: re.Match[str]) -> str:
        if name := FILE_NAME.search(block["kind"]):
            (folder / name[1]).write_text(block["text"], encoding="utf-8")
        if block["kind"] != "console":
            return block[0]
        commands = COMMAND.findall(block["text"])
        session = "".join(f"$ {c}\n{output_of(c, folder)}" for c in commands)
        return f"```console\n{session}```"

    return BLOCK.sub(run_block, page)


def main() -> None:
    """Rewrites each page that is out of date or, with --check, shows how it is."""
    parser = argparse.ArgumentParser(description="Regenerate the manual's examples.")
    parser.add_argument("--check", action="store_true", help="change nothing")
    parser.add_argument("pages", nargs="*", type=Path, help="else all of docs/")
    arguments = parser.parse_args()
    stale = []
    for path in arguments.pages or sorted(Path(__file__).parent.glob("*.md")):
        old = path.read_text(encoding="utf-8")
        if MARK not in old:
            continue
        with TemporaryDirectory() as folder:
            new = regenerated(old, Path(folder).resolve())
        if new != old and arguments.check:
            stale.append(path.name)
            lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
            sys.stdout.writelines(difflib.unified_diff(*lines, path.name, "today"))
        elif new != old:
            path.write_text(new, encoding="utf-8")
            print(f"Updated {path.name}")
    if stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run `make docs`.")


if __name__ == "__main__":
    main()
