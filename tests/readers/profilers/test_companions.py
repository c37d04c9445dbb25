import shutil
from pathlib import Path

from rooflinedb.readers import read_report, reports_in

STATISTICS = "Name,Calls,TotalDurationNs\nk,1,5000\n"
TRACE = "Kernel_Name,Start_Timestamp,End_Timestamp\nk,1000,6000\n"


def folder(**files):
    Path("out").mkdir()
    for name, text in files.items():
        Path("out", f"{name}.csv").write_text(text)
    return Path("out")


def test_each_process_of_a_folder_is_one_report():
    found = reports_in(
        folder(
            a_kernel_trace=TRACE,
            a_kernel_stats=STATISTICS,
            a_hip_api_stats=STATISTICS,
            b_kernel_stats=STATISTICS,
        )
    )
    assert [p.stem for p in found.reports] == ["a_kernel_trace", "b_kernel_stats"]
    assert [p.stem for p in found.others] == ["a_hip_api_stats", "a_kernel_stats"]


def test_an_archive_of_one_profile_is_read_from_its_fullest_file():
    out = folder(a_kernel_trace=TRACE, a_kernel_stats=STATISTICS)
    report = read_report(Path(shutil.make_archive("artifact", "zip", out)))
    assert report.timeline.total_us == 5
