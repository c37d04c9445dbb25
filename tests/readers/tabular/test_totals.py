import random
from pathlib import Path

import pytest

from rooflinedb.readers import read_report
from rooflinedb.readers.tabular.totals import sums


def report_of(header, rows):
    Path("t.csv").write_text("\n".join([header, *rows.split("|"), ""]), "utf-8")
    return read_report(Path("t.csv"))


def read(header, rows):
    report = report_of(header, rows)
    names = "".join(sorted(row.op for row in report.observations))
    return names, [note for note in report.notes if ": row " in note]


def calls(rows):
    report = report_of("name,time_us", rows)
    return {row.op: row.timing.calls for row in report.observations}


@pytest.mark.parametrize(
    "rows",
    [
        "a,150,2,1|b,50,2,3|Total,200,4,",
        "a,150,2,1|b,50,2,3|total,200,4,4",
        "a,150,2,1|b,50,2,3|,200,,",
        "a,150,2,1|b,50,2,3|Total (2 kernels),200,4,",
        "a,150,2,1|b,50,2,3|合计,200,4,4",
        "a,150,2,1|b,50,2,3|Insgesamt,400,4,8",
        "a,150,2,1|b,50,2,3|all,200,,",
        "a,150.12,2,1|b,50.34,2,3|all,200.46,4,4",
        "a,150.1,2,1|b,50.3,2,3|Somme,200.5,4,",
        "a,15,2,1|b,50,2,3|Gesamt,66,4,4",
        "a,1,2,1|b,5000,2,3|Gesamt,5001,4,4",
        "a,150,2,1|b,50,2,3|Gesamt,200.312,4,4",
        "a,150.1234,2,1|b,50.3412,2,3|sum,200.4646,4,4",
        "Gesamt,200,4,|a,150,2,1|b,50,2,3",
        "a,150,2,1|Zwischensumme,150,2,|b,50,2,3|Zwischensumme,50,2,|Summe,200,4,",
        "a,150,2,1|b,50,2,3|Total,200,4,|Mittelwert,100,2,2",
        "a,150,2,1|b,50,2,3|TOTAL,170,4,",
        "a,150,2,1|b,50,2,3|Mittelwert,100,2,2|Summe,200,4,4",
        "a,150,2,1|b,50,2,3|Total,200,4,4|Min,50,2,1|Max,150,2,3|Median,100,2,2",
        "a,150,1,1|b,50,3,3|Gesamt,75,4,",
        "a,160,2,1|b,40,2,4|Geomean,80,2,2",
        "Mittelwert,100.4,2,2|a,150.3,2,1|b,50.5,2,3",
        "a,150,2,1|b,50,2,3|Min,50,2,1|Max,150,2,3|Mean,100,2,2|Summe,200,4,4",
        "a,650.2,2,1|b,67.3,2,3|Gesamt,717.5,1,",
        "a,150,2,1|b,50,2,3|Head Total,50,2,3|Total,200,4,4",
        "a,150,2,1|Gesamt,200,4,4|b,50,2,3",
    ],
)
def test_a_summary_is_no_kernel(rows):
    assert read("name,time_us,calls,gflops", rows)[0] == "ab"


@pytest.mark.parametrize(
    "rows",
    [
        "a,100.1|b,101.2|attention_total,201.3|c,5|d,6|mlp_total,11|total,212.3",
        "a,7|b,100|c,101|Attention subtotal,201|d,6|Total,214",
        "a,7|b,100.123|c,101.456|Zwischensumme,201.579|d,6|Summe,214.579",
        "a,3|Subtotal,3|b,1|c,4|Teil,5|d,9|Subtotal,9|Block,14|Total,17",
        "Subtotal,43|a,12|b,31|Subtotal,38|c,20|d,18|Gesamt,81",
        "Attention,43|a,12|b,31|Feed forward,38|c,20|d,18|Total,81",
        "a,41|b,23|c,6|d,2|Total,72|AVERAGE,18",
        "a,1|b,4|Teil,5|c,9|d,2|Teil,11|Summe,16",
        "GEMM,153.6|a,120.5|b,33.1|SDPA,64.2|c,64.2|other,9.4|d,9.4|Grand Total,227.2",
        "a,120.5|b,118.1|x Average,119.3|c,18.7|d,19.1|y Average,18.9|All,276.4",
        "a,24.6|b,91.6|Teil,116.2|c,24.6|d,91.6|Teil,116.2|Summe,232.4",
        "a,4125|b,881|c,1402|d,377|Sum GEMM,5527|Sum norm,1258",
        "a,4125|b,881|c,1402|d,377|All GEMMs,5527|All norms,1258|Total,6785",
        "Vorwärts,7|a,7|Rückwärts,38|b,20|c,15|d,3|Gesamt,45",
        "a,10.123|part,10.123|b,95.512|c,87.004|d,1.251|part,183.767|all,193.890",
    ],
)
def test_subtotals_wherever_their_groups_begin(rows):
    assert read("name,time_us", rows)[0] == "abcd"


