from rooflinedb.readers import read_report
from rooflinedb.records import CallSite, Collective
from tests import support
from tests.readers.pytorch.traces import (
    MM,
    annotation,
    gpu,
    launch,
    matmuls,
    module,
    op,
    ran,
    read,
    times,
)


def test_a_call_adds_up_its_gpu_events():
    [row] = read(
        [
            op("aten::linear", 0, 50),
            op("aten::mm", 10, 40, MM),
            *ran("Memset (Device)", 12, 1, cat="gpu_memset"),
            *ran("gemm", 20, 9),
            op("aten::mm", 100, 140, MM),
            *ran("gemm", 120, 20),
        ]
    ).observations
    assert (row.op, row.gpu_kernels) == ("aten::mm", ("Memset (Device)", "gemm"))
    assert row.timing[:3] == (2, 30, 15)
    assert (row.timing.min_us, row.timing.max_us) == (10, 20)
    assert row.arguments.tensors == ((64, 128), (128, 32))


def test_a_kernel_has_the_id_that_a_tracelens_report_gives_it(tmp_path):
    cells = {"Input Strides": "((128, 1), (1, 128))", "Concrete Inputs": "('', '')"}
    row = support.row(m=64, n=32, k=128, **cells)
    [theirs] = read_report(support.write_folder(tmp_path / "r", [row])).observations
    assert [row.id for row in read(matmuls(2)).observations] == [theirs.id]


def test_the_outermost_known_op_owns_all_inside_it():
    events = [
        op("aten::conv2d", 0, 90),
        op("aten::convolution", 1, 80),
        op("aten::cudnn_convolution", 2, 40),
        *ran("fprop", 10, 30),
        op("aten::add_", 50, 70),
        *ran("bias", 55, 4),
    ]
    assert times(read(events)) == {"aten::convolution": (1, 34)}


def test_an_unknown_op_that_launches_owns_the_unknown_ops_it_calls():
    events = [
        op("aten::unique", 0, 90),
        op("aten::sort", 2, 40),
        *ran("sort", 10, 30),
        *ran("unique", 50, 4),
    ]
    assert times(read(events)) == {"aten::unique": (1, 34)}


def test_a_known_op_is_never_swallowed():
    inside = [op("aten::copy_", 2, 9), *ran("copy", 4, 3)]
    events = [op("aten::index", 0, 90), *inside, *ran("up", 20, 5), *ran("down", 30, 7)]
    assert times(read(events)) == {
        "aten::copy_": (1, 3),
        "aten::index->up (Synthetic Op)": (1, 5),
        "aten::index->down (Synthetic Op)": (1, 7),
    }


def test_ops_of_another_thread_or_that_just_ended_own_nothing():
    events = [op("aten::mm", 0, 90, tid=2), op("aten::neg", 0, 10), *ran("k", 10, 5)]
    assert times(read(events)) == {"cudaLaunchKernel->k (Synthetic Op)": (1, 5)}


def test_a_graph_replay_is_kept_by_gpu_kernel():
    replayed = [gpu(name, 5, 100 + 10 * i, 4) for i, name in enumerate("aab")]
    report = read(
        [op("CompiledFunction", 0, 50), launch(5, "hipGraphLaunch"), *replayed]
    )
    assert times(report) == {
        "hipGraphLaunch->a (Synthetic Op)": (2, 8),
        "hipGraphLaunch->b (Synthetic Op)": (1, 4),
    }
    [note] = report.notes
    assert "100.0% of the kernel time is in graph replays" in note


def test_a_compiled_kernel_is_launched_through_the_driver():
    events = [
        op("Torch-Compiled Region: 0/0", 0, 90),
        op("triton_poi_fused_add_0", 5, 20, MM),
        launch(8, "cuLaunchKernel") | {"cat": "cuda_driver"},
        gpu("triton_poi_fused_add_0", 8, 50, 6),
    ]
    assert times(read(events)) == {"triton_poi_fused_add_0": (1, 6)}


def test_sites_name_the_modules_and_the_phase():
    link = {"cat": "fwdbwd", "id": 9, "pid": 100}
    [row] = read(
        [
            module("Net_0", 0, 90),
            module("Linear_12", 5, 40),
            op("aten::mm", 10, 30, MM),
            link | {"ph": "s", "tid": 1, "ts": 10},
            *ran("gemm", 15, 1),
            op("autograd::engine::evaluate_function: MmBackward0", 100, 150, tid=2),
            op("MmBackward0", 101, 149, tid=2),
            link | {"ph": "f", "tid": 2, "ts": 101},
            op("aten::mm", 110, 130, MM, tid=2),
            *ran("gemm", 115, 2, tid=2),
            op("autograd::engine::evaluate_function: Unlinked", 160, 190, tid=2),
            op("aten::mm", 165, 180, MM, tid=2),
            *ran("gemm", 170, 4, tid=2),
            annotation("Optimizer.step#Muon.step", 200, 250),
            op("aten::mm", 210, 230, MM),
            *ran("gemm", 215, 8),
        ]
    ).observations
    assert set(row.sites) == {
        CallSite(("Net", "Linear"), "forward", 1, 1),
        CallSite(("Net", "Linear"), "backward", 1, 2),
        CallSite((), "backward", 1, 4),
        CallSite((), "optimizer", 1, 8),
    }


def test_a_collective_is_described_by_whichever_event_knows_it():
    stated = {"Collective name": "allreduce", "In msg nelems": 100, "dtype": "BFloat16"}
    inputs = {"Input Dims": [[5, 10]], "Input type": ["unsigned char"]}
    report = read(
        [
            *ran("ncclDevKernel_AllReduce", 10, 1, args=stated),
            op("record_param_comms", 100, 150, stated),
            annotation("nccl:all_reduce", 105, 140),
            *ran("rccl_main_kernel", 110, 2),
            op("record_param_comms", 200, 250),
            annotation("nccl:all_reduce", 205, 240, inputs),
            *ran("ncclKernel_AllReduce", 210, 4),
            annotation("nccl:barrier", 305, 340),
            *ran("ncclKernel_AllReduce", 310, 8),
            *ran("ncclKernel_SendRecv", 400, 16),
            *ran("asyncclamp", 500, 32),
        ]
    )
    assert set(report.collectives) == {
        Collective("allreduce", "BFloat16", 200, 2, 3),
        Collective("allreduce", "Byte", 50, 1, 4),
        Collective("barrier", None, None, 1, 8),
        Collective("ncclKernel_SendRecv", None, None, 1, 16),
    }
    assert [row.gpu_kernels for row in report.observations] == [("asyncclamp",)]


def test_a_checkpoints_recomputation_stays_inside_the_model():
    link = {"cat": "fwdbwd", "id": 9, "pid": 100}
    forward = [module("Net_0", 0, 90), module("Attention_0", 5, 20)]
    forward += [module("MLP_0", 30, 80), link | {"ph": "s", "tid": 1, "ts": 40}]
    again = [
        op("MmBackward0", 101, 149, tid=2),
        link | {"ph": "f", "tid": 2, "ts": 101},
        module("Attention_0", 105, 135) | {"tid": 2},
        op("aten::mm", 110, 130, MM, tid=2),
        *ran("gemm", 115, 2, tid=2),
    ]
    [row] = read(forward + again).observations
    assert row.sites == (CallSite(("Net", "Attention"), "backward", 1, 2),)
