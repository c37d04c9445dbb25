import os
import subprocess
from pathlib import Path

from tests.support import row, timeline, write_csv, write_folder, write_workbook

H100 = ("--hardware", "h100")


def report(name="perf_report", us=10.0):
    return write_folder(Path(name), [row(us=us)], gpu_timeline=timeline(us / 100))


def test_the_same_file_again_changes_nothing_and_another_needs_replace(cli):
    command = ("ingest", "perf_report", *H100, "--run", "night")
    report()
    assert [cli.json(*command)[0]["status"] for _ in range(2)] == [
        "stored",
        "unchanged",
    ]
    assert "other tags" in cli(*command, "--commit", "abc", code=1).err
    report(us=20)
    assert "--replace" in cli(*command, code=1).err
    cli(*command, "--replace")
    assert [(run["id"], run["kernel_time_us"]) for run in cli.json("runs")] == [
        (1, 200)
    ]


def test_a_nightly_job_needs_no_label(cli):
    for us in (10, 11, 11, 12):
        cli("ingest", report(us=us), *H100, "--date", "2026-03-04")
    labels = [run["label"] for run in cli.json("runs")]
    assert labels == [
        "perf_report",
        "perf_report-2026-03-04",
        "perf_report-2026-03-04-2",
    ]


def test_one_bad_file_among_many(cli):
    write_workbook(Path("all/good.xlsx"), [row()])
    Path("all/bad.xlsx").write_text("<html>")
    assert "bad.xlsx" in cli("ingest", "all", *H100, code=1).err
    assert [run["label"] for run in cli.json("runs")] == ["good"]


def test_a_dry_run_and_a_failure_create_nothing(cli, store):
    [outcome] = cli.json("ingest", report(), *H100, "--dry-run")
    assert outcome["kernels"][0]["total_us"] == 100
    assert "--hardware" in cli("ingest", report(), code=1).err
    cli("ingest", report(), *H100, "--run", "latest", code=1)
    cli("ingest", report(), *H100, "--tag", "novalue", code=2)
    assert not store.exists()


def test_a_manifest_can_be_run_again(cli):
    entries = [
        {"path": report("old/b").name, "hardware": "mi300x", "date": "2026-01-02"},
        {"path": report("old/a").name, "date": "2026-01-01", "model": "own"},
    ]
    command = (
        "ingest",
        "--manifest",
        write_csv(Path("old/m.csv"), entries),
        *H100,
        "--model",
        "m",
    )
    cli(*command)
    assert {outcome["status"] for outcome in cli.json(*command)} == {"unchanged"}
    assert [(r["model"], r["hardware"]) for r in cli.json("runs")] == [
        ("own", "h100-sxm"),
        ("m", "mi300x"),
    ]


def test_ranks_are_pooled_per_rank(cli):
    cli(
        "ingest", report("r0", 10), report("r1", 20), report("r2", 30), "--ranks", *H100
    )
    shown = cli.json("show", "latest")
    assert (shown["run"]["ranks"], shown["run"]["timeline"]["compute_us"]) == (3, 200)
    assert (shown["kernels"][0]["calls"], shown["kernels"][0]["total_us"]) == (10, 200)


def test_git_gives_commit_branch_and_date(cli):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    environment = os.environ | {"GIT_COMMITTER_DATE": "2024-05-06T07:00:00+02:00"}
    for command in (["init", "-qb", "topic"], ["commit", "-qm", "x", "--allow-empty"]):
        subprocess.run([*git, *command], check=True, env=environment)
    run = cli.json("ingest", report(), *H100, "--git", ".")[0]["run"]
    assert (run["branch"], run["date"], len(run["commit"])) == (
        "topic",
        "2024-05-06T05:00:00+00:00",
        40,
    )


def test_a_folder_of_plain_tables_with_its_manifest(bare_cli):
    write_csv(Path("all/a.csv"), [{"name": "k", "time_us": 1}])
    write_csv(Path("all/manifest.csv"), [{"path": "a.csv"}])
    assert [o["run"]["label"] for o in bare_cli.json("ingest", "all", *H100)] == ["a"]


def test_unrelated_ranks_are_a_warning(bare_cli):
    other = write_folder(Path("other"), [row(k=8)])
    assert (
        "only some ranks" in bare_cli("ingest", report(), other, "--ranks", *H100).err
    )


def test_a_measured_machine_stays_one_series(cli):
    def workload(name, **ceilings):
        counters = {
            "Dispatch_ID": 0,
            "Kernel_Name": name,
            "Start_Timestamp": 1,
            "End_Timestamp": 9,
        }
        files = (
            {"roofline": [{"FP32Flops": 2e4, "L2Bw": 5000} | ceilings]}
            if ceilings
            else {}
        )
        return write_folder(
            Path(name),
            sysinfo=[{"gpu_arch": "gfx90a", "gpu_model": "MI200"}],
            pmc_perf=[counters | {"TCP_TOTAL_CACHE_ACCESSES_sum": 1}],
            **files,
        )

    cli("ingest", workload("a", HBMBw=1400), workload("b", HBMBw=1410))
    assert "no roofline.csv" in cli("ingest", workload("c"), code=1).err
    cli("ingest", "c", "--hardware", "mi200")
    assert [run["hardware"] for run in cli.json("runs")] == ["mi200"] * 3
    assert "ran on mi200" in cli("ingest", "a", *H100).err
    profile = cli.json("show", "@h100")["profile"]
    assert (profile["bandwidth"], profile["cache_bandwidth"]) == (3.35, {"l2": 5})


def test_replace_names_the_tags_that_it_loses(bare_cli):
    command = ("ingest", report(), *H100, "--run", "n1", "--replace")
    tagged = (*command, "--commit", "abc", "--tag", "rocm=7", "--date", "2020-01-02")
    assert "lost" not in bare_cli(*tagged).err + bare_cli(*tagged).err
    assert "earlier commit, tag rocm, date (2020-01-02)" in bare_cli(*command).err


def test_replace_without_a_label_says_that_the_old_run_stays(bare_cli):
    options = (*H100, "--commit", "abc123", "--replace")
    for _ in range(2):
        assert "no effect" not in bare_cli("ingest", report(), *options).err
    assert "--run abc123" in bare_cli("ingest", report(us=20), *options).err
    assert len(bare_cli.json("runs")) == 2


def test_an_option_that_no_row_of_a_manifest_needs_is_named(bare_cli):
    Path("m.csv").write_text(f"path,model,branch\n{report()},llama,\n")
    options = (*H100, "--model", "other", "--branch", "main")
    lines = bare_cli("ingest", "--manifest", "m.csv", *options).err.splitlines()
    assert [line.split()[1] for line in lines if "no effect" in line] == ["--model"]


def test_a_database_in_memory_keeps_nothing(bare_cli):
    printed = bare_cli("ingest", report(), *H100, "--db", ":memory:")
    assert "nothing is kept" in printed.err
