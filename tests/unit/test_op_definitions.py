"""What each op infers and what it refuses. Shapes are the specification's, and messages those of `mlir-opt`."""

import pytest

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I1, I4, I8, I16, I32, I48, FloatType, ShapeType, tensor
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import spec_violation

F4, E8M0 = FloatType("f4E2M1FN"), FloatType("f8E8M0FNU")
_ = None


def t(*shape, of=F32):
    return Value(tensor(shape, of))


def sizes(*dims):
    type = ShapeType(len(dims))
    return Op(tosa.const_shape, (), [type], {"values": Elements.of(dims, type)}).result


def scalar(number, of=F32):
    type = tensor([1], of)
    return Op(tosa.const, (), [type], {"values": Elements.of([number], type)}).result


def f32(number):
    return NumberAttr.of(number, F32)


UNRANKED, ZERO, NO_SHIFT = Value(tensor(None, F32)), scalar(0), scalar(0, I8)
CONV = {"pad": (0, 0, 0, 0), "stride": (1, 1), "dilation": (1, 1), "acc_type": F32}
POOL = {"kernel": (3, 2), "stride": (2, 2), "pad": (1, 1, 0, 0)}
BLOCKS = {"block_size": "BLOCK_SIZE_32"}
RESCALE = {"scale32": True, "rounding_mode": "SINGLE_ROUND", "input_unsigned": False, "output_unsigned": False}


@pytest.mark.parametrize(
    ("kind", "operands", "props", "expected"),
    [
        (tosa.add, [t(1, _, _, 4), t(3, 1, 5, _)], {}, [(3, _, 5, 4)]),
        (tosa.add, [UNRANKED, t(1, 5)], {}, [None]),
        (tosa.select, [t(2, 1, 1, of=I1), t(1, 3, 1), t(1, 1, 4)], {}, [(2, 3, 4)]),
        (tosa.argmax, [t(2, 3, 4)], {"axis": 1}, [(2, 4)]),
        (tosa.reduce_sum, [t(2, _, 4)], {"axis": 1}, [(2, 1, 4)]),
        (tosa.concat, [t(_, 2), t(7, 3), t(_, 2)], {"axis": 1}, [(7, 7)]),
        (tosa.concat, [t(7, 2), UNRANKED], {"axis": 1}, [(7, _)]),
        (tosa.pad, [t(2, _, 4), sizes(1, 2, 3, 4, 0, 0), ZERO], {}, [(5, _, 4)]),
        (tosa.reshape, [t(4, 6), sizes(-1, 8)], {}, [(3, 8)]),
        (tosa.reshape, [t(_, 6), sizes(-1, 3)], {}, [(_, 3)]),
        (tosa.slice, [t(9, _, _), sizes(2, 1, 1), sizes(-1, -1, 4)], {}, [(7, _, 4)]),
        (tosa.tile, [t(2, _), sizes(3, 2)], {}, [(6, _)]),
        (tosa.transpose, [t(2, 3, _)], {"perms": (1, 2, 0)}, [(3, _, 2)]),
        (tosa.gather, [t(_, 9, 4), t(2, 3, of=I32)], {}, [(2, 3, 4)]),
        (tosa.row_gather, [t(2, 9, 4), t(2, 3, of=I32), scalar(2, I32)], {}, [(2, 6, 4)]),
        (tosa.scatter, [t(_, 9, _), t(2, 3, of=I32), t(2, 3, 4)], {}, [(2, 9, 4)]),
        (tosa.matmul, [t(5, 1, 2, 3), t(6, 3, 4), ZERO, ZERO], {}, [(5, 6, 2, 4)]),
        (tosa.matmul_t, [t(5, 2, 3), t(1, 4, 3), ZERO, ZERO], {}, [(5, 2, 4)]),
        (
            tosa.conv2d,
            [t(_, 10, 9, 3), t(8, 3, 2, 3), t(1), ZERO, ZERO],
            {**CONV, "pad": (1, 0, 2, 2), "stride": (2, 1), "dilation": (2, 3)},
            [(_, 4, 10, 8)],
        ),
        (
            tosa.conv2d,
            [t(1, 3, 3, 1, of=F16), t(2, 1, 1, 1, of=F16), t(2, of=F16), scalar(0, F16), scalar(0, F16)],
            {**CONV, "acc_type": BF16},
            [(1, 3, 3, 2)],
        ),
        (tosa.depthwise_conv2d, [t(1, 5, 6, 3), t(2, 4, 3, 2), t(6), ZERO, ZERO], CONV, [(1, 4, 3, 6)]),
        (
            tosa.transpose_conv2d,
            [t(1, 4, 5, 3), t(_, 3, 2, 3), t(8), ZERO, ZERO],
            {"out_pad": (-1, 0, 1, 1), "stride": (2, 3), "acc_type": F32},
            [(1, 8, 16, 8)],
        ),
        (tosa.max_pool2d, [t(2, 7, 8, 3)], POOL, [(2, 4, 4, 3)]),
        (
            tosa.resize,
            [t(1, 4, 3, 2), sizes(4, 2, 3, 1), sizes(-1, 0), sizes(1, 2)],
            {"mode": "BILINEAR"},
            [(1, 8, 9, 2)],
        ),
        (tosa.rfft2d, [t(3, 4, 8)], {}, [(3, 4, 5)] * 2),
        (tosa.cast_to_block_scaled, [t(_, 96)], BLOCKS, [(_, 96), (_, 3)]),
        (tosa.reshape_block_scaled, [t(2, 64, of=F4), t(2, 2, of=E8M0), sizes(4, 32)], BLOCKS, [(4, 32), (4, 1)]),
        (tosa.concat_shape, [sizes(1, 2), sizes(3)], {}, [(3,)]),
    ],
)
def test_inference(kind, operands, props, expected):
    assert kind.infer(operands, kind.props(**props)) == expected


