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


def test_hardware_must_fit_a_run_or_describe_a_report(bare_cli):
    report = write_folder(Path("r"), [row()])
    bare_cli("ingest", report, "--model", "m", "--hardware", "h100")
    b200 = ("--hardware", "b200")
    for command in (
        ("show", "m@h100"),
        ("compare", "m@h100", "m@h100"),
        ("compare", "m@h100", report, *b200),
    ):
        assert "b200 does not fit m@h100-sxm:r" in bare_cli(*command, *b200, code=1).err
    [found] = bare_cli.json("compare", "m@h100", report, *b200)["comparisons"]
    assert found["candidate"]["hardware"] == "b200"
