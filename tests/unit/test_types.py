"""What a type knows of itself."""

import pytest

from tosa_fold import syntax
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source


@pytest.mark.parametrize(
    ("text", "scales", "zero_points", "axis", "blocks"),
    [
        ("uniform<i8:f32, 0.5:-3>", [0.5], [-3], None, None),
        ("uniform<i8:f32:1, {0.5, 2.0:7}>", [0.5, 2.0], [0, 7], 1, None),
        ("uniform<i8:f32:{0:1}, {{0.5:1}, {0.25}}>", [0.5, 0.25], [1, 0], None, ((0, 1),)),
        ("any<i8>", [], [], None, None),
    ],
)
def test_a_quantized_type_has_its_parameters(text, scales, zero_points, axis, blocks):
    source = Source.of(TextInput(f'%0 = "a.b"() : () -> !quant.{text}', "<type>"))
    [op] = syntax.read(source).module.walk()
    assert (op.type.scales, op.type.zero_points, op.type.axis, op.type.blocks) == (scales, zero_points, axis, blocks)
