"""What an op may ask of the type of an operand or a result. Each alias annotates a parameter of an op's body."""

from collections.abc import Callable, Hashable
from typing import Annotated, NamedTuple

from tosa_fold.ir.graph import Value
from tosa_fold.ir.types import (
    I1,
    I8,
    I16,
    I32,
    I64,
    BlockScaledType,
    CalibratedType,
    CompositeType,
    FloatType,
    IndexType,
    IntegerType,
    Mxint8Type,
    QuantType,
    ShapeType,
    TensorType,
    Type,
)
from tosa_fold.ops.dims import Dims
from tosa_fold.ops.slots import Slot

LONGEST_SHAPE = 4096
TypeTest = Callable[[Type], bool]


class Constraint(NamedTuple):
    """The types that an operand or a result may have."""

    summary: str  # in MLIR's words
    accepts: TypeTest
    read_constant: Callable[[Value], Hashable] | None = None  # what the op's body may know of the operand's value
    variadic: bool = False

    def many(self) -> "Constraint":
        return Constraint(f"variadic of {self.summary}", self.accepts, variadic=True)


def is_integer_type(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.prefix != "si"


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.prefix == "i"


def is_float_type(type: Type) -> bool:
    return isinstance(type, FloatType)


def is_quantized(type: Type) -> bool:
    return isinstance(type, QuantType | CalibratedType)


def is_container(type: Type) -> bool:
    return isinstance(type, TensorType) or (isinstance(type, CompositeType) and type.name == "vector")


def is_resolvable(value: Value) -> bool:
    """Whether a shape comes from a shape op, as TOSA demands."""
    return value.op is not None and value.op.kind.dialect == "tosa"


def _is_number(type: Type) -> bool:
    return is_integer_type(type) or isinstance(type, (FloatType, Mxint8Type, BlockScaledType)) or is_quantized(type)


def _one_of(*types: Type) -> TypeTest:
    return lambda type: type in types


def _tensor(summary: str, element: TypeTest = _is_number, least: int = 0, exactly: int | None = None) -> Constraint:
    def accepts(type: Type) -> bool:
        if not (isinstance(type, TensorType) and element(type.element)):
            return False
        shape, scaled = type.shape, type.element
        if shape is None:
            return True
        if isinstance(scaled, BlockScaledType) and (not shape or (shape[-1] or 0) % scaled.block or scaled.scales):
            return False
        return 0 not in shape and len(shape) >= least and exactly in (None, len(shape))

    return Constraint(summary, accepts)


def _tensor_of(values: str, element: TypeTest) -> Constraint:
    return _tensor(f"tosa-conformant tensor of {values} values", element)


def _ranked(rank: int) -> Constraint:
    return _tensor(f"{rank}-d tosa-conformant tensor", exactly=rank)


def _ranked_of(rank: int, values: str, element: TypeTest, unranked: str = "") -> Constraint:
    summary = f"tosa-conformant unranked tensor of {unranked or values} values or {rank}D tensor of {values} values"
    return _tensor(summary, element, exactly=rank)


def _scalar(values: str, element: TypeTest, unranked: str = "") -> Constraint:
    return Constraint(
        f"tosa-conformant unranked tensor of {unranked or values} values "
        f"or tosa-conformant scalar tensor of {values} values",
        lambda type: isinstance(type, TensorType) and element(type.element) and type.shape in (None, (1,)),
        lambda value: value.scalar,
    )


def _is_shape(type: Type) -> bool:
    return isinstance(type, ShapeType) and type.length <= LONGEST_SHAPE


def _sizes(value: Value) -> Dims | None:
    """What is known of a shape operand's elements, or None if they can never be known."""
    if not (_is_shape(value.type) and is_resolvable(value)):
        return None
    length, constant = value.type.count or 0, value.constant
    return (constant and constant.count == length and value.ints) or (None,) * length


def _shape(length: int) -> Constraint:
    return Constraint(
        f"Tosa shape type of rank {length}", lambda type: _is_shape(type) and type.count == length, _sizes
    )


def _like(summary: str, element: TypeTest) -> Constraint:
    """A scalar of such a type, or a tensor or vector of them."""
    return Constraint(summary, lambda type: element(type.element if is_container(type) else type))


_ANY = Constraint("any type", lambda _: True)
_INDEX = Constraint("index", lambda type: isinstance(type, IndexType))
_TENSOR = _tensor_of("number", _is_number)
_AT_LEAST_1D = _tensor("tosa-conformant tensor of at least rank 1", least=1)
_SHAPE = Constraint("Shape with static rank and Index element type", _is_shape, _sizes)
_SMALL_FLOATS = "f8E4M3FN", "f8E5M2", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN"
_WIDE = "32-bit signless integer or 64-bit signless integer", _one_of(I32, I64)
_PLAIN = "unsigned integer or signless integer or floating-point"
_BLOCK_DATA = (
    "micro-scaling format number",
    _one_of(*map(FloatType, _SMALL_FLOATS), Mxint8Type("!tosa.mxint8"), Mxint8Type("mxi8")),
)
_BLOCK_SCALE = "micro-scaling format scale number", _one_of(FloatType("f8E8M0FNU"))

Anything = Annotated[Slot, _ANY]
Values = Annotated[list[Slot], _ANY.many()]
Index = Annotated[Slot, _INDEX]
IndexList = Annotated[list[Slot], _INDEX.many()]
AnyTensor = Annotated[Slot, Constraint("tensor of any type values", lambda type: isinstance(type, TensorType))]
IntegerLike = Annotated[Slot, _like("signless-integer-like", lambda type: is_signless(type) or _INDEX.accepts(type))]
FloatLike = Annotated[Slot, _like("floating-point-like", is_float_type)]
BoolLike = Annotated[Slot, _like("bool-like", _one_of(I1))]
ScaledLike = Annotated[Slot, _like("signless-integer-like", is_integer_type)]
Int8Like = Annotated[Slot, _like("signless-integer-8-bit-like", _one_of(I8))]
QuantLike = Annotated[Slot, _like("scalar or tensor of quantized type", is_quantized)]

Tensor = Annotated[Slot, _TENSOR]
Tensors = Annotated[list[Slot], _TENSOR.many()]
BoolTensor = Annotated[Slot, _tensor_of("1-bit signless integer", _one_of(I1))]
WideTensor = Annotated[Slot, _tensor_of(*_WIDE)]
FloatTensor = Annotated[Slot, _tensor_of("floating-point", is_float_type)]
AtLeast1D = Annotated[Slot, _AT_LEAST_1D]
AllAtLeast1D = Annotated[list[Slot], _AT_LEAST_1D.many()]
Matrices = Annotated[Slot, _tensor("tosa-conformant tensor of at least rank 2", least=2)]
Tensor1D = Annotated[Slot, _ranked(1)]
Tensor3D = Annotated[Slot, _ranked(3)]
Tensors3D = Annotated[list[Slot], _ranked(3).many()]
Tensor4D = Annotated[Slot, _ranked(4)]
Tensor5D = Annotated[Slot, _ranked(5)]
Indices2D = Annotated[Slot, _ranked_of(2, *_WIDE, unranked="number")]
Multipliers = Annotated[
    Slot,
    _tensor("1D tensor of 16-bit signless integer or 32-bit signless integer values", _one_of(I16, I32), exactly=1),
]
Shifts = Annotated[Slot, _tensor("1D tensor of 8-bit signless integer values", _one_of(I8), exactly=1)]
BlockData = Annotated[Slot, _tensor(_AT_LEAST_1D.summary, _BLOCK_DATA[1], least=1)]
BlockScale = Annotated[Slot, _tensor(_AT_LEAST_1D.summary, _BLOCK_SCALE[1], least=1)]
BlockData3D = Annotated[Slot, _ranked_of(3, *_BLOCK_DATA)]
BlockScale3D = Annotated[Slot, _ranked_of(3, *_BLOCK_SCALE)]
BlockData4D = Annotated[Slot, _ranked_of(4, *_BLOCK_DATA)]
BlockScale4D = Annotated[Slot, _ranked_of(4, *_BLOCK_SCALE)]

Scalar = Annotated[Slot, _scalar("number", _is_number, unranked=_PLAIN)]
ZeroPoint = Annotated[Slot, _scalar(_PLAIN, lambda type: is_integer_type(type) or is_float_type(type))]
ScalarInt8 = Annotated[Slot, _scalar("8-bit signless integer", _one_of(I8))]
ScalarInt32 = Annotated[Slot, _scalar("32-bit signless integer", _one_of(I32))]

Sizes = Annotated[Slot, _SHAPE]
AllSizes = Annotated[list[Slot], _SHAPE.many()]
Sizes2 = Annotated[Slot, _shape(2)]
Sizes4 = Annotated[Slot, _shape(4)]
