"""Bytecode that is damaged, or made to cost time and memory, gets an error with its byte offset."""

import pytest
from damage_bytecode import FIXTURES, check, samples, trial

from tosa_fold import FoldError, fold
from tosa_fold.bytecode.format import Code, Has, Section
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.bytecode.writing.pieces import Pieces, counted, varint, varints
from tosa_fold.files.input import TextInput

UNKNOWN_LOCATION, NAME, DICTIONARY, FIRST_OWN = range(4)  # the numbers of the attributes that `crafted` starts with
HUGE = 1 << 62


def crafted(*attributes, types=(), op=None, properties=None):
    """An op `builtin.op` whose one attribute is the last of those given. With `properties`, the op is a module."""
    value = FIRST_OWN + len(attributes) - 1 if attributes else NAME
    common = [varint(Code.UNKNOWN_LOCATION), varints(Code.STRING, 1), varints(Code.DICTIONARY, 1, NAME, value)]
    groups = [[*common, *attributes], types]
    sizes = [varint(0) + counted([2 * len(entry) + 1 for entry in group]) for group in groups if group]
    sections = {
        Section.STRINGS: [counted([3, 8]), b"builtin\0op\0"],
        Section.DIALECTS: [counted([0]), varints(1, 0, 1, 1)],
        Section.ENTRIES: [*groups[0], *types],
        Section.ENTRY_SIZES: [varints(*map(len, groups)), *sizes],
        Section.IR: [varint(2), op or op_start(Has.ATTRIBUTES) + varint(DICTIONARY)],
    }
    if properties:
        sections[Section.STRINGS] = [counted([7, 8]), b"builtin\0module\0"]
        sections[Section.DIALECTS] = [counted([0]), varints(1, 0, 1, 3)]
        sections[Section.PROPERTIES] = [varints(1, len(properties)), properties]
    file = Pieces([b"ML\xefR", varint(6 if properties else 4), b"test\0"])
    for id, parts in sections.items():
        file.add_section(id, Pieces(parts))
    return b"".join(file.parts)


def op_start(parts):
    return varint(0) + bytes([parts]) + varint(UNKNOWN_LOCATION)


def chain(length, link):
    """Attributes of which each refers to the one before it."""
    return [link(FIRST_OWN + index - 1 if index else UNKNOWN_LOCATION) for index in range(length)]


@pytest.mark.parametrize(
    ("number", "raw"),
    [
        (0, "01"),
        (127, "ff"),
        (128, "0202"),
        (1 << 14, "040002"),
        ((1 << 56) - 1, "80" + "ff" * 7),
        (1 << 56, "00" * 8 + "01"),
    ],
)
def test_varints(number, raw):
    assert varint(number).hex() == raw
    assert Cursor(TextInput(bytes.fromhex(raw), ""), 0, len(raw) // 2, "").number() == number


def test_a_crafted_file_is_valid():
    assert '"builtin.op"() {op = [unit]}' in fold(crafted(varint(Code.UNIT), varints(Code.ARRAY, 1, FIRST_OWN)))


COSTLY = {
    "contains itself": crafted(varints(Code.ARRAY, 1, FIRST_OWN)),
    "too few for the 4611686018427387904 items": crafted(varints(Code.ARRAY, HUGE)),
    "nesting is deeper": crafted(*chain(200, lambda inner: varints(Code.ARRAY, 1, inner))),
    "attribute expands to more": crafted(*chain(60, lambda inner: varints(Code.ARRAY, 2, inner, inner))),
    "attributes and types expand to more": crafted(
        *chain(20, lambda inner: varints(Code.ARRAY, 2, inner, inner)),
        op=op_start(Has.REGIONS) + varints(2, 1, 0, 2 * 1000) + (op_start(Has.PROPERTIES) + varint(0)) * 1000,
        properties=varints(2 * (FIRST_OWN + 19) + 1, 0),
    ),
    "far more text": crafted(
        varints(Code.TYPE, 1), types=[varint(1), varint(15) + counted([2] * 1000), varint(15) + counted([0] * 1000)]
    ),
    "affine expression is longer": crafted(varints(Code.AFFINE_MAP, HUGE)),
    "cannot take 2 bytes": crafted(
        varints(Code.DENSE, 1, 2) + b"\1\2", types=[varints(0, 4), varints(13, 1, 2 * HUGE, 0)]
    ),
    "takes 12 bytes, but its data has 2": crafted(
        varints(Code.DENSE, 1, 2) + b"\1\2", types=[varint(5), varints(13, 1, 6, 0)]
    ),
    "deeper than the limit of 100": crafted(op=(op_start(Has.REGIONS) + varints(2, 1, 0, 2)) * 5000),
    "fewer values than it announces": crafted(op=op_start(Has.REGIONS) + varints(2, 1, 1, 0)),
    "invalid value index": crafted(op=op_start(Has.OPERANDS) + varints(1, HUGE)),
    "unknown attribute of the dialect 'builtin', with the code 99": crafted(varint(99)),
    "version 7 is newer": b"ML\xefR\x0fMLIR30\0",
}


@pytest.mark.parametrize("cause", COSTLY)
def test_what_a_file_claims_is_checked(cause):
    with pytest.raises(FoldError, match=cause) as raised:
        fold(COSTLY[cause])
    assert 0 < raised.value.offset <= len(COSTLY[cause])


def test_a_location_in_place_of_another_attribute_is_an_error_like_any_other():
    text = (FIXTURES / "ops.llvm22.mlir").read_text().replace("acc_type = i32", 'acc_type = loc("here")')
    with pytest.raises(FoldError, match="attribute 'acc_type' failed to satisfy constraint"):
        fold(text)


def test_a_call_stack_may_be_deeper_than_pythons():
    code = crafted(*chain(3000, lambda inner: varints(Code.CALL_SITE, inner, inner)))
    assert fold(fold(code, emit_bytecode=True)).count("callsite") == 3000


def test_a_file_that_is_cut_off_anywhere_is_refused():
    code = (FIXTURES / "ops.llvm22.v6.mlirbc").read_bytes()
    assert not any(check(code[:size], no_fold=True) for size in range(4, len(code)))


def test_damaged_files_give_an_error_with_an_offset_or_output_that_reads_back():
    codes = samples()
    outcomes = [check(code, **options) for code, options in (trial(codes, seed) for seed in range(300))]
    assert any(outcomes) and not all(outcomes)
