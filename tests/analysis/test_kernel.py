import hashlib

from tests.support import derived, gemm, timed


def test_the_id_is_a_fixed_function_of_the_identity():
    spelt_out = b'aten::mm\x1f[[256,1024],[1024,512]]\x1f["bf16","bf16"]\x1f\x1f'
    assert gemm().id == hashlib.sha256(spelt_out).hexdigest()[:16]
    assert gemm(category="other", flops=1.0, gpu_kernels=("new",)).id == gemm().id


def test_shapes_read_as_engineers_say_them():
    assert derived(gemm(m=8944, n=2816, k=1024)).shape == "8944×2816×1024 bf16"
    copy = timed(
        "copy", input_dims="[[4,8],[4,8],[]]", input_types='["float","Scalar"]'
    )
    assert derived(copy).shape == "4×8 fp32"


def test_a_cast_names_its_source_and_its_target():
    types = '["float","c10::BFloat16"]'  # copy_(target, source)
    cast = timed("aten::copy_", input_dims="[[4,8],[4,8]]", input_types=types)
    assert derived(cast).shape == "4×8 bf16→fp32"
