"""Has IREE compile and run the generated programs that `--target=iree` passes, and compares their values.

Every other program gets the flags that make IREE's code quick. Each batch is one module.
Needs `pip install iree-base-compiler==3.14.0 iree-base-runtime==3.14.0`, in a virtual environment of its own.
"""

import itertools
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from trials import command_line, difference, trials

from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import bits_dtype
from tosa_fold.weights import parameters

CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
FAST = ["--iree-opt-level=O3", "--iree-opt-data-tiling", "--iree-global-opt-use-im2col-for-convs=true"]


def joined(batch):
    """One module with the functions, variables and resources of all, each named after its seed."""
    bodies, blobs = [], []
    for trial in batch:
        body, _, trailer = trial.output.partition("{-#")
        body = body.strip().partition("\n")[2].removesuffix("}")
        bodies.append(re.sub(r"(@|dense_resource<)(\w+)", rf"\1\2_{trial.seed}", body))
        blobs += [f"{name}_{trial.seed}: {data}" for name, data in re.findall(r'(\w+): ("0x\w*")', trailer)]
    trailer = f"{{-# dialect_resources: {{ builtin: {{ {', '.join(blobs)} }} }} #-}}" if blobs else ""
    return "\n".join(["module {", *bodies, "}", trailer])


def with_weights(passed, path):
    """The trials that have a parameter. Their weights are moved from `path` to a file that is named after the seed."""
    parameters.FUSED_BYTES = 8  # generated constants are small
    for trial in passed:
        if "parameter.named" in trial.output:
            path.rename(path.with_name(f"{trial.seed}.safetensors"))
            yield trial


class Iree:
    """Calls the binaries themselves, since their wrappers each start a Python."""

    def __init__(self, tools, folder):
        (package,) = tools.parent.glob("lib/*/site-packages/iree")
        self.compiler = package / "compiler/_mlir_libs/iree-compile"
        self.runner = package / "_runtime_libs/iree-run-module"
        self.folder = folder

    def call(self, *command, input=""):
        """The tool's complaint, if it fails."""
        done = subprocess.run(command, input=input.encode(), capture_output=True, cwd=self.folder, timeout=600)
        lines = done.stderr.decode(errors="replace").splitlines() or [""]
        cause = next((line.partition("error: ")[2] for line in lines if "error: " in line), lines[0])
        return f"{command[0].name} ends with {done.returncode}: {cause[:200]}" if done.returncode else None

    def faults(self, batch, flags):
        """Pairs of a trial and what goes wrong with it. A batch that does not compile is halved."""
        options = [*CPU, *flags, "--mlir-disable-threading", "-o", "module.vmfb"]
        complaint = self.call(self.compiler, "-", *options, input=joined(batch))
        if complaint is None:
            files = [file for trial in batch for file in self.folder.glob(f"{trial.seed}.safetensors")]
            return [(trial, fault) for trial in batch if (fault := self.wrong_result(trial, files))]
        if len(batch) == 1:
            return [(batch[0], complaint)]
        return self.faults(batch[::2], flags) + self.faults(batch[1::2], flags)

    def wrong_result(self, trial, weights):
        for inputs, expected in trial.runs:
            options = ["--module=module.vmfb", f"--function=main_{trial.seed}", "--device=local-sync"]
            options += [f"--parameters=model={file}" for file in weights]
            for number, (tensor, type) in enumerate(zip(inputs, trial.signature.inputs)):
                (self.folder / f"in{number}.bin").write_bytes(tensor.bits.tobytes())
                options.append(f"--input={'x'.join(map(str, [*tensor.bits.shape, type.element]))}=@in{number}.bin")
            names = [f"out{number}.bin" for number in range(len(expected))]
            if complaint := self.call(self.runner, *options, *[f"--output=@{name}" for name in names]):
                return complaint
            for name, wanted, type in zip(names, expected, trial.signature.results):
                bits = np.fromfile(self.folder / name, bits_dtype(type.format))
                bits = bits.reshape(wanted.bits.shape) if bits.size == wanted.bits.size else bits
                if fault := difference(wanted, Tensor(bits, type.format)):
                    return f"{name} {fault}"
        return None


def main():
    parser = command_line(__doc__, "iree-compile")
    parser.add_argument("--batch", type=int, default=12, help="programs in a module")
    parser.add_argument("--weights", action="store_true", help="with each constant of over 8 bytes as a parameter")
    arguments = parser.parse_args()
    refusals, failed = Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(folder, "weights") if arguments.weights else None
        passed = trials(itertools.count(arguments.seed), refusals, target="iree", weights=weights)
        passed = list(itertools.islice(with_weights(passed, weights) if weights else passed, arguments.programs))
        iree = Iree(arguments.tools, Path(folder))
        for flags, share in ([], passed[::2]), (FAST, passed[1::2]):
            for start in range(0, len(share), arguments.batch):
                for trial, fault in iree.faults(share[start : start + arguments.batch], flags):
                    print(f"seed {trial.seed}{' with the fast flags' * bool(flags)}: {fault}", flush=True)
                    failed += 1
                    if arguments.keep:
                        (arguments.keep / f"{trial.seed}.mlir").write_text(trial.original)
    print(f"the target refused {refusals.total()} programs and passed {len(passed)}, of which {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
