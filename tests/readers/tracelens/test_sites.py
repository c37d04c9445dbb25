from pathlib import Path

from rooflinedb.readers import read_report
from tests.support import row, write_folder

MAIN, AUTOGRAD = "thread 1 (python3)", "thread 2 (pt_autograd_0)"


def sites(*rows):
    report = read_report(write_folder(Path("r"), list(rows)))
    return {
        kernel.op: [(s.modules, s.phase, s.total_us) for s in kernel.sites]
        for kernel in report.observations
    }


def test_modules_come_from_the_call_stack():
    stack = "['run.py(1): main', 'nn.Module: Net', 'nn.Module: Layer_12', 'aten::mm']"
    assert sites(
        row("a", call_stack_full=stack),
        row("a", us=5, parent_module="nn.Module: Head_0"),
        row("cut", call_stack_full=stack[:55]),
        row("outside", call_stack_full="Not found"),
    ) == {
        "a": [(("Head",), None, 50), (("Net", "Layer"), None, 100)],
        "cut": [(("Net",), None, 100)],
        "outside": [((), None, 100)],
    }


def test_phases_come_from_the_thread():
    assert sites(
        row("a", thread_name=MAIN),
        row("a", us=20, thread_name=AUTOGRAD),
        row("aten::_foreach_add_", thread_name=MAIN),
        row("b", thread_name=MAIN, call_stack_full="['torch/optim/sgd.py(1): step']"),
    ) == {
        "a": [((), "backward", 200), ((), "forward", 100)],
        "aten::_foreach_add_": [((), "optimizer", 100)],
        "b": [((), "optimizer", 100)],
    }


def test_a_report_that_tells_neither_has_no_sites():
    assert sites(row("a", thread_name=MAIN)) == {"a": []}
