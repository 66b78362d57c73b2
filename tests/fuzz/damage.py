"""Damaging MLIR text, and what has to hold for any text at all.

python tests/fuzz/damage.py 100000 [FOLDER...] [--first SEED]

runs that many damaged cases of the lit tests and of the `.mlir` files in the folders, and prints those that fail.
"""

import argparse
import io
import math
import re
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import tosa_fold
from tosa_fold.errors import FoldError, InternalError
from tosa_fold.versions import EMIT_VERSIONS

LIT_TESTS = Path(__file__).parents[1] / "lit"
PATIENCE = 20  # seconds for one input

_FUNCTION = re.compile(r"(?m)^( *)func\.func .*\{\n(?:\1 .*\n|\n)*\1\}.*\n")
_ARGUMENT = re.compile(r"(%(?!unused)\w+): (tensor<((?:\d{1,20}x)*)(u?i|b?f)(\d{1,2})\w*>)")
_TOKEN = re.compile(r'"[^"\n]*"|[%@#!^]?[\w.$]+|->|\s+|.', re.DOTALL)
_ODD = ["0", "-1", "1.0", "0x", "9" * 20, "1.e999", "?", "*", '"', "\\", "//", "\0", "é", "\udcff", "\r", "#0", "[]"]

# Parts that may be swapped with a fair chance that the program still verifies, and what to try beside their own kind.
_SWAPS = {
    r"(?<![\w.%#^+-])-?\d+(?![\w.])": "0 1 -1 2 3 31 32 64 127 -128 255 32767 2147483647 -2147483648"
    " 9223372036854775807",
    r"-?\d+\.\d*(?:[eE][-+]?\d+)?": "0.0 -0.0 1.0 -1.0 0.5 65504.0 3.0e38 1.0e-45 1.0e999 -1.0e999 0x7FFF 0x7FC00000",
    r"(?<=[<x])(?:\d+|\?)(?=x)": "0 1 2 ? ? 101 1000000000 4294967296",
    r"(?<=[x< ])(?:u?i\d+|b?f\d+\w*|index)\b": "i1 i4 i8 ui8 i16 ui16 i32 i48 i64 index f16 bf16 f32 f64"
    " f8E4M3FN f8E5M2 f4E2M1FN !quant.uniform<i8:f32,0.5:3> !quant.uniform<u8:f32,0.5>",
    r"(?<=tensor<)(?:[\d?]+x)*": "*x ?x ?x?x ?x?x?x?x 1x",
    r"tensor<[^<>]*>": "",
    r"dense(?:_resource)?<[^<>]*>": "dense<0> dense<1> dense<-1> dense<1.0> dense<0.0> dense_resource<__elided__>",
    r"%\w+": "",
    r"(?<=tosa\.)(?:abs|ceil|floor|exp|log|reciprocal|rsqrt|tanh|sigmoid|identity|cast|clz|\w+_not)\b": "abs ceil"
    " exp log reciprocal rsqrt erf sin identity cast clz bitwise_not",
    r"(?<=tosa\.)(?:add|sub|pow|intdiv|m..imum|\w+_(?:and|x?or|shift))\b": "add sub pow intdiv maximum minimum"
    " bitwise_and bitwise_xor logical_left_shift logical_right_shift logical_or",
    r"(?<=reduce_)\w+(?=\"?[ (]%)": "sum product max min all any",
    r"\b(?:true|false)\b": "true false",
    r"\b[A-Z_]{6,}\b": "IGNORE PROPAGATE BILINEAR NEAREST_NEIGHBOR DOUBLE_ROUND SINGLE_ROUND",
}
_PASSES = [
    "canonicalize",
    "canonicalize{top-down=false region-simplify=aggressive},cse,symbol-dce",
    "tosa-layerwise-constant-fold{aggressive-reduce-constant=true}",
    "tosa-reduce-transposes",
    "tosa-infer-shapes,canonicalize",
]
_JOBS = [{"no_fold": True}, *[{}] * 6, *[{"fast_math": True}] * 2, {"max_growth": 0}]
_JOBS += [{"passes": each} for each in _PASSES]
_ONLY_PRINT = {"no_fold": True, "fast_math": False, "check": False}
_FLAGS = ["check", "explain", "view_op_graph", "verify_each", "print_ir_after_all", "generic", "debuginfo"]
_EXTRAS = [{flag: True} for flag in _FLAGS] + [{"emit": version} for version in EMIT_VERSIONS]
_EXTRAS += [{"debuginfo": True, "local_scope": True}, {"hex_over": 8}, {"hex_over": -1}]
_EXTRAS += [{"elide_elements_over": 2, "elide_resources_over": 20}]


def samples(folder=LIT_TESTS):
    """The cases of the lit tests, without their comments, and with one function each unless there are calls."""
    texts = [path.read_text("utf-8", "surrogateescape") for path in sorted(folder.rglob("*.mlir"))]
    cases = [re.sub(r"(?m)^\s*//.*\n", "", case) for text in texts for case in text.split("// -----\n")]
    return [each for case in cases for each in _by_function(case)]


def _by_function(case):
    functions = list(_FUNCTION.finditer(case))
    if len(functions) < 2 or "call" in case:
        return [case]
    return [_FUNCTION.sub("", case[: f.start()]) + f[0] + _FUNCTION.sub("", case[f.end() :]) for f in functions]


