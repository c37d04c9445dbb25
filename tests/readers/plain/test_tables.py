from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import read_report
from tests.support import kernels_of, write_workbook


def read(text):
    Path("results_gemm.csv").write_text(text, "utf-8")
    return kernels_of(read_report(Path("results_gemm.csv")))


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("time_us", 2000),
        ("Time (ms)", 2),
        ("seconds", 0.002),
        ("duration [ns]", 2e6),
        ("total_ms", 8),
    ],
)
def test_the_header_gives_the_unit(header, value):
    [kernel] = read(f"name,{header},calls,gflops,MiB\nk,{value},4,3,1\n")
    assert (kernel.total_us, kernel.flops, kernel.bytes) == (8000, 3e9, 2**20)


def test_precision_category_and_shape():
    [kernel] = read(
        "name,time_us,flops,precision,category,shape\nk,1,1,BF16,gemm,8 x 16 x 32\n"
    )
    assert (kernel.compute_spec, kernel.gemm, kernel.shape) == (
        "matrix_bf16",
        (1, 8, 16, 32),
        "8×16×32 bf16",
    )


def test_one_name_at_two_shapes_is_two_kernels():
    assert len(read("name,time_us,shape\nk,1,small\nk,2,large\n")) == 2


def test_a_kernel_may_be_called_sum():
    assert {kernel.op for kernel in read("name,time_us\nadd,1\nmul,2\nsum,3\n")} == {
        "add",
        "mul",
        "sum",
    }


@pytest.mark.parametrize(
    ("header", "accepted"),
    [("time,flops", "time_us"), ("time_us,FLOP count", "gflop/s")],
)
def test_an_unclear_unit_is_refused_with_the_accepted_spellings(header, accepted):
    with pytest.raises(InputError, match=f"is unclear.*{accepted}"):
        read(f"name,{header}\nk,1,1\n")


def test_a_total_beside_a_time_per_call():
    assert read("name,time_ms,total_ms\nk,2,100\n")[0].calls == 50
    with pytest.raises(InputError, match="not the time per call times the calls"):
        read("name,time_ms,total_ms,iterations\nk,2,100,10\n")


def test_a_sweep_without_shapes_is_a_warning():
    Path("t.csv").write_text("name,time_us,flop,bytes\nk,1,1,1\nk,9,8,4\n")
    assert "column shape" in read_report(Path("t.csv")).notes[0]


@pytest.mark.parametrize(
    "header",
    ["Launches", "num_calls", "# of calls", "Call count", "No. of Invocations"],
)
def test_calls_under_another_name(header):
    [kernel] = read(f"name,total_us,{header}\nk,100,4\n")
    assert (kernel.calls, kernel.mean_us) == (4, 25)


@pytest.mark.parametrize(
    ("header", "calls", "is_warned"),
    [("Hits", 250, True), ("calls", 250, False), ("cache_hits", 1, False)],
)
def test_hits_may_be_those_of_a_cache(header, calls, is_warned):
    Path("t.csv").write_text(f"name,time_us,flops,bytes,{header}\nk,100,1,1,250\n")
    report = read_report(Path("t.csv"))
    assert report.observations[0].timing.calls == calls
    assert any("read as the number of calls" in n for n in report.notes) == is_warned


def test_totals_without_calls_name_the_unused_columns():
    Path("t.csv").write_text("name,total_us,Aufrufe\nk,100,4\n")
    assert "not used: Aufrufe" in read_report(Path("t.csv")).notes[-1]


def test_a_rate_is_not_taken_for_work():
    with pytest.raises(InputError, match="'tflops'.*looks like a rate"):
        read("name,time_us,tflops\nk,330,416.5\n")
    for header, warned in [("tflops", True), ("tflop", False)]:
        Path("t.csv").write_text(f"name,time_ms,{header},mb\nk,2,0.5,1\n")
        report = read_report(Path("t.csv"))
        assert report.observations[0].reported.flops == 5e11
        assert bool(report.notes) == warned


@pytest.mark.parametrize("header", ["GFLOPS", "GFLOPs", "gflops", "flops"])
def test_flops_in_the_plural_may_be_a_rate(header):
    table = f"name,time_ms,{header},mb\nk,100,900,1\n"
    assert f"'{header}' was read as work" in notes_on(table)


@pytest.mark.parametrize(
    "header", ["GFLOP/s,GB/s", "gflops_per_sec,Bandwidth (GB/s)", "gflop/s,gb per s"]
)
def test_a_rate_gives_the_work_of_one_call(header):
    [kernel] = read(f"name,total_ms,calls,{header}\nspmv,50,4,320,72\n")
    assert (kernel.flops, kernel.bytes) == pytest.approx((4e9, 900e6))


