from dataclasses import replace
from pathlib import Path

import pytest

import rooflinedb
from tests.support import row, write_folder


def test_every_public_name_loads():
    assert all(getattr(rooflinedb, name) for name in rooflinedb.__all__)


def test_from_reports_to_data_frames(location):
    with rooflinedb.Database(location) as database:
        old, new = (
            database.ingest(
                write_folder(Path(f"r{day}"), [row(us=day)]),
                hardware="h100",
                date=f"2026-03-{day}",
            )
            for day in (10, 20)
        )
        assert rooflinedb.to_frame(database.runs())["kernel_time_us"].tolist() == [
            100,
            200,
        ]
        assert database.show(old).to_frame()["bound_type"].tolist() == ["memory"]
        [found] = database.compare(old, new).comparisons
        assert found.to_frame().loc[0, ["status", "candidate.mean_us"]].tolist() == [
            "slower",
            20,
        ]
        [trend] = database.history().kernels
        assert trend.to_frame()["kernel.mean_us"].tolist() == [10, 20]
        [hit] = database.kernels(shape=trend.latest.gemm[1:])
        assert hit.kernel.mean_us == 20
        assert database.check().verdict == "no_baseline"
        assert (
            len(database.history().to_frame())
            == len(database.sql("select * from run_metrics"))
            == 2
        )


def test_steps_and_suite():
    report = write_folder(Path("r"), [row()])
    with rooflinedb.Database() as database:
        run = database.ingest(report, hardware="h100", steps=4, suite=True)
        assert (run.steps, run.suite) == (4, True)
        for wrong in (0, 2.5):
            with pytest.raises(rooflinedb.RooflineError, match="number of steps"):
                database.ingest(report, hardware="h100", steps=wrong)


def test_a_run_is_never_swapped_for_its_namesake(location):
    monday, tuesday = (
        write_folder(Path(f"day{us}", "report"), [row(us=us)]) for us in (10, 20)
    )
    with rooflinedb.Database(location) as database:
        old = database.ingest(monday, hardware="h100")
        unstored = database.show(tuesday, hardware="h100").run
        assert unstored.name == old.name
        with pytest.raises(rooflinedb.RooflineError, match="another report"):
            database.compare(old, unstored)
        both = database.compare(monday, tuesday, hardware=["h100", "mi300x"])
        assert both.comparisons[0].candidate.hardware == "mi300x"


def test_ingest_logs_what_the_command_warns_of(location, caplog):
    report = write_folder(Path("r"), [row()])
    with rooflinedb.Database(location) as database:
        database.ingest(report, hardware="h100", label="a", commit="abc")
        database.ingest(report, hardware="h100", label="a", replace=True)
    assert "a: It lost the earlier commit" in caplog.text


def test_a_frame_has_its_columns_without_any_data(location):
    with rooflinedb.Database(location) as database:
        run = database.ingest(write_folder(Path("r"), [row()]), hardware="h100")
        assert database.check().to_frame()["delta_pct"].dtype == float
        nothing = database.kernels(op="absent").to_frame()
        assert nothing[["run.hardware", "kernel.mean_us"]].shape == (0, 2)
    untimed = rooflinedb.to_frame([replace(run, timeline=None)])
    assert untimed["timeline.idle_us"].isna().tolist() == [True]
