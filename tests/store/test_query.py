from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.usecases.query import run_sql
from tests.support import gemm, store_night, store_series


def test_the_views_answer(store):
    store_series(store, [1], free={"rocm": "7"})
    query = """select count(*) as n, max(value) as n from kernel_metrics
        join run_tags using (run_id) where op like 'op%';"""
    assert run_sql(store, query) == (["n", "n_2"], [[11, "7"]])


def test_the_json_column_can_be_unpacked(store):
    store_night(store, 0, [gemm(gpu_kernels=("Cijk_a", "Cijk_b"))])
    unpacked = (
        "json_each(gpu_kernels)"
        if store.location.file
        else "json_array_elements_text(gpu_kernels::json)"
    )
    query = f"select j.value from kernel_metrics, {unpacked} j order by 1"
    assert run_sql(store, query)[1] == [["Cijk_a"], ["Cijk_b"]]


@pytest.mark.parametrize(
    "statement",
    [
        "delete from runs",
        "select 1; delete from runs",
        "commit; delete from runs",
        "with gone as (delete from runs returning id) select * from gone",
        "create temp table t (x)",
        "attach 'other.db' as other",
        "vacuum into 'other.db'",
        "pragma user_version = 3",
        "select load_extension('nothing')",
        "select pg_read_file('PG_VERSION')",
        "",
    ],
)
def test_nothing_but_reading_is_allowed(store, statement):
    store_series(store, [1])
    with pytest.raises(InputError):
        run_sql(store, statement)
    assert run_sql(store, "select count(*) from run_metrics")[1] == [[1]]
    assert not Path("other.db").exists()


def test_json_comes_back_as_json(store):
    store_night(store, 0, [gemm("mm")])
    gather = "json_group_array" if store.location.file else "json_agg"
    assert run_sql(store, f"select {gather}(op) from kernel_metrics")[1] == [['["mm"]']]
