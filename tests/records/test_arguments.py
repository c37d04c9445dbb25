import pytest

from rooflinedb.records import Argument, Arguments

CONVOLUTION = Arguments.of(
    dims=[[8, 3, 32, 32], (16, 3, 3, 3), [], []],
    types=["c10::Half", "c10::Half", "", "ScalarList"],
    strides=[[3072, 1024, 32, 1], [27, 9, 3, 1], [], []],
    values=["", "", "", "[2, 2]"],
)


def test_the_text_is_compact_json():
    assert CONVOLUTION.input_dims == "[[8,3,32,32],[16,3,3,3],[],[]]"
    assert CONVOLUTION.concrete_inputs == '["","","","[2,2]"]'
    assert Arguments.of([], ["long int"]) == (None, '["longint"]', None, None)


def test_scalars_keep_their_positions():
    assert CONVOLUTION.at(1).strides == (27, 9, 3, 1)
    assert CONVOLUTION.at(1).precision == "fp16"
    assert CONVOLUTION.at(2) == CONVOLUTION.at(9) == Argument()
    assert CONVOLUTION.at(3) == Argument(dtype="ScalarList", value=[2, 2])


@pytest.mark.parametrize(
    ("text", "value"), [("False", False), ("1.", 1.0), ("-1", -1), ("tanh", "tanh")]
)
def test_concrete_inputs_have_their_types(text, value):
    assert Arguments.of(values=[text]).at(0).value == value


def test_a_list_of_tensors_is_one_argument():
    arguments = Arguments.of(dims=[[[2, 3], [4, 3]], []], values=["", "0"])
    assert arguments.at(0) == Argument(tensors=((2, 3), (4, 3)))
    assert (arguments.tensors, arguments.at(1).value) == (((2, 3), (4, 3)), 0)


@pytest.mark.parametrize("text", ["large", "[[4,8],[8", "[" * 5000])
def test_text_that_is_no_list_stays_as_it_is_and_has_no_shapes(text):
    arguments = Arguments.of(dims=text)
    assert (arguments.input_dims, arguments.tensors, arguments.all) == (text, (), ())