@pytest.mark.parametrize(
    ("kind", "operands", "props", "result", "message"),
    [
        (tosa.add, [t(2)], {}, t(2), "expected 2 operands, but found 1"),
        (tosa.add, [t(2), t(3)], {}, t(2), "operands don't have broadcast-compatible shapes"),
        (tosa.add, [t(2), t(1, 2)], {}, t(1, 2), "operands don't have matching ranks"),
        (tosa.add, [t(2), t(2, of=F16)], {}, t(2), "requires the same element type for all operands and results"),
        (tosa.abs, [t(0)], {}, t(0), "operand #0 must be tosa-conformant tensor of number values"),
        (tosa.equal, [t(2), t(2)], {}, t(2), "result #0 must be tosa-conformant tensor of 1-bit"),
        (tosa.mul, [t(2), t(2), scalar(1, I8)], {}, t(2), "require shift to be 0 for float type"),
        (tosa.mul, [t(2, of=I32), t(2, of=I32), NO_SHIFT], {}, t(2, of=I8), "invalid data type size"),
        (tosa.negate, [t(2), scalar(1), ZERO], {}, t(2), "input1 zero point must be zero for non-int8"),
        (tosa.clamp, [t(2)], {"min_val": f32(2), "max_val": f32(1)}, t(2), "expected min_val <= max_val"),
        (tosa.clamp, [t(2)], {"min_val": f32(float("nan")), "max_val": f32(1)}, t(2), "should not be 'NaN'"),
        (tosa.reverse, [t(2)], {}, t(2), "requires attribute 'axis'"),
        (tosa.reverse, [t(2)], {"axis": f32(0)}, t(2), "attribute 'axis' failed to satisfy constraint: 32-bit"),
        (tosa.reduce_sum, [t(2)], {"axis": 1}, t(1), "expect input tensor rank (1) to be larger than reduce axis (1)"),
        (tosa.concat, [t(2, 3), t(2, 4)], {"axis": 0}, t(4, 3), "but got 4 vs 3 at index 1 on operands 0 and 1"),
        (tosa.pad, [t(2), sizes(1, 1), ZERO], {}, t(5), "expected 2 + 1 + 1 = 4, but got 5"),
        (tosa.reshape, [t(2, 3), sizes(7)], {}, t(7), "cannot reshape 6 elements into 7"),
        (tosa.reshape, [t(6), Value(ShapeType(1))], {}, t(6), "shape operand is not compile time resolvable"),
        (tosa.slice, [t(4), sizes(0, 0), sizes(2)], {}, t(2), "length of start is not equal to rank of input shape"),
        (tosa.transpose, [t(2, 3)], {"perms": (0, 0)}, t(2, 3), "expected valid permutation indices"),
        (tosa.transpose, [t(2, 3)], {"perms": (1, 0)}, t(2, 3), "dim 0 to match input dim 1 with value of 3"),
        (tosa.matmul, [t(1, 2, 3), t(1, 5, 4), ZERO, ZERO], {}, t(1, 2, 4), "channels of b to match size 3, got 5"),
        (tosa.max_pool2d, [t(1, 8, 8, 1)], POOL, t(1, 4, 4, 1), "divisible by stride_y, got (8 + 1 + 1 - 3) / 2"),
        (
            tosa.conv2d,
            [t(1, 4, 4, 1), t(1, 2, 2, 1), t(1), ZERO, ZERO],
            CONV,
            t(1, 3, 4, 1),
            "calculated output width did not match expected: calculated=3, expected=4",
        ),
        (
            tosa.rescale,
            [t(2, 3, of=I8), t(2, of=I32), t(3, of=I8), NO_SHIFT, NO_SHIFT],
            {**RESCALE, "per_channel": True},
            t(2, 3, of=I8),
            "expect shape of { 3 } for multiplier input, got { 2 }",
        ),
    ],
)
def test_refusal(kind, operands, props, result, message):
    with pytest.raises(FoldError) as raised:
        kind.verify_and_infer(operands, kind.props(**props), [result])
    assert message in raised.value.message


@pytest.mark.parametrize(
    ("kind", "good", "bad", "props", "result"),
    [
        (tosa.slice, [t(4), sizes(2), sizes(-1)], [t(4), sizes(1), sizes(-1)], {}, t(2)),
        (tosa.tile, [t(2), sizes(3)], [t(2), sizes(-1)], {}, t(6)),
        (tosa.identity, [t(2)], [t(2, of=F16)], {}, t(2)),
        (tosa.table, [t(2, of=I8), t(256, of=I8)], [t(2, of=I8), t(255, of=I8)], {}, t(2, of=I8)),
    ],
)
def test_what_only_the_specification_forbids_is_valid_but_meaningless(kind, good, bad, props, result):
    fine, doubtful = (Op(kind, operands, [result.type], kind.props(**props)) for operands in (good, bad))
    kind.verify_and_infer(doubtful.operands, doubtful.props, doubtful.results)
    assert spec_violation(fine) is None
    assert spec_violation(doubtful)


@pytest.mark.parametrize(
    ("element", "lengths"), [(I1, {2, 9}), (I4, {5, 9}), (I16, {18}), (I48, {54, 72}), (F4, {5, 9})]
)
def test_a_blob_has_a_length_that_its_type_allows(element, lengths):
    type = tensor([9], element)

    def accepted(length):
        return (
            spec_violation(Op(tosa.const, (), [type], {"values": Elements(type, Blob("w", Bytes(bytes(length))))}))
            is None
        )

    assert set(filter(accepted, range(80))) == lengths
