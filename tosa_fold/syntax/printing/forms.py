"""Ops, blocks and regions as text, and the generic form."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from operator import attrgetter
from typing import Any

from tosa_fold.ir import strings
from tosa_fold.ir.attributes import Attribute, sorted_entries
from tosa_fold.ir.graph import Argument, Block, Op, Region, Value
from tosa_fold.ir.types import Type
from tosa_fold.syntax.document import SHADOW, WHOLE_PROPERTIES, Document
from tosa_fold.syntax.printing.attributes import AttributePrinter
from tosa_fold.syntax.printing.names import Names
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.versions import OutputVersion

VERBATIM = ""  # the key of the form for ops that are held as their text
_TYPE = attrgetter("type")
_WITH_REGIONS = ("builtin.module", "func.func", "tosa.cond_if", "tosa.while_loop")

# Gives an op's text from its name on, or None if only the generic form can hold the op.
CustomForm = Callable[["OpPrinter", Op], str | None]


class OpPrinter(AttributePrinter):
    """Prints `top` and all inside it. `forms` are the custom forms, by the op's name."""

    def __init__(
        self, top: Op, document: Document, output: OutputVersion, options: PrintOptions, forms: dict[str, CustomForm]
    ) -> None:
        super().__init__(document, output, options)
        self.output = output
        self.names = Names(top, options.generic)
        self.name: Callable[[Value], str] = self.names.of.__getitem__
        self.indent = ""
        self._forms, self._verbatim = {} if options.generic else forms, forms[VERBATIM]
        self.labels: dict[Block, str] = {}
        self._remembered: dict[tuple[Any, ...], str | None] = {}
        self.any_op = cache(lambda test: any(map(test, top.walk())))

    def op(self, op: Op) -> str:
        location = f" loc({self.inner_location(self.document.location_of(op))})" if self.options.debuginfo else ""
        form = self._forms.get(op.kind.name)
        if op.successors or op.kind.is_verbatim or (op.regions and op.kind.name not in _WITH_REGIONS):
            form = None
        text = (form and form(self, op)) or self._generic(op)
        if not op.results:
            return f"{self.indent}{text}{location}"
        results = self.name(op.results[0]) if len(op.results) == 1 else self.names.groups[op]
        return f"{self.indent}{results} = {text}{location}"

    def remembered(self, op: Op, tail: Callable[[Any, Op], str | None]) -> str | None:
        """`tail(self, op)`, the text after an op's operands. Layers repeat, so it is cached for ops that are alike."""
        if op.kind.is_constant:  # no two are alike
            return tail(self, op)
        key = (
            tail,
            op.kind,
            op.written,
            *op.props.items(),
            len(op.results),
            *op.attrs.items(),
            *map(_TYPE, op.operands + op.results),
        )
        text = self._remembered.get(key)
        if text is None:
            text = self._remembered[key] = tail(self, op)
        return text

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.name, values))

    def types_of(self, values: Iterable[Value]) -> str:
        return self.types(types(values))

    def signature_of(self, op: Op) -> str:
        return self.signature(types(op.operands), types(op.results))

    def attr_dict(self, op: Op, *shown: str, before: str = " ") -> str:
        """MLIR's `attr-dict`: the dictionary of the attributes that a custom form does not show elsewhere."""
        return self.dictionary(attributes_except(op, *shown), before)

    def _generic(self, op: Op) -> str:
        if op.kind.is_verbatim:
            return self._verbatim(self, op) or ""
        head = f"{strings.quoted(op.kind.name)}({self.values(op.operands)})"
        if op.successors:
            head += f"[{', '.join([self.labels[block] for block in op.successors])}]"
        if not op.regions:
            return f"{head}{self.remembered(op, OpPrinter._generic_tail)}"
        regions = ", ".join([self.region(region, label_empty=True) for region in op.regions])
        return head + self._generic_tail(op, f" ({regions})")

    def _generic_tail(self, op: Op, regions: str = "") -> str:
        signature = self.signature_of(op)  # MLIR numbers the aliases in types first
        if WHOLE_PROPERTIES in op.props:
            properties = f" <{self.attribute(op.props[WHOLE_PROPERTIES])}>"
        else:
            properties = f" <{{{self.entries(sorted_entries(op.props))}}}>" if op.props else ""
        return f"{properties}{regions}{self.dictionary(op.attrs)} : {signature}"

    def region(self, region: Region, arguments: bool = True, label_empty: bool = False) -> str:
        """A region's text. The first block has a label for its `arguments`, or with `label_empty` if it has no ops."""
        indent, lines = self.indent, ["{"]
        self.labels.update({block: f"^bb{number}" for number, block in enumerate(region)})
        sources: dict[Block, list[str]] = {block: [] for block in region[1:]}
        for block in region if sources else ():
            for successor in [target for op in block for target in op.successors]:
                sources[successor].append(self.labels[block])
        self.indent += "  "
        for block in region:
            if block in sources or (arguments and block.arguments) or (label_empty and block.first is None):
                listed = ", ".join(map(self.argument, block.arguments))
                comment = _predecessors(sources[block]) if block in sources else ""
                lines.append(f"{indent}{self.labels[block]}{listed and f'({listed})'}:{comment}")
            lines += [self.op(op) for op in block if op.kind is not SHADOW]
        self.indent = indent
        lines.append(f"{indent}}}")
        return "\n".join(lines)

    def argument(self, argument: Argument, attributes: str = "") -> str:
        return f"{self.name(argument)}: {self.type(argument.type)}{attributes}{self.argument_location(argument)}"

    def argument_location(self, argument: Argument) -> str:
        if not self.options.debuginfo:
            return ""
        location = self.document.location_of(argument)
        self.aliased(location)  # MLIR defines the alias, though it does not use it here
        return f" {self.definition(location)}"


def types(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple(map(_TYPE, values))


def attributes_except(op: Op, *shown: str) -> dict[str, Attribute]:
    """An op's attributes, inherent or not, apart from those that its custom form shows elsewhere."""
    return {**op.attrs, **{name: value for name, value in op.props.items() if name not in shown}}


def _predecessors(labels: list[str]) -> str:
    if len(labels) < 2:
        return f"  // pred: {labels[0]}" if labels else "  // no predecessors"
    return f"  // {len(labels)} preds: {', '.join(labels)}"
