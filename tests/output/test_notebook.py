from pathlib import Path

import pytest
from matplotlib.figure import Figure

from rooflinedb import Database, RooflineError, to_frame
from tests.support import HOSTILE, analysed, gemm, row, timed, write_folder


@pytest.fixture
def db():
    with Database("db.sqlite") as database:
        for hardware, us in (("mi300x", 10), ("h100", 20)):
            rows = [row(k=64 + i, us=us) for i in range(200)] + [row(HOSTILE, us=900)]
            database.ingest(write_folder(Path(hardware), rows), hardware=hardware)
        yield database


def test_every_result_is_short_as_text_and_a_table_in_a_notebook(db):
    shown, compared = db.show("h100"), db.compare("mi300x", "h100")
    results = [
        *(shown, shown.summary, shown.kernels[0], shown.profile, shown.run),
        *(compared, compared.comparisons[0], compared.comparisons[0].kernels[0]),
        *(
            db.matrix(),
            db.kernels(op="mm"),
            db.kernels()[0],
            db.history(hardware="h100"),
        ),
        db.project("h100", "mi325x"),
    ]
    for result in results:
        assert len(repr(result)) < 1000, type(result)
        page = result._repr_html_()
        assert "<table" in page and "<img" not in page and len(page) < 50_000


def test_a_repr_is_the_answer(db):
    assert (
        repr(db.bounds())
        == "<Bounds: Changes of bound. There is nothing to compare: that takes two "
        "runs of one series.>"
    )
    assert repr(db.show("h100").kernels[-1]).startswith("<Kernel: aten::mm 256×512×")


def test_plot_draws_the_roofline(db):
    for result in (db.show("h100"), db.compare("mi300x", "h100")):
        figure = result.plot()
        assert isinstance(figure, Figure)
        assert "FLOP/byte" in figure.axes[0].get_xlabel()
    with pytest.raises(RooflineError, match="Bounds has no chart"):
        db.bounds().plot()


def test_plot_draws_times_across_runs(db):
    bars = db.kernels(shape="*x*x65").plot().axes[0].patches
    assert [bar.get_width() for bar in bars] == pytest.approx([10, 20])
    history = db.history(hardware="h100", op="aten::mm")
    for result, us in (
        (history, history.runs[0].kernel_time_us),
        (history.kernels[0], 20),
    ):
        [line] = result.plot().axes[0].lines
        assert list(line.get_ydata()) == pytest.approx([us])


def test_plot_draws_a_move_across_the_ridge(db):
    for day, m in (("2030-01-01", 16), ("2030-01-02", 8192)):
        report = write_folder(Path(day), [row(m=m, n=8192, k=8192, us=5000)])
        db.ingest(report, model="grows", hardware="h100", date=day)
    old, new = db.bounds().plot().axes[0].lines[0].get_xdata()
    assert old < 1 < new


def test_columns_of_unknown_numbers_are_numeric(db):
    frame = analysed([timed("lab::secret")]).to_frame()
    assert frame["headroom_us"].dtype == frame["flops"].dtype == float
    assert frame["bound_type"].dtype != float
    assert db.kernels().to_frame()["kernel.min_us"].dtype == float
    assert to_frame([analysed([gemm()]).run])["steps"].isna().all()
