from tests.support import store_series


def test_rows_as_a_table_as_csv_and_as_json(cli, store):
    store_series(store, [1, 1])
    query = "select label, accepted from run_metrics order by 1"
    assert cli("sql", query).out.split()[-4:] == ["n00", "NULL", "n01", "NULL"]
    assert cli("sql", query, "--csv").out == "label,accepted\nn00,\nn01,\n"
    assert cli.json("sql", query)[1] == {"label": "n01", "accepted": None}
