"""Reading and writing `.tosa` files. Arm's `tosa-translate` wrote those among the fixtures."""

import re
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from damage_flatbuffer import FIXTURES
from programs import COMMAND, Program, returned_constants, transposed_weight, weights

from tosa_fold import FoldError, fold, fold_file
from tosa_fold.flatbuffer import schema, writing
from tosa_fold.flatbuffer.packing import packed, unpacked
from tosa_fold.ir.data import Bytes
from tosa_fold.numerics.formats import int_format
from tosa_fold.ops import DEFINITIONS

T = "tensor<2xi32>"


def written(text, **options):
    return fold(text, emit_flatbuffer=True, **options)


def reprinted(input):
    return fold(input, no_fold=True, emit="llvm24")


def body(text):
    """All but the line of the module, which has the version."""
    return text.partition("\n")[2]


def names(file):
    signature = re.search("func.func.*", reprinted(file))[0]
    return [re.findall(r'tensor_name = "(.*?)"', side) for side in signature.split("->")]


def version(file):
    return re.search(r'fbs_version = "(.*?)"', reprinted(file))[1]


def function(inputs=(None,), outputs=(None,), returned="%0", type=T, op="tosa.abs %x0", version=None):
    def typed(name):
        return type if name is None else f'{type} {{tosa.tensor_name = "{name}"}}'

    arguments = ", ".join(f"%x{number}: {typed(name)}" for number, name in enumerate(inputs))
    return f"""module attributes {{{f'tosa.fbs_version = "{version}"' if version else ""}}} {{
      func.func @forward({arguments}) -> ({", ".join(map(typed, outputs))}) {{
        %0 = {op} : ({type}) -> {type}
        return {returned} : {", ".join([type] * len(outputs))}
      }}
    }}"""


def constant(values, type):
    return f"""func.func @main() -> {type} {{
      %0 = tosa.const values({values} : {type}) : () -> {type}
      return %0 : {type}
    }}"""


@pytest.mark.parametrize("name", ["layers", "unusual"])
def test_arms_files_and_ours_hold_the_module(name):
    text, arms = (FIXTURES / f"{name}.mlir").read_text(), (FIXTURES / f"{name}.tosa").read_bytes()
    assert body(reprinted(arms)) == body(reprinted(text))
    assert body(reprinted(written(text, no_fold=True))) == body(reprinted(text))
    assert written(arms, verify_roundtrip=True) == written(written(arms))


def test_every_op_has_a_number():
    lacking = {name for name, kind in DEFINITIONS.items() if kind.dialect == "tosa" and kind not in schema.OP_NUMBERS}
    assert lacking == {"tosa.yield", "tosa.apply_scale"}


def test_pipes_and_the_name_of_the_output(tmp_path):
    arms = (FIXTURES / "layers.tosa").read_bytes()
    piped = subprocess.run([*COMMAND, "--emit-flatbuffer"], input=arms, capture_output=True, check=True).stdout
    fold_file(FIXTURES / "layers.tosa", tmp_path / "out.tosa", check=True, verify_roundtrip=True)
    assert piped == (tmp_path / "out.tosa").read_bytes()
    assert piped[4:8] == b"TOSA"


def test_text_with_the_same_letters_is_text():
    assert "tosa.abs" in fold("//  TOSA\n" + function())


def test_text_loads_nothing_of_it():
    program = "import sys, tosa_fold; tosa_fold.fold('module {}'); sys.exit('flatbuffer' in str([*sys.modules]))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("options", [{"no_fold": True}, {}, {"target": "tosa-1.0"}], ids=str)
@pytest.mark.parametrize(
    ("inputs", "outputs", "returned"),
    [
        (["b", "unused"], ["z", "a"], "%0, %0"),
        (["a"], ["copy", "r"], "%x0, %0"),
        (["a"], ["a", "r", "r"], "%x0, %0, %0"),
        ([""], [r"\22\00\FF\0A\\ %0 \C3\A9"], "%0"),
        (["layer_0", "main"], ["Variable_0"], "%0"),
    ],
)
def test_names_survive(inputs, outputs, returned, options):
    file = written(function(inputs, outputs, returned), **options)
    assert names(file) == [inputs, outputs]
    assert names(written(fold(file), **options)) == [inputs, outputs]


