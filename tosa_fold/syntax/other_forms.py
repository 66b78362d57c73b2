"""What the reader and the printer both know of the custom forms of `arith`, `quant` and `tensor`."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute, NumberAttr, OpaqueAttr, UnitAttr
from tosa_fold.ir.types import I1, I32, I64, INDEX, CompositeType, TensorType, Type
from tosa_fold.ops import DEFINITIONS


class Keyword:
    """How one attribute is written in a custom form. `default` is its value when it is not written."""

    default: Attribute | None = None

    def __init__(self, attribute: str, *words: str) -> None:
        self.attribute, self.words = attribute, words

    def read(self, word: str, arguments: list[str]) -> Attribute:
        if arguments:
            raise FoldError(f"'{word}' takes no arguments")
        return UnitAttr()

    def text(self, value: Attribute) -> str | None:
        """None if only the generic form can hold the value."""
        return self.words[0] if value is UnitAttr() else None


class Choice(Keyword):
    """One of several words, held as its number."""

    def __init__(self, attribute: str, type: Type, words: str) -> None:
        super().__init__(attribute, *words.split())
        self.type = type

    def read(self, word: str, arguments: list[str]) -> Attribute:
        super().read(word, arguments)
        return NumberAttr(self.words.index(word), self.type)

    def text(self, value: Attribute) -> str | None:
        known = isinstance(value, NumberAttr) and value.type is self.type and value.pattern < len(self.words)
        return self.words[value.value] if known else None


class Flags(Keyword):
    """`word<a, b>`, held as `#arith.word<a, b>`. `everything` is the name for all the flags, if they have one."""

    def __init__(self, attribute: str, word: str, flags: str, separator: str, everything: str, optional: bool) -> None:
        super().__init__(attribute, word)
        self.flags, self.separator, self.everything = flags.split(), separator, everything
        self.default = None if optional else self.read(word, ["none"])

    def read(self, word: str, arguments: list[str]) -> Attribute:
        if not arguments or set(arguments) - {*self.flags, "none", self.everything or "none"}:
            raise FoldError(f"expected '{word}' to be followed by some of <{', '.join(self.flags)}>")
        chosen = [flag for flag in self.flags if flag in arguments or self.everything in arguments]
        listed = (chosen == self.flags and self.everything) or self.separator.join(chosen) or "none"
        return OpaqueAttr(f"#arith.{word}<{listed}>")

    def text(self, value: Attribute) -> str | None:
        known = (
            isinstance(value, OpaqueAttr)
            and value.value.startswith(f"#arith.{self.words[0]}<")
            and " : " not in value.value
        )
        return value.value.removeprefix("#arith.") if known else None


class ScalarForm:
    """`name [predicate,] operands keywords {attributes} : type [to type]`.

    The `shape` "same" has one type for all; "cast" has `from to`; "compare" gives booleans; "select" takes a condition
    first; "pair" gives two results of the one type; "carry" lists its two result types.
    """

    def __init__(self, shape: str, operands: int, *keywords: Keyword, predicate: Choice | None = None) -> None:
        self.shape, self.operands, self.keywords, self.predicate = shape, operands, keywords, predicate

    def signature(self, types: list[Type], cast_to: Type | None) -> tuple[list[Type], list[Type]] | None:
        """The types of the operands and of the results, from those written. None if the form writes others."""
        if self.shape == "cast" or cast_to:
            return (types, [cast_to]) if self.shape == "cast" and cast_to else None
        if self.shape == "select" and len(types) <= 2:
            return [types[0] if len(types) == 2 else I1, types[-1], types[-1]], types[-1:]
        if len(types) != (2 if self.shape == "carry" else 1):
            return None
        results = {"compare": [_booleans_like(types[0])], "pair": types * 2}.get(self.shape, types)
        return types[:1] * self.operands, results

    def written(self, inputs: list[Type], results: list[Type]) -> tuple[list[Type], Type | None] | None:
        """The inverse of `signature`."""
        if len(inputs) != self.operands or not results:
            return None
        types = {"cast": inputs, "carry": results, "select": inputs[inputs[0] is I1 : 2]}.get(self.shape, inputs[:1])
        cast_to = results[0] if self.shape == "cast" else None
        return (types, cast_to) if self.signature(types, cast_to) == (inputs, results) else None


def _booleans_like(type: Type) -> Type:
    if isinstance(type, CompositeType) and type.name == "vector":
        return CompositeType((type.parts[0], I1, ">"), I1, type.shape)
    return type.with_element(I1) if isinstance(type, TensorType) else I1


_FAST_FLAGS = "reassoc nnan ninf nsz arcp contract afn"
_FAST = Flags("fastmath", "fastmath", _FAST_FLAGS, ",", "fast", optional=False)
_MAYBE_FAST = Flags("fastmath", "fastmath", _FAST_FLAGS, ",", "fast", optional=True)
_OVERFLOW = Flags("overflowFlags", "overflow", "nsw nuw", ", ", "", optional=False)
FLAGS = {"#arith.fastmath": _FAST, "#arith.overflow": _OVERFLOW}
_ROUNDING = Choice("roundingmode", I32, "to_nearest_even downward upward toward_zero to_nearest_away")
_WORDS = Keyword("isExact", "exact"), Keyword("nonNeg", "nneg")
_KEYWORDS = {keyword.attribute: keyword for keyword in (_FAST, _OVERFLOW, _ROUNDING, *_WORDS)}
_PREDICATES = {
    "arith.cmpi": Choice("predicate", I64, "eq ne slt sle sgt sge ult ule ugt uge"),
    "arith.cmpf": Choice("predicate", I64, "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
}
_UNDECLARED = {  # in `ops`, which leaves these alone
    "arith.negf": ScalarForm("same", 1, _FAST),
    "arith.select": ScalarForm("select", 3),
    "arith.mulsi_extended": ScalarForm("pair", 2),
    "arith.mului_extended": ScalarForm("pair", 2),
    "arith.addui_extended": ScalarForm("carry", 2),
    "arith.scaling_extf": ScalarForm("cast", 2, _MAYBE_FAST),
    "arith.scaling_truncf": ScalarForm("cast", 2, _ROUNDING, _MAYBE_FAST),
}
_DECLARED = {name for name in DEFINITIONS if name.startswith(("arith.", "quant.", "tensor.cast"))}
SCALAR_OPS = {*_DECLARED, *_UNDECLARED} - {"arith.constant"}


def scalar_form(name: str) -> ScalarForm:
    """The form of one of the `SCALAR_OPS`. It follows from the op's operands and attributes."""
    if name in _UNDECLARED:
        return _UNDECLARED[name]
    kind = DEFINITIONS[name]
    keywords = [_KEYWORDS[attribute] for attribute in kind.attributes if attribute in _KEYWORDS]
    if len(kind.places) == 1:
        return ScalarForm("cast", 1, *[_MAYBE_FAST if keyword is _FAST else keyword for keyword in keywords])
    return ScalarForm("compare" if name in _PREDICATES else "same", 2, *keywords, predicate=_PREDICATES.get(name))


def tensor_signature(name: str, type: Type, operands: int) -> tuple[list[Type], list[Type]]:
    """The types of the operands and results of an op of `tensor`, from the one type that its form shows."""
    signatures: dict[str, tuple[list[Type], list[Type]]] = {
        "tensor.empty": ([INDEX] * operands, [type]),
        "tensor.from_elements": ([type.element] * operands, [type]),
        "tensor.dim": ([type, INDEX], [INDEX]),
        "tensor.extract": ([type, *[INDEX] * (operands - 1)], [type.element]),
    }
    return signatures[name]
