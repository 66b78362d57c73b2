"""Bytecode in and out. The fixtures come from the real tools."""

import os
import pty
import re
import subprocess
import sys
import tracemalloc

import pytest
from damage_bytecode import FIXTURES
from programs import COMMAND, transposed_weight

from tosa_fold import FoldError, fold, fold_file
from tosa_fold.errors import UsageError
from tosa_fold.versions import EMIT_VERSIONS

BUILTIN = (FIXTURES / "builtin.mlir").read_text()
MODEL = transposed_weight(20, 30)


def fixture(name):
    return (FIXTURES / f"{name}.mlirbc").read_bytes()


def ops(version):
    return (FIXTURES / f"ops.{version}.mlir").read_text()


def reprinted(input, **options):
    return fold(input, no_fold=True, **options)


def with_locations(input, **options):
    return reprinted(input, debuginfo=True, **options).replace("<stdin>", "<string>")


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("llvm17.v6", "llvm17", None),
        ("llvm19.v6", "llvm19", "llvm19"),
        ("llvm20.v6", "llvm20", "llvm20"),
        ("llvm21git.v6", "llvm21", "llvm21"),
        ("llvm21.v6", "llvm21", "llvm21"),
        ("llvm22.v5", "llvm22", "llvm22"),
        ("llvm22.v6", "llvm22", "llvm22"),
        ("llvm24-attrdict.v6", "llvm22", "llvm24-attrdict"),
        ("llvm24.v6", "llvm22", "llvm24"),
    ],
)
def test_each_tool_reads_as_its_text_and_in_its_own_version(name, text, version):
    assert with_locations(fixture(f"ops.{name}")) == with_locations(ops(text), emit=version)


@pytest.mark.parametrize("version", range(5))
def test_before_version_5_properties_are_attributes(version):
    expected = with_locations(ops("llvm22"))
    assert with_locations(fixture(f"ops.llvm22.v{version}")) == expected


@pytest.mark.parametrize("version", ["llvm22", "llvm24"])
def test_every_builtin_and_quant_encoding_reads_as_its_text(version):
    assert with_locations(fixture(f"builtin.{version}.v6")) == with_locations(BUILTIN, emit=version)


@pytest.mark.parametrize("name", ["llvm19", "llvm20", "llvm21", "llvm22"])
def test_without_a_known_producer_the_ops_tell_the_version(name):
    code = fixture(f"ops.{name}.v6")
    assert reprinted(code.replace(b"MLIR", b"Acme", 1)) == reprinted(code)


def test_layouts_that_nothing_tells_apart_are_not_guessed_at():
    """tosa.custom had three strings before and after they were renamed, but in another order."""
    with pytest.raises(FoldError, match=r"'tosa\.custom' can be read in several ways"):
        fold(fixture("ops.llvm17.v6").replace(b"MLIR", b"Acme", 1))


def test_the_properties_of_an_unknown_op_are_refused_by_name():
    with pytest.raises(FoldError, match=r"'linalg\.fill' are encoded in a way that only its dialect knows"):
        fold(fixture("linalg.llvm22.v6"))


def test_the_private_encoding_of_an_unknown_dialect_is_refused_by_name():
    with pytest.raises(FoldError, match="private to the dialect 'other'"):
        fold(fixture("builtin.llvm22.v6").replace(b"quant\0", b"other\0"))


@pytest.mark.parametrize("version", EMIT_VERSIONS)
def test_our_bytecode_reads_back_in_the_version_that_was_asked_for(version):
    code = reprinted(ops("llvm22"), emit=version, emit_bytecode=True, debuginfo=True)
    assert with_locations(code) == with_locations(ops("llvm22"), emit=version)


def test_our_bytecode_leaves_open_what_its_text_left_open():
    """LLVM 21 may have written this, and could not read the custom form that LLVM 22 has for it."""
    text = """module { func.func @f(%c: tensor<i1>, %x: tensor<i8>) -> tensor<i8> {
      %0 = "tosa.cond_if"(%c, %x) ({ ^bb0(%a: tensor<i8>): tosa.yield %a : tensor<i8> },
        { ^bb0(%a: tensor<i8>): %b = tosa.clz %a : (tensor<i8>) -> tensor<i8>
          tosa.yield %b : tensor<i8> }) : (tensor<i1>, tensor<i8>) -> tensor<i8>
      return %0 : tensor<i8>
    } }"""
    assert '"tosa.cond_if"' in fold(reprinted(text, emit_bytecode=True))
    assert '"tosa.cond_if"' not in fold(reprinted(text, emit="llvm22", emit_bytecode=True))


def test_every_builtin_attribute_survives_our_bytecode():
    assert with_locations(reprinted(BUILTIN, emit_bytecode=True, debuginfo=True)) == with_locations(BUILTIN)


def test_our_bytecode_is_version_4_and_a_second_run_changes_nothing():
    code = fold(MODEL, emit_bytecode=True)
    assert code.startswith(b"ML\xefR\x09tosa-fold")
    assert fold(code, emit_bytecode=True) == code
    assert reprinted(code) == fold(MODEL)


def test_bytecode_keeps_locations_but_does_not_tell_where_the_input_lay(tmp_path):
    (tmp_path / "private.mlir").write_text(MODEL)
    fold_file(tmp_path / "private.mlir", tmp_path / "out.mlirbc")
    assert (tmp_path / "out.mlirbc").read_bytes() == fold(MODEL, emit_bytecode=True)
    assert b"a.py" in reprinted(BUILTIN, emit_bytecode=True)


