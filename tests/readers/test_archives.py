"""CI artifacts, and folders that hold reports."""

import gzip
import io
import shutil
import tarfile
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from rooflinedb.errors import InputError
from rooflinedb.readers import archives, limits, read_report, reports_in
from rooflinedb.readers.manifest import read_manifest
from tests.support import row, write_folder, write_workbook

TABLE = "name,time_us\nk,5\n"


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def zipped(name, files):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(zipfile.ZipInfo(member, (2026, 3, 4, 5, 6, 0)), content)
    return Path(name)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_reads_like_the_report_in_it(kind, temporary):
    unpacked = read_report(write_folder(Path("job/out/nightly"), [row()]))
    packed = read_report(Path(shutil.make_archive("artifact", kind, "job")))
    assert (packed.source, packed.digest) == ("nightly", unpacked.digest)
    assert packed.observations == unpacked.observations
    assert not list(temporary.iterdir())


def test_files_at_the_top_take_the_archives_name():
    write_folder(Path("job"), [row()])
    assert read_report(Path(shutil.make_archive("ci", "gztar", "job"))).source == "ci"


def test_a_member_keeps_its_date():
    report = read_report(zipped("a.zip", {"out\\t.csv": TABLE}))
    assert report.written_at == datetime(2026, 3, 4, 5, 6, tzinfo=UTC)


def test_several_reports_are_named_by_a_path_into_the_archive():
    path = zipped("a.zip", {"x/a.csv": TABLE, "y/b.csv": TABLE, "y/log.txt": "done"})
    found = reports_in(path)
    assert found.reports == [path / "x/a.csv", path / "y/b.csv"]
    assert found.others == [path / "y/log.txt"]
    assert read_report(path / "y/b.csv").source == "b"
    with pytest.raises(InputError, match="^a.zip holds 2 reports.* a.zip/x/a.csv"):
        read_report(path)


def test_ingest_unpacks_an_archive_once(bare_cli, monkeypatch, temporary):
    listed = []
    members = archives._members
    monkeypatch.setattr(archives, "_members", lambda p: listed.append(p) or members(p))
    path = zipped("a.zip", {"a.csv": TABLE, "b.csv": TABLE + "j,1\n", "log": "done"})
    printed = bare_cli("ingest", path, "--hardware", "h100")
    assert printed.out.count("Stored") == 2 and "a.zip/log" in printed.err
    assert listed == [path] and not list(temporary.iterdir())


def test_show_and_a_manifest_reach_into_an_archive(bare_cli):
    zipped("a.zip", {"a.csv": TABLE, "b": TABLE + "j,1\n"})
    shown = bare_cli.json("show", "a.zip/b", "--hardware", "h100")
    assert shown["run"]["kernel_time_us"] == 6
    Path("m.csv").write_text("path,hardware\na.zip/a.csv,h100\n")
    [stored] = bare_cli.json("ingest", "--manifest", "m.csv")
    assert stored["run"]["kernel_time_us"] == 5


def test_an_error_names_the_member():
    with pytest.raises(InputError, match="^a.zip/out/t.csv, row 2"):
        read_report(zipped("a.zip", {"out/t.csv": "name,time_us\nk,-1\n"}))


def test_one_archive_may_hold_another_but_no_third():
    inner = zipped("inner.zip", {"t.csv": TABLE})
    outer = zipped("outer.zip", {"inner.zip": inner.read_bytes()})
    assert read_report(outer).source == "t"
    with pytest.raises(InputError, match="more than 2 deep"):
        read_report(zipped("third.zip", {"outer.zip": outer.read_bytes()}))


def test_nothing_is_written_outside_the_temporary_folder(tmp_path, temporary):
    with pytest.raises(InputError, match="points outside"):
        read_report(zipped("a.zip", {"../../t.csv": TABLE}))
    assert read_report(zipped("b.zip", {f"{tmp_path}/t.csv": TABLE})).source == "t"
    assert not Path("t.csv").exists() and not (temporary / "t.csv").exists()


def test_a_link_is_named_and_not_followed():
    Path("elsewhere.csv").write_text(TABLE)
    link, table = tarfile.TarInfo("link.csv"), tarfile.TarInfo("t.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(Path("elsewhere.csv").resolve())
    table.size = len(TABLE)
    with tarfile.open("a.tar", "w") as archive:
        archive.addfile(link)
        archive.addfile(table, io.BytesIO(TABLE.encode()))
    assert "a.tar/link.csv" in read_report(Path("a.tar")).notes[-1]


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_ARCHIVE_FILES"])
def test_an_archive_is_limited(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="a.zip unpacks to more than the limit"):
        read_report(zipped("a.zip", {"a.csv": TABLE, "b.csv": TABLE}))


def test_a_file_that_is_packed_twice_is_read_once():
    table = "name,time_us\na,1\n"
    Path("t.csv").write_text(table)
    with tarfile.open("a.tar", "w") as archive:
        archive.add("t.csv")
        link = tarfile.TarInfo("t.csv")  # as GNU tar writes the second
        link.type, link.linkname = tarfile.LNKTYPE, "t.csv"
        archive.addfile(link)
    for path in Path("a.tar"), zipped("a.zip", {"t.csv": table, "./t.csv": table}):
        assert [row.op for row in read_report(path).observations] == ["a"]


def test_two_files_of_one_name_are_refused():
    files = {"t.csv": "name,time_us\na,1\n", "./t.csv": "name,time_us\nb,2\n"}
    with pytest.raises(InputError, match="holds two files called './t.csv'"):
        read_report(zipped("a.zip", files))


def test_a_cut_archive_is_named():
    write_workbook(Path("job/r.xlsx"), [row()])
    path = Path(shutil.make_archive("a", "gztar", "job"))
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match="a.tar.gz: it is cut or damaged"):
        read_report(path)


