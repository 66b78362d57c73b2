"""What exporters write beside plain TOSA, and what Arm's serializer and reference model need of a target's output."""

import re
from pathlib import Path

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, returned_constants, type_of
from random_program import NUMPY_TYPES
from running import computed, one_op

import tosa_fold
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.types import I32
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.pipeline import FULL_JOB, FullJob
from tosa_fold.rewrite.rule import sweep
from tosa_fold.target.table import TABLE

ABS = "(%x: tensor<2xf32>) -> tensor<2xf32> { %r = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32> return %r : tensor<2xf32> }"  # noqa: E501
CONV = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, acc_type = "
RANDOM = np.random.default_rng(0)


def whole_range(shape, element):
    limits = np.iinfo(NUMPY_TYPES[element])
    return RANDOM.integers(limits.min, limits.max, shape, NUMPY_TYPES[element], endpoint=True)


def matmul(kind, b, element, result):
    program = Program()
    zero, shape = program.literal("dense<0>" if "i" in element else "dense<0.0>", [1], element), (1, 4, 4)
    right = program.argument(shape, element) if b is None else program.const(b)
    return program.text(program.op(kind, [program.argument(shape, element), right, zero, zero], shape, result))


@pytest.mark.parametrize("kind", ["matmul", "matmul_t"])
@pytest.mark.parametrize(("element", "result"), [("i8", "i8"), ("i8", "i16"), ("i16", "i16"), ("i16", "i32")])
def test_a_narrow_matmul_keeps_the_low_bits(kind, element, result):
    a, b = whole_range((1, 4, 4), element), whole_range((1, 4, 4), "i8").astype(NUMPY_TYPES[element])
    expected = (a.astype("i8") @ (b if kind == "matmul" else b.mT)).astype(NUMPY_TYPES[result])
    text = matmul(kind, b, element, result)
    np.testing.assert_array_equal(computed(text, [a], result, target="tosa-1.0+int16"), expected)


@pytest.mark.parametrize(
    ("element", "accumulator", "result", "depth", "through_i48"),
    [("i8", "i32", "i8", 600, False), ("i16", "i48", "i32", 600, True), ("i16", "i48", "i32", 5000, False)],
)
def test_a_narrow_convolution_keeps_the_low_bits(element, accumulator, result, depth, through_i48):
    x, weight, bias = whole_range((1, 1, 1, depth), element), whole_range((2, 1, 1, depth), "i8"), whole_range(2, "i8")
    program = Program()
    operands = [
        program.argument(x.shape, element),
        program.const(weight),
        program.const(bias.astype(NUMPY_TYPES[result])),
    ]
    operands += [program.literal("dense<0>", [1], type) for type in (element, "i8")]
    text = program.text(program.op("conv2d", operands, (1, 1, 1, 2), result, CONV + accumulator))
    assert ("xi48>" in tosa_fold.fold(text, target="tosa-1.0+int16")) == through_i48
    expected = (x.astype("i8") @ weight.reshape(2, -1).T + bias).astype(NUMPY_TYPES[result])
    np.testing.assert_array_equal(computed(text, [x], result, target="tosa-1.0+int16"), expected)


@pytest.mark.parametrize("target", ["tosa-1.0", "tosa-1.0+int16"])
@pytest.mark.parametrize("result", ["i16", "i32"])
def test_a_sum_of_i16_that_overflows_wraps(target, result):
    a, b = whole_range((1, 4, 4), "i16"), whole_range((1, 4, 4), "i16")
    a[0, 0] = b[0, :, 0] = -32768
    text = matmul("matmul", None, "i16", result)
    expected = (a.astype("i8") @ b).astype(NUMPY_TYPES[result])
    np.testing.assert_array_equal(computed(text, [b, a], result, target=target), expected)


def test_an_unsigned_matmul_has_no_zero_point_in_its_result():
    a, b = (whole_range((1, 4, 4), "i8").view("u1") for _ in range(2))
    found = computed(matmul("matmul", None, "ui8", "ui8"), [b, a], "i8", target="tosa-1.0")
    np.testing.assert_array_equal(found.view("u1"), (a.astype("i8") @ b).astype("u1"))


@pytest.mark.parametrize("element", ["i8", "ui8"])
def test_an_unsigned_bias_has_no_zero_point(element):
    x, program = whole_range((1, 1, 1, 3), "i8"), Program()
    operands = [program.argument(x.shape, element), program.literal("dense<3>", (2, 1, 1, 3), element)]
    operands += [program.literal("dense<200>", [2], "ui8"), *[program.literal("dense<0>", [1], element)] * 2]
    text = program.text(program.op("conv2d", operands, (1, 1, 1, 2), "ui8", CONV + "i32"))
    assert computed(text, [x], "i8", target="tosa-1.0").view("u1").ravel()[0] == (3 * int(x.sum()) + 200) % 256


