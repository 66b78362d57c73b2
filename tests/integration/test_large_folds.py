"""Large results are computed a block at a time when they are written. They have to equal NumPy's, bit for bit."""

import itertools
import os
import re
import tracemalloc

import numpy as np
import pytest
from programs import ELEMENTS, Program, fold_to_fixpoint, returned_constants, transposed_weight, weights

import tosa_fold
from tosa_fold.evaluate.recipes import boxes
from tosa_fold.files import output, store
from tosa_fold.numerics import hexadecimal


def assert_folds_to(program, result, expected, **options):
    (found,) = returned_constants(fold_to_fixpoint(program.text(result), **options))
    assert found.shape == expected.shape and found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("resource", [False, True])
@pytest.mark.parametrize("element", [*ELEMENTS, "bf16", "f8E4M3FN", "f8E5M2", "f8E8M0FNU", "f4E2M1FN", "i48"])
def test_a_transpose_keeps_every_bit(element, resource):
    dtype = np.dtype(ELEMENTS.get(element, {"bf16": "<u2", "i48": "V6"}.get(element, "u1")))
    highest = {"i1": 2, "f4E2M1FN": 16}.get(element, 256)
    array = np.random.default_rng(0).integers(0, highest, (301, 7, 53 * dtype.itemsize), np.uint8).view(dtype)
    program = Program()
    result = program.transpose(program.const(array, resource, element), (2, 0, 1), (53, 301, 7), element)
    folded = fold_to_fixpoint(program.text(result), emit="llvm24")
    assert "tosa.transpose" not in folded and ("dense_resource" in folded) == resource
    assert array.transpose(2, 0, 1).tobytes().hex().upper() + '"' in folded


@pytest.mark.parametrize("perms", [*itertools.permutations(range(3))])
def test_layout_ops_in_a_chain(perms):
    array, program = weights(90, 70, 50), Program()
    turned = array.transpose(perms)
    expected = turned[3:40, 1:, ::-1][:, :, 2:9].reshape(37, -1).T
    value = program.transpose(program.const(array, resource=True), perms, turned.shape, "f32")
    value = program.op("reverse", [value], turned.shape, "f32", "axis = 2 : i32")
    size = (37, turned.shape[1] - 1, 7)
    value = program.op("slice", [value, program.shape(3, 1, 2), program.shape(*size)], size, "f32")
    value = program.op("reshape", [value, program.shape(37, -1)], expected.shape[::-1], "f32")
    assert_folds_to(program, program.transpose(value, (1, 0), expected.shape, "f32"), expected)


@pytest.mark.parametrize("other", [(2, 300, 400), (1, 300, 1), (2, 1, 400), (1, 1, 1), (1, 300, 400)])
def test_operands_broadcast_within_each_block(other):
    left, right, program = weights(2, 400, 300), weights(*other), Program()
    turned = program.transpose(program.const(left), (0, 2, 1), (2, 300, 400), "f32")
    result = program.op("sub", [program.const(right, resource=True), turned], (2, 300, 400), "f32")
    assert_folds_to(program, result, right - left.transpose(0, 2, 1))


def test_a_long_chain_neither_recurses_nor_repeats_work():
    array, program = weights(5000), Program()
    value = program.const(array)
    for _ in range(1500):
        value = program.op("maximum", [value, program.op("abs", [value], (5000,), "f32")], (5000,), "f32")
    assert_folds_to(program, value, abs(array))


def test_an_overflow_in_the_last_block_leaves_the_op():
    array, program = np.arange(300_000, dtype="<i4"), Program()
    array[-1] = 2**31 - 1
    result = program.op("add", [program.const(array), program.literal("dense<1>", (1,), "i32")], array.shape, "i32")
    assert "tosa.add" in fold_to_fixpoint(program.text(result))


def test_results_beyond_the_memory_budget_are_spilled(monkeypatch):
    monkeypatch.setattr(store, "_BUDGET", 1000)
    array, program = weights(300_000, dtype="<i4"), Program()
    value = program.const(array)
    doubled = program.op("add", [value, value], array.shape, "i32")
    assert_folds_to(program, program.op("add", [doubled, value], array.shape, "i32"), 3 * array)


def test_a_large_result_of_equal_elements_is_a_splat():
    program = Program()
    result = program.op(
        "greater", [program.const(weights(9000), True), program.literal("dense<-1.0e9>", (1,), "f32")], (9000,), "i1"
    )
    folded = fold_to_fixpoint(program.text(result))
    assert "dense<true> : tensor<9000xi1>" in folded and "dialect_resources" not in folded


def test_equal_weights_are_shared_and_nearly_equal_ones_are_not():
    array, program = weights(100, 90), Program()
    changed = array.copy()
    changed[50, 50] += 1
    turned = program.transpose(program.const(array.T, True), (1, 0), array.shape, "f32")
    folded = fold_to_fixpoint(program.text(program.const(array, True), turned, program.const(changed, True)))
    assert folded.count('"0x') == 2
    assert [each.tobytes() for each in returned_constants(folded)] == [array.tobytes()] * 2 + [changed.tobytes()]