def test_a_folder_gives_its_reports_and_names_the_rest():
    folder = Path("in")
    write_folder(folder / "old/deep", [row()])
    (folder / "a.csv").write_text(TABLE)
    (folder / "b.csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    (folder / "typo.csv").write_text("name,tme\nk,1\n")
    zipped("in/c.zip", {"t.csv": TABLE})
    found = reports_in(folder)
    assert found.reports == [folder / n for n in ("a.csv", "b.csv.gz", "c.zip/t.csv")]
    assert found.others == [folder / "old", folder / "typo.csv"]


def test_a_folder_that_is_a_report_names_the_workbooks_in_it():
    write_workbook(Path("in/other.xlsx"), [row()])
    [note] = read_report(write_folder(Path("in"), [row()])).notes
    assert note.endswith("left out: in/other.xlsx.")


def test_a_manifest_in_an_archive_names_the_reports_beside_it():
    files = {"out/m.csv": "path,run,owner\n#1.csv,a,me\n", "out/#1.csv": TABLE}
    [(path, tags)], [warning] = read_manifest(zipped("ci.zip", files) / "out/m.csv")
    assert (path, tags.label) == (Path("ci.zip/out/#1.csv"), "a")
    assert read_report(path).observations[0].timing.total_us == 5
    assert warning.startswith("ci.zip/out/m.csv: left out as unknown: column owner")


@pytest.mark.parametrize("length", [1024, 1100])
def test_a_tar_file_that_ends_among_its_headers_is_refused(length):
    with tarfile.open("whole.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        for name in ("a.csv", "b.csv"):
            Path(name).write_text(TABLE)
            archive.add(name)
    Path("cut.tar").write_bytes(Path("whole.tar").read_bytes()[:length])
    with pytest.raises(InputError, match="cut or damaged"):
        read_report(Path("cut.tar"))


def test_one_damaged_file_does_not_stop_its_folder():
    Path("in").mkdir()
    Path("in/a.csv").write_text(TABLE)
    Path("in/b.csv.gz").write_bytes(gzip.compress(TABLE.encode())[:20])
    assert reports_in(Path("in")).reports == [Path("in/a.csv"), Path("in/b.csv.gz")]


@pytest.mark.parametrize("kind", ["gztar", "bztar", "xztar"])
def test_a_flipped_byte_is_a_clear_error(kind):
    Path("job").mkdir()
    Path("job/a.csv").write_text(TABLE + "".join(f"k{i},{i}\n" for i in range(9000)))
    packed = Path(shutil.make_archive("artifact", kind, "job"))
    content = bytearray(packed.read_bytes())
    content[len(content) * 3 // 4] ^= 0xFF
    packed.write_bytes(content)
    with pytest.raises(InputError, match="artifact"):
        read_report(packed)


def test_other_reports_in_a_reports_folder_are_named():
    folder = write_folder(Path("r"), [row()])
    write_folder(folder / "rank1", [row()])
    (folder / "log.txt").write_text("done")
    table = folder / "unified_perf_summary.csv"
    Path(f"{table}.gz").write_bytes(gzip.compress(table.read_bytes()))
    rival, beside = read_report(folder).notes
    assert "not from unified_perf_summary.csv.gz" in rival
    assert beside.endswith("left out: r/rank1.")


@pytest.mark.parametrize(
    ("start", "cause"), [("28b52ffd", "Zstandard"), ("377abcaf271c", "7-Zip")]
)
def test_an_archive_that_is_not_read_is_named_for_what_it_is(start, cause):
    Path("artifact").write_bytes(bytes.fromhex(start) + bytes(range(256)))
    with pytest.raises(InputError, match=cause):
        read_report(Path("artifact"))


def test_a_csv_report_in_a_reports_folder_is_named():
    folder = write_folder(Path("nightly"), [row()])
    (folder / "micro.csv").write_text("name,total_us,calls\nk,5,1\n")
    (folder / "Norm.csv").write_text("name,Kernel Time (µs)_mean\nk,5\n", "utf-8")
    [note] = (note for note in read_report(folder).notes if "left out" in note)
    assert "micro.csv" in note and "Norm.csv" not in note


@pytest.mark.parametrize("name", ["kernel_summary.csv", "ops_summary.csv"])
def test_a_plain_table_may_have_any_name(name):
    Path("tables").mkdir()
    for file in name, "other.csv":
        Path("tables", file).write_text(TABLE)
    Path("tables/sysinfo.csv").write_text("host,gpu\nnode1,mi300x\n")
    found = reports_in(Path("tables"))
    assert [read_report(path).format for path in found.reports] == ["table"] * 2


def test_a_plain_table_in_a_reports_workbook_is_named():
    book = write_workbook(Path("r.xlsx"), [row()], mine=[{"name": "k", "total_us": 1}])
    assert "and not from mine" in read_report(book).notes[0]


def test_a_workbook_is_another_report_even_under_a_sheets_name():
    folder = write_folder(Path("nightly"), [row()])
    write_workbook(folder / "kernel_summary.xlsx", [row()])
    assert "kernel_summary.xlsx" in read_report(folder).notes[-1]
