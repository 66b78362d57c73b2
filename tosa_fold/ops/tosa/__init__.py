"""TOSA."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("tosa.abs", elementwise=1)
def abs(input1: object) -> None: ...


@op("tosa.bitwise_not", elementwise=1)
def bitwise_not(input1: object) -> None: ...


@op("tosa.ceil", elementwise=1)
def ceil(input1: object) -> None: ...


@op("tosa.clz", elementwise=1)
def clz(input1: object) -> None: ...


@op("tosa.cos", elementwise=1)
def cos(input1: object) -> None: ...


@op("tosa.exp", elementwise=1)
def exp(input1: object) -> None: ...


@op("tosa.floor", elementwise=1)
def floor(input1: object) -> None: ...


@op("tosa.log", elementwise=1)
def log(input1: object) -> None: ...


@op("tosa.logical_not", elementwise=1)
def logical_not(input1: object) -> None: ...


@op("tosa.reciprocal", elementwise=1)
def reciprocal(input1: object) -> None: ...


@op("tosa.rsqrt", elementwise=1)
def rsqrt(input1: object) -> None: ...


@op("tosa.sin", elementwise=1)
def sin(input1: object) -> None: ...


@op("tosa.erf", elementwise=1)
def erf(input: object) -> None: ...


@op("tosa.sigmoid", elementwise=1)
def sigmoid(input: object) -> None: ...


@op("tosa.tanh", elementwise=1)
def tanh(input: object) -> None: ...


@op("tosa.clamp", elementwise=1)
def clamp(input: object, *, min_val:Bound, max_val:Bound, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.add", elementwise=2, commutative=True)
def add(input1: object, input2: object) -> None: ...


@op("tosa.bitwise_and", elementwise=2, commutative=True)
def bitwise_and(input1: object, input2: object) -> None: ...


@op("tosa.bitwise_or", elementwise=2, commutative=True)
def bitwise_or(input1: object, input2: object) -> None: ...


@op("tosa.bitwise_xor", elementwise=2, commutative=True)
def bitwise_xor(input1: object, input2: object) -> None: ...


@op("tosa.logical_and", elementwise=2, commutative=True)
def logical_and(input1: object, input2: object) -> None: ...


@op("tosa.logical_or", elementwise=2, commutative=True)
def logical_or(input1: object, input2: object) -> None: ...


@op("tosa.logical_xor", elementwise=2, commutative=True)
def logical_xor(input1: object, input2: object) -> None: ...


@op("tosa.equal", elementwise=2, commutative=True)
def equal(input1: object, input2: object) -> None: ...


@op("tosa.maximum", elementwise=2, commutative=True)
def maximum(input1: object, input2: object, *, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.minimum", elementwise=2, commutative=True)
def minimum(input1: object, input2: object, *, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.sub", elementwise=2)
def sub(input1: object, input2: object) -> None: ...


@op("tosa.pow", elementwise=2)
def pow(input1: object, input2: object) -> None: ...


@op("tosa.intdiv", elementwise=2)
def intdiv(input1: object, input2: object) -> None: ...


@op("tosa.logical_left_shift", elementwise=2)
def logical_left_shift(input1: object, input2: object) -> None: ...


@op("tosa.logical_right_shift", elementwise=2)
def logical_right_shift(input1: object, input2: object) -> None: ...


@op("tosa.greater", elementwise=2)
def greater(input1: object, input2: object) -> None: ...


@op("tosa.greater_equal", elementwise=2)
def greater_equal(input1: object, input2: object) -> None: ...


@op("tosa.arithmetic_right_shift", elementwise=2)
def arithmetic_right_shift(input1: object, input2: object, *, round:Bool) -> None: ...


@op("tosa.mul", elementwise=2)
def mul(input1: object, input2: object, shift: object) -> None: ...


@op("tosa.negate", elementwise=1)
def negate(input1: object, input1_zp: object, output_zp: object) -> None: ...


@op("tosa.select", elementwise=3)
def select(input1: object, input2: object, input3: object) -> None: ...


@op("tosa.table", elementwise=1)
def table(input1: object, table: object) -> None: ...


@op("tosa.cast", elementwise=1)
def cast(input: object, *, input_unsigned:Bool=False) -> None: ...


@op("tosa.apply_scale", elementwise=3)
def apply_scale(value: object, multiplier: object, shift: object, *, rounding_mode:RoundingMode) -> None: ...


@op("tosa.rescale", elementwise=1)
def rescale(input: object, multiplier: object, shift: object, input_zp: object, output_zp: object, *, scale32:Bool, rounding_mode:RoundingMode, per_channel:Bool, input_unsigned:Bool, output_unsigned:Bool) -> None: ...


@op("tosa.argmax")
def argmax(input: object, *, axis:Int32, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.argmin")
def argmin(input: object, *, axis:Int32, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.reduce_max")
def reduce_max(input: object, *, axis:Int32, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.reduce_min")
def reduce_min(input: object, *, axis:Int32, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.reduce_all")
def reduce_all(input: object, *, axis:Int32) -> None: ...


@op("tosa.reduce_any")
def reduce_any(input: object, *, axis:Int32) -> None: ...


@op("tosa.reduce_sum")
def reduce_sum(input: object, *, axis:Int32) -> None: ...


@op("tosa.reduce_product")
def reduce_product(input: object, *, axis:Int32) -> None: ...


@op("tosa.concat")
def concat(input1: object, *, axis:Int32) -> None: ...


@op("tosa.reverse")
def reverse(input1: object, *, axis:Int32) -> None: ...


@op("tosa.dim")
def dim(input1: object, *, axis:Int32) -> None: ...


@op("tosa.pad")
def pad(input1: object, padding: object, pad_const: object) -> None: ...


@op("tosa.reshape")
def reshape(input1: object, shape: object) -> None: ...


@op("tosa.slice")
def slice(input1: object, start: object, size: object) -> None: ...


@op("tosa.tile")
def tile(input1: object, multiples: object) -> None: ...


@op("tosa.transpose")
def transpose(input1: object, *, perms:Int32s) -> None: ...


@op("tosa.identity")
def identity(input1: object) -> None: ...


@op("tosa.gather")
def gather(values: object, indices: object) -> None: ...


@op("tosa.row_gather")
def row_gather(values: object, indices: object, row_count: object) -> None: ...


@op("tosa.scatter")
def scatter(values_in: object, indices: object, input: object) -> None: ...


@op("tosa.resize")
def resize(input: object, scale: object, offset: object, border: object, *, mode:ResizeMode) -> None: ...


@op("tosa.conv2d")
def conv2d(input: object, weight: object, bias: object, input_zp: object, weight_zp: object, *, pad:Ints4, stride:Ints2, dilation:Ints2, acc_type:Accumulator, local_bound:Bool=False) -> None: ...


@op("tosa.depthwise_conv2d")
def depthwise_conv2d(input: object, weight: object, bias: object, input_zp: object, weight_zp: object, *, pad:Ints4, stride:Ints2, dilation:Ints2, acc_type:Accumulator, local_bound:Bool=False) -> None: ...


@op("tosa.conv3d")
def conv3d(input: object, weight: object, bias: object, input_zp: object, weight_zp: object, *, pad:Ints6, stride:Ints3, dilation:Ints3, acc_type:Accumulator, local_bound:Bool=False) -> None: ...


@op("tosa.transpose_conv2d")
def transpose_conv2d(input: object, weight: object, bias: object, input_zp: object, weight_zp: object, *, out_pad:Ints4, stride:Ints2, acc_type:Accumulator, local_bound:Bool=False) -> None: ...


@op("tosa.matmul")
def matmul(a: object, b: object, a_zp: object, b_zp: object) -> None: ...


@op("tosa.matmul_t")
def matmul_t(a: object, b: object, a_zp: object, b_zp: object) -> None: ...


@op("tosa.avg_pool2d")
def avg_pool2d(input: object, input_zp: object, output_zp: object, *, kernel:Ints2, stride:Ints2, pad:Ints4, acc_type:Accumulator) -> None: ...


@op("tosa.avg_pool2d_adaptive")
def avg_pool2d_adaptive(input: object, input_zp: object, output_zp: object, kernel: object, stride: object, pad: object, *, acc_type:Accumulator) -> None: ...


@op("tosa.max_pool2d")
def max_pool2d(input: object, *, kernel:Ints2, stride:Ints2, pad:Ints4, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.max_pool2d_adaptive")
def max_pool2d_adaptive(input: object, kernel: object, stride: object, pad: object, *, nan_mode:NanMode="PROPAGATE") -> None: ...


@op("tosa.fft2d", result_names=('output_real', 'output_imag'))
def fft2d(input_real: object, input_imag: object, *, inverse:Bool, local_bound:Bool=False) -> None: ...


@op("tosa.rfft2d", result_names=('output_real', 'output_imag'))
def rfft2d(input_real: object, *, local_bound:Bool=False) -> None: ...


@op("tosa.cast_from_block_scaled")
def cast_from_block_scaled(input_data: object, input_scale: object, *, block_size:BlockSize) -> None: ...


@op("tosa.cast_to_block_scaled", result_names=('output_data', 'output_scale'))
def cast_to_block_scaled(input_data: object, *, block_size:BlockSize) -> None: ...


@op("tosa.matmul_t_block_scaled")
def matmul_t_block_scaled(a_data: object, a_scale: object, b_data: object, b_scale: object, *, block_size:BlockSize) -> None: ...


@op("tosa.conv2d_block_scaled")
def conv2d_block_scaled(input_data: object, input_scale: object, weight_data: object, weight_scale: object, bias: object, pad: object, stride: object, dilation: object, *, block_size:BlockSize) -> None: ...


@op("tosa.reshape_block_scaled")
def reshape_block_scaled(operands: object, *, block_size:BlockSize) -> None: ...


@op("tosa.row_gather_block_scaled")
def row_gather_block_scaled(operands: object, *, block_size:BlockSize) -> None: ...


@op("tosa.add_shape")
def add_shape(input1: object, input2: object) -> None: ...


@op("tosa.sub_shape")
def sub_shape(input1: object, input2: object) -> None: ...


@op("tosa.mul_shape")
def mul_shape(input1: object, input2: object) -> None: ...


@op("tosa.div_ceil_shape")
def div_ceil_shape(input1: object, input2: object) -> None: ...


@op("tosa.div_floor_shape")
def div_floor_shape(input1: object, input2: object) -> None: ...


@op("tosa.mod_shape")
def mod_shape(input1: object, input2: object) -> None: ...


@op("tosa.max_shape")
def max_shape(input1: object, input2: object) -> None: ...


@op("tosa.min_shape")
def min_shape(input1: object, input2: object) -> None: ...


@op("tosa.exp2_shape")
def exp2_shape(input: object) -> None: ...


@op("tosa.log2_ceil_shape")
def log2_ceil_shape(input: object) -> None: ...


@op("tosa.log2_floor_shape")
def log2_floor_shape(input: object) -> None: ...


@op("tosa.concat_shape")
def concat_shape(input: object) -> None: ...


@op("tosa.slice_shape")
def slice_shape(input: object, start: object, size: object) -> None: ...


@op("tosa.assert_equal_shape", pure=False)
def assert_equal_shape(input1: object, input2: object, *, allow_broadcast:Bool) -> None: ...


@op("tosa.const", holds='values')
def const(*, values:Data) -> None: ...


@op("tosa.const_shape", holds='values')
def const_shape(*, values:Indices) -> None: ...


@op("tosa.custom", pure=False)
def custom(input_list: object, *, operator_name:String, domain_name:String, implementation_attrs:String) -> None: ...


@op("tosa.cond_if")
def cond_if(condition: object, input_list: object) -> None: ...


@op("tosa.while_loop")
def while_loop(input_list: object) -> None: ...


@op("tosa.yield", terminator=True)
def yield_(inputs: object) -> None: ...


@op("tosa.variable", pure=False)
def variable(*, sym_name:String, sym_visibility:String="public", var_shape:Indices, type:OfType, initial_value:AnyAttr=None) -> None: ...


@op("tosa.variable_read", pure=False)
def variable_read(*, name:String) -> None: ...


@op("tosa.variable_write", pure=False)
def variable_write(input1: object, *, name:String) -> None: ...
