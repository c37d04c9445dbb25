from pathlib import Path

from tests.support import row, write_folder


def test_show_compare_and_matrix_on_stored_runs(cli):
    for device, us in (("h100", 10), ("mi300x", 25)):
        cli(
            "ingest",
            write_folder(Path(device), [row(us=us)]),
            "--hardware",
            device,
            "--model",
            "m",
        )
    assert "Near the ridge" in cli("show", "m@mi300x", "--xlsx", "s.xlsx").out
    assert (
        "**Kernel time rose 150.0%"
        in cli("compare", "m@h100", "m@mi300x", "--markdown", "-").out
    )
    reference, other = cli.json("matrix", "--against", "h100", "--html", "m.html")[
        "cells"
    ]
    assert (reference["speedup"], other["speedup"], other["losers"][0]["op"]) == (
        None,
        0.4,
        "aten::mm",
    )
    assert (
        cli("sql", "select label from run_metrics order by 1", "--csv").out
        == "label\nh100\nmi300x\n"
    )
