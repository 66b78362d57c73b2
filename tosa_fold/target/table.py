"""The element types that each TOSA op takes, and what a target needs for them.

A head names ops and, after a colon, the operands, attributes and results that the columns stand for. `a=b` is a column
for two that must agree. Without a colon there is one column, for all of the op's tensors.

A row starts with what it needs: the profile `int`, `fp` or `any`, and then whatever else, each after a `+`. A type of
`TYPE_NEEDS` needs its extension in place of the profile, unless the row waives it with `-`. In a column, `|` parts the
types that may stand there, and `=` is the type of the first column.
"""

from __future__ import annotations

PROFILES = ("pro_int", "pro_fp")
# Each with the profile that it extends, if it is only one, and the version that brought it, if that is not 1.0.
EXTENSIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["int16", "int4", "doubleround", "inexactround"], ("pro_int",)),
    **dict.fromkeys(["bf16", "fp8e4m3", "fp8e5m2", "fft"], ("pro_fp",)),
    **dict.fromkeys(["variable", "controlflow", "dynamic"], ()),
    **dict.fromkeys(["int64", "shape"], ("1.1",)),
    **dict.fromkeys(["mxfp", "mxfp_conv", "mx_common", "mx_int8", "mx_fp4e2m1"], ("pro_fp", "1.1")),
    **dict.fromkeys(["mx_fp6e2m3", "mx_fp6e3m2", "mx_fp8e4m3", "mx_fp8e5m2"], ("pro_fp", "1.1")),
}

# A block-scaled type goes by the name of its extension.
BLOCK_SCALED = {
    "f8E4M3FN": "mx_fp8e4m3", "f8E5M2": "mx_fp8e5m2", "f6E2M3FN": "mx_fp6e2m3", "f6E3M2FN": "mx_fp6e3m2",
    "f4E2M1FN": "mx_fp4e2m1", "mxint8": "mx_int8",
}  # fmt: skip
TYPE_NEEDS = {
    "i4": ["int4"], "i48": ["int16"], "i64": ["int64", "1.1"],
    "bf16": ["bf16"], "f8E4M3FN": ["fp8e4m3"], "f8E5M2": ["fp8e5m2"],
    **{name: [name, "mx_common", "1.1"] for name in BLOCK_SCALED.values()},
}  # fmt: skip

INT = "i8|i16|i32"
FLOAT = "f16|bf16|f32"
FP8 = "f8E4M3FN|f8E5M2"
MX = "|".join(BLOCK_SCALED.values())
SMALL = f"{FP8}|{MX}"
MX_FLOAT = f"{FP8}|f6E2M3FN|f6E3M2FN|f4E2M1FN"
MX_DATA = f"{MX_FLOAT}|mxint8"
MX_PAIRS = "|".join([f"{name},f8E8M0FNU" for name in MX_DATA.split("|")])  # a list of the data and their scales
ELEMENTS = frozenset(f"i1|i4|{INT}|i48|i64|{FLOAT}|{MX_DATA}|f8E8M0FNU|{MX}".split("|"))

