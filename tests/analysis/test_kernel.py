import hashlib

import pytest

from rooflinedb.records.shapes import compute_spec, precision
from tests.support import gemm, timed


def test_the_id_is_a_fixed_function_of_the_identity():
    spelt_out = b'aten::mm\x1f[[256,1024],[1024,512]]\x1f["bf16","bf16"]\x1f\x1f'
    assert gemm().id == hashlib.sha256(spelt_out).hexdigest()[:16]
    assert gemm(category="other", flops=1.0, gpu_kernels=("new",)).id == gemm().id


def test_shapes_read_as_engineers_say_them():
    assert gemm(m=8944, n=2816, k=1024).shape == "8944×2816×1024 bf16"
    copy = timed(
        "copy", input_dims="[[4,8],[4,8],[]]", input_types='["float","Scalar"]'
    )
    assert copy.shape == "4×8 fp32"


@pytest.mark.parametrize(
    ("dtype", "name"),
    [
        ("c10::BFloat16", "bf16"),
        ("c10::Half", "fp16"),
        ("c10::Float8_e4m3fnuz", "fp8"),
        ("torch.float64", "fp64"),
        ("long int", "int64"),
        ("ScalarList", None),
    ],
)
def test_precisions(dtype, name):
    assert precision(dtype) == name


def test_compute_specs_have_one_spelling():
    assert compute_spec("Vector_bfloat16") == "vector_bf16"
