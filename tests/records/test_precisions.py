import pytest

from rooflinedb.records.precisions import compute_spec, precision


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