@pytest.mark.parametrize(
    "rows",
    [
        "a,375,12|b,123,2|c,219,12|fwd total,717,26|d,122,12|bwd total,122,12",
        "a,261,2|b,85,2|Subtotal,346,4|c,261,2|d,85,2|Subtotal,346,4|Total,692,8",
    ],
)
def test_the_last_group_is_no_footer_of_minimum_and_maximum(rows):
    assert read("name,time_us,calls", rows)[0] == "abcd"


@pytest.mark.parametrize(
    "rows",
    [
        "a,23.3|b,81.9|elementwise,105.2|a,23.3|b,81.9|other,105.2|Gesamt,210.4",
        "a,23.51|b,3.32|Sum SDPA,26.83|a,23.51|b,3.32|Sum GEMM,26.83|TOTAL,53.66",
    ],
)
def test_equal_groups_are_not_each_others_totals(rows):
    assert calls(rows) == {"a": 2, "b": 2}


def test_totals_of_categories_under_a_short_table():
    rows = "a,412.5,2|b,88.1,4|c,140.2,2|d,37.7,1|Total GEMM,552.7,|Total norm,125.8,"
    assert read("name,total_time_us,calls", f"{rows}|Total,678.5,")[0] == "abcd"


def test_a_kernel_that_adds_up_by_chance_does_not_hide_its_subtotal():
    rows = "a,0.19|b,0.19|c,0.38|d,0.57|Teil,1.33|e,0.073|f,0.039|Teil,0.112"
    assert read("name,time_ms", f"{rows}|Summe,1.442")[0] == "abcdef"


def test_a_total_that_does_not_add_up_is_named_among_those_that_do():
    rows = "a,0.791|b,1.207|mm Total,1.998|c,0.029|d,0.02|add Total,0.048"
    notes = read("name,time_ms", f"{rows}|e,0.412|f,0.377|conv Total,0.789")[1]
    assert any(note.startswith("Counted") and "'add Total'" in note for note in notes)


def test_a_long_table_is_read_like_a_short_one():
    dice, rows = random.Random(1), []
    for _ in range(600):
        times = [round(dice.lognormvariate(4, 1.5), 2) for _ in range(3)]
        rows += [*(f"k,{time}" for time in times), f"Teil,{sum(times):.2f}"]
    assert calls("|".join(rows)) == {"k": 1800}


@pytest.mark.parametrize("shape", ["all", "all shapes", "*"])
def test_words_are_no_shape(shape):
    assert read("name,time_us,shape", f"a,1,8|b,2,8|Total,3,{shape}") == ("ab", [])


def test_an_unknown_figure_under_the_total_is_named():
    [note] = read("name,time_us", "a,1|b,7|Total,8|Std dev,4.2")[1]
    assert note.startswith("Counted, though no total includes it: row 5 ('Std dev').")


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("a,1|b,2|c,3", 4),
        ("a,12|b,23|fwd,35|c,7", 4),
        ("Overall,200|Conv,120|Relu,30|Pool,50", 2),
        ("Conv,120|Relu,30|Pool,60|Average,70", 5),
        ("a,1|b,2|total,7", 4),
        ("a,1|b,7|avg,4", 4),
        ("gemm,120.5|norm,33.1|Summe,160.2", 4),
        ("gemm,0.12|norm,0.03|gelu,0.01|Sum,0.17", 5),
    ],
)
def test_a_row_that_may_be_a_total_is_counted_and_named(rows, line):
    names, [note] = read("name,time_us", rows)
    assert len(names) == sum(len(row.split(",")[0]) for row in rows.split("|"))
    assert note.startswith(f"Counted, though it may be a total: row {line} (")


