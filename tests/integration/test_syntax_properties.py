"""Seeded properties of reading and printing."""

import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import damage
import pytest

import tosa_fold
from tosa_fold import syntax, versions
from tosa_fold.files.source import Source
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.syntax import lalr, tables

SAMPLES = damage.samples(damage.LIT_TESTS / "syntax")
GRAMMAR = Path(tosa_fold.__file__).parents[1] / "grammar" / "mlir.lark"
ELEMENTS = ["i1", "i4", "ui8", "si16", "i48", "index", "f16", "bf16", "f32", "f64"]
T = "tensor<2x2xf32>"
REPEATING = """#a = loc("a.py":1:2)
#b = loc("b"(#a))
#c = loc(callsite(#b at "c.py":3:4))
#d = loc(fused[#a, "d", #c])
func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
  %0 = "tosa.const"() <{values = dense<1.5> : tensor<2xf32>}> : () -> tensor<2xf32> loc(#a)
  %1 = "tosa.const"() <{values = dense<[1.0, -2.0, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32> loc(#d)
  %2 = "tosa.const"() <{values = dense_resource<u> : tensor<1xi8>}> : () -> tensor<1xi8> loc("e.py":5:6)
  %3 = "tosa.const"() <{values = dense_resource<v> : tensor<1xi8>}> {t.more = 1} : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<"0x0102"> : tensor<2xi8>}> {t.more = 1} : () -> tensor<2xi8>
  %5 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %6 = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %7 = tosa.add %x, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %8 = tosa.add %y, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32> loc(#c)
  return %7, %8 : tensor<2xf32>, tensor<3xf32>
}
{-# dialect_resources: {builtin: {u: "0x0100000007", v: "0x0100000008"}} #-}"""


def random_type(seeded, depth):
    inner = (lambda: random_type(seeded, depth - 1)) if depth else lambda: "i1"
    sizes = "".join(seeded.choices(["1x", "?x", "30x"], k=seeded.randrange(3)))
    return seeded.choice([
        lambda: seeded.choice(ELEMENTS),
        lambda: f"tensor<{sizes}{seeded.choice(ELEMENTS)}>",
        lambda: f"tensor<{sizes}!quant.uniform<i8:f32, {seeded.random() + 0.1}:{seeded.randint(-9, 9)}>>",
        lambda: f"tensor<{sizes}f32, {random_attribute(seeded, 0) if depth else 1}>",
        lambda: f"tuple<{inner()}, {inner()}>",
        lambda: f"({inner()}) -> ({inner()})",
        lambda: f"!t.box<{random_string(seeded)}, [(->)]>",
    ])()  # fmt: skip


def random_string(seeded):
    return (
        '"'
        + "".join(seeded.choices(["a", " ", "é", r"\"", r"\\", r"\FF", r"\0A", "%0", " loc(", "//", "}>"], k=3))
        + '"'
    )


def random_attribute(seeded, depth):
    inner = (lambda: random_attribute(seeded, depth - 1)) if depth else lambda: "unit"
    count = seeded.choice([2, 9, 101])
    return seeded.choice([
        lambda: f"{seeded.randint(-128, 255)} : i8",
        lambda: f"0x{seeded.getrandbits(32):X} : f32",
        lambda: random_string(seeded),
        lambda: f"@{random_string(seeded)}",
        lambda: f"[{inner()}, {inner()}]",
        lambda: f"{{{random_string(seeded)} = {inner()}, z}}",
        lambda: f"dense<{seeded.choices([0, 1], k=count)}> : tensor<{count}x{seeded.choice(ELEMENTS[:6])}>",
        lambda: f'dense<"0x{seeded.randbytes(2 * count).hex()}"> : tensor<{count}xbf16>',
        lambda: f"affine_map<(i) -> (i * {seeded.randint(-3, 3)} + 1)>",
        lambda: f"loc({random_string(seeded)})",
        lambda: random_type(seeded, max(depth - 1, 0)),
    ])()  # fmt: skip


def random_ops(seeded, values, depth):
    lines, values = [], list(values)
    for _ in range(seeded.randint(1, 4)):
        name, x, y = f"%v{seeded.getrandbits(40)}", seeded.choice(values), seeded.choice(values)
        extra = f"{{t.extra = {random_attribute(seeded, 2)}}}" if seeded.random() < 0.6 else ""
        body = (lambda: random_ops(seeded, values, depth - 1)) if depth else None
        forms = [
            f'"tosa.add"({x}, {y}) {extra} : ({T}, {T}) -> {T}',
            f'"tosa.maximum"({x}, {y}) {extra} : ({T}, {T}) -> {T}',
            f'"tosa.reverse"({x}) <{{axis = {seeded.randrange(2)} : i32}}> {extra} : ({T}) -> {T}',
            f'"tosa.transpose"({x}) <{{perms = array<i32: 1, 0>}}> {extra} : ({T}) -> {T}',
            f'"tosa.const"() <{{values = dense<{seeded.random()}> : {T}}}> {extra} : () -> {T}',
            f'"t.unknown"({x}) <{{p = {random_attribute(seeded, 1)}}}> : ({T}) -> {T}',
        ]
        if body and seeded.random() < 0.3:
            (then, a), (otherwise, b) = body(), body()
            regions = f"{{{then} tosa.yield {a} : {T}}}, {{{otherwise} tosa.yield {b} : {T}}}"
            forms = [f'"tosa.cond_if"(%c) ({regions}) {extra} : (tensor<i1>) -> {T}']
        lines.append(f"{name} = {seeded.choice(forms)} loc({random_string(seeded)})\n")
        values.append(name)
    return "".join(lines), values[-1]