def test_a_wide_product_of_ui16_does_not_wrap_at_32_bits():
    program, x = Program(), np.array([65535], "u2")
    operands = [*[program.argument([1], "ui16")] * 2, program.literal("dense<0>", [1], "i8")]
    assert computed(program.text(program.op("mul", operands, [1], "i64")), [x], "i64", target="iree") == 65535**2


def test_the_check_passes_a_narrowed_division_although_it_draws_zeros():
    values = np.ones(64, "i8")
    text = one_op("intdiv", [values] * 2, ["i64"] * 2, [64], "i64")
    assert "i64" not in tosa_fold.fold(text, target="tosa-1.0", narrow_i64=True, check=True)


def test_a_matmul_of_f8_sums_in_f16_where_f32_is_lacking():
    text = tosa_fold.fold(matmul("matmul", None, "f8E5M2", "f8E5M2"), target="tosa-1.0+fp8e5m2", check=True)
    assert re.search(r"tosa.matmul .*xf16>\n.*tosa.cast", text)


def test_a_slice_of_the_tensor_dialect_gets_its_size_from_the_input_shape():
    text = """func.func @main(%x: tensor<?x4xf32>) -> tensor<?x2xf32> {
      %first = arith.constant 0 : index
      %rows = tensor.dim %x, %first : tensor<?x4xf32>
      %r = tensor.extract_slice %x[0, 1] [%rows, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>
      return %r : tensor<?x2xf32>
    }"""
    x = np.arange(12, dtype="f4").reshape(3, 4)
    fixed = tosa_fold.fold(text, target="tosa-1.0", input_shapes={"arg0": x.shape})
    np.testing.assert_array_equal(computed(fixed, [x], "f32"), x[:, 1:3])


def test_only_a_float_matmul_is_said_to_round(tmp_path):
    for element, notes in ("bf16", 1), ("i8", 0):
        (source := tmp_path / "in.mlir").write_text(matmul("matmul", None, element, element))
        assert len(tosa_fold.fold_file(source, tmp_path / "out.mlir", target="tosa-1.0+bf16").changes) == notes


