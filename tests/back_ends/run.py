"""Holds the table of types, the validator and `--target` against the real back ends, on every op with every type.

validator  `--tosa-validate` has to give the verdict of Arm's `tosa-opt`, at the same op, under each of several targets.
arm        What `--target=tosa-...` writes has to pass `--check` and `tosa-opt`'s strict validation.
iree       What `--target=iree` writes has to pass `--check` and compile.

Needs `pip install tosa-tools==2026.11.0 iree-base-compiler==3.14.0`, in a virtual environment of its own.
"""

import argparse
import bisect
import itertools
import re
import subprocess
import sys
from pathlib import Path

from op_cases import BLOCK_SCALED, ELEMENTS, cases

import tosa_fold
from tosa_fold.target.names import parse_target

OF_1_0 = "int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround,dynamic"
OF_1_1 = "int64,shape,mxfp,mxfp_conv,mx_common,mx_int8,mx_fp4e2m1,mx_fp6e2m3,mx_fp6e3m2,mx_fp8e4m3,mx_fp8e5m2"
STRICT = "strict-op-spec-alignment"
EVERYTHING = ("1.1.draft", "pro_int,pro_fp", f"{OF_1_0},{OF_1_1}")
VALIDATIONS = [  # version, profiles, extensions, options
    ("1.0", "pro_int,pro_fp", "", STRICT),
    ("1.0", "pro_int", "int16,variable,doubleround", STRICT),
    ("1.0", "pro_fp", "bf16,fp8e4m3,controlflow,variable", STRICT),
    ("1.0", "pro_int,pro_fp", OF_1_0, STRICT),
    ("1.1.draft", "pro_int", "int4,shape", STRICT),
    ("1.1.draft", "pro_fp", "int64,fp8e5m2,mxfp,mx_common,mx_fp8e4m3,variable", STRICT),
    ("1.1.draft", "pro_int", "int64", STRICT),
    ("1.1.draft", "pro_fp", "bf16,fp8e4m3", STRICT),
    (*EVERYTHING, STRICT),
    ("1.0", "pro_int", "", ""),
    ("1.0", "pro_fp", "", f"{STRICT} allow-invalid-op-datatype-combinations"),
]
TOSA_TARGETS = ["tosa-1.0+controlflow+variable", "tosa-1.0+FP+bf16", "tosa-1.1+int16+int64+bf16+fp8e4m3+shape"]
CPU = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]


def attach(version, profiles, extensions):
    listed = f" extensions={extensions}" if extensions else ""
    return f"tosa-attach-target{{specification_version={version} profiles={profiles}{listed}}}"


def nested(texts):
    """One file with a module for each text, which starts each tool once, and the line where each module starts."""
    modules = [f"module {{{text}}}\n".replace("@v", f"@v{number}") for number, text in enumerate(texts)]
    modules.append("module {}\n")
    return "".join(modules), list(itertools.accumulate((module.count("\n") for module in modules), initial=1))


def first_errors(errors, starts):
    """For each module with an error, the first one's line in that module, and its message."""
    found = {}
    for line, message in errors:
        number = bisect.bisect(starts, line) - 1
        found.setdefault(number, (line - starts[number], message))
    return found


def their_errors(texts, passes, tools):
    text, starts = nested(texts)
    command = [tools / "tosa-opt", f"--pass-pipeline=builtin.module(builtin.module({passes}))"]
    done = subprocess.run([*command, "--mlir-print-op-on-diagnostic=false"], input=text, capture_output=True, text=True)
    errors = [(int(line), why) for line, why in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.M)]
    if bool(done.returncode) != bool(errors):
        sys.exit(f"tosa-opt ended with {done.returncode}: {done.stderr[-400:]}")
    return first_errors(errors, starts)


def our_errors(texts, passes):
    text, starts = nested(texts)
    try:
        tosa_fold.fold(text, passes=f"builtin.module(builtin.module({passes}))")
    except tosa_fold.FoldError as error:
        return first_errors([(found.line, found.message) for found in error.flattened()], starts)
    return {}


def valid_cases(elements, chosen):
    """Those that our verifier takes."""
    for label, text in chosen(cases(elements)):
        try:
            tosa_fold.fold(text, no_fold=True)
        except tosa_fold.FoldError:
            continue
        yield label, text


