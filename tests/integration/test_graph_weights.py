"""The layout and fast-math rules neither copy large weights nor widen narrow ones."""

import numpy as np
import pytest

import tosa_fold

ROWS, COLUMNS = 80, 64  # enough for a narrow weight to stay narrow
COUNTING = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS) % 101
PLAIN, FLIPPED = f"tensor<{ROWS}x{COLUMNS}xf32>", f"tensor<{COLUMNS}x{ROWS}xf32>"
WEIGHTS, VECTOR = f"tensor<1x{ROWS}x{COLUMNS}xf32>", f"tensor<1x1x{COLUMNS}xf32>"


def digits(array, dtype):
    return array.astype(dtype).tobytes().hex().upper()


def constant(name, data, type):
    return f'{name} = "tosa.const"() <{{values = {data} : {type}}}> : () -> {type}\n'


def dense(name, type):
    return constant(name, f'dense<"0x{digits(COUNTING, "f4")}">', type)


def narrow(name, type):
    stored = type.replace("f32", "i8")
    widening = f"{name} = tosa.cast %stored : ({stored}) -> {type}\n"
    return constant("%stored", f'dense<"0x{digits(COUNTING, "i1")}">', stored) + widening


def added_between_transposes(weights, also=None, also_type=PLAIN):
    names, types = ("%2", FLIPPED) if also is None else (f"%2, {also}", f"{FLIPPED}, {also_type}")
    return f"""func.func @main(%x: {FLIPPED}) -> ({types}) {{
      {weights}
      %0 = tosa.transpose %x {{perms = array<i32: 1, 0>}} : ({FLIPPED}) -> {PLAIN}
      %1 = tosa.add %0, %w : ({PLAIN}, {PLAIN}) -> {PLAIN}
      %2 = tosa.transpose %1 {{perms = array<i32: 1, 0>}} : ({PLAIN}) -> {FLIPPED}
      return {names} : {types}
    }}"""


def scaled_matmul(weights):
    row = f"tensor<1x1x{ROWS}xf32>"
    return f"""func.func @main(%x: {row}) -> ({VECTOR}, {WEIGHTS}) {{
      {weights}
      {constant("%zero", "dense<0.0>", "tensor<1xf32>")}
      {constant("%shift", "dense<0>", "tensor<1xi8>")}
      {constant("%two", "dense<2.0>", VECTOR)}
      %0 = tosa.matmul %x, %w, %zero, %zero : ({row}, {WEIGHTS}, tensor<1xf32>, tensor<1xf32>) -> {VECTOR}
      %1 = tosa.mul %0, %two, %shift : ({VECTOR}, {VECTOR}, tensor<1xi8>) -> {VECTOR}
      return %1, %other : {VECTOR}, {WEIGHTS}
    }}"""


def test_a_narrow_weight_is_transposed_in_its_own_type():
    folded = tosa_fold.fold(added_between_transposes(narrow("%w", PLAIN)))
    assert "tosa.transpose" not in folded
    assert f'"0x{digits(COUNTING.T, "i1")}"' in folded


@pytest.mark.parametrize(("max_growth", "copied"), [("1KiB", False), ("1MiB", True)])
def test_a_shared_weight_is_copied_only_within_the_limit(max_growth, copied):
    folded = tosa_fold.fold(added_between_transposes(dense("%w", PLAIN), also="%w"), max_growth=max_growth)
    assert (digits(COUNTING.T, "f4") in folded) == copied
    assert folded.count("tosa.transpose") == (0 if copied else 1)


def test_a_blob_that_another_constant_names_is_not_copied():
    weights = constant("%w", "dense_resource<w>", PLAIN) + constant("%alias", "dense_resource<w>", WEIGHTS)
    trailer = f'\n{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{digits(COUNTING, "f4")}" }} }} #-}}'
    folded = tosa_fold.fold(added_between_transposes(weights, "%alias", WEIGHTS) + trailer, max_growth="1KiB")
    assert folded.count('"0x04000000') == 1


def test_a_narrow_weight_takes_no_scale():
    text = scaled_matmul(narrow("%w", WEIGHTS) + constant("%other", "dense<0.0>", WEIGHTS))
    folded = tosa_fold.fold(text, fast_math=True)
    assert "tosa.mul" in folded
    assert f'"0x{digits(COUNTING, "i1")}"' in folded


@pytest.mark.parametrize(("max_growth", "copied"), [("1KiB", False), ("1MiB", True)])
def test_a_shared_weight_takes_a_scale_only_within_the_limit(max_growth, copied):
    text = scaled_matmul(dense("%w", WEIGHTS) + dense("%other", WEIGHTS))
    folded = tosa_fold.fold(text, fast_math=True, max_growth=max_growth)
    assert (digits(2 * COUNTING, "f4") in folded) == copied
    assert ("tosa.mul" in folded) != copied
