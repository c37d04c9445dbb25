from tests.support import store_series


def test_an_unclear_series_lists_the_choices(cli, store):
    for model in "ab":
        store_series(store, [1], model=model)
    assert "a@lab, b@lab" in cli("changes", code=1).err
