from pathlib import Path

from tests.support import row, write_folder

PROFILE = (
    'name = "lab"\n[memory_bandwidth]\ntheoretical = 2\n[matrix_bf16]\ntheoretical = {}'
)


def ridge(cli):
    return cli.json("show", "latest")["kernels"][0]["ai_ridge_maf"]


def test_an_edited_profile_changes_nothing_until_recompute(cli):
    Path("lab.toml").write_text(PROFILE.format(100))
    cli("ingest", write_folder(Path("r"), [row()]), "--hardware", "lab.toml")
    Path("lab.toml").write_text(PROFILE.format(300))
    assert ridge(cli) == 50
    for command in (("ingest", "r"), ("show", "latest")):
        assert "recompute" in cli(*command, "--hardware", "lab.toml").err
    cli("recompute")
    assert ridge(cli) == 150
    Path("lab.toml").rename("moved.toml")
    for named in ((), ("--hardware", "lab")):
        assert "lab.toml is gone, so its stored copy" in cli("recompute", *named).err
    assert ridge(cli) == 150
    Path("lab.toml").write_text("no profile")
    assert "--hardware" in cli("recompute", code=1).err
    assert len(cli.json("recompute", "--hardware", "moved.toml")) == 1


def test_a_stored_hardwares_name_means_todays_file(cli):
    Path("lab.toml").write_text(PROFILE.format(100))
    cli("ingest", write_folder(Path("r"), [row()]), "--hardware", "lab.toml")
    Path("lab.toml").write_text(PROFILE.format(300))
    cli("recompute", "--hardware", "lab")
    assert ridge(cli) == 150