def test_work_and_sizes_go_before_a_rate():
    assert read("name,time_us,flop,TFLOP/s\nk,250,7,4\n")[0].flops == 7
    assert read("name,M,N,K,time_us,TFLOP/s\nk,100,100,100,3,0.7\n")[0].flops == 2e6


def test_the_sizes_of_a_product_show_a_rate():
    # 2·1000³ FLOPs are 2 GFLOP, and in 50 ms that is 40 GFLOP/s.
    header = "name,M,N,K,time_ms,gflops\nsgemm,1000,1000,1000,50"
    with pytest.raises(InputError, match="'gflops'.*2·M·N·K divided by the time"):
        read(f"{header},40\n")
    assert read(f"{header},2\n")[0].flops == 2e9


@pytest.mark.parametrize("column", ["shape", "calls"])
def test_a_number_too_large_to_store(column):
    with pytest.raises(InputError, match=f"row 2, column '{column}'.*to store"):
        read(f"name,time_us,{column}\nk,1,{10**25}\n")


@pytest.mark.parametrize("title", ["[nightly]", "{model}", "<b>run</b>", "PK tests"])
def test_any_title_may_stand_above_the_header(title):
    assert read(f"{title}\nname,time_us\nk,5\n")[0].total_us == 5


def test_every_sheet_is_read_or_named():
    forward, backward = [{"name": "f", "time_us": 1}], [{"op": "b", "total_ms": 2}]
    path = write_workbook(
        Path("t.xlsx"), fwd=forward, bwd=backward, copy=forward, notes=[["x"]], none=[]
    )
    report = read_report(path)
    assert {k.op: k.total_us for k in kernels_of(report)} == {"f": 1, "b": 2000}
    together, repeats, untimed = report.notes[-3:]
    assert "fwd, bwd were read together" in together
    assert "repeating earlier kernels: the sheet copy." in repeats
    assert untimed.endswith("the sheet notes.")


def test_a_sheet_whose_table_starts_too_low_is_named():
    low = [*[[]] * 60, ["name", "time_us"], ["b", 900]]
    path = write_workbook(Path("t.xlsx"), top=[{"name": "a", "time_us": 4}], low=low)
    assert read_report(path).notes[-1].endswith("the sheet low.")


@pytest.mark.parametrize(("decode_us", "is_doubted"), [(52, True), (152, False)])
def test_a_sheet_that_adds_up_to_the_others_is_named(decode_us, is_doubted):
    header = ["name", "time_us"]
    path = write_workbook(
        Path("t.xlsx"),
        prefill=[header, ["gemm", 412], ["norm", 31]],
        decode=[header, ["gemv", 45], ["sample", 7]],
        phases=[header, ["prefill", 443], ["decode", decode_us]],
    )
    last = read_report(path).notes[-1]
    assert ("may sum up the other sheets: the sheet phases." in last) is is_doubted


def notes_on(text):
    Path("t.csv").write_text(text, "utf-8")
    return " ".join(read_report(Path("t.csv")).notes)


def test_a_column_that_may_count_calls_is_named():
    table = "name,time_us,Aufrufe,id,share,gpu\na,10,4,0,0.27,x\nb,27,7,1,0.73,x\n"
    assert "These were not used: Aufrufe." in notes_on(table)
    assert "one call" not in notes_on(table.replace("share", "calls"))


@pytest.mark.parametrize("odd", ["", "0", "n/a"])
def test_one_odd_cell_does_not_hide_a_column_of_counts(odd):
    table = f"name,time_us,cnt,remark\na,10,4,\nb,25,7,\nc,3,{odd},\n"
    assert "These were not used: cnt." in notes_on(table)


@pytest.mark.parametrize("shape", ["512x8,192x512", "[[64,128], [128,256]]"])
def test_two_lists_of_sizes_are_no_batch_of_products(shape):
    table = f'name,time_us,category,shape\na,1000,GEMM,"{shape}"\n'
    assert read(table)[0].flops is None
    assert f"such as '{shape}' gives no work" in notes_on(table)


def test_a_rate_is_known_by_the_shape_of_an_sgemm():
    with pytest.raises(InputError, match="2·M·N·K divided by the time"):
        read("name,time_us,gflops,shape\nsgemm,19500,110.1,1024x1024x1024\n")