def test_subtotals_of_groups_above_them():
    rows = "Vorwärts,30,|a,10,1|b,20,1|Rückwärts,7,|c,3,1|d,4,1"
    names, notes = read("name,time_us,gflops", rows)
    assert names == "abcd"
    assert notes == [
        "Left out, for summing up other rows: row 2 ('Vorwärts'), row 5 ('Rückwärts')."
    ]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("name,time_us,mb", "a,10,1|b,20,1|Sum,30,1"),
        ("name,time_us,mb", "a,10,1|b,30,1|average,20,1|name,5,1|total,7,1"),
        ("name,time_us,mb", "a,10,1|b,10,1|Copy,10,1"),
        ("name,time_us,mb", "a,10,1|b,10,"),
        ("name,time_us,shape", "a,10,8|b,20,8|Sum,30,8|Total,7,8"),
        ("name,time_us,gflops", "gemm,12,2|relu,2,1|gelu,3,1|transpose,5,|conv,14,3"),
        ("name,time_us", "k1,1.024|k2,1.024|k4,2.048|k8,4.096|k16,8.192"),
        ("name,time_ms", "Conv,4.21|BatchNorm,2.13|MaxPool,1.24|Relu,0.61|Add,0.22"),
        ("name,time_us", "allreduce,128.8|Memset,126.2|softmax,95.3|norm,31"),
        ("name,time_us", "a,0|b,0|c,0|d,0"),
        ("name,time_ms,mib", "a,10,1|b,20,1|c,30,2"),
        ("name,time_us", "a,812.4471|b,812.4471|c,3.1"),
        ("name,time_us", "a,150.12|b,50.34|c,200.61"),
    ],
)
def test_a_kernel_is_no_summary(header, rows):
    names = sorted(row.partition(",")[0] for row in rows.split("|"))
    assert read(header, rows)[0] == "".join(names)


def test_only_an_evident_total_goes_without_a_word():
    assert read("name,time_us", "a,1|b,2|Total,3") == ("ab", [])
    [left_out] = read("name,time_us", "a,1|b,2|Summe,3")[1]
    assert left_out == "Left out, for summing up other rows: row 4 ('Summe')."
    [stale] = read("name,time_us", "a,1|b,2|Total,7")[1]
    assert stale == "Left out as a total, though it does not add up: row 4 ('Total')."


@pytest.mark.parametrize("label", ["Total", "Gesamt"])
def test_a_total_of_the_sizes_too(label):
    rows = f"a,512,2304,768,120.531|b,512,768,768,33.104|{label},1024,3072,1536,153.635"
    assert read("name,M,N,K,time_us", rows)[0] == "ab"


@pytest.mark.parametrize(
    ("rows", "kernels"),
    [
        ("Свёртка,1200|Пулинг,300|Норма,150|Итого,1650", "НормаПулингСвёртка"),
        ("Norm,1.2|Gemm,18.3|Add,0.4|Overall,19.9", "AddGemmNorm"),
        ("gemm,12.4|norm,3.1|add,0.9|suma,16.4", "addgemmnorm"),
    ],
)
def test_a_last_row_that_adds_up_needs_no_unusual_name(rows, kernels):
    assert read("name,time_us", rows)[0] == kernels


def test_the_last_size_of_a_sweep_is_a_kernel():
    assert read("name,time_us", "a,1.31|b,1.32|c,2.63|d,5.26")[0] == "abcd"


def test_a_footer_among_capitalised_names():
    rows = "Conv,120.5|Relu,33.1|Pool,18.7|Total,172.3|Average,57.4|Max,120.5"
    assert read("name,time_us", rows)[0] == "ConvPoolRelu"


def test_a_label_among_capitalised_names():
    rows = "Conv,120|Relu,30|MaxPool,50|All layers,200"
    assert read("name,time_us", rows)[0] == "ConvMaxPoolRelu"


