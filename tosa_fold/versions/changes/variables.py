"""What changed in how and where variables are declared."""

from __future__ import annotations

from tosa_fold.ir.attributes import TypeAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import INDEX, TensorType, tensor
from tosa_fold.ops import builtin, func
from tosa_fold.versions.change import Change, NoNewForm, Props, op_error
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import required


class VariableShape(Change):
    """A variable had a tensor type in place of a shape and an element type."""

    new_names = ("var_shape",)
    generic_only = True

    def is_old(self, op: Op, props: Attributes) -> bool:
        return "var_shape" not in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        declared = props.get("type")
        type = required(op, props, "type", "type", declared.value if isinstance(declared, TypeAttr) else None)
        if not isinstance(type, TensorType) or type.shape is None:
            raise op_error(op, f"expects a ranked tensor type, but got '{type}'")
        props["var_shape"] = Elements.of([-1 if dim is None else dim for dim in type.shape], tensor([type.rank], INDEX))
        props["type"] = TypeAttr(type.element)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        dims = props.pop("var_shape").value.values
        props["type"] = TypeAttr(tensor([None if dim < 0 else dim for dim in dims], props["type"].value))


class GlobalVariables(Change):
    """A variable could be declared inside a function."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        function = op.parent
        owner = function.parent if function and function.kind is func.func else None
        return (owner is not None and owner.kind is builtin.module) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        block, function, symbols_of = op.block, op.parent, edit.round_trip.symbols
        assert block is not None and function is not None and function.block is not None
        if function.block not in symbols_of:
            symbols_of[function.block] = {member.props.get("sym_name") for member in function.block}
        symbols = symbols_of[function.block]
        if props.get("sym_name") in symbols:
            raise NoNewForm("a name that its module has already")
        symbols.add(props.get("sym_name"))
        edit.round_trip.variable_places[op] = block, op.next
        edit.rewriter.move(op, function.block, function)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        block, following = edit.round_trip.variable_places.get(op, (None, None))
        if block and block.parent and block.parent.block and op.block:
            edit.rewriter.move(op, block, following if following and following.block is block else block.first)
