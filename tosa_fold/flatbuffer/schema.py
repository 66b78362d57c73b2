"""The facts of the format: its tables, its numbers for ops and types, and its versions."""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.ir.graph import Kind
from tosa_fold.ir.types import BF16, F16, F32, I1, I4, I8, I16, I32, I48, I64, FloatType, Mxint8Type, Type
from tosa_fold.ops import DEFINITIONS

# A field is a number, given by its letter in `struct`, or else the offset of a string, a vector or another table.
BOOL, BYTE, INT, UINT, ULONG, OFFSET = "?", "B", "i", "I", "Q", "offset"


class Layout(dict[str, tuple[int, str]]):
    """The fields of a kind of table, each with its slot and what it holds."""

    def __init__(self, **fields: str) -> None:
        super().__init__({name: (slot, holds) for slot, (name, holds) in enumerate(fields.items())})


GRAPH = Layout(version=OFFSET, regions=OFFSET, release=OFFSET, compatibility=OFFSET)
VERSION = Layout(major=INT, minor=INT, patch=INT, draft=BOOL)
RELEASE = Layout(year=INT, month=INT, micro=INT, modifier=OFFSET)
COMPATIBILITY = Layout(oldest_reader=OFFSET, features=ULONG)
REGION = Layout(name=OFFSET, blocks=OFFSET)
BLOCK = Layout(name=OFFSET, operators=OFFSET, tensors=OFFSET, inputs=OFFSET, outputs=OFFSET, shapes=OFFSET)
OPERATOR = Layout(op=UINT, attribute_type=BYTE, attribute=OFFSET, inputs=OFFSET, outputs=OFFSET, location=OFFSET)
LOCATION = Layout(text=OFFSET)
NO_FIELDS = Layout()
SHAPE = Layout(name=OFFSET, rank=UINT, data=OFFSET)
TENSOR = Layout(
    name=OFFSET, shape=OFFSET, type=UINT, data=OFFSET, variable=BOOL, is_unranked=BOOL, variable_name=OFFSET,
    offset=ULONG, size=ULONG,  # of data that lies behind the flatbuffer
    scale_type=UINT, scale_data=OFFSET, block_shape=UINT, scale_offset=ULONG, scale_size=ULONG,
)  # fmt: skip

# In the order of their numbers, which start at 1. The table of an op's attributes has the same number.
_OPS = """
    argmax avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul max_pool2d rfft2d transpose_conv2d clamp erf sigmoid
    tanh add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor intdiv logical_and logical_left_shift
    logical_right_shift logical_or logical_xor maximum minimum mul pow sub table abs bitwise_not ceil clz cos exp floor
    log logical_not negate reciprocal rsqrt sin select equal greater greater_equal reduce_all reduce_any reduce_max
    reduce_min reduce_product reduce_sum concat pad reshape reverse slice tile transpose gather scatter resize cast
    rescale const identity custom cond_if while_loop variable variable_write variable_read const_shape
    matmul_t_block_scaled cast_from_block_scaled cast_to_block_scaled dim concat_shape add_shape sub_shape mul_shape
    slice_shape exp2_shape log2_ceil_shape log2_floor_shape max_shape min_shape mod_shape div_ceil_shape div_floor_shape
    assert_equal_shape conv2d_block_scaled max_pool2d_adaptive avg_pool2d_adaptive reshape_block_scaled
    row_gather_block_scaled row_gather matmul_t argmin
"""
OPS = {number: DEFINITIONS[f"tosa.{name}"] for number, name in enumerate(_OPS.split(), 1)}
TYPES: dict[int, Type] = {
    **dict(enumerate([I1, I4, I8, I16, I32, I48, F32, F16, BF16], 1)),
    **dict(enumerate(map(FloatType, ["f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN", "f8E8M0FNU"]), 11)),
    17: I64,
    18: Mxint8Type("mxi8"),
}
SCALE_TYPE, BLOCK_SHAPE = 16, 32  # of all block-scaled tensors
SCALED_TYPES = (11, 12, 13, 14, 15, 18)
OP_NUMBERS: dict[Kind, int] = {kind: number for number, kind in OPS.items()}
TYPE_NUMBERS = {type: number for number, type in TYPES.items()} | {Mxint8Type("!tosa.mxint8"): 18}
LAST_OP_OF_1_0, LAST_TYPE_OF_1_0 = 75, 12

# Releases of Arm's tools. The second brought the last ops, and the features, which a reader must not overlook.
FIRST_RELEASE, LAST_RELEASE = (2026, 5), (2026, 11)
LAST_OP_OF_FIRST_RELEASE = 98
BLOCK_SCALED_TYPES, UNSIGNED_CASTS = 1 << 1, 1 << 2

MAIN = "main"  # the region that is the model
NAME_ATTRIBUTE, VERSION_ATTRIBUTE = "tosa.tensor_name", "tosa.fbs_version"  # where MLIR keeps these


class Version(NamedTuple):
    """A version of TOSA. A draft sorts before its release."""

    major: int
    minor: int
    patch: int
    is_final: bool

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}{'' if self.is_final else 'd'}"


TOSA_1_0, TOSA_1_1_DRAFT = Version(1, 0, 0, True), Version(1, 1, 0, False)
