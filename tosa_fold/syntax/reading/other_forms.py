"""The actions for the custom forms of `builtin`, `func`, `arith`, `quant`, `tensor` and `ml_program`."""

from __future__ import annotations

import re

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import ArrayAttr, Attribute, DictAttr, StringAttr, SymbolAttr, TypeAttr, UnitAttr, type_of
from tosa_fold.ir.graph import Block, Region
from tosa_fold.ir.types import FunctionType, TensorType, Type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.other_forms import SCALAR_OPS, ScalarForm, scalar_form, tensor_signature
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.scopes import Place
from tosa_fold.versions import Version

Tokens = list[Token] | None
Entries = dict[str, Attribute] | None
FunctionParameter = tuple[Token | None, Type, Entries, Place]
FunctionResult = tuple[Type, Entries]
Signature = tuple[list[FunctionParameter] | None, list[FunctionResult] | None]


class OtherFormSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        reader.parser.phrases |= {"SCALAR_OP": self._scan_scalar_op, "CUSTOM_OP": self._scan_first_custom_op}

    def _scan_scalar_op(self, name: re.Match[str]) -> tuple[None, int] | None:
        return (None, name.end()) if name[0] in SCALAR_OPS else None

    def _scan_first_custom_op(self, name: re.Match[str]) -> tuple[object, int]:
        from tosa_fold.syntax.reading.verbatim import VerbatimSection  # most files need none of it

        section = VerbatimSection(self.reader)
        self.reader.parser.sections.append(section)
        return section.scan_start(name)

    def _symbol_props(self, symbol: Token | None, visibility: Token | None = None) -> dict[str, Attribute]:
        props: dict[str, Attribute] = {"sym_name": StringAttr(self.reader.string(symbol))} if symbol else {}
        if visibility:
            props["sym_visibility"] = StringAttr(visibility.text)
        return props

    def _with_properties(self, form: Form, properties: Entries) -> Form:
        if properties:
            form.props, form.written = {**properties, **form.props}, self.reader.evidence.custom_form(Version.LLVM24)
        return form

    def module(self, name: Token, symbol: Token | None, properties: Entries, attrs: Entries, body: Region) -> Form:
        form = Form(name, props=self._symbol_props(symbol), attrs=attrs, regions=[body or [Block()]])
        return self._with_properties(form, properties)

    def function_result(self, type: Type) -> list[FunctionResult]:
        return [(type, None)]

    def function_start(
        self, name: Token, visibility: Token | None, symbol: Token, signature: Signature, attrs: Entries
    ) -> Form:
        parameters, results, props = signature[0] or [], signature[1] or [], self._symbol_props(symbol, visibility)
        self.scopes.parameters = [(argument, type, location) for argument, type, _, location in parameters if argument]
        if 0 < len(self.scopes.parameters) < len(parameters):
            raise FoldError("expected SSA identifier for every argument, or for none", symbol.position)
        for inferred in {"sym_name", "sym_visibility", "function_type"}.intersection(attrs or ()):
            advice = "should not be specified in the explicit attribute dictionary"
            raise FoldError(f"'{inferred}' is an inferred attribute and {advice}", symbol.position)
        sides = {"arg_attrs": [(type, entries) for _, type, entries, _ in parameters], "res_attrs": results}
        props["function_type"] = TypeAttr(FunctionType(*[tuple([type for type, _ in side]) for side in sides.values()]))
        for key, side in sides.items():
            if any(entries for _, entries in side):
                props[key] = ArrayAttr(tuple([DictAttr.of(entries or {}) for _, entries in side]))
        return Form(name, props=props, attrs=attrs)

    def function(self, form: Form, body: Region | None) -> Form:
        self.scopes.parameters = []
        self.scopes.check_defined(since=form.position)
        if body == []:
            raise FoldError("custom op 'func.func' expected non-empty function body", form.position)
        form.regions = [body or []]
        return form

    def return_(self, name: Token, attrs: Entries, operands: Tokens, types: list[Type] | None) -> Form:
        return Form(name, operands, types or (), attrs=attrs)

    def call(
        self, name: Token, callee: Token, operands: Tokens, properties: Entries, attrs: Entries, type: FunctionType
    ) -> Form:
        props = {"callee": SymbolAttr((self.reader.string(callee),))}
        return self._with_properties(Form(name, operands, type.inputs, type.results, props, attrs), properties)

    def call_indirect(self, name: Token, callee: Token, operands: Tokens, attrs: Entries, type: FunctionType) -> Form:
        return Form(name, [callee, *(operands or ())], [type, *type.inputs], type.results, attrs=attrs)

    def function_constant(self, name: Token, attrs: Entries, function: Token, type: FunctionType) -> Form:
        return Form(name, results=[type], props={"value": SymbolAttr((self.reader.string(function),))}, attrs=attrs)

    def constant(self, name: Token, attrs: Entries, value: Attribute) -> Form:
        type = type_of(value)
        if type is None:
            raise FoldError("custom op 'arith.constant' expected a number or elements, with a type", name.position)
        return Form(name, results=[type], props={"value": value}, attrs=attrs)

    def scalar_op(
        self,
        name: Token,
        predicate: Token | None,
        operands: list[Token],
        flags: list[tuple[Token, Tokens]] | None,
        attrs: Entries,
        types: list[Type],
        cast_to: Type | None,
    ) -> Form:
        syntax = scalar_form(name.text)
        signature = syntax.signature(types, cast_to)
        if signature is None or len(operands) != syntax.operands:
            raise FoldError(f"custom op '{name.text}' has the wrong number of operands or types", name.position)
        props = _keywords(syntax, name, predicate, flags or [])
        attrs = dict(attrs or {})
        for keyword in syntax.keywords:
            value = props.get(keyword.attribute) or attrs.pop(keyword.attribute, keyword.default)
            if value:
                props[keyword.attribute] = value
        return Form(name, operands, *signature, props, attrs)

    def unrealized_cast(
        self, name: Token, operands: Tokens, inputs: list[Type] | None, results: list[Type], attrs: Entries
    ) -> Form:
        return Form(name, operands, inputs or (), results, attrs=attrs)

    def tensor_op(self, name: Token, operands: Tokens, attrs: Entries, type: Type) -> Form:
        if not isinstance(type, TensorType):
            raise FoldError(f"custom op '{name.text}' invalid kind of type specified: expected a tensor", name.position)
        inputs, results = tensor_signature(name.text, type, len(operands or ()))
        return Form(name, operands, inputs, results, attrs=attrs)

    def dim(self, name: Token, attrs: Entries, operands: list[Token], type: Type) -> Form:
        return self.tensor_op(name, operands, attrs, type)

    def extract(self, name: Token, source: Token, indices: Tokens, attrs: Entries, type: Type) -> Form:
        return self.tensor_op(name, [source, *(indices or ())], attrs, type)

    def global_(
        self,
        name: Token,
        visibility: Token | None,
        mutable: Token | None,
        symbol: Token,
        value: Attribute | None,
        type: Type,
        attrs: Entries,
    ) -> Form:
        if visibility is None:
            raise FoldError("custom op 'ml_program.global' expected 'public', 'private', or 'nested'", name.position)
        props = {**self._symbol_props(symbol, visibility), "type": TypeAttr(type)}
        if mutable:
            props["is_mutable"] = UnitAttr()
        if value:
            props["value"] = value
        return Form(name, props=props, attrs=attrs)

    def global_access(self, name: Token, symbol: SymbolAttr, stored: Token | None, type: Type, attrs: Entries) -> Form:
        inputs, results = ([type], []) if name.text.endswith("store") else ([], [type])
        return Form(name, [stored] if stored else None, inputs, results, {"global": symbol}, attrs)


def _keywords(
    syntax: ScalarForm, name: Token, predicate: Token | None, flags: list[tuple[Token, Tokens]]
) -> dict[str, Attribute]:
    props = {}
    if syntax.predicate:
        order = predicate.text.strip('"') if predicate else ""
        if order not in syntax.predicate.words:
            raise FoldError(
                f"custom op '{name.text}' expected one of {', '.join(syntax.predicate.words)}", name.position
            )
        props["predicate"] = syntax.predicate.read(order, [])
    elif predicate:
        raise FoldError("expected SSA operand", predicate.position)
    remaining = iter(syntax.keywords)
    for word, arguments in flags:
        keyword = next((later for later in remaining if word.text in later.words), None)
        if keyword is None:
            raise FoldError(f"expected ':', since '{name.text}' takes no '{word.text}' here", word.position)
        props[keyword.attribute] = keyword.read(word.text, [argument.text for argument in arguments or ()])
    return props
