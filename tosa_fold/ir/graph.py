"""Values, ops, blocks and regions: mutable SSA, with every use of a value known to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import FunctionType, Type
from tosa_fold.ir.written import Written
from tosa_fold.numerics.formats import Number

Attributes = Mapping[str, Attribute]  # shared between ops, so replaced and never changed
NO_ATTRIBUTES: Attributes = MappingProxyType({})


class Kind:
    """What all ops of one name have in common. An op that we do not know has these cautious defaults."""

    pure = False  # may go when unused, provided that the ops in its regions may
    terminator = False
    isolated = False  # its regions use no value from outside
    commutative = False  # MLIR moves its constant operand to the right
    elementwise = 0  # how many leading operands broadcast against each other, element by element
    is_constant = False
    is_verbatim = False  # it came in a custom form that we do not know, and is held as that text
    value_attr = ""  # the attribute that holds a constant's value
    places: Mapping[str, int | slice] = MappingProxyType({})  # of the operands, by name
    attributes: Mapping[str, Any] = MappingProxyType({})
    defaults: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, name: str) -> None:
        self.name, self.dialect = name, name.partition(".")[0]

    def __repr__(self) -> str:
        return self.name


class Value:
    """A result of `op`, or without one, an argument of a block. `uses` is an ordered set of (user, operand index).

    `constant` is the data of a constant tensor. Its op keeps that up to date.
    """

    __slots__ = ("constant", "op", "type", "uses")

    def __init__(self, type: Type, op: Op | None = None) -> None:
        self.type = type
        self.op = op
        self.constant: Elements | None = None
        self.uses: dict[tuple[Op, int], None] = {}

    def made_by(self, kind: Kind) -> Op | None:
        op = self.op
        return op if op is not None and op.kind is kind else None

    @property
    def users(self) -> list[Op]:
        return list({user: None for user, _ in self.uses})

    @property
    def scalar(self) -> Number | None:
        """The one number of a constant that is a splat or has one element."""
        constant = self.constant
        return None if constant is None else constant.scalar

    @property
    def ints(self) -> tuple[int, ...] | None:
        """The elements of a constant shape, or of another small integer constant."""
        constant = self.constant
        return None if constant is None else constant.values  # type: ignore[return-value]

    def replace_with(self, other: Value) -> None:
        if other is not self:
            for user, index in self.uses:
                user.operands[index] = other
            other.uses.update(self.uses)
            self.uses = {}


class Argument(Value):
    __slots__ = ("location", "position")

    def __init__(self, type: Type, position: int = 0, location: Attribute | None = None) -> None:
        super().__init__(type)
        self.position, self.location = position, location


class Op:
    """An operation. Its operands and attributes have the names of its declaration: `conv.weight`, `conv.stride`.

    `props` are the declared attributes, which change through `set_props`, and `attrs` the extra ones. `result` is the
    first result, if there is one. `position` is where its name stands in the input and `location` its `loc(...)`, if it
    has one. `written` notes how the op was written; rewrites hand it on.
    """

    __slots__ = (
        "attrs", "block", "kind", "location", "next", "operands", "position", "previous", "props", "regions",
        "result", "results", "successors", "written",
    )  # fmt: skip

    if TYPE_CHECKING:  # the types of the names that `add_accessor` brings
        input: Value
        input1 = input2 = input3 = source = a = b = lhs = rhs = condition = weight = bias = indices = table = input
        input_zp = input1_zp = weight_zp = output_zp = a_zp = b_zp = multiplier = shift = row_count = index = input
        shape = start = size = padding = pad_const = multiples = scale = offset = border = input
        input_list: list[Value]
        perms: tuple[int, ...]
        axis: int
        per_channel = scale32 = input_unsigned = output_unsigned = round = local_bound = allow_broadcast = False
        is_mutable = no_inline = False
        nan_mode = rounding_mode = mode = sym_name = sym_visibility = callee = name = ""
        min_val: Number
        max_val: Number
        acc_type: Type
        function_type: FunctionType
        values: Any = None  # these are operands of some ops and attributes of others
        value = kernel = stride = pad = out_pad = dilation = var_shape = initial_value = values

    def __init__(
        self,
        kind: Kind,
        operands: Iterable[Value] = (),
        types: Iterable[Type] = (),
        props: Attributes = NO_ATTRIBUTES,
        attrs: Attributes = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        position: int = 0,
        location: Attribute | None = None,
    ) -> None:
        self.kind, self.props, self.attrs = kind, props, attrs
        self.position, self.location = position, location
        self.written: Written | None = None
        self.successors: Sequence[Block] = ()
        self.block: Block | None = None
        self.previous: Op | None = None
        self.next: Op | None = None
        self.results: list[Value] = []
        for type in types:  # a comprehension takes longer, for one result
            self.results.append(Value(type, self))
        if self.results:
            self.result = self.results[0]
        if kind.value_attr:
            self.set_props(props)
        self.operands = list(operands)
        for index, operand in enumerate(self.operands):
            operand.uses[self, index] = None
        self.regions = regions
        for region in regions:
            for block in region:
                block.parent = self

    def __repr__(self) -> str:
        return f"<{self.kind.name} at {self.position}>"

    @property
    def type(self) -> Type:
        return self.result.type

    @property
    def parent(self) -> Op | None:
        return None if self.block is None else self.block.parent

    def set_props(self, props: Attributes) -> None:
        self.props = props
        if self.results:
            held = props.get(self.kind.value_attr) if self.kind.value_attr else None
            self.result.constant = held if isinstance(held, Elements) else None

    def set_operand(self, index: int, value: Value) -> None:
        del self.operands[index].uses[self, index]
        self.operands[index] = value
        value.uses[self, index] = None

    def set_operands(self, operands: Iterable[Value]) -> None:
        operands = list(operands)
        for index, operand in enumerate(self.operands):
            del operand.uses[self, index]
        self.operands = operands
        for index, operand in enumerate(operands):
            operand.uses[self, index] = None

    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region]

    def ancestors(self) -> Iterator[Op]:
        """The ops around this one, innermost first."""
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def walk(self, into_isolated: bool = True) -> list[Op]:
        """Every op inside this one, in the order of the text; if asked, less those in inner functions and modules."""
        found = []
        for region in self.regions:
            for block in region:
                op = block.first
                while op is not None:
                    found.append(op)
                    if op.regions and (into_isolated or not op.kind.isolated):
                        found += op.walk(into_isolated)
                    op = op.next
        return found

    def erase(self) -> None:
        """Leave the block and stop using any value. An erased op has no block, nor have those inside it."""
        for op in (self, *self.walk()) if self.regions else (self,):
            if op.operands:
                op.set_operands(())
            if op.block is not None:
                op.block.remove(op)
            if op.kind.is_constant:
                op.drop_data()

    def drop_data(self) -> None:
        """Lets go of all attributes. An op and its results are a cycle, so without this its weights would linger."""
        self.set_props(NO_ATTRIBUTES)
        self.attrs, self.written = NO_ATTRIBUTES, None

    def clone(self, values: dict[Value, Value]) -> Op:
        """A copy outside any block. `values` maps old values to new ones, and learns those defined here."""
        regions = _clone_regions(self.regions, values)
        operands, types = [values.get(old, old) for old in self.operands], [result.type for result in self.results]
        copy = Op(self.kind, operands, types, self.props, self.attrs, regions, self.position, self.location)
        copy.written, copy.successors = self.written, self.successors
        values.update(zip(self.results, copy.results))
        for inner in copy.walk():  # a use may stand before its definition in the text
            inner.set_operands([values.get(old, old) for old in inner.operands])
        return copy


def add_accessor(name: str) -> None:
    """Make `op.<name>` the operand, or the attribute's value, of that name. It raises on an op that has neither."""

    def get(op: Op) -> Any:
        kind = op.kind
        if name in kind.places:
            return op.operands[kind.places[name]]
        if name in op.props:
            return op.props[name].value
        if name in kind.attributes:
            return kind.defaults.get(name)
        raise AttributeError(f"'{kind.name}' has no operand or attribute '{name}'")

    if not hasattr(Op, name):
        setattr(Op, name, property(get))  # `__getattr__` would slow every other access to an op


