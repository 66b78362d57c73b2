"""The rules for the custom forms of `builtin`, `func`, `arith`, `quant`, `tensor` and `ml_program`."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, StringAttr, SymbolAttr, TypeAttr, UnitAttr
from tosa_fold.ir.graph import Block, Region
from tosa_fold.ir.types import I1, INDEX, FunctionType, TensorType, Type
from tosa_fold.syntax.foreign import SCALAR_FORMS, ScalarForm
from tosa_fold.syntax.mismatches import unknown_op
from tosa_fold.syntax.parser import Token
from tosa_fold.syntax.reading.operations import Form, Place
from tosa_fold.syntax.reading.tosa_forms import TosaReader
from tosa_fold.versions import Version

Tokens = list[Token] | None
Entries = dict[str, Attribute] | None
FunctionParameter = tuple[Token | None, Type, Entries, Place]
FunctionResult = tuple[Type, Entries]


class FormReader(TosaReader):
    def _name(self, symbol: Token | None, visibility: Token | None = None) -> dict[str, Attribute]:
        props: dict[str, Attribute] = {"sym_name": StringAttr(self.string_of(symbol, skip=1))} if symbol else {}
        if visibility:
            props["sym_visibility"] = StringAttr(visibility.text)
        return props

    def _with_properties(self, form: Form, properties: Entries) -> Form:
        if properties:
            form.props, form.spelling = {**properties, **form.props}, self.evidence.since(Version.LLVM24)
        return form

    def module(self, name: Token, symbol: Token | None, properties: Entries, attrs: Entries, body: Region) -> Form:
        form = self.form(name, None, (), (), self._name(symbol), attrs, "builtin")
        form.regions = [body or [Block()]]
        return self._with_properties(form, properties)

    def function_result(self, type: Type) -> list[FunctionResult]:
        return [(type, None)]

    def function_start(
        self,
        name: Token,
        visibility: Token | None,
        symbol: Token,
        parameters: list[FunctionParameter] | None,
        results: list[FunctionResult] | None,
        attrs: Entries,
    ) -> Form:
        parameters, results, props = parameters or [], results or [], self._name(symbol, visibility)
        self.parameters = [(argument, type, location) for argument, type, _, location in parameters if argument]
        if 0 < len(self.parameters) < len(parameters):
            raise FoldError("expected SSA identifier for every argument, or for none", symbol.position)
        for inferred in {"sym_name", "sym_visibility", "function_type"}.intersection(attrs or ()):
            advice = "should not be specified in the explicit attribute dictionary"
            raise FoldError(f"'{inferred}' is an inferred attribute and {advice}", symbol.position)
        inputs = tuple([each[1] for each in parameters])
        props["function_type"] = TypeAttr(FunctionType(inputs, tuple([type for type, _ in results])))
        for key, listed in (
            ("arg_attrs", [each[2] for each in parameters]),
            ("res_attrs", [each[1] for each in results]),
        ):
            if any(listed):
                props[key] = ArrayAttr(tuple([self.dictionary_attribute(each or {}) for each in listed]))
        return self.form(name, None, (), (), props, attrs)

    def function(self, form: Form, body: Region | None) -> Form:
        self.parameters = []
        self.scopes.check_defined(since=form.position)
        if body == []:
            raise FoldError("custom op 'func.func' expected non-empty function body", form.position)
        form.regions = [body or []]
        return form

    def return_(self, name: Token, attrs: Entries, operands: Tokens, types: list[Type] | None) -> Form:
        return self.form(name, operands, types or (), (), None, attrs, "func")

    def call(
        self, name: Token, callee: Token, operands: Tokens, properties: Entries, attrs: Entries, type: FunctionType
    ) -> Form:
        props = {"callee": self.symbol(callee, None)}
        return self._with_properties(
            self.form(name, operands, type.inputs, type.results, props, attrs, "func"), properties
        )

    def call_indirect(self, name: Token, callee: Token, operands: Tokens, attrs: Entries, type: FunctionType) -> Form:
        return self.form(name, [callee, *(operands or ())], [type, *type.inputs], type.results, None, attrs, "func")

    def function_constant(self, name: Token, attrs: Entries, function: Token, type: FunctionType) -> Form:
        return self.form(name, None, (), [type], {"value": self.symbol(function, None)}, attrs, "func")

    def constant(self, name: Token, attrs: Entries, value: Attribute) -> Form:
        type = I1 if isinstance(value, BoolAttr) else getattr(value, "type", None)
        if type is None:
            raise FoldError("custom op 'arith.constant' expected a number or elements, with a type", name.position)
        return self.form(name, None, (), (type,), {"value": value}, attrs)

    def scalar_op(
        self,
        name: Token,
        predicate: Token | None,
        operands: list[Token],
        flags: list[tuple[Token, Tokens]] | None,
        attrs: Entries,
        types: list[Type],
        target: Type | None,
    ) -> Form:
        syntax = SCALAR_FORMS.get(name.text)
        if syntax is None:
            raise unknown_op(name.text, name.position)
        signature = syntax.signature(types, target)
        if signature is None or len(operands) != syntax.operands:
            raise FoldError(f"custom op '{name.text}' has the wrong number of operands or types", name.position)
        props = _keywords(syntax, name, predicate, flags or [])
        attrs = dict(attrs or {})
        for keyword in syntax.keywords:
            value = props.get(keyword.attribute) or attrs.pop(keyword.attribute, keyword.default)
            if value:
                props[keyword.attribute] = value
        return self.form(name, operands, *signature, props, attrs)

    def unrealized_cast(
        self, name: Token, operands: Tokens, inputs: list[Type] | None, results: list[Type], attrs: Entries
    ) -> Form:
        return self.form(name, operands, inputs or (), results, None, attrs, "builtin")

    def empty(self, name: Token, sizes: Tokens, attrs: Entries, type: Type) -> Form:
        return self.form(name, sizes, [INDEX] * len(sizes or ()), [_tensor(name, type)], None, attrs)

    def dim(self, name: Token, attrs: Entries, operands: list[Token], type: Type) -> Form:
        return self.form(name, operands, [_tensor(name, type), INDEX], [INDEX], None, attrs)

    def extract(self, name: Token, source: Token, indices: Tokens, attrs: Entries, type: Type) -> Form:
        inputs = [_tensor(name, type), *[INDEX] * len(indices or ())]
        return self.form(name, [source, *(indices or ())], inputs, [type.element], None, attrs)

    def from_elements(self, name: Token, operands: Tokens, attrs: Entries, type: Type) -> Form:
        return self.form(name, operands, [type.element] * len(operands or ()), [_tensor(name, type)], None, attrs)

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
        props = {**self._name(symbol, visibility), "type": TypeAttr(type)}
        if mutable:
            props["is_mutable"] = UnitAttr()
        if value:
            props["value"] = value
        return self.form(name, None, (), (), props, attrs)

    def global_access(self, name: Token, symbol: SymbolAttr, stored: Token | None, type: Type, attrs: Entries) -> Form:
        inputs, results = ([type], []) if name.text.endswith("store") else ([], [type])
        return self.form(name, [stored] if stored else None, inputs, results, {"global": symbol}, attrs)


def _tensor(name: Token, type: Type) -> Type:
    if not isinstance(type, TensorType):
        raise FoldError(f"custom op '{name.text}' invalid kind of type specified: expected a tensor", name.position)
    return type


def _keywords(
    syntax: ScalarForm, name: Token, predicate: Token | None, flags: list[tuple[Token, Tokens]]
) -> dict[str, Attribute]:
    props = {}
    if syntax.predicate:
        if not predicate or predicate.text not in syntax.predicate.words:
            raise FoldError(
                f"custom op '{name.text}' expected one of {', '.join(syntax.predicate.words)}", name.position
            )
        props["predicate"] = syntax.predicate.read(predicate.text, [])
    elif predicate:
        raise FoldError("expected SSA operand", predicate.position)
    remaining = iter(syntax.keywords)
    for word, arguments in flags:
        keyword = next((each for each in remaining if word.text in each.words), None)
        if keyword is None:
            raise FoldError(f"expected ':', since '{name.text}' takes no '{word.text}' here", word.position)
        props[keyword.attribute] = keyword.read(word.text, [each.text for each in arguments or ()])
    return props
