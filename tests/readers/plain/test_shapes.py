import pytest

from rooflinedb.readers.plain.shapes import shapes_in


def sizes_in(cells):
    return [shape.sizes for shape in shapes_in(cells)]


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("1,024x1,024x4,096", [1024, 1024, 4096]),
        ("8,192 × 8,192 × 128", [8192, 8192, 128]),
        ("1.024x512", [1024, 512]),
        ("1\u202f024 x 16 384", [1024, 16384]),
        ("10,000,000", [10_000_000]),
        ("(8,192, 768)", [8192, 768]),
        ("128,256,512", [128, 256, 512]),
        ("128 256", [128, 256]),
        ("64x128,128x256", [64, 128, 128, 256]),
        ("[[128,256], [256,512]]", [128, 256, 256, 512]),
        ("large", []),
        ("1.5", []),
    ],
)
def test_sizes(text, sizes):
    assert sizes_in([text]) == [sizes]


def test_the_other_cells_settle_an_ambiguous_one():
    assert sizes_in(["16,384", "4,096", ""]) == [[16384], [4096], []]


def test_one_list_of_sizes_or_several():
    shapes = shapes_in(["512x8,192x512", "[[8,16], [16,32]]", "8, 16x32", "8x(16x32)"])
    assert [shape.is_one_list for shape in shapes] == [False, False, True, True]


def test_thousands_outside_brackets_leave_a_list_alone():
    assert sizes_in(["1,024x768", "[8,512,768]"]) == [[1024, 768], [8, 512, 768]]
    assert sizes_in(["(4,096)", "(16,384)"]) == [[4096], [16384]]
