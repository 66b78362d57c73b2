"""The ops of the arith dialect that exporters leave beside TOSA. Only the constant takes part in folding."""

from collections.abc import Callable

from tosa_fold.ir.attributes import OpaqueAttr, type_of
from tosa_fold.ir.types import INDEX, Shape, Type
from tosa_fold.ops.attribute_kinds import AnyAttr, Flag, Int64
from tosa_fold.ops.constraints import Anything, BoolLike, FloatLike, IntegerLike
from tosa_fold.ops.definition import Body, OpDef, op
from tosa_fold.ops.slots import Slot, check

_COMMUTATIVE = ("add", "mul", "max", "min", "and", "or", "xor")  # how their names start


@op("arith.constant", is_constant=True, value_attr="value")
def constant(*, value: AnyAttr, result: Anything) -> Shape:
    if type(value) is not OpaqueAttr:
        result.check(type_of(value) is result.type, "failed to verify that all of {value, result} have same type")
    return None


def _one_type(*slots: Slot) -> Shape:
    check(
        len({slot.type for slot in slots if not slot.is_unresolved}) == 1,
        "requires the same type for all operands and results",
    )
    return slots[0].shape


def _compared(lhs: Slot, rhs: Slot, predicate: int, predicates: int, result: Slot) -> Shape:
    check(
        0 <= predicate < predicates,
        "attribute 'predicate' failed to satisfy constraint: allowed 64-bit signless integer cases",
    )
    check(lhs.type is rhs.type, "requires all operands to have the same type")
    result.check(
        result.shape == lhs.shape,
        "failed to verify that result type has i1 element type and same shape as operands",
    )
    return lhs.shape


def _cast(input: Slot, out: Slot, allowed: Callable[[Type, Type], bool] = lambda *_: True) -> Shape:
    out.check(input.shape == out.shape, "requires the same shape for all operands and results")
    if input.type.format and out.type.format:
        check(allowed(input.element, out.element), f"operand type {input} and result type {out} are cast incompatible")
    return input.shape


def _bits(type: Type) -> int:
    return type.format.bits if type.format else 0


def _wider(narrow: Type, wide: Type) -> bool:
    return INDEX not in (narrow, wide) and _bits(narrow) < _bits(wide)


def _from_integer(source: Type, _: Type) -> bool:
    return source is not INDEX


def _has_one_index(source: Type, result: Type) -> bool:
    return (source is INDEX) != (result is INDEX)


def _ops(names: str) -> Callable[[Body], list[OpDef]]:
    """Declares several ops with the body that it decorates."""
    ops = {f"arith.{name}": name.startswith(_COMMUTATIVE) for name in names.split()}
    return lambda body: [OpDef(name, body, commutative=commutes) for name, commutes in ops.items()]


@_ops("andi ori xori maxsi maxui minsi minui ceildivsi ceildivui floordivsi remsi remui")
def _integer(lhs: IntegerLike, rhs: IntegerLike, *, result: IntegerLike) -> Shape:
    return _one_type(lhs, rhs, result)


@_ops("addi subi muli shli")
def _wrapping(lhs: IntegerLike, rhs: IntegerLike, *, overflowFlags: AnyAttr = None, result: IntegerLike) -> Shape:
    return _one_type(lhs, rhs, result)


@_ops("divsi divui shrsi shrui")
def _dividing(lhs: IntegerLike, rhs: IntegerLike, *, isExact: Flag = False, result: IntegerLike) -> Shape:
    return _one_type(lhs, rhs, result)


@_ops("addf subf mulf divf")
def _rounding(
    lhs: FloatLike, rhs: FloatLike, *, roundingmode: AnyAttr = None, fastmath: AnyAttr = None, result: FloatLike
) -> Shape:
    return _one_type(lhs, rhs, result)


@_ops("remf maximumf minimumf maxnumf minnumf")
def _float(lhs: FloatLike, rhs: FloatLike, *, fastmath: AnyAttr = None, result: FloatLike) -> Shape:
    return _one_type(lhs, rhs, result)


@op("arith.extui")
def extui(input: IntegerLike, *, nonNeg: Flag = False, out: IntegerLike) -> Shape:
    return _cast(input, out, _wider)


@op("arith.uitofp")
def uitofp(input: IntegerLike, *, nonNeg: Flag = False, out: FloatLike) -> Shape:
    return _cast(input, out, _from_integer)


@op("arith.index_castui")
def index_castui(input: Anything, *, nonNeg: Flag = False, out: Anything) -> Shape:
    return _cast(input, out, _has_one_index)


@op("arith.extsi")
def extsi(input: IntegerLike, *, out: IntegerLike) -> Shape:
    return _cast(input, out, _wider)


@op("arith.sitofp")
def sitofp(input: IntegerLike, *, out: FloatLike) -> Shape:
    return _cast(input, out, _from_integer)


@_ops("fptosi fptoui")
def _to_integer(input: FloatLike, *, out: IntegerLike) -> Shape:
    return _cast(input, out, lambda _, result: result is not INDEX)


@op("arith.index_cast")
def index_cast(input: Anything, *, out: Anything) -> Shape:
    return _cast(input, out, _has_one_index)


@op("arith.cmpi")
def cmpi(lhs: IntegerLike, rhs: IntegerLike, *, predicate: Int64, result: BoolLike) -> Shape:
    return _compared(lhs, rhs, predicate, 10, result)


@op("arith.cmpf")
def cmpf(lhs: FloatLike, rhs: FloatLike, *, predicate: Int64, fastmath: AnyAttr = None, result: BoolLike) -> Shape:
    return _compared(lhs, rhs, predicate, 16, result)


@op("arith.trunci")
def trunci(input: IntegerLike, *, overflowFlags: AnyAttr = None, out: IntegerLike) -> Shape:
    return _cast(input, out, lambda source, result: _wider(result, source))


@op("arith.extf")
def extf(input: FloatLike, *, fastmath: AnyAttr = None, out: FloatLike) -> Shape:
    return _cast(input, out, _wider)


@op("arith.truncf")
def truncf(input: FloatLike, *, roundingmode: AnyAttr = None, fastmath: AnyAttr = None, out: FloatLike) -> Shape:
    return _cast(input, out, lambda source, result: _wider(result, source))


@op("arith.bitcast")
def bitcast(input: Anything, *, out: Anything) -> Shape:
    return _cast(input, out, lambda source, result: _bits(source) == _bits(result))
