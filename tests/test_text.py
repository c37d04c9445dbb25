from hypothesis import given
from hypothesis import strategies as st

from rooflinedb import text


def test_cleaning_removes_what_steers_a_terminal():
    assert text.clean(" \x1b[31mred\x1b[0m\x00\nnext\u202e ") == "red next"
    assert text.clean("Noe\u0308") == "Noë"


@given(st.text(st.characters()))
def test_any_cleaned_text_can_be_stored(anything):
    assert b"\x00" not in text.clean(anything).encode()


def test_shortening_never_splits_a_number():
    assert text.shorten("16×5185×5185×5185×5185 bf16", 14) == "16×5185×…f16"


def test_shortening_keeps_template_arguments_before_parameters():
    assert (
        text.shorten("void scan<float, 256>(float*, float*, int)", 20)
        == "scan<float, 256>"
    )


def test_shortening_keeps_the_words_that_name_a_pytorch_op():
    flash = "aten::_scaled_dot_product_flash_attention"
    assert text.shorten(flash, 22) == "aten::…flash_attention"
    assert text.shorten(f"{flash}_backward", 22) == "…flash_attention_bwd"
    assert text.shorten("aten::convolution_backward", 22) == "convolution_backward"
