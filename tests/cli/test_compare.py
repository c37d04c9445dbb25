from pathlib import Path

from tests.support import row, write_folder


def test_files_compare_without_a_database(bare_cli):
    paths = [
        write_folder(Path(name, "perf"), [row(us=us)])
        for name, us in (("a", 10), ("b", 15))
    ]
    [found] = bare_cli.json(
        "compare", *paths, "--hardware", "h100", "--hardware", "mi300x"
    )["comparisons"]
    assert (
        found["delta_pct"],
        found["candidate"]["label"],
        found["candidate"]["hardware"],
    ) == (50, "b/perf", "mi300x")
    assert not list(Path().glob("*.sqlite"))
