"""What newer versions have and older ones lack."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from tosa_fold.ir.attributes import TypeAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import BlockScaledType, FunctionType, Mxint8Type, QuantType, ShapeType, Type
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import tosa
from tosa_fold.versions.change import NoOldForm
from tosa_fold.versions.changes.respellings import shapes_to_attributes
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.version import Version, Versions

Fold = Callable[[Op], "list[Elements] | None"]

_FLOATS = {
    **dict.fromkeys(("f8E3M4", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"), Version.LLVM20),
    "f8E5M3FNU": Version.LLVM24_ATTRDICT,
}


class Feature:
    """The versions in `versions` allow ops of these kinds to have `what`.

    If it `is_sign` of the text's age, because every other tool refuses it, `shows` also sees unverified ops.
    """

    def __init__(
        self, versions: Versions, what: str, shows: Callable[[Op], object], *kinds: Kind, is_sign: bool = False
    ) -> None:
        self.versions, self.what, self.shows, self.kinds, self.is_sign = versions, what, shows, kinds, is_sign


def first_version_of(type: Type) -> Version:
    if isinstance(type, FunctionType):
        return max(map(first_version_of, (*type.inputs, *type.results)), default=Version.LLVM17)
    if isinstance(type, ShapeType):
        return Version.LLVM20
    element = type.element
    if isinstance(element, BlockScaledType):
        return Version.LLVM24_ATTRDICT
    if isinstance(element, Mxint8Type):
        return Version.LLVM22
    if isinstance(element, QuantType):
        if isinstance(element.format, FloatFormat):
            return Version.LLVM24_ATTRDICT
        return Version.LLVM21 if ":{" in element.text else Version.LLVM17  # a scale for each block of a tensor
    return _FLOATS.get(element.text, Version.LLVM17)


def types_in(ops: Iterable[Op]) -> dict[Type, Op]:
    """Each type that the ops give or declare, with one that does."""
    found: dict[Type, Op] = {}
    for op in ops:
        for result in op.results:
            found[result.type] = op
        if not op.results or op.regions:
            found.update({each.value: op for each in op.props.values() if isinstance(each, TypeAttr)})
            found.update({each.type: op for block in op.blocks() for each in block.arguments})
    return found


def lower(op: Op, edit: Editor, fold: Fold | None) -> bool:
    """Say exactly the same with an older op, where the operands allow it."""
    if op.kind in (tosa.avg_pool2d_adaptive, tosa.max_pool2d_adaptive):
        props = dict(op.props)
        try:
            shapes_to_attributes(op, props, edit, "kernel", "stride", "pad")
        except NoOldForm:
            return False
        op.kind, op.props = tosa.max_pool2d if op.kind is tosa.max_pool2d_adaptive else tosa.avg_pool2d, props
        return True
    if op.kind is tosa.row_gather and op.operands[2].scalar == 1:
        op.kind = tosa.gather
        edit.set_operands(op, op.operands[:2])
        return True
    shape = _constant_shape(op, fold)
    if shape is not None:
        op.kind, op.props = tosa.const_shape, {"values": shape}
        edit.set_operands(op, ())
    return shape is not None


def _constant_shape(op: Op, fold: Fold | None) -> Elements | None:
    if not op.results or not isinstance(op.type, ShapeType):
        return None
    if op.kind is tosa.dim:
        size = tosa.dim_size(op, op.input1.type.shape)
        return None if size is None else Elements.of([size], op.type)
    folded = fold(op) if fold and all(each.constant for each in op.operands) else None
    return folded[0] if folded else None
