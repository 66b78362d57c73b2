"""The flags of `mlir-opt` that scripts use."""

import io
import re

import pytest
from programs import run, transposed_weight

import tosa_fold
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.ir import strings

TWICE = """
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32> loc("first")
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  "my.use"(%0, %1) : (tensor<2xf32>, tensor<2xf32>) -> ()
"""
FUNCTION = f'func.func @f(%x: tensor<2xf32> loc("x")) {{ {TWICE} return }}'
MIXED = f"""{FUNCTION}
"my.module"() ({{ {FUNCTION} }}) {{sym_name = "m"}} : () -> ()
"my.func"() ({{ ^entry(%x: tensor<2xf32>): {TWICE} }}) {{sym_name = "g"}} : () -> ()"""


def test_arguments_come_from_files(tmp_path):
    (tmp_path / "my model.mlir").write_text(FUNCTION)
    (tmp_path / "outer").write_text("'my model.mlir'\n@inner \"--canonicalize=top-down=false max-iterations=1\"")
    (tmp_path / "inner").write_text("\ufeff--cse\r\n-mlir-print-op-generic")
    done = run("@outer", "--mlir-print-op-generic=false", cwd=tmp_path)
    assert done.stdout == tosa_fold.fold(FUNCTION, passes="cse,canonicalize")


@pytest.mark.parametrize(
    "content, complaint",
    [("@args", "includes itself"), ("'open", "closing quotation"), ("a\0b", "not UTF-8"), ("@.", "Is a directory")],
)
def test_a_wrong_file_of_arguments(content, complaint, tmp_path):
    (tmp_path / "args").write_text(content)
    done = run("@args", cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr


def test_a_missing_file_of_arguments_is_an_input():
    assert "cannot read '@missing'" in run("@missing").stderr


def dumps(text, **options):
    tosa_fold.fold(text, log=(log := io.StringIO()), **options)
    return re.findall(r"IR Dump (\w+ \w+) .*\n\"?([\w.]+)", log.getvalue())


def test_the_ir_is_printed_around_the_passes_named():
    options = {"print_ir_before": ["cse"], "print_ir_after": ["symbol-dce", "canonicalize"]}
    titles = [title for title, _ in dumps(FUNCTION, passes="cse,canonicalize,cse", **options)]
    assert titles == ["Before CSE", "After Canonicalizer", "Before CSE"]
    assert dumps(FUNCTION, print_ir_after=["full"]) == [("After FullJob", "module")]
    with pytest.raises(UsageError, match="did you mean 'canonicalize'"):
        tosa_fold.fold(FUNCTION, print_ir_after=["canonicalise"])


@pytest.mark.parametrize(
    "pipeline, anchors, kept",
    [
        ("builtin.module(func.func(cse))", ["func.func"], [1, 2, 2]),
        ("builtin.module(my.module(cse))", ["my.module"], [2, 1, 2]),
        ("builtin.module(my.module(func.func(cse)))", ["func.func"], [2, 1, 2]),
        ("my.func(cse)", ["my.func"], [2, 2, 1]),
        ("builtin.module(any(cse))", ["func.func", "my.module", "my.func"], [1, 1, 1]),
        ("builtin.module(absent.op(cse))", [], [2, 2, 2]),
    ],
)
def test_a_pipeline_is_anchored_on_any_op(pipeline, anchors, kept):
    parts = tosa_fold.fold(MIXED, passes=pipeline).split("my.use")[:-1]
    assert [part.count("tosa.abs") for part in parts] == kept
    assert [op for _, op in dumps(MIXED, passes=pipeline, print_ir_after_all=True)] == anchors


def test_stripped_locations_are_unknown():
    text = tosa_fold.fold(MIXED, passes="strip-debuginfo", debuginfo=True, local_scope=True)
    assert set(re.findall(r"loc\([^)]*\)", text)) == {"loc(unknown)"} and text.count("tosa.abs") == 6


def test_a_round_trip_changes_no_output():
    for text in (MIXED, transposed_weight(300, 200)):
        assert tosa_fold.fold(text, verify_roundtrip=True, debuginfo=True) == tosa_fold.fold(text, debuginfo=True)


@pytest.mark.parametrize("printed, complaint", [('"{}!"', "prints differently"), ('"{}', "cannot read the output")])
def test_a_round_trip_finds_a_faulty_printer(printed, complaint, monkeypatch):
    monkeypatch.setattr(strings, "quoted", printed.format)
    with pytest.raises(FoldError, match=f"--verify-roundtrip.*{complaint}"):
        tosa_fold.fold('module attributes {my.name = "text"} {}', verify_roundtrip=True)


def test_an_error_can_show_its_op():
    text = FUNCTION.replace("-> tensor<2xf32>\n", "-> tensor<3xf32>\n").replace(
        "tensor<2xf32>) -> ()", "tensor<3xf32>) -> ()"
    )
    shown = '<stdin>:3:8: note: see current operation: %1 = "tosa.abs"(%arg0) : (tensor<2xf32>) -> tensor<3xf32>\n'
    assert shown in run("--mlir-print-op-on-diagnostic", input=text).stderr
    assert "note" not in run("--mlir-print-op-on-diagnostic=false", input=text).stderr
