"""In a quantized model, no change of layout makes a reshape a copy or moves an op onto the batch."""

import pytest
from programs import Program, fold_to_fixpoint

ROWS, BATCH, IMAGE = (1, 6, 4), (6, 1, 1, 4), (1, 1, 6, 4)


class Model(Program):
    """Of i8 with a rescale, or else of f32."""

    def __init__(self, is_quantized):
        super().__init__()
        self.element = "i8" if is_quantized else "f32"

    def reshape(self, value, shape):
        return self.op("reshape", [value, self.shape(*shape)], shape, self.element)

    def elementwise(self, value, shape):
        if self.element == "f32":
            return self.op("exp", [value], shape, "f32")
        scale = [self.literal(f"dense<{number}>", (1,), type) for number, type in ((1 << 30, "i32"), (32, "i8"))]
        zero = self.literal("dense<0>", (1,), "i8")
        flags = "input_unsigned = false, output_unsigned = false, per_channel = false, scale32 = true"
        return self.op("rescale", [value, *scale, zero, zero], shape, "i8", f"{flags}, rounding_mode = SINGLE_ROUND")

    def cut(self, value, shape):
        """An op that no reshape moves across."""
        size = (*shape[:-1], 1)
        return self.op("slice", [value, self.shape(*[0] * len(shape)), self.shape(*size)], size, self.element)

    def reshapes(self, *results):
        return fold_to_fixpoint(self.text(*results)).count("tosa.reshape")


@pytest.mark.parametrize(
    "is_quantized, outer, inner, left", [(True, BATCH, ROWS, 2), (True, ROWS, BATCH, 0), (False, BATCH, ROWS, 0)]
)
def test_ops_leave_the_batch_and_do_not_enter_it(is_quantized, outer, inner, left):
    model = Model(is_quantized)
    value = model.elementwise(model.reshape(model.argument(outer, model.element), inner), inner)
    assert model.reshapes(model.reshape(value, outer)) == left


@pytest.mark.parametrize("is_quantized, left", [(True, 2), (False, 1)])
def test_a_reshape_keeps_its_input_to_itself(is_quantized, left):
    model = Model(is_quantized)
    rows = model.reshape(model.argument(IMAGE, model.element), ROWS)
    assert model.reshapes(model.reshape(model.elementwise(rows, ROWS), IMAGE), model.cut(rows, ROWS)) == left


@pytest.mark.parametrize("is_quantized, users", [(True, 1), (False, 2)])
def test_reshapes_in_a_row_stay_so_if_the_first_has_other_users(is_quantized, users):
    model = Model(is_quantized)
    rows = model.reshape(model.argument(IMAGE, model.element), ROWS)
    folded = fold_to_fixpoint(model.text(model.reshape(rows, (24,)), model.cut(rows, ROWS)))
    assert folded.count("tosa.reshape %arg0") == users


def test_a_concat_stays_off_the_batch():
    model = Model(is_quantized=True)
    halves = [model.argument((1, 3, 2, 2), "i8") for _ in range(2)]
    both = model.op("concat", halves, (1, 6, 2, 2), "i8", "axis = 1 : i32")
    assert model.reshapes(model.reshape(both, (2, 3, 2, 2))) == 1


@pytest.mark.parametrize("is_quantized, axis", [(True, 1), (False, 3)])
def test_a_maximum_stays_off_the_last_axis(is_quantized, axis):
    model, planes = Model(is_quantized), (1, 8, 4, 4)
    value = model.transpose(model.argument((1, 4, 4, 8), model.element), (0, 3, 1, 2), planes, model.element)
    most = model.op("reduce_max", [model.elementwise(value, planes)], (1, 1, 4, 4), model.element, "axis = 1 : i32")
    assert f"{{axis = {axis} : i32}}" in fold_to_fixpoint(model.text(most))
