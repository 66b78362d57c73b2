"""The actions for the custom forms of TOSA's ops."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    EnumAttr,
    NumberAttr,
    OpaqueElements,
    StringAttr,
    TypeAttr,
)
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Block, Op, Region
from tosa_fold.ir.types import I1, I32, I64, FunctionType, TensorType, Type, tensor
from tosa_fold.ops import DEFINITIONS
from tosa_fold.ops.tosa import yield_
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.mismatches import unknown_op
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.reader import Section
from tosa_fold.syntax.reading.scopes import UNTYPED
from tosa_fold.versions import FORMER_NAMES, NEWEST, Version

Branches = tuple[Region, Region | None, Attributes | None]
Assignments = list[tuple[Token, Token]]
Entries = list[tuple[Token, Attribute | None]]
_ENUM_NAMES = ("nan_mode", "rounding_mode", "mode", "block_size")
_LOST_OPERANDS = "LLVM 19 to 21 print a cond_if without its operands; have that tool print with --mlir-print-op-generic"


class TosaFormSection(Section):
    def _custom(self, form: Form, since: Version = Version.LLVM19, until: Version = NEWEST) -> Form:
        """Note which versions write the op in this way."""
        form.written = self.reader.evidence.custom_form(since, until)
        return form

    def enum_case(self, word: Token) -> Attribute:
        return EnumAttr("", self.reader.string(word))

    def enum_clause(self, key: Token, word: Token) -> tuple[Token, Attribute]:
        return key, self.enum_case(word)

    def tosa_dictionary(self, entries: Entries | None) -> Attributes:
        for key, value in entries or ():
            if value and _is_bare(value) and key.text not in _ENUM_NAMES:
                raise FoldError(f"expected attribute value: '{value.value}' needs quotes here", key.position)
        return self.reader.dictionary(entries)

    def tosa(
        self,
        name: Token,
        operands: list[Token] | None,
        clauses: Entries | None,
        attrs: Attributes | None,
        type: FunctionType,
    ) -> Form:
        kind = DEFINITIONS.get(name.text)
        if kind is None and name.text not in FORMER_NAMES:
            raise unknown_op(name.text, name.position)
        props = self.reader.dictionary(clauses)
        for key, _ in clauses or ():
            if kind is None or key.text not in kind.attributes:
                raise FoldError(f"expected ':', since '{name.text}' has no clause '{key.text}'", key.position)
            props[key.text] = _typed_clause(key, props[key.text])
        for attribute, value in (attrs or {}).items():
            if _is_bare(value) and (kind is None or attribute not in kind.attributes):
                raise FoldError(f"expected attribute value, since '{name.text}' has no '{attribute}'", name.position)
        form = Form(name, operands, type.inputs, type.results, props, attrs)
        return self._custom(form, Version.LLVM24 if clauses else Version.LLVM19)

    def yield_(
        self, name: Token, operands: list[Token] | None, attrs: Attributes | None, types: list[Type] | None
    ) -> Form:
        return self._custom(Form(name, operands, types or (), attrs=attrs))

    def variable(
        self, name: Token, visibility: Token | None, symbol: Token, attrs: Attributes | None, content: Type | Attribute
    ) -> Form:
        props: dict[str, Attribute] = {"sym_name": StringAttr(self.reader.string(symbol))}
        if isinstance(content, Elements | OpaqueElements):
            props["initial_value"], content = content, content.type
        if not isinstance(content, TensorType) or content.shape is None:
            raise FoldError("custom op 'tosa.variable' expected a ranked tensor, or its type", symbol.position)
        props["type"] = TypeAttr(content)
        if visibility:
            props["sym_visibility"] = StringAttr(self.reader.string(visibility))
        return self._custom(Form(name, props=props, attrs=attrs), Version.LLVM24 if visibility else Version.LLVM19)

    def variable_access(
        self, name: Token, symbol: Token, attrs: Attributes | None, stored: Token | None, type: Type
    ) -> Form:
        inputs, results = ([type], []) if name.text.endswith("write") else ([], [type])
        props = {"name": StringAttr(self.reader.string(symbol))}
        return self._custom(Form(name, [stored] if stored else None, inputs, results, props, attrs))

    def old_cond_if(self, name: Token, condition: Token, results: list[Type] | None, branches: Branches) -> Form:
        self.scopes.explain_undefined(_LOST_OPERANDS, name.position)
        known = self.scopes.values.get(condition.text)
        type = known.type if known and known.type is not UNTYPED else tensor((), I1)
        return self._custom(self._cond_if(name, [condition], [type], results, branches), until=Version.LLVM21)

    def cond_if(
        self, name: Token, condition: Token, type: Type, results: list[Type] | None, branches: Branches
    ) -> Form:
        return self._custom(self._cond_if(name, [condition], [type], results, branches), Version.LLVM22)

    def cond_if_with_operands(
        self,
        name: Token,
        condition: Token,
        assignments: Assignments,
        type: Type,
        signature: FunctionType,
        branches: Branches,
    ) -> Form:
        operands = [condition, *[operand for _, operand in assignments]]
        form = self._cond_if(name, operands, [type, *signature.inputs], list(signature.results), branches)
        return self._custom(form, Version.LLVM22)

    def _cond_if(
        self, name: Token, operands: list[Token], inputs: list[Type], results: list[Type] | None, branches: Branches
    ) -> Form:
        then, otherwise, attrs = branches
        form = Form(name, operands, inputs, results or (), attrs=attrs, regions=[then, otherwise or []])
        if not results:  # LLVM 19 to 21 do not print a yield of nothing
            for region in form.regions:
                if not region:
                    region.append(Block())
                block = region[-1]
                if block.last is None or block.last.kind is not yield_:
                    block.insert(Op(yield_, position=name.position))
        return form

    def while_start(self, name: Token, assignments: Assignments | None, type: FunctionType) -> Form:
        form = Form(name, [operand for _, operand in assignments or ()], type.inputs, type.results)
        self.scopes.parameters = [
            (argument, input, None) for (argument, _), input in zip(assignments or (), type.inputs)
        ]
        return self._custom(form)

    def while_loop(self, form: Form, condition: Region, body: Region, attrs: Attributes | None) -> Form:
        form.regions, form.attrs = [condition, body], attrs or form.attrs
        return form


def _is_bare(value: Attribute) -> bool:
    return isinstance(value, EnumAttr) and not value.enum


def _typed_clause(key: Token, value: Attribute) -> Attribute:
    """A clause leaves out the type of an axis and of an array."""
    numbers = value.value if isinstance(value, ArrayAttr) else [value] if key.text == "axis" else None
    if numbers is None:
        return value
    type, bits = (I32, 32) if key.text in ("axis", "perms") else (I64, 64)
    if not all(isinstance(number, NumberAttr) and number.type in (I64, type) for number in numbers):
        raise FoldError(f"expected integer value in '{key.text}'", key.position)
    if not all(-(1 << bits - 1) <= number.value < 1 << bits - 1 for number in numbers):
        raise FoldError(f"integer value too large in '{key.text}'", key.position)
    if isinstance(value, ArrayAttr):
        return DenseArrayAttr.of([number.value for number in numbers], type)
    return NumberAttr.of(value.value, type)
