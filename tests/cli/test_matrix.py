from pathlib import Path

from tests.support import row, write_folder


def test_show_compare_and_matrix_on_stored_runs(cli):
    for device, us in (("h100", 10), ("mi300x", 25)):
        report = write_folder(Path(device), [row(us=us)])
        cli("ingest", report, "--hardware", device, "--model", "m")
    # Ten calls of 268 MFLOP take 3.8 µs at 708 TFLOP/s, and not 250.
    assert "up to 246 µs in aten::mm" in cli("show", "m@mi300x", "--xlsx", "s.xlsx").out
    compared = cli("compare", "m@h100", "m@mi300x", "--markdown", "-")
    assert "**Kernel time rose 150.0%" in compared.out
    matrix = cli.json("matrix", "--against", "h100", "--html", "m.html")
    reference, other = matrix["cells"]
    assert (reference["speedup"], other["speedup"]) == (None, 0.4)
    assert other["losers"][0]["op"] == "aten::mm"
