from pathlib import Path

from rooflinedb.store import Store
from tests.support import night, store_night, store_series, timed


def test_exit_codes_and_the_explanation(cli, store):
    store_series(store, [1] * 8 + [1.3] * 2)
    assert "no baseline" in cli("check", "n00").out
    assert "its baseline, n00 to n0" in cli("check", "n07").out
    cli("check", "n08")
    cli("check", "n08", "--fail-on", "suspect", code=3)
    cli("check", "--model", "m", "--hardware", "lab", "--markdown", "c.md", code=3)
    assert "c0ffee0007..c0ffee0008" in Path("c.md").read_text("utf-8")
    assert "1 regression" in cli("check", "--replay").out
    assert "watched" in cli("changes").out
    cli("accept", "n08", "--reason", "meant")
    cli("check")
    assert cli.json("exclude", "n09", "--reason", "busy")["excluded"] == "busy"
    assert cli.json("exclude", "n09", "--undo")["excluded"] is None


def test_a_benchmark_is_named_in_full(bare_cli):
    name = "array/reductions/mapreduce/Float32/dims=1L"
    for number in range(10):
        rows = [timed(name, us=100 if number < 8 else 150)]
        store_night(Store("rooflinedb.sqlite"), number, rows)
    assert f"{name}, +50.0%" in bare_cli("check", "--markdown", "-", code=3).out


def test_a_finding_names_the_old_and_the_new_gpu_kernel(cli, store):
    for number in range(10):
        level, tile = (1, "tile_128") if number < 8 else (1.5, "tile_64")
        store_night(store, number, night(number, level, gpu_kernels=(tile, "reduce")))
    for command, code in (("check", 3), ("changes", 0)):
        assert "It launches tile_64 instead of tile_128." in cli(command, code=code).out
    [finding] = cli.json("check", code=3)["findings"]
    assert set(finding["before"]["gpu_kernels"]) == {"tile_128", "reduce"}
    assert set(finding["after"]["gpu_kernels"]) == {"tile_64", "reduce"}
