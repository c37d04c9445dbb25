import pytest

from rooflinedb.analysis.compare.comparison import compare
from rooflinedb.analysis.selection import Selection
from rooflinedb.errors import InputError
from rooflinedb.output.documents.comparison import comparison_document
from rooflinedb.output.model import Medium
from rooflinedb.records import CallSite, Timeline
from tests.support import analysed, gemm, timed

SHARED = gemm(
    us=10,
    gpu_kernels=("tile_64",),
    sites=(
        CallSite(("Net", "Attention"), "forward", 4, 20),
        CallSite(("Net", "Mlp"), "backward", 6, 80),
    ),
)
STEP = timed("lab::step", us=3, sites=(CallSite((), "optimizer", 10, 30),))
RUN = analysed([SHARED, STEP], timeline=Timeline(130, 0, 0, 870))


def test_a_module_includes_those_inside_it():
    assert [(module.path, module.time_us) for module in RUN.modules] == [
        (("Net",), 100),
        (("Net", "Mlp"), 80),
        (("Net", "Attention"), 20),
    ]


def test_phases_are_given_only_for_more_than_a_forward_pass():
    assert RUN.phases == {"forward": 20, "backward": 80, "optimizer": 30}
    assert RUN.only(Selection(module="attention")).phases == {}


def test_a_module_keeps_only_its_own_calls():
    chosen = RUN.only(Selection(module="attention"))
    [kernel] = chosen.kernels
    assert (kernel.id, kernel.calls, kernel.mean_us) == (SHARED.id, 4, 5)
    assert chosen.run.kernel_time_us == 130
    assert [one.kind for one in chosen.opportunities] == ["tuning"]


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        (Selection(op="conv"), "Its ops are aten::mm, lab::step"),
        (Selection(category="conv"), "Its categories are GEMM, other"),
        (Selection(module="conv"), "Its modules are Net, Attention, Mlp"),
    ],
)
def test_a_selection_of_nothing_names_the_choices(selection, words):
    with pytest.raises(InputError, match=words):
        RUN.only(selection)


def test_modules_need_call_stacks():
    with pytest.raises(InputError, match="with_stack=True"):
        analysed([gemm()]).only(Selection(module="Net"))


def test_a_comparison_gives_the_change_by_module_and_phase():
    slower = gemm(
        us=12, sites=(SHARED.sites[0], SHARED.sites[1]._replace(total_us=100))
    )
    found = compare(RUN, analysed([slower, STEP]), {})
    assert [(part.name, part.delta_us) for part in found.modules] == [
        ("Net", 20),
        ("Net/Mlp", 20),
        ("Net/Attention", 0),
    ]
    assert (found.phases[0].name, found.phases[0].delta_us) == ("backward", 20)
    tables = {t.title: t for t in comparison_document(found).tables_in(Medium.BRIEF)}
    assert tables["Modules"].rows[1].name == "Mlp in Net"
    assert compare(RUN, analysed([gemm()]), {}).modules == []
