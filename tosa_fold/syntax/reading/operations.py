"""The actions that put ops together: results, operands, blocks, regions and the file, and the generic form."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.graph import Attributes, Block, Op, Region
from tosa_fold.ir.types import FunctionType
from tosa_fold.syntax import limits, numbers
from tosa_fold.syntax.document import props_of
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.reader import Section
from tosa_fold.syntax.reading.scopes import UNTYPED, Parameter, Place

GenericStart = tuple[Token, list[Token] | None, list[Token] | None, Attribute | None]


class OperationSection(Section):
    def file(self, items: object) -> None:
        [block] = self.scopes.close() or [Block()]
        self.scopes.check_defined()
        for owner, alias in self.scopes.located_later:
            if alias.text not in self.reader.aliases.defined:
                raise FoldError("operation location alias was never defined", alias.position)
            owner.location = self.reader.aliases.location_alias(alias)
        self.document.set_top_level(block)
        for check in self.reader.last_checks:
            check()

    def generic(self, start: GenericStart, attrs: Attributes | None, type: FunctionType) -> Form:
        quoted, operands, successors, properties = start
        name, count = self.reader.string(quoted), len(operands or ())
        if not name:
            raise FoldError("empty operation name is invalid", quoted.position)
        if "\0" in name:
            raise FoldError("null character not allowed in operation name", quoted.position)
        if count != len(type.inputs):
            wanted = f"{count} operand type{'' if count == 1 else 's'}"
            raise FoldError(f"expected {wanted} but had {len(type.inputs)}", quoted.position)
        props = props_of(name, properties, quoted.position) if properties else None
        form = Form(quoted, operands, type.inputs, type.results, props, attrs)
        form.name, form.successors = name, successors or ()
        return form

    def generic_with_regions(
        self, start: GenericStart, regions: list[Region], attrs: Attributes | None, type: FunctionType
    ) -> Form:
        form = self.generic(start, attrs, type)
        form.regions = regions
        return form

    def operation(self, results: list[tuple[Token, Token | None]] | None, form: Form, location: Place) -> None:
        scopes = self.scopes
        counts = [numbers.integer(count.text, count.position) if count else 1 for _, count in results or ()]
        if form.kind:
            if sum(counts) > limits.RESULTS:
                raise FoldError(f"more results than the limit of {limits.RESULTS}", form.position)
            form.results = [UNTYPED] * sum(counts)
        operands = [scopes.use(use.text, type, use.position) for use, type in zip(form.operands, form.inputs)]
        kind = form.kind or self.reader.kind(form.name)
        op = Op(kind, operands, form.results, form.props, form.attrs, form.regions, form.position)
        op.written = form.written
        if form.successors:
            op.successors = [scopes.regions[-1].successor(label.text, label.position) for label in form.successors]
        scopes.locate(op, location)
        scopes.regions[-1].block().insert(op)
        if results:
            self._name_results(results, counts, op)

    def _name_results(self, groups: list[tuple[Token, Token | None]], counts: list[int], op: Op) -> None:
        position = groups[0][0].position
        if min(counts) < 1:
            raise FoldError("expected named operation to have at least 1 result", position)
        if not op.results:
            raise FoldError("cannot name an operation with no results", position)
        if sum(counts) != len(op.results):
            raise FoldError(
                f"operation defines {len(op.results)} results but was provided {sum(counts)} to bind", position
            )
        results = iter(op.results)
        for (name, _), count in zip(groups, counts):
            for index in range(count):
                self.scopes.define_token(name, next(results), index)

    def region_start(self) -> None:
        self.scopes.open()

    def region(self, start: None, items: object) -> Region:
        return self.scopes.close()

    def label(self, name: Token, parameters: list[Parameter] | None) -> None:
        region = self.scopes.regions[-1]
        if region.blocks and not region.labels and region.blocks[0].first is None:
            raise FoldError("invalid block name in region with named arguments", name.position)
        region.start_block(name.text, name.position).arguments = self.scopes.arguments(parameters or [])