@pytest.mark.parametrize("target", ["tosa-1.0", "iree"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_mask_is_expanded_by_adding_false(target, order):
    program, mask = Program(), np.array([[True, False, True]])
    operands = [program.argument(mask.shape, "i1"), program.literal("dense<false>", (2, 3), "i1")]
    text = program.text(program.op("add", operands[::order], (2, 3), "i1"))
    np.testing.assert_array_equal(computed(text, [mask], "i1", target=target), mask.repeat(2, 0))
    with pytest.raises(tosa_fold.FoldError, match=r"tosa\.add"):
        tosa_fold.fold(text.replace("false", "true"), target=target)


@pytest.mark.parametrize(("count", "max_growth"), [(65, 0), (5000, 0), (5000, "1KiB"), (300_007, "1MiB")])
def test_a_long_argmax_does_not_swell(count, max_growth):
    values = np.zeros(count, "i4")
    values[-2:] = 7
    text = one_op("argmax", [values], ["i32"], (), "i32", "axis = 0 : i32")
    assert len(tosa_fold.fold(text, target="tosa-1.0", max_growth=max_growth)) < 15_000
    assert computed(text, [values], "i32", target="tosa-1.0", max_growth=max_growth) == count - 2


def test_a_rule_that_undoes_a_legalization_cannot_keep_the_job_from_ending(monkeypatch):
    @sweep()
    def undo(function, rewriter):
        for op in function.walk():
            if op.kind is tosa.minimum:
                build = rewriter.builder(op)
                value = build(tosa.clamp, op.input1.op.input1, min_val=low, max_val=high)
                rewriter.insert(build, op)
                rewriter.replace(op, [value])

    low, high = (NumberAttr.of(bound, I32) for bound in (1, 5))
    monkeypatch.setattr("tosa_fold.pipeline.FULL_JOB", [*FULL_JOB, undo])
    values = np.arange(8, dtype="i4")
    text = one_op("clamp", [values], ["i32"], [8], "i32", "min_val = 1 : i32, max_val = 5 : i32")
    assert undo in FullJob().enabled
    np.testing.assert_array_equal(computed(text, [values], "i32", target="tosa-1.0"), values.clip(1, 5))


def test_a_legalization_serves_the_version_of_the_output():
    values = np.array([3, 1, 2], "f4")
    text = one_op("argmin", [values], ["f32"], (), "i32", "axis = 0 : i32")
    assert computed(text, [values], "i32", target="iree", emit="llvm22") == 1


TENSOR_OPS = [  # on a 4x6x5 tensor %x: the ops, of which the last makes %r, its shape, and what they compute
    (
        "%s = tensor.expand_shape %x [[0], [1, 2], [3]] output_shape [4, 2, 3, 5] : X into tensor<4x2x3x5xE>\n"
        "%r = tensor.collapse_shape %s [[0, 1], [2, 3]] : tensor<4x2x3x5xE> into R",
        lambda x: x.reshape(8, 15),
    ),
    ('%r = "tensor.collapse_shape"(%x) <{reassociation = [[0, 1, 2]]}> : (X) -> R', lambda x: x.ravel()),
    ("%r = tensor.extract_slice %x[1, 2, 0] [2, 1, 5] [1, 1, 1] : X to R", lambda x: x[1:3, 2]),
    ("%r = tensor.extract_slice %x[1, 0, 1] [2, 2, 2] [2, 5, 3] : X to R", lambda x: x[1::2, ::5, 1::3]),
    (
        "%two = arith.constant 2 : index\n%r = tensor.extract_slice %x[0, %two, 0] [4, 2, 3] [1, %two, 2] : X to R",
        lambda x: x[:, 2::2, ::2],
    ),
    (
        '%r = "tensor.extract_slice"(%x) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = '
        "array<i64: 3, 1, 4>, static_sizes = array<i64: 1, 3, 1>, static_strides = array<i64: 1, 2, 1>}> : (X) -> R",
        lambda x: x[3, 1::2, 4],
    ),
]


@pytest.mark.parametrize("element", ["f32", "ui8"])
@pytest.mark.parametrize(("body", "function"), TENSOR_OPS)
def test_reshapes_and_slices_of_the_tensor_dialect(body, function, element):
    x = np.arange(120).reshape(4, 6, 5).astype(NUMPY_TYPES[element])
    expected = function(x)
    text = f"!x = {type_of(x.shape, element)}\nfunc.func @main(%x: X) -> R {{\n{body}\nreturn %r : R\n}}"
    for name, type in ("X", "!x"), ("R", type_of(expected.shape, element)), ("E", element):
        text = text.replace(name, type)
    np.testing.assert_array_equal(computed(text, [x], element, target="tosa-1.0"), expected)


def test_a_reshape_with_an_open_batch_takes_the_size_of_the_input():
    text = """func.func @main(%x: tensor<?x2x3xf32>) -> tensor<?x6xf32> {
      %a = tosa.abs %x : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
      %r = tensor.collapse_shape %a [[0], [1, 2]] : tensor<?x2x3xf32> into tensor<?x6xf32>
      return %r : tensor<?x6xf32>
    }"""
    with pytest.raises(tosa_fold.FoldError, match="--input-shape"):
        tosa_fold.fold(text, target="tosa-1.0")
    assert "-> tensor<5x6xf32> {" in tosa_fold.fold(text, target="tosa-1.0", input_shapes={"arg0": [5, 2, 3]})


def returning(values, shape, element="f32"):
    program = Program()
    return program.text(program.literal(values, shape, element))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("sparse<[[0, 2], [1, 0]], [1.5, -2.0]>", [[0, 0, 1.5], [-2, 0, 0]]),
        ("sparse<[[0, 1], [1, 1]], 3.0>", [[0, 3, 0], [0, 3, 0]]),
        ("sparse<>", [[0, 0, 0], [0, 0, 0]]),
    ],
)
def test_a_sparse_constant_is_written_out(values, expected):
    (found,) = returned_constants(fold_to_fixpoint(returning(values, (2, 3)), target="tosa-1.0"))
    np.testing.assert_array_equal(found, expected)


def test_a_sparse_constant_swells_only_as_far_as_the_user_allows():
    text = returning("sparse<[[7]], [1.0]>", [1000])
    with pytest.raises(tosa_fold.FoldError, match="--max-growth=4KiB"):
        tosa_fold.fold(text, target="tosa-1.0", max_growth="1KiB")
    assert "sparse" not in tosa_fold.fold(text, target="tosa-1.0", max_growth="4KiB")


def with_blob(text, digits):
    return f'{text}{{-# dialect_resources: {{ builtin: {{ w: "0x08000000{digits}" }} }} #-}}'


@pytest.mark.parametrize(
    ("element", "digits", "written"),
    [("i1", "05", "dense<[true, false, true]>"), ("i4", "010F02", "dense<[1, -1, 2]>"), ("i8", "010203", "resource")],
)
def test_data_that_the_serializer_would_misread_is_inline(element, digits, written):
    text = with_blob(returning("dense_resource<w>", [3], element), digits)
    assert written in tosa_fold.fold(text, target="tosa-1.0+int4")


