from rooflinedb.usecases import verify
from tests.support import store_series


def test_verify_finds_a_wrong_metric_and_a_missing_row(store):
    store_series(store, [1, 1, 1])
    with store.writing() as connection:
        connection.exec_driver_sql(
            "update measurements set headroom_us = 1 where run_id = 1"
        )
        connection.exec_driver_sql(
            "delete from measurements where run_id = 2 and kernel_id = 1"
        )
    faults = verify.verify(store).faults
    assert "n00: headroom_us" in faults[0]
    assert "n01: its kernels do not add up" in faults[1]
    assert not any("n02" in fault for fault in faults)