def batches(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def check_validator(tools, chosen):
    valid = list(valid_cases(ELEMENTS, chosen))
    for batch in batches(valid, 500):
        while unverified := their_errors([text for _, text in batch], attach("1.0", "pro_int", ""), tools):
            refused = [batch[number] for number in unverified]
            ours = our_errors([text for _, text in refused], f"{attach(*EVERYTHING)},tosa-validate")
            yield from [f"{case[0]}: only we take it" for number, case in enumerate(refused) if number not in ours]
            batch = [case for number, case in enumerate(batch) if number not in unverified]
        texts = [text for _, text in batch]
        for *target, options in VALIDATIONS:
            passes = f"{attach(*target)},tosa-validate{{{options}}}"
            ours, theirs = our_errors(texts, passes), their_errors(texts, passes, tools)
            for number, (label, _) in enumerate(batch):
                if ours.get(number, [None])[0] != theirs.get(number, [None])[0]:
                    yield f"{label} under {target}: we say {ours.get(number)}, tosa-opt {theirs.get(number)}"
    print(f"compared {len(valid)} cases under {len(VALIDATIONS)} targets")


def legalized(valid, target, failures):
    """The cases that the target takes, with the text inside each output's module."""
    taken = []
    for label, text in valid:
        try:
            output = tosa_fold.fold(text, target=target)
        except tosa_fold.FoldError as error:
            failures += [f"{label} for {target}: {error.message}"] * ("internal error" in error.message)
            continue
        taken.append((label, output.strip().removeprefix("module {").removesuffix("}")))
        try:
            tosa_fold.fold(text, target=target, check=True)
        except tosa_fold.FoldError as error:
            failures += [f"{label} for {target}: {error.message}"] * ("cannot" not in error.message)
    print(f"{target} takes {len(taken)} of {len(valid)} cases")
    return taken


def check_arm(tools, chosen):
    valid, failures = list(valid_cases([name for name in ELEMENTS if name not in BLOCK_SCALED], chosen)), []
    for name in TOSA_TARGETS:
        target, taken = parse_target(name), legalized(valid, name, failures)
        lists = ",".join(target.profiles), ",".join(target.extensions)
        passes = f"{attach(target.version.replace('1.1', '1.1.draft'), *lists)},tosa-validate{{{STRICT}}}"
        errors = their_errors([text for _, text in taken], passes, tools)
        failures += [f"{taken[number][0]} for {name}: {message}" for number, (_, message) in errors.items()]
    return failures


def check_iree(tools, chosen):
    failures = []
    taken = legalized(
        list(valid_cases([name for name in ELEMENTS if name not in BLOCK_SCALED], chosen)), "iree", failures
    )
    return failures + [failure for batch in batches(taken, 40) for failure in uncompiled(batch, tools)]


def uncompiled(batch, tools):
    """Halves a batch that fails until it finds the cases at fault."""
    text = "".join(re.sub(r"@(main|v)\b", rf"@\g<1>{number}", text) for number, (_, text) in enumerate(batch))
    done = subprocess.run([tools / "iree-compile", "-", *CPU], input=text.encode(), capture_output=True)
    if not done.returncode:
        return []
    if len(batch) == 1:
        return [f"{batch[0][0]}: {done.stderr.decode(errors='replace').partition('error: ')[2][:150]}"]
    return [failure for half in batches(batch, (len(batch) + 1) // 2) for failure in uncompiled(half, tools)]


def main():
    checks = {"validator": check_validator, "arm": check_arm, "iree": check_iree}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checks", nargs="+", choices=checks)
    parser.add_argument("--tools", type=Path, required=True, help="the folder with tosa-opt and iree-compile")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth case")
    parser.add_argument("--only", default="", metavar="REGEX", help="take only the cases whose op and types match")
    arguments = parser.parse_args()

    def chosen(cases):
        return [case for case in cases if re.search(arguments.only, " ".join(case[0]))][:: arguments.every]

    failures = [failure for name in arguments.checks for failure in checks[name](arguments.tools, chosen)]
    print(*failures, f"{len(failures)} failed", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
