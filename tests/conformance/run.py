"""Folds Arm's TOSA conformance cases, with their inputs made constants, and has Arm's verifier judge the results.

Each case's flatbuffer is also read and written, and compared with what `tosa-translate` makes of both files.
Needs `pip install tosa-tools==2026.11.0`, in a virtual environment of its own.
"""

import argparse
import difflib
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from constants import TYPE, Type, attribute, save, scale_file

import tosa_fold

NAMED = rf'({TYPE}) \{{tosa\.tensor_name = "([^"]+)"\}}'


class Failure(Exception):
    pass


class Unjudged(Exception):
    """Arm's own tools cannot handle the case."""


def call(*command, error=Failure):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise error(f"{Path(command[0]).name}: {(done.stdout + done.stderr).strip()[:400]}")
    return done.stdout


def deserialized(path, tools, error=Failure):
    """By way of a file, since the tool prints its warnings to standard output."""
    call(tools / "tosa-translate", "--deserialize", path, "-o", path.with_suffix(".mlir"), error=error)
    return path.with_suffix(".mlir").read_text()


def compare_flatbuffers(folder, text, tools):
    """We have to read the module that Arm's tool gives as `text`, and to write a file for which it gives the same."""
    original, ours = folder / "test.tosa", folder / "ours.tosa"
    tosa_fold.fold_file(original, ours, no_fold=True)
    if deserialized(ours, tools) != text:
        raise Failure("tosa-translate reads another module from our file")
    if tosa_fold.fold(text, no_fold=True, emit_flatbuffer=True) != ours.read_bytes():
        raise Failure("by way of text, we write another file")
    printed = [tosa_fold.fold(each, no_fold=True, emit="llvm24").splitlines() for each in (text, original.read_bytes())]
    if difference := [line[:200] for line in difflib.unified_diff(*printed, n=0)]:
        raise Failure("\n".join(["we read another module:", *difference[2:8]]))


def with_constant_inputs(text, files):
    signature = re.search(r"func\.func @main\((.*)\) -> (.*)\n", text)
    constants = [
        f'{value} = "tosa.const"() <{{values = {attribute(files[name], Type.parse(type))}}}> : () -> {type}\n'
        for value, type, name in re.findall(rf"(%\w+): {NAMED}", signature[1])
    ]
    head = f"func.func @main() -> {signature[2]}\n"
    return text[: signature.start()] + head + "".join(constants) + text[signature.end() :]


def returned_constants(text):
    """Of a function in generic form that holds nothing else."""
    left = set(re.findall(r'"(tosa\.\w+)"\(', text)) - {"tosa.const", "tosa.const_shape", "tosa.assert_equal_shape"}
    if left:
        raise Failure(f"not folded: {', '.join(sorted(left))}")
    constants = dict(re.findall(r'(%\w+) = "tosa\.const\w*"\(\) <\{values = (.*)\}> ', text))
    return [constants[value] for value in re.search(r'"func\.return"\((.*?)\)', text)[1].split(", ")]


def judge(folder, tools):
    description = json.loads((folder / "desc.json").read_text())
    inputs = {name: folder / file for name, file in zip(description["ifm_name"], description["ifm_file"])}
    references = {name: folder / file for name, file in zip(description["ofm_name"], description["ofm_file"])}
    described = ["--test_desc", folder / "desc.json"]
    text = deserialized(folder / "test.tosa", tools, Unjudged)
    compare_flatbuffers(folder, text, tools)
    call(tools / "tosa_reference_model", *described, "--precise_mode=1", error=Unjudged)

    (folder / "in.mlir").write_text(source := with_constant_inputs(text, inputs))
    (folder / "out.mlir").write_text(folded := tosa_fold.fold(source, max_growth=math.inf, emit="llvm24", generic=True))
    results = re.findall(NAMED, re.search(r"func\.func @main\(\) -> (.*)", source)[1])
    for (type, name), constant in zip(results, returned_constants(folded), strict=True):
        save(constant, Type.parse(type), folder / f"folded-{references[name].name}")

    # Values and their scales are judged together, whether they are one result or two.
    checks = description["meta"]["compliance"]["tensors"]
    scale_names = {name: checks[name].get("scale_tensor_name") for name in references}
    for name in references.keys() - scale_names.values():
        files = [references[name]]
        if scale_names[name]:
            files.append(references.get(scale_names[name], scale_file(references[name])))
        prefixes = {"ref": "", "imp": "folded-"}
        if description["test_requirements"]["bounds_file_required"]:
            prefixes["bnd"] = "bounds_"
        options = [
            f"--{role}_result_file={','.join(str(folder / (prefix + file.name)) for file in files)}"
            for role, prefix in prefixes.items()
        ]
        call(tools / "tosa_verify", *described, f"--ofm_name={name}", *options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, help="the bin folder of tosa-tools' environment (default: from PATH)")
    parser.add_argument("--sample", action="store_true", help="a few cases of each op, not every combination of types")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--filter", default=".*", help="a regular expression for the names of the ops to run")
    parser.add_argument("--keep", type=Path, help="a folder to copy failed cases to")
    options = parser.parse_args()
    generator = shutil.which("tosa_verif_build_tests", path=options.tools)
    if not generator:
        parser.error("tosa-tools was not found: put its bin folder on PATH, or name it with --tools")

    verdicts, ops = Counter(), set()
    with tempfile.TemporaryDirectory() as scratch:
        amount = ["--sample"] if options.sample else []
        python, script = Path(generator).resolve().with_name("python"), Path(__file__).with_name("generate.py")
        command = [python, script, scratch, f"--seed={options.seed}", f"--filter={options.filter}", *amount]
        tools = Path(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])
        for folder in sorted(path.parent for path in Path(scratch).rglob("desc.json")):
            try:
                judge(folder, tools)
                verdicts["passed"] += 1
                ops.add(json.loads((folder / "desc.json").read_text())["test_details"]["operator"])
            except (Failure, Unjudged, tosa_fold.FoldError) as error:
                verdict = "not judged" if isinstance(error, Unjudged) else "failed"
                verdicts[verdict] += 1
                print(f"{verdict}: {folder.name}: {error}", flush=True)
                if options.keep:
                    shutil.copytree(folder, options.keep / folder.name, dirs_exist_ok=True)
    print(f"{len(ops)} ops:", ", ".join(f"{verdicts[each]} {each}" for each in ("passed", "failed", "not judged")))
    return bool(verdicts["failed"] or not verdicts["passed"])


if __name__ == "__main__":
    sys.exit(main())