def test_weights_beyond_int4_are_i8():
    program, x = Program(), np.array([[[[3, -5] * 100]]], "i1")
    operands = [program.argument(x.shape, "i8"), program.literal(f"dense<{[[[[-8, 7] * 100]]]}>", x.shape, "i4")]
    operands += [program.literal("dense<0>", [1], type) for type in ("i32", "i8", "i4")]
    text = program.text(program.op("conv2d", operands, (1, 1, 1, 1), "i32", CONV + "i32"))
    assert "xi4>" not in tosa_fold.fold(text, target="tosa-1.0+int4")
    assert "xi4>" in tosa_fold.fold(text.replace("-8", "-7"), target="tosa-1.0+int4")
    assert computed(text, [x], "i32", target="tosa-1.0+int4").item() == -5900


def test_a_zero_point_is_inline():
    program = Program()
    zero = program.const(np.array([3], "i1"), resource=True)
    text = program.text(program.op("negate", [program.argument([2], "i8"), zero, zero], [2], "i8"))
    assert "dense<3>" in tosa_fold.fold(text, target="tosa-1.0")


def test_variables_start_inline_and_are_used_outside_regions():
    text = """!t = tensor<2xi8>
    tosa.variable @unused = dense<1> : !t
    tosa.variable @state = dense_resource<w> : !t
    func.func @main(%c: tensor<i1>, %x: !t) -> !t {
      "tosa.cond_if"(%c) ({ tosa.variable_write @state, %x : !t  tosa.yield }, { tosa.yield }) : (tensor<i1>) -> ()
      return %x : !t
    }"""
    output = fold_to_fixpoint(with_blob(text, "0102"), target="tosa-1.0+var+cf")
    assert re.findall(r"tosa.variable (.*) :", output) == ["@state = dense<[1, 2]>"]
    assert re.findall(r"(?m)^    %\S+ = (\S+)", output) == ["tosa.cond_if", "tosa.variable_read", "tosa.identity"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"func.func @a{ABS}\nfunc.func @b{ABS}", "2:1: error: 'func.func' op is a second function"),
        (f"module {{ module {{ func.func @a{ABS} }} }}", "inside another module"),
        (returning("dense<[-8, 1]>", [2], "i4"), "int4 ends at -7"),
        (returning("dense_resource<__elided__>", [2]), "elided"),
        (with_blob(returning("dense_resource<w>", [1], "i48"), "01" * 8), "padded i48"),
        (f"func.func @a{ABS}".replace("tosa.abs %x", '"tosa.absolute"(%x)'), "no version of TOSA"),
    ],
)
def test_what_the_serializer_cannot_write_is_refused(text, cause):
    with pytest.raises(tosa_fold.FoldError, match=cause):
        tosa_fold.fold(text, target="tosa-1.0+int16+int4")


def test_a_nested_function_goes():
    assert "@b" not in tosa_fold.fold(f"func.func @a{ABS}\nfunc.func nested @b{ABS}", target="tosa-1.0")


@pytest.mark.parametrize("target", ["tosa-1.0", "iree"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("module {}", "no public function"),
        (f"func.func private @a{ABS}", "no public function"),
        (f"func.func @a{ABS}".replace("tosa.abs %x", '"torch.aten.abs"(%x)'), "still in the 'torch' dialect"),
    ],
)
def test_an_input_with_nothing_to_run_is_refused(text, cause, target):
    with pytest.raises(tosa_fold.FoldError, match=cause):
        tosa_fold.fold(text, target=target)


@pytest.mark.parametrize("type", ["f32", "tensor<?xf32>", "tensor<0xf32>", "tensor<2xf64>"])
def test_the_validator_checks_the_signature_unless_told_not_to(type):
    text = f"func.func @a{ABS}".replace("(%x", f"(%unused: {type}, %x", 1)
    tosa_fold.fold(text, passes="tosa-validate{validate-function-signature=false}")
    with pytest.raises(tosa_fold.FoldError, match=r"'func\.func' op"):
        tosa_fold.fold(text, passes="tosa-validate")


def test_every_op_is_in_the_table():
    """The validator passes an op that the table lacks, as Arm's passes these two. `--target` has a check for each."""
    listed = {f"tosa.{name}" for head in re.findall(r"(?m)^\w[\w ]*", TABLE) for name in head.split()}
    declared = {name for name in DEFINITIONS if name.startswith("tosa.")}
    assert declared ^ listed == {"tosa.apply_scale", "tosa.reshape_block_scaled"}


def test_a_refusal_has_short_lines():
    text = (Path(__file__).parents[2] / "docs/examples/convnet.mlir").read_text()
    with pytest.raises(tosa_fold.FoldError) as caught:
        tosa_fold.fold(text, target="tosa-1.1+INT+int16+int4+doubleround+inexactround+variable+controlflow+dynamic")
    assert max(len(line) for line in str(caught.value).splitlines()) <= 120