def test_the_bytes_do_not_depend_on_the_threads(monkeypatch, tmp_path):
    monkeypatch.setattr(output, "_SHARED", 1 << 19)
    text = transposed_weight(900, 700)
    (tmp_path / "in.mlir").write_text(text)
    tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", threads=4)
    assert (tmp_path / "out.mlir").read_text() == tosa_fold.fold(text, threads=1) == tosa_fold.fold(text, threads=3)


@pytest.mark.parametrize(
    "resource, passes, home",
    [(True, None, "dense_resource"), (False, None, 'dense<"0x'), (True, "tosa-layerwise-constant-fold", 'dense<"0x')],
)
def test_data_keeps_its_home(resource, passes, home):
    assert f"values = {home}" in tosa_fold.fold(transposed_weight(11, 10, resource), passes=passes)
    assert "values = dense<[[" in tosa_fold.fold(transposed_weight(10, 10, resource), passes=passes)


def test_boxes_cover_any_range():
    numbers = np.arange(24).reshape(2, 3, 4)
    for start, stop in itertools.combinations(range(25), 2):
        parts = [numbers[tuple(slice(at, at + n) for at, n in box)].ravel() for box in boxes((2, 3, 4), start, stop)]
        assert np.concatenate(parts).tolist() == list(range(start, stop))


@pytest.mark.parametrize("repeats", [1, 100])
def test_hex_of_every_byte(repeats):
    raw = bytes(range(256)) * repeats
    assert bytes(hexadecimal.encode(raw)) == raw.hex().upper().encode()
    assert bytes(hexadecimal.decode(raw.hex().encode())) == bytes(hexadecimal.decode(raw.hex().upper().encode())) == raw
    pages = hexadecimal.canonical_pages(
        b"".join(b"0F" * repeats + bytes([code]) for code in range(256)), 2 * repeats + 1
    )
    assert bytes(code for code in range(256) if pages[code]) == b"0123456789ABCDEF"


def test_equal_blobs_are_one_whatever_their_shapes_and_functions():
    array, program, other = weights(20, 30), Program(), Program()
    changed = array + (np.arange(600) == 599).reshape(20, 30).astype("<f4")
    text = program.text(*[program.const(each, resource=True) for each in (array, array.reshape(600), changed)])
    other.blobs = dict(program.blobs)
    folded = fold_to_fixpoint(other.text(other.const(array, resource=True)).replace("@main", "@other") + text)
    assert re.findall(r"dense_resource<(\w+)>", folded) == ["w3", "w3", "w3", "w2"] and folded.count('"0x') == 2


@pytest.mark.parametrize("start, size", [((0, 0, 7), (2, 900, 3)), ((1, 5, 0), (1, 800, 1)), ((0, 3, 1), (2, 1, 99))])
def test_a_thin_slice_never_holds_its_whole_source(start, size, tmp_path):
    array, program = weights(2, 900, 1600), Program()
    operands = [program.const(array, resource=True), program.shape(*start), program.shape(*size)]
    window = tuple(slice(first, first + length) for first, length in zip(start, size))
    (path := tmp_path / "model.mlir").write_text(program.text(program.op("slice", operands, size, "f32")))
    tosa_fold.fold_file(path, os.devnull)  # what is loaded on first use does not count
    tracemalloc.start()
    tosa_fold.fold_file(path, path, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 2 and returned_constants(path.read_text())[0].tobytes() == array[window].tobytes()


@pytest.mark.parametrize("last", [0, 899, 900, -1])
def test_a_few_rows_of_a_large_table(last, monkeypatch):
    monkeypatch.setattr("tosa_fold.evaluate.compute.PORTION", 1000)
    table, indices, program = weights(2, 900, 40), np.array([[5, 899, 5], [7, 3, last]], "<i4"), Program()
    rows = program.op("gather", [program.const(table, resource=True), program.const(indices)], (2, 3, 40), "f32")
    if 0 <= last < 900:
        assert_folds_to(program, rows, np.stack([table[0, indices[0]], table[1, indices[1]]]))
    else:
        assert "tosa.gather" in fold_to_fixpoint(program.text(rows))


@pytest.mark.parametrize("axis", range(3))
def test_a_reduction_goes_a_few_rows_at_a_time(axis, monkeypatch):
    monkeypatch.setattr("tosa_fold.evaluate.compute.PORTION", 1000)
    array = weights(7, 11, 40, dtype="<i4")
    for kind, expected in ("reduce_sum", array.sum(axis, "<i4", keepdims=True)), ("argmax", array.argmax(axis)):
        program = Program()
        result = program.op(kind, [program.const(array)], expected.shape, "i32", f"axis = {axis} : i32")
        assert_folds_to(program, result, expected.astype("<i4"))