def test_a_total_proves_a_kernel_that_adds_up_by_chance():
    assert read("name,time_us", "a,5|Copy,5|b,7|Total,17") == ("Copyab", [])


@pytest.mark.parametrize("seed", range(20))
def test_simulated_groups_leave_their_kernels(seed):
    dice = random.Random(seed)
    subtotal, total = dice.choice(
        [("Subtotal", "Total"), ("Teil", "合计"), ("p", "all")]
    )
    is_above, rows, times = seed % 2, [], []
    for _ in range(dice.randint(2, 5)):
        group = [round(dice.uniform(10, 900), 3) for _ in range(dice.randint(2, 6))]
        lines = [f"k{len(times) + i:02},{time}" for i, time in enumerate(group)]
        lines.insert(0 if is_above else len(lines), f"{subtotal},{sum(group):.3f}")
        rows += lines
        times += group
    names, _ = read("name,time_us", "|".join([*rows, f"{total},{sum(times):.3f}"]))
    assert names == "".join(f"k{index:02}" for index in range(len(times)))


def test_the_work_grows_no_faster_than_the_rows(monkeypatch):
    looks, agreement = [], sums._agreement
    monkeypatch.setattr(
        sums, "_agreement", lambda *rows: looks.append(1) or agreement(*rows)
    )
    work = []
    for count in (100, 400):
        groups = (f"a{i},1,1|b{i},2,1|Subtotal,3," for i in range(count))
        assert "Subtotal" not in read("name,time_us,mb", "|".join(groups))[0]
        work.append(len(looks) - sum(work))
    assert work[1] < 4.2 * work[0]


def test_a_row_that_sums_up_the_sizes_too_has_no_shape():
    rows = "a,64,96,128,335.3|b,64,64,128,229.1|c,64,32,512,777.7"
    assert read("name,M,N,K,time_us", rows + "|SUM,192,192,768,1342.1")[0] == "abc"
    sweep = "a,8,8,128,10.3|b,8,8,128,10.2|c,8,8,256,20.5"
    assert read("name,M,N,K,time_us", sweep)[0] == "abc"


def test_a_sweep_of_k_alone_has_no_row_of_sums():
    assert read("name,K,time_us", "q,128,10.3|k,128,10.2|v,256,20.5")[0] == "kqv"


def test_a_footer_that_repeats_its_kernels_figures():
    footer = "Total,369|Average,123|Median,82|Min,5|Max,282"
    assert read("name,time_us", f"Copy,282|Loss,82|Add,5|{footer}")[0] == "AddCopyLoss"


def test_a_maximum_does_not_hide_an_unknown_figure_above_it():
    notes = read("name,time_us", "a,11|b,72|c,35|Total,118|Std dev,25.1|Max,72")[1]
    assert any(note.startswith("Counted") and "'Std dev'" in note for note in notes)


def test_subtotals_of_single_kernels_among_others():
    rows = "a,167|b,162|Sum GEMM,329|c,130|Sum CONV_fwd,130|d,2|Sum elementwise,2"
    assert read("name,time_us", rows)[0] == "abcd"


def test_totals_of_many_categories():
    times = [101.3 + 17.9 * index**2 for index in range(18)]
    kernels = [f"k,{time:.1f}" for time in times]
    totals = [
        f"Sum {index},{times[index] + times[index + 9]:.1f}" for index in range(9)
    ]
    assert calls("|".join([*kernels, *totals])) == {"k": 18}


def test_equal_layers_have_no_footer():
    layers = "|".join(["add,17|proj,50|attn,85"] * 4)
    assert calls(layers) == {"add": 4, "proj": 4, "attn": 4}


def test_round_times_that_add_up_by_chance_are_kernels():
    times = 120, 100, 50, 30, 20, 15, 15, 10, 5, 5, 5, 5
    rows = "|".join(map("{},{}".format, "abcdefghijkl", times))
    assert read("name,time_us", rows)[0] == "abcdefghijkl"


def test_a_geometric_mean_under_kernels_that_no_subtotal_has():
    rows = "a,141.2|b,52.7|c,188.4|Subtotal,382.3|d,21.9|e,33.6|Geomean,63.47"
    assert read("name,time_us", rows)[0] == "abcde"
