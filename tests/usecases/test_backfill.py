from pathlib import Path

import pytest

from rooflinedb.records import Tags
from rooflinedb.store import kernels
from rooflinedb.store.analyses import load_analysis
from rooflinedb.usecases import backfill
from rooflinedb.usecases.ingest import Job, ingest, jobs_in_manifest
from tests.support import row, write_csv, write_folder


@pytest.fixture
def manifest(monkeypatch):
    """Six nights: the third is broken, and the last needs the profile of the fifth."""
    monkeypatch.setattr(backfill, "_cores", lambda: 2)
    Path("lab.toml").write_text(
        "[memory_bandwidth]\ntheoretical = 2\n[any]\ntheoretical = 9\n"
    )
    entries = []
    for night, hardware in enumerate(["mi300x"] * 4 + ["lab.toml", "lab"]):
        calls = "many" if night == 2 else 10
        write_folder(
            Path(f"n{night}"), [row(us=10 + night) | {"operation_count": calls}]
        )
        entries.append({"path": f"n{night}", "hardware": hardware})
    return write_csv(Path("manifest.csv"), entries)


def test_workers_change_nothing_but_the_time(bare_cli, manifest, monkeypatch):
    def outcome(database):
        printed = bare_cli("ingest", "--manifest", manifest, "--db", database, code=1)
        return printed, bare_cli.json(
            "sql", "select * from kernel_metrics", "--db", database
        )

    alone = outcome("alone.sqlite")
    monkeypatch.setattr(backfill, "MIN_JOBS", 2)
    assert outcome("together.sqlite") == alone
    assert [kernel["total_us"] for kernel in alone[1]] == [100, 110, 130, 140, 150]


def test_workers_read_all_that_they_can(manifest, monkeypatch):
    monkeypatch.setattr(backfill, "MIN_JOBS", 2)
    jobs, _ = jobs_in_manifest(manifest, Tags())
    times = [
        done and done.packed.run.kernel_time_us for done in backfill.read_ahead(jobs)
    ]
    assert times == [100, 110, None, 130, 140, None]


def test_without_workers_the_caller_reads_everything(manifest, monkeypatch):
    def forbidden(*arguments):
        raise PermissionError

    monkeypatch.setattr(backfill, "MIN_JOBS", 2)
    monkeypatch.setattr(backfill, "_in_workers", forbidden)
    jobs, _ = jobs_in_manifest(manifest, Tags())
    assert list(backfill.read_ahead(jobs)) == [None] * 6


def test_ids_that_were_rolled_back_are_not_remembered(store, monkeypatch):
    def full(*arguments):
        raise OSError

    jobs = {
        k: Job([write_folder(Path(f"k{k}"), [row(k=k)])], Tags(hardware="mi300x"))
        for k in (64, 128)
    }
    known = {}
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(kernels, "insert_many", full)
        ingest(store, jobs[64], known=known)
    for k in (128, 64):  # the first takes the ids that the failed job had been given
        run = ingest(store, jobs[k], known=known).run
        with store.reading() as connection:
            assert [one.gemm.k for one in load_analysis(connection, run).kernels] == [k]
    assert len(known) == 2
