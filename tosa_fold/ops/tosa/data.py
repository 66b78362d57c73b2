"""Constants and variables."""

from tosa_fold.ir.attributes import OpaqueElements
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import BlockScaledType, Shape, TensorType, is_element_type, tensor
from tosa_fold.ops.attribute_kinds import AnyAttr, AnyElements, IndexElements, OfType, String
from tosa_fold.ops.constraints import LONGEST_SHAPE, Tensor
from tosa_fold.ops.definition import op
from tosa_fold.ops.slots import Invalid, Slot, check
from tosa_fold.ops.symbols import Symbols, check_visibility
from tosa_fold.ops.tosa.control_flow import check_alike


def _check_blob(values: Elements) -> None:
    """Checks a resource's size. Elements narrower than a byte may be packed, and an i48 may be padded to 8 bytes."""
    blob, count, format = values.blob, values.count, values.format
    if blob is not None and blob.data is not None:
        usual, padded = count * format.size, count << (format.size - 1).bit_length()
        check(
            blob.data.size in (usual, padded, (count * format.bits + 7) // 8),
            f"resource '{blob.name}' holds {blob.data.size} bytes, but '{values.type}' needs {usual}",
        )


def _check_scales(values: Elements, held: BlockScaledType, output: Slot) -> None:
    blocks, scales = values.count // held.block, held.scales or ()
    check(scales, "attribute block scaled type must have scale values")
    check(
        len(scales) == blocks,
        "attribute block scaled type is invalid: block scaled tensor type with scale values must have scale values "
        f"for each block, expected {blocks}, got {len(scales)}",
    )
    output.check(
        output.element is BlockScaledType(held.block, held.scale, held.value, None),
        "expected block scaled element type to be compatible between attr and result, "
        f"got '{held}' vs. '{output.element}'",
    )


@op("tosa.const", is_constant=True, value_attr="values")
def const(*, values: AnyElements, output: Tensor) -> Shape:
    if not isinstance(values, (Elements, OpaqueElements)):
        return None
    held = values.type.element
    check(isinstance(values.type, TensorType), "expected tensors for attr/result type")
    output.check(
        values.type.shape == output.shape,
        "failed to verify that all of {values, output} have same shape",
    )
    if isinstance(held, BlockScaledType) and isinstance(values, Elements):
        _check_scales(values, held, output)
    else:
        output.check(
            held is output.element or output.is_stored_as(held),
            "expected same attr/result element types",
        )
    if isinstance(values, Elements):
        _check_blob(values)
    return values.type.shape


@op("tosa.variable", pure=False)
def variable(
    *,
    sym_name: String,
    sym_visibility: String = "public",
    var_shape: IndexElements,
    type: OfType,
    initial_value: AnyAttr = None,
) -> None:
    check_visibility(sym_visibility)
    check(is_element_type(type), f"has the invalid tensor element type '{type}'")
    check(var_shape.count <= LONGEST_SHAPE, "has too many dimensions")


def variable_type(op: Op) -> TensorType:
    """The tensor that a `tosa.variable` holds."""
    return tensor([size if size >= 0 else None for size in op.var_shape.values], op.props["type"].value)


def _verify_access(op: Op, symbols: Symbols) -> None:
    name, (value,) = op.name, op.operands or op.results
    found = symbols.find_anywhere(op, name, variable)
    if found is None:
        raise Invalid(f"'{name}' has not been declared by 'tosa.variable'")
    check_alike([value.type], "'input1'" if op.operands else "'output1'", [variable_type(found)], "the input tensor")


@op("tosa.variable_read", pure=False, in_context=_verify_access)
def variable_read(*, name: String, output1: Tensor) -> Shape:
    return None


@op("tosa.variable_write", pure=False, in_context=_verify_access)
def variable_write(input1: Tensor, *, name: String) -> None:
    pass