def random_module(seed):
    body, result = random_ops(random.Random(seed), ["%x"], 2)
    return f"func.func @f(%c: tensor<i1>, %x: {T}) -> {T} {{\n{body}return {result} : {T}\n}}"


@pytest.mark.parametrize("emit", versions.EMIT_VERSIONS)
def test_printing_then_reading_is_the_identity(emit):
    for seed in range(40):
        options = {"no_fold": True, "emit": emit, "debuginfo": seed % 2 == 0}
        generic = tosa_fold.fold(random_module(seed), generic=True, **options)
        pretty = tosa_fold.fold(generic, **options)
        assert tosa_fold.fold(pretty, **options) == pretty
        assert tosa_fold.fold(pretty, generic=True, **options) == generic


def test_damaged_text_gives_valid_output_or_a_located_error():
    seeded = random.Random(0)
    texts = [damage.damaged(seeded.choice(SAMPLES), seeded) for _ in range(600)]
    assert 30 < sum(damage.check(text, no_fold=True, generic=n % 2 == 0) for n, text in enumerate(texts)) < 570


def test_changed_programs_survive_every_kind_of_job():
    texts = [text for text in damage.samples() if len(text) < 1000]
    trials = [damage.trial(texts, seed) for seed in range(400)]
    assert 200 < sum(damage.check(text, **options) for text, options in trials) < 400


def outcome(text):
    try:
        return tosa_fold.fold(text, no_fold=True, debuginfo=True)
    except tosa_fold.FoldError as error:
        return type(error)  # of several faults in one text, either path may meet another first


def test_phrases_change_nothing(monkeypatch):
    """Every lit input, read with the fast path for lines and the other long tokens, and then without."""
    texts, seeded = [*damage.samples(), REPEATING], random.Random(1)
    texts += [damage.damaged(seeded.choice([seeded.choice(SAMPLES), REPEATING]), seeded) for _ in range(400)]
    fast = list(map(outcome, texts))
    for name in "LINES", "ELEMENTS", "TENSOR", "LOCATIONS", "POINT":
        terminal = tables.TABLES.terminals[name]
        assert terminal.pattern.search(REPEATING)
        monkeypatch.setattr(terminal, "pattern", re.compile("(?!)"))
    assert list(map(outcome, texts)) == fast


def test_the_tables_are_the_same_bytes_in_each_build():
    script = f"print(runpy.run_path({lalr.__file__!r})['build'](open({str(GRAMMAR)!r}).read()), end='')"
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    built = subprocess.check_output([sys.executable, "-c", f"import runpy; {script}"], env=environment, text=True)
    assert built == lalr.build(GRAMMAR.read_text())


def test_threads_may_read_at_once_from_the_start(monkeypatch):
    texts = SAMPLES * 4
    expected = list(map(outcome, texts))
    fresh = lalr.Tables(tables.cached(GRAMMAR.read_text(), f"{Path(lalr.__file__).parent}/__pycache__/mlir.tables"))
    monkeypatch.setattr("tosa_fold.syntax.parser.TABLES", fresh)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(outcome, texts)) == expected


@pytest.mark.parametrize("kept", ["stale", "cut off", "unwritable"])
def test_tables_are_rebuilt_when_those_kept_are_of_no_use(kept, tmp_path):
    path, rules = (
        tmp_path / "cache" / "tables",
        "file flat_form attribute plain_type tensor_type literal trailing_location",
    )
    first, second = ("".join(f'{rule}: "{word}"\n' for rule in rules.split()) for word in ("first", "second"))
    if kept == "unwritable":
        path.parent.write_text("a file in the folder's place")
    tables.cached(second if kept == "cut off" else first, str(path))
    if kept == "cut off":
        path.write_text(path.read_text()[:-14])
    assert tables.cached(second, str(path)) == lalr.build(second)


def test_a_new_blob_gets_a_name_that_the_file_does_not_have():
    text = """"t.op"() {a = dense_resource<w> : tensor<1xi8>, d = dense_resource<w_2> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: {builtin: {w: "0x0100000007", w_1: "0x0100000008"}} #-}"""
    document = syntax.read(Source(text))
    op = document.module.regions[0][0].first
    fresh = {key: Elements(op.attrs["a"].type, Blob("w", Bytes(b"\1"), fresh=True)) for key in "bc"}
    op.attrs = {**op.attrs, **fresh}
    pieces = syntax.write(document, versions.upgrade(document.module, document.evidence), syntax.PrintOptions())
    assert [part.partition(">")[0] for part in pieces[0].split("dense_resource<")[1:]] == ["w", "w_3", "w_4", "w_2"]


def test_what_unknown_attributes_name_is_kept():
    text = """#one = 1 : i8
        "t.op"() {a = #t.wrap<dense_resource<w> : tensor<1xi8>, #one, "#one">} : () -> ()
        {-# dialect_resources: {builtin: {w: "0x0100000007"}, t: {k: "0x0200000009"}} #-}"""
    printed = tosa_fold.fold(text)
    assert '#t.wrap<dense_resource<w> : tensor<1xi8>, 1 : i8, "#one">' in printed
    assert 'w: "0x0100000007"' in printed
    assert 'k: "0x0200000009"' in printed


def test_the_command_loads_only_the_parser_of_lark():
    command = [sys.executable, "-X", "importtime", "-m", "tosa_fold", "--no-fold"]
    imported = subprocess.run(command, input="module {}", text=True, capture_output=True, check=True).stderr
    assert "lark.parsers.lalr_parser_state" in imported
    assert "lark.load_grammar" not in imported
    assert "verbatim" not in imported