def test_names_are_made_up_by_position():
    file = written(function([None, None], [None] * 3, "%0, %0, %x1"))
    assert names(file) == [["TosaInput_0", "TosaInput_1"], ["TosaOutput_0", "TosaOutput_1", "TosaOutput_2"]]
    assert names(written(function([None, "TosaInput_0"]))) == [["TosaInput_0_", "TosaInput_0"], ["TosaOutput_0"]]


def test_a_location_survives():
    file = written(function().replace(f"-> {T}\n", f'-> {T} loc("aten.abs")\n'))
    assert 'loc("aten.abs")' in fold(written(file), debuginfo=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (function(), "1.0.0"),
        (function(version="0.80.0"), "1.0.0"),
        (function(version="1.0.1"), "1.0.1"),
        (function(version="1.1.0d"), "1.1.0d"),
        (function(version="1.0.0", type="tensor<2xi64>"), "1.1.0d"),
        (function(type="tensor<?xi32>"), "1.1.0d"),
        ((FIXTURES / "layers.mlir").read_text().replace("argmax", "argmin"), "1.1.0d"),
        (
            "func.func @main(%x: tensor<2xi1>) -> tensor<2xf32> {"
            "%0 = tosa.cast %x : (tensor<2xi1>) -> tensor<2xf32> return %0 : tensor<2xf32> }",
            "1.1.0d",
        ),
    ],
)
def test_the_oldest_version_that_holds_the_model(text, expected):
    assert version(written(text)) == expected
    assert version(written(fold(written(text)))) == expected


@pytest.mark.parametrize(
    ("text", "message", "hint"),
    [
        (function(type="tensor<2xf64>"), "the type 'tensor<2xf64>'", "--target"),
        (function(type="tensor<2xui8>", op="tosa.identity %x0"), "the type 'tensor<2xui8>'", "--target"),
        (function(type="tensor<2x!quant.uniform<i8:f32, 0.5>>", op="tosa.identity %x0"), "quant", "--target"),
        (function(op='"other.op"(%x0)'), "'other.op'", "--target"),
        (function()[:-1] + "func.func @second() { return } }", "several functions", "--target"),
        (function(["a", "a"]), "both called 'a'", "rename"),
        (function(version="1.2.0"), "version '1.2.0'", "tosa.fbs_version"),
        (function(type=f"tensor<{1 << 31}xi32>"), "32 bits", ""),
        (constant("dense_resource<__elided__>", T), "elided", "--mlir-elide"),
        (constant("dense<1>", "tensor<100000x100000xi32>"), "splats", "--emit-bytecode"),
        (
            function(type="tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E5M2:f4E2M1FN>>", op='"a.b"(%x0)'),
            "the type",
            "",
        ),
        (
            (FIXTURES / "layers.mlir").read_text().replace("local_bound(true)", "local_bound(true) {group = 2}"),
            "extra attributes of 'tosa.conv2d'",
            "",
        ),
        ("module {}", "needs a function", ""),
    ],
)
def test_what_it_cannot_hold(text, message, hint, tmp_path):
    (source := tmp_path / "in.mlir").write_text(text)
    with pytest.raises(FoldError) as caught:
        fold_file(source, tmp_path / "out.tosa", no_fold=True)
    assert message in caught.value.message
    assert hint in "".join(note.message for note in caught.value.notes)
    assert caught.value.line
    assert list(tmp_path.iterdir()) == [source]


def test_old_spellings_and_wide_floats():
    old = """func.func @forward(%x: tensor<2x3xf64>) -> tensor<6xf64> {
      %0 = "tosa.reshape"(%x) {new_shape = array<i64: 6>} : (tensor<2x3xf64>) -> tensor<6xf64>
      return %0 : tensor<6xf64>
    }"""
    assert "tosa.const_shape" in fold(written(old, target="tosa-1.0", verify_roundtrip=True))


