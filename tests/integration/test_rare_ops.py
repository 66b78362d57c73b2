"""Block-scaled ops, transforms and variables, from text to values. Each expected value is NumPy's or worked by hand."""

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, returned_constants, type_of, weights

import tosa_fold

BLOCKS_OF_32 = "block_size = #tosa.block_size<BLOCK_SIZE_32>"
DATA, SCALE = "f8E5M2", "f8E8M0FNU"


def several(program, kind, operands, results, attributes=BLOCKS_OF_32):
    """An op with a result for each shape and element type."""
    names = [program._name(type_of(*result)) for result in results]
    given, made = (", ".join(program.types[name] for name in values) for values in (operands, names))
    call = f'"tosa.{kind}"({", ".join(operands)}) <{{{attributes}}}>'
    program.lines.append(f"{', '.join(names)} = {call} : ({given}) -> ({made})")
    return names


def pair_types(*shape):
    return [(shape, DATA), ((*shape[:-1], shape[-1] // 32), SCALE)]


def scaled(program, *shape):
    """Small whole numbers and powers of two as constants, and the numbers that they stand for."""
    random = np.random.default_rng(sum(shape))
    data, exponents = random.integers(-4, 5, shape), random.integers(-2, 3, pair_types(*shape)[1][0])
    upper_bytes = (data.astype("<f2").view("<u2") >> 8).astype("u1")  # f8E5M2 is the upper half of an f16
    operands = program.const(upper_bytes, element=DATA), program.const((exponents + 127).astype("u1"), element=SCALE)
    return list(operands), data * 2.0 ** exponents.repeat(32, -1)


def folded(program, *results):
    return returned_constants(fold_to_fixpoint(program.text(*results), check=True, max_growth="inf"))


def unscaled(program, pair, shape):
    return folded(program, *several(program, "cast_from_block_scaled", pair, [(shape, "f32")]))[0]


def test_cast_from_block_scaled():
    program = Program()
    pair, numbers = scaled(program, 3, 64)
    assert (unscaled(program, pair, (3, 64)) == numbers).all()


def test_cast_to_block_scaled_takes_the_smallest_scale_that_fits():
    program, numbers = Program(), np.ones((3, 32), "<f4")
    numbers[:, 0] = 57344, 2 * 57344, 57344 / 1024  # the largest f8E5M2, times 2^0, 2^1 and 2^-10
    data, scales = folded(
        program, *several(program, "cast_to_block_scaled", [program.const(numbers)], pair_types(3, 32))
    )
    assert scales.tolist() == [[127], [128], [117]]
    assert (data.astype("<u2") << 8).view("<f2")[:, :2].tolist() == [[57344, 1], [57344, 0.5], [57344, 1024]]


def test_matmul_t_block_scaled():
    program = Program()
    (a, left), (b, right) = scaled(program, 2, 3, 64), scaled(program, 1, 5, 64)
    (product,) = folded(program, *several(program, "matmul_t_block_scaled", a + b, [((2, 3, 5), "f32")]))
    assert (product == left @ right.mT).all()


def test_conv2d_block_scaled():
    program, bias = Program(), np.array([1, 2, 3], "<f4")
    (image, pixels), (weight, filters) = scaled(program, 1, 3, 4, 32), scaled(program, 3, 2, 2, 32)
    geometry = [program.shape(1, 0, 0, 0), program.shape(1, 2), program.shape(1, 1)]
    operands = [*image, *weight, program.const(bias), *geometry]
    (result,) = folded(program, *several(program, "conv2d_block_scaled", operands, [((1, 3, 2, 3), "f32")]))
    patches = np.lib.stride_tricks.sliding_window_view(np.pad(pixels[0], [(1, 0), (0, 0), (0, 0)]), (2, 2), (0, 1))
    assert (result[0] == np.einsum("yxcij,oijc->yxo", patches[:, ::2], filters) + bias).all()


def test_reshape_block_scaled():
    program = Program()
    pair, numbers = scaled(program, 2, 64)
    pair = several(program, "reshape_block_scaled", [*pair, program.shape(4, 32)], pair_types(4, 32))
    assert (unscaled(program, pair, (4, 32)) == numbers.reshape(4, 32)).all()


def test_row_gather_block_scaled():
    program = Program()
    pair, numbers = scaled(program, 1, 5, 32)
    rows = [program.const(np.array([[3, 0]], "<i4")), program.literal("dense<2>", (1,), "i32")]
    pair = several(program, "row_gather_block_scaled", pair + rows, pair_types(1, 4, 32))
    assert (unscaled(program, pair, (1, 4, 32)) == numbers[:, [3, 4, 0, 1]]).all()


@pytest.mark.parametrize(
    "data, scales, complaint",
    [
        ((2, 48), (2, 1), "divisible by block_size"),
        ((2, 64), (2, 1), "last dimension"),
        ((2, 64), (3, 2), "compatible"),
    ],
)
def test_scales_that_do_not_fit_their_data(data, scales, complaint):
    program = Program()
    pair = [program.argument(data, DATA), program.argument(scales, SCALE)]
    with pytest.raises(tosa_fold.FoldError, match=complaint):
        unscaled(program, pair, data)


@pytest.mark.parametrize("inverse", [False, True])
def test_fft2d(inverse):
    program, real = Program(), weights(1, 2, 4)
    parts = [program.const(real), program.const(real**2)]
    results = several(program, "fft2d", parts, [((1, 2, 4), "f32")] * 2, f"inverse = {str(inverse).lower()}")
    down, across = (np.exp((2j if inverse else -2j) * np.pi * np.outer(range(n), range(n)) / n) for n in (2, 4))
    found = folded(program, *results)
    np.testing.assert_allclose(found[0] + 1j * found[1], down @ (real + 1j * real**2) @ across, rtol=1e-6)


def test_apply_scale():
    program = Program()
    operands = [program.const(np.array(numbers, dtype)) for numbers, dtype in [([3, -3], "<i4"), ([2**30] * 2, "<i4")]]
    operands.append(program.literal("dense<31>", (2,), "i8"))
    rounding = "rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>"
    assert folded(program, *several(program, "apply_scale", operands, [((2,), "i32")], rounding))[0].tolist() == [2, -1]


def test_check_follows_a_variable(monkeypatch):
    text = """tosa.variable @sum = dense<3> : tensor<2xi32>
    func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
      %old = tosa.variable_read @sum : tensor<2xi32>
      %new = tosa.add %old, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      tosa.variable_write @sum, %new : tensor<2xi32>
      %read = tosa.variable_read @sum : tensor<2xi32>
      return %read : tensor<2xi32>
    }"""
    tosa_fold.fold(text, check=True)
    with pytest.raises(tosa_fold.FoldError, match="a variable that has no value yet"):
        tosa_fold.fold(text.replace(" = dense<3>", ""), check=True)
    write = tosa_fold.syntax.write
    monkeypatch.setattr(tosa_fold.syntax, "write", lambda *given: ["".join(write(*given)).replace("<3>", "<4>")])
    with pytest.raises(tosa_fold.FoldError, match="is 311, but 310 in the export"):
        tosa_fold.fold(text, check=True)


def test_check_runs_the_reshapes_of_the_tensor_dialect():
    text = """func.func @main(%x: tensor<2x3xf32>) -> tensor<6xf32> {
      %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
      return %0 : tensor<6xf32>
    }"""
    data = np.arange(6, dtype="f4")
    tosa_fold.fold(text, target="tosa-1.0", check_inputs=[data.reshape(2, 3)], check_outputs=[data])
