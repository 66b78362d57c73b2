"""Signless integers in the place of unsigned, signed and quantized types, with the same bits and the same meaning."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute, NumberAttr, TypeAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import FunctionType, IntegerType, QuantType, TensorType, Type, is_integer
from tosa_fold.ir.walk import defined_in
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import builtin, func, ml_program, quant, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.legalize.unsigned import dequantize, keep_meaning

# These move bits or compute the same ones whatever the sign. A rescale takes its signs from its flags.
_BLIND_TO_SIGN = frozenset([
    *tosa.DATA_LAYOUT, tosa.identity, tosa.dim, tosa.select, tosa.equal, tosa.reduce_product, tosa.clz, tosa.rescale,
    tosa.bitwise_and, tosa.bitwise_or, tosa.bitwise_xor, tosa.bitwise_not, tosa.logical_left_shift,
    tosa.logical_right_shift, tosa.cond_if, tosa.while_loop, tosa.yield_, tosa.custom, tosa.variable_read,
    tosa.variable_write, func.call, func.return_, tensor.cast, ml_program.global_, ml_program.global_load,
    ml_program.global_load_const, ml_program.global_store,
])  # fmt: skip


def signless(type: Type, quantized: bool) -> Type:
    if isinstance(type, FunctionType):
        inputs, results = (tuple([signless(x, quantized) for x in types]) for types in (type.inputs, type.results))
        return FunctionType(inputs, results)
    if not isinstance(type, TensorType):
        return type
    element = type.element.storage if quantized and isinstance(type.element, QuantType) else type.element
    return type.with_element(IntegerType("i", element.bits) if isinstance(element, IntegerType) else element)


def make_signless(module: Op, rewriter: Rewriter, quantized: bool) -> None:
    """Raises `FoldError` at an op that would mean something else and has no signless form."""
    changing = {value for value in defined_in(module.blocks()) if signless(value.type, quantized) is not value.type}
    old_types = {op: [value.type for value in (*op.operands, *op.results)] for op in module.walk()}
    for op in [op for op in old_types if _is_foreign(op) and op.regions]:
        if not changing.isdisjoint(defined_in(op.blocks())):
            raise FoldError(f"'{op.kind.name}' op is not known, so the types in its regions have to stay", op.position)
    for value in changing:
        rewriter.retype(value, signless(value.type, quantized))
    for op in [op for op in old_types if not _is_foreign(op)]:
        _retype_attributes(op, rewriter, quantized)
    for op, types in old_types.items():
        if op.block and types != [value.type for value in (*op.operands, *op.results)]:
            _adapt(op, types, rewriter)


def _is_foreign(op: Op) -> bool:
    """Whether we cannot tell what an op would do with other types."""
    is_known = op.kind.dialect in ("tosa", "func", "quant", "builtin") or op.kind in _BLIND_TO_SIGN
    return not (isinstance(op.kind, OpDef) and (is_known or op.kind.is_constant))


def _adapt(op: Op, old_types: list[Type], rewriter: Rewriter) -> None:
    """Makes an op whose operands and results had `old_types` compute what it did."""
    unsigned = [isinstance(type.format, IntFormat) and not type.format.signed for type in old_types]
    if _is_foreign(op):
        _keep_types(op, old_types, rewriter)
    elif op.kind in (quant.scast, builtin.unrealized_conversion_cast):
        rewriter.try_replace(op, op.operands)  # refused unless the types are now the same
    elif op.kind is quant.dcast:
        dequantize(op, old_types[0].element, unsigned[0], rewriter)
    elif any(unsigned) and op.kind not in _BLIND_TO_SIGN and not op.kind.is_constant:
        keep_meaning(op, unsigned, rewriter)


def _keep_types(op: Op, old_types: list[Type], rewriter: Rewriter) -> None:
    """Gives an op its `old_types` back, by casts that change no bit between it and its neighbours."""

    def converted(value: Value, type: Type, before: Op | None) -> Value:
        build = rewriter.builder(op)
        result = build(builtin.unrealized_conversion_cast, value, type=type)
        rewriter.insert(build, before or op)
        return result

    for index, (operand, type) in enumerate(zip(op.operands, old_types)):
        if operand.type is not type:
            rewriter.set_operand(op, index, converted(operand, type, op))
    for result, type in zip(op.results, old_types[len(op.operands) :]):
        if result.type is not type:
            uses, new = list(result.uses), converted(result, result.type, op.next)
            rewriter.retype(result, type)
            for user, index in uses:
                rewriter.set_operand(user, index, new)


def _retype_attributes(op: Op, rewriter: Rewriter, quantized: bool) -> None:
    changed: dict[str, Attribute] = {}
    for name, attribute in op.props.items():
        if isinstance(attribute, TypeAttr):
            is_element = op.kind is tosa.variable
            old = TensorType((), attribute.value, "") if is_element else attribute.value
            if (new := signless(old, quantized)) is not old:
                changed[name] = TypeAttr(new.element if is_element else new)
        elif isinstance(attribute, Elements) and (not op.results or op.type.storage is op.type):
            if (new := signless(attribute.type, quantized)) is not attribute.type:
                changed[name] = Elements(new, attribute.home)
        elif isinstance(attribute, NumberAttr) and op.kind is tosa.clamp and is_integer(op.type):
            changed[name] = NumberAttr(attribute.pattern, op.type.element)
    if changed:
        rewriter.set_attributes(op, **changed)
