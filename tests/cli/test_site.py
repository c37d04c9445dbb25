from pathlib import Path

from rooflinedb.store import Store
from tests.support import store_series


def test_the_site_takes_its_settings_and_an_option_beats_them(bare_cli):
    store_series(Store("rooflinedb.sqlite"), [1])
    Path("rooflinedb.toml").write_text("title = 'From the file'\ndetail = 0")
    index = Path(bare_cli.json("site", "public")["index"])
    assert "From the file" in index.read_text("utf-8")
    bare_cli("site", "public", "--title", "From the option")
    assert "From the option" in index.read_text("utf-8")
