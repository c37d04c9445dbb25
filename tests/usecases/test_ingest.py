from pathlib import Path

from pytest import approx

from rooflinedb.records import Tags, Timeline
from rooflinedb.usecases.ingest import Job, analyse
from tests.support import timeline, write_folder


def trace(file, **times_us):
    rows = (f"0,{us * 1000},1,{name}\n" for name, us in times_us.items())
    Path(file).write_text("Start (ns),Duration (ns),GrdX,Name\n" + "".join(rows))
    return Path(file)


def run_of(*paths):
    return analyse(None, Job(list(paths), Tags(hardware="h100")))[0]


def test_a_benchmark_of_collectives_has_them_as_its_kernels():
    run = run_of(trace("a.csv", ncclDevKernel=5))
    assert [(k.op, k.total_us) for k in run.kernels] == [("ncclDevKernel", 5)]
    assert (run.collectives, run.run.timeline) == ((), Timeline(5, 0, 0, 0))
    assert "All of its kernels are collectives" in run.run.notes[-1]


def test_a_tracelens_report_of_collectives_alone_says_so():
    rows = [{"name": "ncclDevKernel_Generic", "Count": 2, "Total Kernel Time (ms)": 1}]
    folder = write_folder(Path("r"), kernel_summary=rows, gpu_timeline=timeline(2, 1))
    run = run_of(folder).run
    assert run.kernel_time_us == approx(1000)
    assert "All of its kernels are collectives" in run.notes[-1]
    assert not any("timeline" in note for note in run.notes)


def test_a_rank_that_only_waits_still_communicates():
    run = run_of(trace("a.csv", k=10), trace("b.csv", ncclDevKernel=10)).run
    assert (run.kernel_time_us, run.timeline) == (5, Timeline(5, 5, 0, 0))
