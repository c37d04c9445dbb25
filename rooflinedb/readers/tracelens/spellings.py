"""Every known name of TraceLens's sheets and columns. A new spelling is one line."""

from rooflinedb.readers.tabular.table import Columns

MIB = 2**20  # what TraceLens calls MB
MS, NS = 1e3, 1e-3

# Each of these holds all kernel time once. The first that a report has is used.
TIME_SHEETS = (
    "unified_perf_summary",
    "ops_unique_args",
    "kernel_launchers_unique_args",
    "ops_all",
    "kernel_launchers_summary",
    "ops_summary",
    "kernel_launchers",
    "kernel_summary",
)
TIMELINE_SHEETS = ("gpu_timeline", "gpu_timelines")
COLLECTIVE_SHEETS = ("coll_analysis",)
GPU_SHEETS = ("category_summary",)
# These can be large and hold nothing that we use, so they are not searched.
OTHER_SHEETS = ("kernel_details", "short_kernels_summary", "df_xla_perf")

# Today's category for a family sheet. Any other sheet's name is its own category.
FAMILY_SHEETS = {
    "GEMM": "GEMM",
    "op_gemm": "GEMM",
    "op_jax_gemm": "GEMM",
    "SDPA_fwd": "SDPA_fwd",
    "SDPA_bwd": "SDPA_bwd",
    "FLASH_ATTN_fwd": "SDPA_fwd",
    "FLASH_ATTN_bwd": "SDPA_bwd",
    "attn": "SDPA_fwd",
    "op_te": "SDPA_fwd",
    "op_jax_te": "SDPA_fwd",
    "op_fa_fwd": "SDPA_fwd",
    "op_fa_bwd": "SDPA_bwd",
    "op_fa_v3": "SDPA_fwd",
    "CONV_fwd": "CONV_fwd",
    "CONV_bwd": "CONV_bwd",
    "conv": "CONV_fwd",
    "op_conv": "CONV_fwd",
    "op_jax_conv": "CONV_fwd",
    "UnaryElementwise": "elementwise",
    "BinaryElementwise": "elementwise",
    "UNARY_ELEMWISE": "elementwise",
    "BINARY_ELEMWISE": "elementwise",
    "un_elemwise": "elementwise",
    "bin_elemwise": "elementwise",
}

# The oldest sheet names, and what later layouts call the same sheet.
RENAMED_SHEETS = (
    ("attn", "FLASH_ATTN_fwd", "SDPA_fwd"),
    ("FLASH_ATTN_bwd", "SDPA_bwd"),
    ("conv", "CONV_fwd", "op_conv"),
    ("gemm", "op_gemm"),
    ("un_elemwise", "UNARY_ELEMWISE", "UnaryElementwise"),
    ("bin_elemwise", "BINARY_ELEMWISE", "BinaryElementwise"),
)
RENAMED_COLUMNS = (
    ("Non-Data-Mov TFLOPS/s_mean", "TFLOPS/s_mean"),
    ("FLOPS/Byte_first", "FLOPS/Byte"),
)


def _time(statistic: str, *others: str) -> dict[str, float]:
    usual = ("Kernel Time (µs)", "total_direct_kernel_time", "Kernel duration (µs)")
    return dict.fromkeys([*(f"{name}_{statistic}" for name in usual), *others], 1)


def _argument(name: str) -> tuple[str, ...]:
    return name, f"{name}_first"


KERNEL_COLUMNS: Columns = {
    "op": ("name", "Kernel name"),
    "category": ("op category", "Category"),
    "input_dims": _argument("Input Dims"),
    "input_types": _argument("Input type"),
    "input_strides": _argument("Input Strides"),
    "concrete_inputs": _argument("Concrete Inputs"),
    "calls": dict.fromkeys(
        (
            "operation_count",
            "name_count",
            "Count",
            "Kernel duration (µs)_count",
            "Instances",
        ),
        1,
    ),
    "total_us": _time("sum")
    | {"kernel_time_ms": MS, "Total Kernel Time (ms)": MS, "Total Time (ns)": NS},
    "mean_us": _time("mean", "Mean Kernel Time (µs)") | {"Avg (ns)": NS},
    "median_us": _time("median", "Median Kernel Time (µs)") | {"Med (ns)": NS},
    "std_us": _time("std", "Std Kernel Time (µs)") | {"StdDev (ns)": NS},
    "min_us": _time("min", "Min Kernel Time (µs)") | {"Min (ns)": NS},
    "max_us": _time("max", "Max Kernel Time (µs)") | {"Max (ns)": NS},
    "flops": dict.fromkeys(_argument("GFLOPS"), 1e9),
    "bytes": dict.fromkeys(_argument("Data Moved (MB)"), MIB),
    "share": ("Percentage (%)",),
    "tflops": {"TFLOPS/s_mean": 1},
    "tb_per_s": {"TB/s_mean": 1},
    "compute_spec": _argument("Compute Spec"),
    "params": ("perf_params",),
    "window": ("param: filter_shape",),
    "output": ("param: output_shape",),
    "call_stack": ("call_stack_full", "call_stack"),
    "parent_module": ("parent_module",),
    "thread": ("thread_name",),
    "gpu_kernels": (
        "kernel_details_summary",
        "kernel_details__summarize_kernel_stats",
        "kernel_names_first",
        "kernel_names",
    ),
}

# What tells a table of time, or a family sheet, under a name that is not above.
SIGNATURES: Columns = {
    **KERNEL_COLUMNS,
    "time_table": ("operation_count", "Kernel duration (µs)_count"),
    "family": ("name_count",),
}

# Where the oldest family sheets, which have no Input Dims, keep shapes and types.
SHAPE_PARAMS = ("op_shape", "shape_in1", "shape_in2", "input_shape", "filter_shape")
TYPE_PARAMS = ("dtype_A_B", "dtype_in_out", "dtype_in1_in2_out", "dtype_input_weight")

TIMELINE_COLUMNS: Columns = {
    "type": ("type",),
    "time_us": {"time ms": MS, "time_ms_avg": MS, "time_ms_0": MS},
    "device": ("gpu_pid",),
    "split": ("is_recompute",),
}
TIMELINE_ROWS = {
    "compute": ("computation_time",),
    "kernel": ("kernel",),  # from rocprof: computation and collectives together
    "communication": ("exposed_comm_time",),
    "memcpy": ("exposed_memcpy_time", "memory"),
    "all_memcpy": ("total_memcpy_time",),
    "all_communication": ("total_comm_time",),
    "total": ("total_time",),
}

GPU_COLUMNS: Columns = {"gpu": {"GPU ID": 1}, "calls": {"Total count": 1}}

COLLECTIVE_COLUMNS: Columns = {
    "op": ("Collective name",),
    "dtype": ("dtype",),
    "message_bytes": dict.fromkeys(_argument("In msg size (MB)"), MIB),
    "calls": {"operation_count": 1, "count": 1},
    "total_us": {"dur_sum": 1},
    "mean_us": {"dur_mean": 1},
}