@pytest.mark.parametrize("options", [{"no_fold": True}, {}], ids=str)
def test_regions_that_read_outer_values(options):
    scalar, flag = "tensor<1xi32>", "tensor<1xi1>"
    binary = f"({scalar}, {scalar})"
    text = f"""func.func @main(%x: {scalar}, %c: {flag}) -> {scalar} {{
      %one = tosa.const values(dense<1> : {scalar}) : () -> {scalar}
      %three = tosa.const values(dense<3> : {scalar}) : () -> {scalar}
      %half = tosa.arithmetic_right_shift %x, %three round(false) : {binary} -> {scalar}
      %0:2 = "tosa.while_loop"(%one, %x) ({{
      ^bb0(%i: {scalar}, %sum: {scalar}):
        %go = tosa.greater %three, %i : {binary} -> {flag}
        tosa.yield %go : {flag}
      }}, {{
      ^bb0(%i: {scalar}, %sum: {scalar}):
        %next = tosa.add %i, %one : {binary} -> {scalar}
        %chosen = "tosa.cond_if"(%c) ({{
          %mixed = tosa.bitwise_xor %sum, %half : {binary} -> {scalar}
          tosa.yield %mixed : {scalar}
        }}, {{
          tosa.yield %half : {scalar}
        }}) : ({flag}) -> {scalar}
        tosa.yield %next, %chosen : {scalar}, {scalar}
      }}) : {binary} -> {binary}
      return %0#1 : {scalar}
    }}"""
    file = written(text, check=True, **options)  # which reads the file, and runs it beside the text
    assert written(file, **options) == file or "no_fold" in options


@pytest.mark.parametrize("bits", [4, 6])
def test_narrow_elements_at_any_range(bits):
    format, elements = int_format(bits), bytes(np.random.default_rng(0).integers(0, 1 << bits, 21, np.uint8))
    dense = sum(element << bits * at for at, element in enumerate(elements)).to_bytes(-(-21 * bits // 8), "little")
    for data, expected in (packed(Bytes(elements), 21, format), dense), (unpacked(Bytes(dense), 21, format), elements):
        assert data.size == len(expected)
        for start in range(data.size):
            assert all(data.read(start, stop) == expected[start:stop] for stop in range(start + 1, data.size + 1))


@pytest.mark.parametrize("type", ["i4", "i48"])
def test_a_splat_of_several_blocks(type):
    text = constant("dense<-3>", f"tensor<600001x{type}>")
    assert f"dense<-3> : tensor<600001x{type}>" in fold(written(text))


def test_a_splat_does_not_swell_the_file():
    program = Program()
    one = program.literal("dense<1>", (1,), "i32")
    text = program.text(program.op("tile", [one, program.shape(1 << 20)], (1 << 20,), "i32"))
    assert len(written(text)) < 2000 < 4 << 20 < len(written(text, max_growth="inf"))


def test_weights_are_aligned():
    values = np.arange(1, 8, dtype="<i2")
    program = Program()
    assert written(program.text(program.const(values, resource=True))).index(values.tobytes()) % 8 == 0


def test_weights_beyond_the_reach_of_offsets(monkeypatch):
    model = transposed_weight(20, 30)
    inside = written(model)
    monkeypatch.setattr(writing, "LARGEST", 1000)
    behind = written(model)
    assert behind != inside
    assert np.array_equal(returned_constants(fold(behind))[0].reshape(30, 20), weights(20, 30).T)


def test_weights_are_never_all_in_memory(tmp_path):
    program = Program()
    (tmp_path / "in.mlir").write_text(program.text(program.const(weights(2000, 1000))))
    fold(written(function()))  # loads the modules
    tracemalloc.start()
    for source, output in ("in.mlir", "1.tosa"), ("1.tosa", "2.tosa"):
        tracemalloc.reset_peak()
        fold_file(tmp_path / source, tmp_path / output, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
        assert peak < 6_000_000  # of 8 MB
    tracemalloc.stop()
    assert (tmp_path / "1.tosa").read_bytes() == (tmp_path / "2.tosa").read_bytes()