def damaged(text, random):
    """The text with a token or a line dropped, doubled, moved or replaced, or with its end cut off."""
    parts = text.splitlines(keepends=True) if random.random() < 0.2 else _TOKEN.findall(text)
    if not parts:
        return text
    at, other = random.randrange(len(parts)), random.choice(parts)
    alike = random.choice([part for part in parts if _sort(part) == _sort(parts[at])])
    change = random.choice(
        ["", parts[at] * 2, other, other + parts[at], random.choice(_ODD), alike, alike, alike, None]
    )
    return "".join(parts[:at]) + (parts[at][:-1] if change is None else change + "".join(parts[at + 1 :]))


def _sort(token):
    return "0" if token[0].isdigit() else "a" if token[0].isalpha() else token[0]


def varied(text, random):
    """The text with another number, size, type, operand or op: in one place, or in all where the old one stood."""
    for pattern in random.sample(list(_SWAPS), len(_SWAPS)):
        if found := list(re.finditer(pattern, text)):
            old = random.choice(found)
            new = random.choice([*_SWAPS[pattern].split(), random.choice(found)[0]])
            if new == old[0]:
                continue
            if random.random() < (0.8 if "x" in pattern or "tensor" in pattern else 0.2):
                return re.sub(pattern, lambda each: new if each[0] == old[0] else each[0], text)  # noqa: B023
            return text[: old.start()] + new + text[old.end() :]
    return damaged(text, random)


def with_constants(text, random):
    """The text with most arguments of its functions turned into constants, so that the kernels get to run."""
    attribute, made = "value" if "value =" in text else "values", []

    def constant(argument):
        name, type, sizes, letter, bits = argument.groups()
        size = math.prod(int(each) for each in sizes.split("x")[:-1]) * (int(bits) // 8)
        if random.random() < 0.1:
            return argument[0]
        if 0 < size < 2000 and random.random() < 0.5:
            data = f'"0x{random.randbytes(size).hex()}"'
        else:
            data = random.choice("0001") + (".0" if "f" in letter else "")
        made.append(f'    {name} = "tosa.const"() <{{{attribute} = dense<{data}> : {type}}}> : () -> {type}\n')
        return f"%unused{random.getrandbits(32)}: {type}"

    def function(head):
        made.clear()
        return _ARGUMENT.sub(constant, head[0]) + "".join(made)

    return re.sub(r"func\.func .*\{\n", function, text)


def trial(texts, seed):
    """A changed text, and the options to run it with."""
    random = Random(seed)
    text = original = random.choice(texts)
    for _ in range(random.choice([1, 3, 6, 9])):  # changes that still verify add up, for only they reach the rules
        changed = random.choices([damaged, with_constants, varied], [3, 2, 15])[0](text, random)
        try:
            tosa_fold.fold(changed, no_fold=True)
            text = changed
        except InternalError:
            return changed, {"no_fold": True}
        except FoldError:
            pass
    chosen = [random.choice(_JOBS), *random.sample(_EXTRAS, random.randrange(3))]
    return changed if text == original else text, {name: value for each in chosen for name, value in each.items()}


def check(text, **options):
    """Text gives a located error, or else output that reads back. Returns whether it was accepted."""
    try:
        output = tosa_fold.fold(text, log=io.StringIO(), **options)
    except InternalError:
        raise
    except FoldError as error:
        assert error.line is not None, f"no place for: {error}"
        assert not re.match(r"--check (failed|cannot run \S+ of the output)", error.message), error.message
        return False
    if options.keys() & {"passes", "elide_elements_over", "local_scope"}:
        tosa_fold.fold(output, no_fold=True)  # these promise no fixpoint: they may stop early, or leave data out
    elif (again := tosa_fold.fold(output, log=io.StringIO(), **{**options, "check": False})) != output:
        # The generic form may hide which version wrote the text. Then a second run may respell, but not rewrite.
        assert options.get("generic") or '"tosa.cond_if"' in output, "a second run changes the output"
        reprinted = tosa_fold.fold(output, log=io.StringIO(), **{**options, **_ONLY_PRINT})
        assert again == reprinted, "a second run rewrites the output"
    return True


def _give_up(*_):
    raise TimeoutError(f"still running after {PATIENCE} s")


def run_trials(usage, samples_in, trial, check):
    """The command line of a fuzzer. `samples_in` is given the folders that it names."""
    parser = argparse.ArgumentParser(usage=usage)
    parser.add_argument("count", type=int)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--first", type=int, default=0)
    arguments = parser.parse_args()
    texts = samples_in(arguments.folders)
    signal.signal(signal.SIGALRM, _give_up)
    counts = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        signal.alarm(PATIENCE)
        text, options = trial(texts, seed)
        try:
            counts["refused" if not check(text, **options) else "printed" if "no_fold" in options else "rewritten"] += 1
        except Exception:
            counts["failed"] += 1
            print(f"==== seed {seed}\n{options}\n{text!a}\n{traceback.format_exc(-4)}", flush=True)
    signal.alarm(0)
    print(dict(counts))
    return counts["failed"] > 0


def _short_samples(folders):
    return [text for folder in [LIT_TESTS, *folders] for text in samples(folder) if len(text) < 5000]


if __name__ == "__main__":
    sys.exit(run_trials(__doc__, _short_samples, trial, check))