TABLE = f"""
ceil cos erf exp floor log pow reciprocal reduce_product rsqrt sigmoid sin tanh
    fp          {FLOAT}
logical_and logical_not logical_or logical_xor reduce_all reduce_any
    any         i1
add sub
    any         i32|i64
    fp          {FLOAT}
abs maximum minimum reduce_sum
    int         i32|i64
    fp          {FLOAT}
equal greater greater_equal: input1=input2
    int         i32|i64
    fp          {FLOAT}
negate reduce_max reduce_min
    int         {INT}|i64
    fp          {FLOAT}
arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor
    int         {INT}|i64
logical_left_shift logical_right_shift
    any         {INT}|i64
clz
    int         i32|i64
intdiv
    any         i32|i64
mul: input1=input2 result
    int         i8|i16  i32
    any         i32     i32
    any         i64     i64
    fp          f16     f16
    fp          bf16    bf16
    fp          f32     f32
select: input2=input3=result
    any         i1
    int         {INT}|i64
    fp          {FLOAT}
clamp
    int         i8
    int+int16   i16
    fp          {FLOAT}
table: input1=table result
    int         i8   i8
    int+int16   i16  i32
cast: input result
    int         i1             {INT}
    int         i8             i1|i16|i32
    int         i16            i1|i8|i32
    int         i32            i1|i8|i16|i64
    int         i1             i64
    int         i64            i1|i32
    fp          {INT}          {FLOAT}
    fp          {FLOAT}        {INT}
    fp          f16|bf16       f32
    fp          f32            f16|bf16
    fp          {FLOAT}        {FP8}
    fp          {FP8}          {FLOAT}
    fp+1.1      i1             f32
    fp+1.1      f32            i1
    fp          {MX}           {FLOAT}|{FP8}
    fp          {FLOAT}|{FP8}  {MX}
rescale: input result
    int         {INT}|i48  {INT}
argmax: input result
    int         i8             i32
    int+int16   i16            i32
    fp          {FLOAT}|{FP8}  i32|i64
    int         {INT}|i64      i64
argmin: input result
    int+1.1        i8             i32
    int+1.1+int16  i16            i32
    fp+1.1+pro_fp  {FLOAT}|{FP8}  i32|i64
    int            {INT}|i64      i64

const
    fp+mxfp     f6E2M3FN|f6E3M2FN|f4E2M1FN|f8E8M0FNU|mxint8
const identity
    any         i1|i4|{INT}|i48|i64
    fp          {FLOAT}|{SMALL}
reshape reverse slice tile transpose
    any         i1
    int         {INT}|i64
    fp+1.1      {INT}
    fp          {FLOAT}|{SMALL}
concat
    any                  i1
    int                  i8|i32|i64
    fp+1.1               i8|i32
    fp+1.1+pro_fp+int16  i16
    fp                   {FLOAT}|{SMALL}
pad
    any         i1
    int         {INT}|i64
    fp+1.1      {INT}
    fp          {FLOAT}|{FP8}
gather scatter: result indices
    int         {INT}            i32
    any+1.1     i1|{INT}         i32
    any         i1|{INT}|i64     i64
    fp          {FLOAT}|{SMALL}  i32|i64
row_gather: result indices
    any+1.1        i1|i8|i32|i64    i32|i64
    any+1.1+int16  i16              i32|i64
    fp+1.1+pro_fp  {FLOAT}|{SMALL}  i32|i64
resize: input result
    int         i8            i8|i32
    int+int16   i16           i16|i48
    fp          f16|bf16|f32  =
    fp+1.1      {SMALL}       =

max_pool2d
    int         i8
    int+int16   i16
    fp          {FLOAT}|{FP8}
max_pool2d_adaptive
    int+1.1        i8
    int+1.1+int16  i16
    fp+1.1         {FLOAT}|{FP8}
avg_pool2d_adaptive: input=result acc_type
    int+1.1        i8         i32
    int+1.1+int16  i16        i32
    fp+1.1         {FLOAT}    f32
    fp+1.1         f16|{FP8}  f16
avg_pool2d: input=result acc_type
    int         i8         i32
    int+int16   i16        i32
    fp          {FLOAT}    f32
    fp          f16|{FP8}  f16
conv2d conv3d depthwise_conv2d transpose_conv2d: input weight acc_type bias=result
    int         i8         i4|i8  i32  i32
    int         i16        i8     i48  i48
    fp          {FLOAT}    =      f32  =
    fp          f16|{FP8}  =      f16  f16
conv2d conv3d transpose_conv2d: input weight acc_type bias=result
    fp+1.1      f16|{SMALL}      f16|{SMALL}      f16|f32   f16
    fp+1.1      bf16|{SMALL}     bf16|{SMALL}     bf16|f32  bf16
    fp+1.1      {FLOAT}|{SMALL}  {FLOAT}|{SMALL}  f32       f32
depthwise_conv2d: input weight acc_type bias=result
    fp+1.1      {FP8}  =  f32  f32
matmul: a b result
    int         i8         i8     i32
    int         i16        i16    i48
    fp          {FLOAT}    =      f32
    fp          f16|{FP8}  =      f16
    fp+1.1      {FP8}      {FP8}  f16|f32
matmul_t: a b result
    int+1.1     i8               i8                i32
    int+1.1     i16              i16               i48
    fp+1.1      f16              f16               f16
    fp+1.1      bf16|{SMALL}     f16|bf16|{SMALL}  bf16
    fp+1.1      f16              bf16|{SMALL}      bf16
    fp+1.1      {FLOAT}|{SMALL}  {FLOAT}|{SMALL}   f32
fft2d rfft2d
    fp+fft      f32

cast_from_block_scaled: input_data result
    fp+mxfp-fp8e4m3-fp8e5m2  {MX_DATA}  bf16|f32
cast_to_block_scaled: input_data result
    fp+mxfp-fp8e4m3-fp8e5m2  bf16|f32  {MX_DATA}
    fp+mxfp-bf16             bf16      f4E2M1FN
matmul_t_block_scaled: a_data=b_data result
    fp+mxfp-fp8e4m3-fp8e5m2  {MX_DATA}  f32
conv2d_block_scaled: input_data=weight_data bias=result
    fp+mxfp_conv-fp8e4m3-fp8e5m2  {MX_FLOAT}  f32
row_gather_block_scaled: values indices
    any+1.1                  i1|{INT}       i32|i64
    any                      i64            i64
    fp+1.1                   {FLOAT}|{FP8}  i32|i64
    fp+mxfp-fp8e4m3-fp8e5m2  {MX_PAIRS}     i32|i64
dim
    any+shape       i1|{INT}|i64|{FLOAT}|{SMALL}
    any+shape+mxfp  f6E2M3FN|f6E3M2FN|f4E2M1FN|f8E8M0FNU|mxint8
variable variable_read variable_write
    int+pro_int+variable  i8
    fp+pro_fp+variable    f16|f32

const_shape custom yield:
    any
cond_if while_loop:
    any+controlflow
add_shape assert_equal_shape concat_shape div_ceil_shape div_floor_shape exp2_shape log2_ceil_shape log2_floor_shape:
    any+shape
max_shape min_shape mod_shape mul_shape slice_shape sub_shape:
    any+shape
"""