def test_any_kind_of_bytes_is_taken_and_decoded_bytecode_is_named():
    code = fold(MODEL, emit_bytecode=True)
    assert fold(bytearray(code)) == fold(memoryview(code)) == fold(MODEL)
    for text in code.decode("latin-1"), code.decode(errors="replace"):
        with pytest.raises(FoldError, match="bytecode that has been decoded as text"):
            fold(text)


@pytest.mark.parametrize("emit_bytecode", [False, True])
def test_the_data_layout_that_llvm24_gives_a_module_is_kept(emit_bytecode):
    text = '"builtin.module"() <{dlti = #dlti.map<"a" = 1>}> ({ ^bb0: }) : () -> ()'
    assert '<{dlti = #dlti.map<"a" = 1>}>' in reprinted(
        reprinted(text, emit="llvm24", emit_bytecode=emit_bytecode), generic=True
    )


def test_a_blob_is_aligned_in_the_file():
    text = BUILTIN.replace("0x080000000000803F00000040", "0x400000001122334455667788")
    assert reprinted(text, emit_bytecode=True).index(bytes.fromhex("1122334455667788")) % 64 == 0


def test_check_runs_the_bytecode_that_is_written():
    assert fold(fold(MODEL, emit_bytecode=True, check=True), check=True) == fold(MODEL)


def test_verify_roundtrip_takes_bytecode_on_both_sides():
    code = fixture("ops.llvm20.v6")
    assert fold(code, emit_bytecode=True, verify_roundtrip=True) == fold(code, emit_bytecode=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"t.op"() <1> : () -> ()', "cannot hold the properties of 't.op'"),
        ('"t.op"() <{a}> {a} : () -> ()', "cannot hold the properties of 't.op'"),
        ('"op"() : () -> ()', "its name has no dialect"),
        (
            '"t.op"() {a = #t.a<dense_resource<b> : tensor<1xi8>>} : () -> ()\n'
            '{-# dialect_resources: {builtin: {b: "0x0100000007"}} #-}',
            "cannot keep a resource that is named inside",
        ),
    ],
)
def test_what_bytecode_would_lose_is_a_located_error(text, cause):
    with pytest.raises(FoldError, match=cause) as raised:
        reprinted(f"\n{text}", emit_bytecode=True)
    assert raised.value.line == 2


def test_an_invalid_op_is_reported_with_its_offset_and_its_origin():
    text = """func.func @f(%x: tensor<2xi8>) {
      %0 = tosa.abs %x : (tensor<2xi8>) -> tensor<2xi8> loc("layer1"("model.py":7:3))
      return
    }"""
    with pytest.raises(FoldError) as raised:
        fold(reprinted(text, emit_bytecode=True).replace(b"abs\0", b"add\0"))
    assert str(raised.value) == (
        f"<string>: byte {raised.value.offset} ('layer1' at model.py:7:3): "
        "error: 'tosa.add' op expected 2 operands, but found 1"
    )


def test_explain_names_the_offset_and_the_origin(tmp_path):
    text = """func.func @f() -> tensor<i32> {
      %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
      %0 = tosa.intdiv %zero, %zero : (tensor<i32>, tensor<i32>) -> tensor<i32> loc("ratio")
      return %0 : tensor<i32>
    }"""
    done = subprocess.run([*COMMAND, "--explain"], input=reprinted(text, emit_bytecode=True), capture_output=True)
    assert re.match(rb"<stdin>: byte \d+ \('ratio'\): remark: 'tosa.intdiv' stays", done.stderr)


def test_the_name_of_the_output_chooses_bytecode_and_the_input_does_not(tmp_path):
    (tmp_path / "in.mlir").write_text(MODEL)
    fold_file(tmp_path / "in.mlir", tmp_path / "out.mlirbc")
    fold_file(tmp_path / "out.mlirbc", tmp_path / "out.mlir")
    assert (tmp_path / "out.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert (tmp_path / "out.mlir").read_text() == fold(MODEL)


def test_bytecode_holds_one_case():
    with pytest.raises(UsageError, match="one module"):
        fold(MODEL, emit_bytecode=True, split_input_file=True)


@pytest.mark.parametrize("by_name", [False, True])
def test_bytecode_is_never_written_to_a_terminal(by_name):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "--emit-bytecode", "-o", os.ttyname(theirs) if by_name else "-"]
    done = subprocess.run(command, input=MODEL.encode(), stdout=theirs, stderr=subprocess.PIPE)
    os.write(theirs, b"nothing before this")
    assert os.read(ours, 100) == b"nothing before this"
    assert done.returncode == 2 and b"terminal" in done.stderr
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("home", ["inline", "resource"])
def test_weights_go_through_files_and_pipes_without_being_loaded(tmp_path, home):
    size = 24 << 20
    weights = os.urandom(size)
    value = f'dense<"0x{weights.hex()}">' if home == "inline" else "dense_resource<w>"
    trailer = (
        "" if home == "inline" else f'{{-# dialect_resources: {{builtin: {{w: "0x01000000{weights.hex()}"}}}} #-}}'
    )
    code = reprinted(f"module attributes {{t.w = {value} : tensor<{size}xi8>}} {{}}\n{trailer}", emit_bytecode=True)
    assert weights in code
    assert subprocess.run([*COMMAND, "--emit-bytecode"], input=code, capture_output=True).stdout == code
    (tmp_path / "in.mlirbc").write_bytes(code)
    tracemalloc.start()
    fold_file(tmp_path / "in.mlirbc", tmp_path / "out.mlirbc", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 3
    assert (tmp_path / "out.mlirbc").read_bytes() == code


def test_a_run_on_text_does_not_load_the_package():
    program = "import sys, tosa_fold; tosa_fold.fold('module {}'); sys.exit('tosa_fold.bytecode' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
