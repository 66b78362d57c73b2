"""Has Arm's tools validate, serialize and run the generated programs that a TOSA target passes, and compares values.

The programs take the targets in turn. Needs `pip install tosa-tools==2026.11.0`, in a virtual environment of its own.
"""

import itertools
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import ml_dtypes
import numpy as np
from trials import command_line, difference, main_function, tensors, trials

# isort: split
from running import Auditor  # which `trials` has put on the path

from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import bits_dtype, decode
from tosa_fold.target.names import parse_target

STATEFUL = "+variable+controlflow"
EXTENSIONS = f"+int16+int4+bf16+fp8e4m3+fp8e5m2+fft+doubleround+dynamic{STATEFUL}"
TARGETS = [
    *[f"tosa-1.0{EXTENSIONS}", f"tosa-1.1{EXTENSIONS}+int64+shape"] * 2,
    f"tosa-1.0{STATEFUL}",
    f"tosa-1.0+INT+int16+doubleround{STATEFUL}",
    f"tosa-1.0+FP+bf16{STATEFUL}",
    f"tosa-1.1{STATEFUL}",
]
DTYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4"}
DTYPES["bf16"] = ml_dtypes.bfloat16


def keeps_promise(trial):
    """Whether --narrow-i64 is true of the original program, on the inputs that it gets."""
    function, auditors = main_function(trial.original), [Auditor() for _ in trial.runs]
    for auditor, run in zip(auditors, trial.runs):
        numbers = [decode(each.bits, each.format) for each in run.inputs]
        auditor.call(function, tensors(numbers, function.function_type.inputs))
    return all(auditor.all_fit for auditor in auditors)


class Arm:
    def __init__(self, tools, folder):
        self.tools, self.folder = tools, folder

    def call(self, tool, *arguments, input=""):
        command = [self.tools / tool, *arguments]
        return subprocess.run(command, input=input, capture_output=True, text=True, errors="replace", cwd=self.folder)

    def invalid(self, batch, name):
        """The validator's complaint about each seed that has one. A batch on which it crashes is halved."""
        target, separator = parse_target(name), "// -----\n"
        lists = f"profiles={','.join(target.profiles)} extensions={','.join(target.extensions)}"
        attach = f"--tosa-attach-target=specification_version={target.version.replace('1.1', '1.1.draft')} {lists}"
        options = [attach, "--tosa-validate=strict-op-spec-alignment", "--mlir-print-op-on-diagnostic=false"]
        text = separator.join(trial.output for trial in batch)
        done = self.call("tosa-opt", "--split-input-file", *options, input=text)
        lines, found = text.splitlines(keepends=True), {}
        for line, message in re.findall(r"<stdin>:(\d+):\d+: error: (.*)", done.stderr):
            found.setdefault(batch[lines[: int(line)].count(separator)].seed, f"the validator says: {message}")
        if done.returncode == bool(found):
            return found
        if len(batch) == 1:
            return {batch[0].seed: f"the validator ends with {done.returncode}: {done.stderr[:400]!r}"}
        return self.invalid(batch[::2], name) | self.invalid(batch[1::2], name)

    def fault(self, trial):
        done = self.call("tosa-translate", "--serialize", "-o", "model.tosa", input=trial.output)
        if done.returncode:
            return f"the serializer ends with {done.returncode}: {done.stderr[:200]!r}"
        return next(filter(None, (self.wrong_result(trial.signature, *run) for run in trial.runs)), None)

    def wrong_result(self, signature, inputs, expected):
        for stale in self.folder.glob("*.npy"):
            stale.unlink()
        options = ["--tosa_file=model.tosa", "--flatbuffer_dir=.", "--output_dir=."]
        for flag, stem, listed in ("ifm", "TosaInput", inputs), ("ofm", "TosaOutput", expected):
            names = [f"{stem}_{number}" for number in range(len(listed))]
            options += [f"--{flag}_name={','.join(names)}", f"--{flag}_file={'.npy,'.join(names)}.npy"] * bool(names)
        for number, (tensor, type) in enumerate(zip(inputs, signature.inputs)):
            np.save(self.folder / f"TosaInput_{number}", tensor.bits.view(DTYPES[type.element.text]))
        done = self.call("tosa_reference_model", *options)
        said = [line for line in (done.stdout + done.stderr).splitlines() if "variable tensors" not in line.lower()]
        if done.returncode or any("ASSERTION" in line for line in said):
            return f"the reference model ends with {done.returncode}: {' '.join(said)[:400]}"
        for number, (wanted, type) in enumerate(zip(expected, signature.results)):
            if not (path := self.folder / f"TosaOutput_{number}.npy").exists():
                return f"result {number} is not written: {' '.join(said)[:400]}"
            if fault := difference(wanted, Tensor(np.load(path).view(bits_dtype(type.format)), type.format)):
                return f"result {number} {fault}"
        return None


def main():
    arguments = command_line(__doc__, "tosa-opt and the others").parse_args()
    refusals, seeds, passed, failed = Counter(), itertools.count(arguments.seed), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        arm = Arm(arguments.tools.absolute(), Path(folder))
        for number, target in enumerate(TARGETS):
            batch = trials(seeds, refusals, fix_shapes=True, target=target, narrow_i64="int64" not in target)
            batch = batch if "int64" in target else filter(keeps_promise, batch)
            batch = list(itertools.islice(batch, len(range(number, arguments.programs, len(TARGETS)))))
            invalid, passed = arm.invalid(batch, target), passed + len(batch)
            for trial in batch:
                if fault := invalid.get(trial.seed) or arm.fault(trial):
                    print(f"seed {trial.seed} for {target}: {fault}", flush=True)
                    failed += 1
                    if arguments.keep:
                        (arguments.keep / f"{trial.seed}.mlir").write_text(trial.original)
                        (arguments.keep / f"{trial.seed}.out.mlir").write_text(trial.output)
    print(f"the targets refused {refusals.total()} programs and passed {passed}, of which {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
