"""A block's tables of tensors and shapes, as they are read."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.flatbuffer.decoding import File, Table
from tosa_fold.flatbuffer.packing import packed_size, unpacked
from tosa_fold.flatbuffer.schema import BLOCK_SHAPE, SCALE_TYPE, SCALED_TYPES, TYPES
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import BlockScaledType, ShapeType, Type, tensor
from tosa_fold.ops.constraints import LONGEST_SHAPE

_SHOWN = 48  # characters of a name


def shown(name: str) -> str:
    """A name for a message."""
    return f"'{name}'" if len(name) <= _SHOWN else f"'{name[:_SHOWN]}...'"


class Tensor:
    """A tensor or a shape of the file. `variable` is the name of the variable that it is, if it is one."""

    def __init__(self, table: Table, is_shape: bool) -> None:
        self._table, self.position = table, table.position
        self.name, self.data = table.string("name"), table.data("data")
        self.type = self._shape_type() if is_shape else self._tensor_type()
        is_variable = not is_shape and table.number("variable")
        self.variable = table.string("variable_name") or self.name if is_variable else None

    def _error(self, what: str) -> FoldError:
        return FoldError(f"tensor {shown(self.name)} {what}", self.position)

    def _shape_type(self) -> Type:
        if (rank := self._table.number("rank")) > LONGEST_SHAPE:
            raise self._error(f"is a shape of {rank} dimensions")
        return ShapeType(rank)

    def _tensor_type(self) -> Type:
        table, number = self._table, self._table.number("type")
        if (element := TYPES.get(number)) is None:
            raise self._error(f"has the unknown type {number}")
        if block := table.number("block_shape"):
            if (block, table.number("scale_type")) != (BLOCK_SHAPE, SCALE_TYPE) or number not in SCALED_TYPES:
                raise self._error("has an unknown block-scaled type")
            element = BlockScaledType(block, TYPES[SCALE_TYPE], element, None)
        sizes = table.ints("shape")
        if min(sizes, default=0) < -1:
            raise self._error(f"has the size {min(sizes)}")
        return tensor(None if table.number("is_unranked") else [None if size < 0 else size for size in sizes], element)

    def elements(self, file: File) -> Elements:
        """The data of a constant, which stays in the input."""
        type, element, count = self.type.storage, self.type.element, self.type.count
        if count is None:
            raise self._error("has data, but no static shape")
        if isinstance(element, BlockScaledType):
            scales = self._unpacked(self._table.data("scale_data"), count // element.block, element.scale)
            file.spend(self.position, scales.size)
            scaled = BlockScaledType(element.block, element.scale, element.value, tuple(scales.whole()))
            type = type.with_element(scaled)
        return Elements(type, self._unpacked(self.data, count, element))

    def _unpacked(self, data: Data, count: int, element: Type) -> Data:
        assert element.format
        if data.size < packed_size(count, element.format):
            raise self._error(f"has {data.size} bytes of data, which are too few for its shape")
        return unpacked(data, count, element.format)