class Block:
    """Arguments and a doubly linked list of ops."""

    __slots__ = ("arguments", "first", "last", "parent")

    def __init__(self, arguments: Iterable[Argument] = ()) -> None:
        self.arguments = list(arguments)
        self.first: Op | None = None
        self.last: Op | None = None
        self.parent: Op | None = None

    def __iter__(self) -> Iterator[Op]:
        """The op in hand may be moved or erased."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    def insert(self, op: Op, before: Op | None = None) -> None:
        """Put `op`, which is in no block, before another or at the end."""
        previous = self.last if before is None else before.previous
        op.block, op.previous, op.next = self, previous, before
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if before is None:
            self.last = op
        else:
            before.previous = op

    def remove(self, op: Op) -> None:
        if op.previous is None:
            self.first = op.next
        else:
            op.previous.next = op.next
        if op.next is None:
            self.last = op.previous
        else:
            op.next.previous = op.previous
        op.block = op.previous = op.next = None


Region = list[Block]


def _clone_regions(regions: Sequence[Region], values: dict[Value, Value]) -> list[Region]:
    blocks = {
        block: Block(Argument(old.type, old.position, old.location) for old in block.arguments)
        for region in regions
        for block in region
    }
    for block, copy in blocks.items():
        values.update(zip(block.arguments, copy.arguments))
        for op in block:
            cloned = op.clone(values)
            cloned.successors = [blocks[successor] for successor in op.successors]
            copy.insert(cloned)
    return [[blocks[block] for block in region] for region in regions]