def test_calls_that_follow_from_the_times_must_fit():
    with pytest.raises(InputError, match="more calls than can be stored"):
        read("name,time_us,total_us\na,0.001,1e16\n")


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        *((name, "matrix") for name in ("hgemm", "attn_fwd", "sdpa", "conv")),
        *((name, "vector") for name in ("convert", "stencil")),
    ],
)
def test_a_name_tells_which_unit_does_the_work(name, unit):
    [kernel] = read(f"name,time_us,gflop,mb,precision\n{name},1500,120,50,bf16\n")
    assert kernel.compute_spec == f"{unit}_bf16"


def test_a_lone_n_may_count_calls():
    assert "These were not used: n." in notes_on("name,time_us,n\na,583.2,12\n")
    assert "one call" not in notes_on("name,time_us,m,n,k\na,583.2,8,12,16\n")


@pytest.mark.parametrize("hint", ["Time (%)", "% of total", "share", "Ratio(%)"])
def test_a_time_beside_a_share_may_be_a_total(hint):
    table = f"Name,Time (ms),Calls,{hint}\ngemm,583.2,12,48.6\n"
    assert f"though '{hint}' suggests" in notes_on(table)
    for settled in "Mean Time (ms)", "Total Time (ms)":
        assert "suggests" not in notes_on(table.replace("Time (ms)", settled))


@pytest.mark.parametrize("column", ["batch_size", "batch", "N", "backend"])
def test_a_column_that_told_pooled_rows_apart_is_named(column):
    text = f"name,{column},time_us,calls\nnorm,1,5,1\nnorm,64,90,1\nadd,1,2,1\n"
    Path("sweep.csv").write_text(text)
    notes = read_report(Path("sweep.csv")).notes
    assert f"Rows of norm differ in {column}, but were pooled" in notes[-1]


def test_rows_that_differ_in_time_alone_are_pooled_without_a_warning():
    Path("log.csv").write_text("name,host,time_us\nnorm,gpu1,5\nnorm,gpu1,9\n")
    assert not any("pooled" in note for note in read_report(Path("log.csv")).notes)


@pytest.mark.parametrize("mean", ["Avg (us)", "Avg Duration (us)", "time_per_call_us"])
def test_a_mean_is_read_before_a_time_that_may_be_a_total(mean):
    [kernel] = read(f"Name,Calls,Duration (ms),{mean}\ngemm,500,12.4,24.8\n")
    assert kernel.total_us == pytest.approx(12_400)


def test_a_rounded_mean_agrees_with_its_total():
    [kernel] = read("name,calls,total_ms,avg_ms\nnorm,100,1.4,0.01\n")
    assert kernel.total_us == pytest.approx(1400)


@pytest.mark.parametrize(("time", "value"), [("avg_ms", 1.2), ("total_ms", 120)])
def test_a_column_s_is_a_size_and_no_seconds(time, value):
    [kernel] = read(f"name,B,H,S,D,{time},calls\nflash,4,32,2048,128,{value},100\n")
    assert kernel.total_us == pytest.approx(120_000)


@pytest.mark.parametrize(
    ("other", "calls"), [("runs", "num_calls"), ("count", "launches")]
)
def test_of_two_counts_the_plainer_is_read_and_the_other_is_named(other, calls):
    table = f"name,time_us,{other},{calls}\ngemm,100,5,200\n"
    assert [kernel.calls for kernel in read(table)] == [200]
    assert f"and not '{other}'" in notes_on(table)
    assert "and not" not in notes_on(table.replace(calls, "calls"))


def test_a_point_among_whole_numbers_of_calls_is_doubted():
    assert "'1.500'" in notes_on("name\ttime_us\tcalls\na\t125\t1.500\nb\t870\t20\n")
    assert "point" not in notes_on("name,time_us,calls\na,125,1.500\nb,870,20.000\n")


def test_a_batch_under_another_name_is_doubted():
    table = "name,L,M,N,K,time_us,TFLOP/s\nbmm,16,1024,1024,1024,80,429.5\n"
    assert "means 16 times the work" in notes_on(table)
    assert "'batch_size' was not used" in notes_on(table.replace(",L,", ",batch_size,"))
    assert "batch" not in notes_on(table.replace(",L,", ",batch,"))


@pytest.mark.parametrize("mean", ["0.01", "0.00"])
def test_a_mean_of_few_digits_is_doubted_beside_another_time(mean):
    table = f"name,calls,time_ms,avg_ms\nnorm,100,1.4,{mean}\n"
    assert "'time_ms' was not used" in notes_on(table)
    assert "digits" not in notes_on(table.replace(mean, "0.014"))
