"""Flags, reports, and what a terminal sees."""

import json
import os
import pickle
import pty
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from programs import COMMAND, Program, run, transposed_weight, weights

import tosa_fold
from tosa_fold.catalog import all_rules
from tosa_fold.cli import command
from tosa_fold.errors import InternalError, UsageError

MODEL = transposed_weight(20, 30)


@pytest.fixture
def call(capfd, tmp_path, monkeypatch):
    """The command in this process, in a folder that holds `in.mlir`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(MODEL)

    def call(line, text=None):
        if text is not None:
            (tmp_path / "in.mlir").write_text(text)
        return command.run(line.split()), *capfd.readouterr()

    return call


def on_terminal(*arguments, command=COMMAND, **variables):
    """What a run with a terminal for standard input and error shows there."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([*command, *arguments], stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL, env=environment)
    os.write(theirs, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    return shown[:-1].decode()


@pytest.mark.parametrize(
    "flags",
    [
        "-o out",
        "-o=out",
        "--o out",
        "--output=out -verify-each=0 -allow-unregistered-dialect",
        "-mlir-disable-threading -o out",
    ],
)
def test_flags_take_one_dash_or_two(call, flags, tmp_path):
    assert call(f"{flags} in.mlir") == (0, "", "")
    assert (tmp_path / "out").read_text() == tosa_fold.fold(MODEL)


def test_passes_run_in_the_order_given(call):
    _, _, dumps = call("-cse --canonicalize=top-down=false in.mlir -cse --tosa-infer-shapes --mlir-print-ir-after-all")
    titles = [line.split()[5] for line in dumps.splitlines() if "IR Dump After" in line]
    assert titles == ["CSE", "Canonicalizer", "CSE", "TosaInferShapesPass"]


@pytest.mark.parametrize(
    "flags, complaint",
    [
        ("--tosa-to-linalg", "unknown option or pass '--tosa-to-linalg'"),
        ("--canonicalise", "did you mean '--canonicalize'"),
        ("--pass-pipeline=builtin.module(sccp)", "unknown pass 'sccp'"),
        ("--pass-pipeline=builtin.module(cse) --cse", "cannot go with"),
        ("--disable-patterns=fold_constant", "did you mean 'fold_constants'"),
        ("--no-fold --cse", "cannot go with"),
        ("--fast-math --cse", "cannot go with"),
        ("--max-growth=lots", "not a size"),
        ("--emit=llvm18", "llvm24-attrdict"),
        ("--input-shape=1x2", "arg0:1x3x224x224"),
        ("--stats=maybe", "true or false"),
        ("--stats-json=in.mlir", "a file of its own"),
        ("--stats-json=-", "a file of its own"),
        ("--stats-json=.", "a writable file"),
        ("--mlir-elide-elementsattrs-if-larger=-1", "if-larger takes a count, not -1"),
        ("--verify-diagnostics=some", "only-expected"),
        ("other.mlir", "one input"),
        ("-o", "requires an argument"),
    ],
)
def test_a_wrong_call_has_status_2(call, flags, complaint):
    status, output, errors = call(f"in.mlir {flags}")
    assert (status, output) == (2, "") and complaint in errors


def test_a_missing_input(call):
    assert call("nothing.mlir") == (1, "", "error: cannot read 'nothing.mlir': No such file or directory\n")


def test_a_disabled_rule_does_not_fire(call):
    assert "tosa.transpose" in call("in.mlir --disable-patterns=fold_constants")[1]


@pytest.mark.parametrize(
    "comment, complaint",
    [
        ("expected-error@+1 {{undeclared SSA}}", ""),
        ("expected-error-re @below {{use of {{u.*d}} SSA}}", ""),
        ("expected-error@+1 {{something else}}", 'expected error "something else" was not produced'),
        ("expected-error@+2 {{undeclared SSA}}", "unexpected error: use of undeclared SSA"),
        ("expected-warning@+1 {{undeclared SSA}}", "unexpected error"),
    ],
)
def test_expected_diagnostics(call, comment, complaint):
    status, _, errors = call("in.mlir --verify-diagnostics", f'// {comment}\n"a.b"(%x) : (i1) -> ()\n')
    assert status == bool(complaint) and complaint in errors and bool(errors) == bool(complaint)


def test_statistics(call, tmp_path):
    status, output, table = call("in.mlir --stats --stats-json=stats.json --mlir-timing")
    assert (status, output) == (0, tosa_fold.fold(MODEL))
    rows = [line.split() for line in table.splitlines()]
    assert (
        ["tosa.transpose", "1", "0", "-1"] in rows
        and "Rules: fold_constants 1\n" in table
        and "Execution time" in table
    )
    assert "tosa.const" not in table and "TOSA lacks" not in table  # as many as before, and all is f32
    statistics = json.loads((tmp_path / "stats.json").read_text())
    assert statistics["before"] == {
        "ops": {"tosa.const": 1, "tosa.transpose": 1},
        "weight_bytes": 2400,
        "file_bytes": len(MODEL),
    }
    assert statistics["after"]["ops"] == {"tosa.const": 1} and statistics["rules"] == {"fold_constants": 1}


def test_the_table_stays_short(call):
    program = Program()
    value = program.const(abs(weights(4)))
    for kind in ["abs", "ceil", "rsqrt", "exp", "erf", "log", "sin", "cos", "sigmoid", "tanh"]:
        value = program.op(kind, [value], (4,), "f32")
    rows = [line.split() for line in call("in.mlir --stats", program.text(value))[2].splitlines()]
    assert rows[9] == ["3", "more", "kinds", "3", "0", "-3"] and rows[11][-3:] == ["10", "0", "-10"]


def test_explanations(call):
    program = Program()
    quotient = program.op(
        "intdiv", [program.const(weights(4, dtype="<i4")), program.literal("dense<0>", (1,), "i32")], (4,), "i32"
    )
    widened = program.op("cast", [program.const(weights(5000, dtype="i1"))], (5000,), "f32")
    _, _, report = call("in.mlir --explain", program.text(program.op("abs", [quotient], (4,), "i32"), widened))
    assert "in.mlir:4:7: remark: 'tosa.intdiv' stays" in report and "zero" in report
    assert "stored narrow; --max-growth=inf would fold it" in report and "3 ops on constants stay" in report


def test_explanations_are_grouped_by_reason(call):
    program = Program()
    casts = [program.op("cast", [program.const(weights(5000 + n, dtype="i1"))], (5000 + n,), "f32") for n in range(36)]
    seed = program.const(weights(256))
    tiles = [program.op("tile", [seed, program.shape(n)], (256 * n,), "f32") for n in (2048, 10240, 4096)]
    lines = call("in.mlir --explain", program.text(*casts, *tiles))[2].splitlines()
    assert lines[0] == "in.mlir:3:7: remark: 36 ops stay, first this 'tosa.cast'"
    assert "3 ops stay, first this 'tosa.tile'" in lines[2] and max(map(len, lines)) <= 80
    (flag,) = re.findall(r"--max-growth=\d+KiB", " ".join(lines))
    assert "tosa.tile" not in call(f"in.mlir {flag}")[1] and lines[-1] == "39 ops on constants stay"


def test_types_that_tosa_lacks_are_counted(call):
    program = Program()
    wide = program.op("exp", [program.argument((4,), "f64")], (4,), "f64")
    ids = program.op("cast", [program.argument((4,), "i64")], (4,), "i32")
    text = program.text(program.op("sub", [wide, program.const(weights(4, dtype="<f8"))], (4,), "f64"), ids)
    for report in (call("in.mlir --stats", text)[2], on_terminal("in.mlir", "-o", "out")):
        assert "3 ops use types that TOSA lacks (f64, i64)" in report and "--target=" in report


@pytest.mark.parametrize("flags", ["--help", "--list-rules", "in.mlir -o out --stats --explain --mlir-timing"])
def test_reports_fit_80_columns(call, flags, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, output, errors = call(flags)
    assert status == 0 and 30 < max(map(len, (output + errors).splitlines())) <= 80


def test_every_rule_is_listed_with_a_meaning(call):
    listed = call("--list-rules")[1]
    assert all(rule.meaning and f"\n{rule.name}" in f"\n{listed}" for rule in all_rules())


def test_names_stay_text_in_every_report(call, tmp_path):
    text = 'func.func @"a\\22];\\1B&lt;\\FF"() { "x.\\1B[2J\\22\\FF"() : () -> () return }'
    status, _, reports = call("in.mlir --view-op-graph --stats --stats-json=stats.json", text)
    assert status == 0 and "\x1b" not in reports and 'label="func.func @a\\"];\\\\1B&amp;lt;\\\\FF";' in reports
    assert list(json.loads((tmp_path / "stats.json").read_text())["after"]["ops"]) == ['x.\x1b[2J"\udcff']


def test_the_graph_has_shapes_and_no_weights(call):
    graph = call("in.mlir --no-fold --view-op-graph")[2]
    assert (
        graph.startswith("digraph")
        and '[label="20x30xf32"]' in graph
        and "perms: [1, 0]" in graph
        and len(graph) < 1000
    )


def test_a_terminal_gets_a_summary_and_colour(call):
    assert on_terminal("in.mlir", "-o", "out").startswith("1 -> 0 ops, 2.4 kB -> 2.4 kB of weights")
    assert on_terminal("in.mlir", "-o", "out", "--quiet") == ""
    assert "\x1b[31m" in on_terminal("missing") and "\x1b" not in on_terminal("missing", NO_COLOR="1")
    assert "tosa-fold model.mlir -o" in on_terminal()


def test_slow_work_gets_a_progress_bar(call):
    script = "(sleep 2.5; cat in.mlir) | " + shlex.join(COMMAND) + " -o out"
    shown = on_terminal(command=["sh", "-c", script])
    assert " s  Reading" in shown and "\r\x1b[K1 -> 0 ops" in shown


def test_completion():
    variables = {"_TOSA_FOLD_COMPLETE": "bash_complete", "COMP_WORDS": "tosa-fold -cse --canon", "COMP_CWORD": "2"}
    assert run(env={**os.environ, **variables}).stdout == "plain,--canonicalize\n"
    variables["COMP_WORDS"] = "tosa-fold --emit llvm1"
    assert run(env={**os.environ, **variables}).stdout == "plain,llvm19\n"


def test_version():
    assert run("-version").stdout == f"tosa-fold {tosa_fold.__version__}\n"


def test_a_run_loads_only_what_it_uses():
    """Start-up is most of a run's time."""
    text = "func.func @f(%x: i1) -> i1 { return %x : i1 }"
    done = run(input=text, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    unused = ["mlir_opt", "kernels", "bytecode", "legalization", "reports.tables", "checks"]
    assert "tosa_fold.job" in loaded and not loaded & {"numpy", "click", *[f"tosa_fold.{name}" for name in unused]}


def test_the_api_is_safe_from_threads():
    texts = [transposed_weight(60 + index, 90, resource=index % 2) for index in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tosa_fold.fold, texts)) == list(map(tosa_fold.fold, texts))


def test_the_api_names_a_misspelt_option():
    with pytest.raises(tosa_fold.FoldError, match="did you mean 'fast_math'"):
        tosa_fold.fold("", fastmath=True)


@pytest.mark.parametrize(
    "separator, flags, printed",
    [
        ("// -----// IR Dump After CSE (cse) //----- //", "-split-input-file", "// -----"),
        ("// --------  ", "--split-input-file", "// -----"),
        ("//(cut)", "--split-input-file=//(cut)", "// -----"),
        ("// -----", "--output-split-marker=//next --split-input-file", "//next"),
    ],
)
def test_split_markers(call, separator, flags, printed):
    case = "func.func private @f()"
    alone = tosa_fold.fold(case, no_fold=True)
    assert call(f"--no-fold {flags} in.mlir", f"{case}\n{separator}\n{case}") == (0, f"{alone}{printed}\n{alone}", "")


def test_only_expected_lets_other_errors_pass(call):
    assert call("--verify-diagnostics=only-expected in.mlir", "nonsense")[0] == 0
    assert call("--verify-diagnostics=only-expected in.mlir", "// expected-error {{nonsense}}")[0] == 1


def test_the_graph_writes_small_constants_into_their_users(call):
    program = Program()
    text = program.text(program.op("abs", [program.literal("dense<[1, -2]>", (2,), "i32")], (2,), "i32"))
    graph = call("in.mlir --no-fold --view-op-graph", text)[2]
    assert "tosa.abs\\n#0 = [1, -2] : 2xi32" in graph and "tosa.const" not in graph


@pytest.mark.parametrize(
    "options",
    [{"passes": ["cse"]}, {"disable_patterns": "cse"}, {"threads": -1}, {"input_shapes": {"arg0": "1x2"}}, {"text": 3}],
    ids=str,
)
def test_the_api_names_an_argument_of_the_wrong_kind(options):
    with pytest.raises(UsageError, match=f"{next(iter(options))}.*not"):
        tosa_fold.fold(**{"text": "", **options})


def test_errors_survive_pickling():
    with pytest.raises(tosa_fold.FoldError) as located:
        tosa_fold.fold("a\n// -----\nb", split_input_file=True)
    for error in (located.value, InternalError("a rule failed")):
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), copy.args, str(copy)) == (type(error), error.args, str(error))


def test_a_missing_folder_does_not_become_a_file(call, tmp_path):
    assert call("in.mlir -o folder/") == (1, "", "error: cannot write 'folder/': Is a directory\n")
    assert not (tmp_path / "folder").exists()


def test_the_graph_names_each_region(call):
    branch = "{ tosa.yield %c : tensor<i1> }"
    text = f"""func.func @f(%c: tensor<i1>) {{
      %0 = tosa.cond_if %c : tensor<i1> -> tensor<i1> {branch} else {branch}
      return
    }}"""
    graph = call("in.mlir --no-fold --view-op-graph", text)[2]
    titles = [line.split('"')[1] for line in graph.splitlines() if line.strip().startswith("label=")]
    assert titles == ["func.func @f", "tosa.cond_if", "then_graph", "else_graph"]


@pytest.mark.parametrize(
    "flags, is_on",
    [("--no-fold --no-fold=false", False), ("-no-fold=0 --no-fold", True), ("--no-fold=1 -no-fold=FALSE --", False)],
)
def test_the_last_setting_of_a_switch_counts(call, flags, is_on):
    status, output, _ = call(f"{flags} in.mlir")
    assert status == 0 and ("tosa.transpose" in output) == is_on
