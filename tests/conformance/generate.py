"""Writes a seeded choice of the cases of Arm's conformance generator. Runs in the Python that has tosa-tools.

This is `tosa_verif_build_tests` with another way of choosing, which reaches every combination of op, element types and
kind of data (ordinary or special values) without taking thousands of convolutions of each.
"""

import argparse
import gc
import json
import logging
import random
import re
import shutil
from collections import Counter, defaultdict
from math import prod
from pathlib import Path

import tosa_tools
from tosa_tools.generator import tosa_utils, tosa_verif_build_tests
from tosa_tools.generator.tosa_test_gen import TosaTestGen

PACKAGE = Path(next(iter(tosa_tools.__path__)))
SETTINGS = [  # level-limit sizes and negative cases are off by default
    f"--generate-lib-path={PACKAGE / 'tosa_reference_model' / 'libtosa_reference_generate_lib.so'}",
    *["--max-batch-size=2", "--max-resize-output-dim=64", "--num-rand-permutations=2"],
    *["--conv-kernel", "1,1", "3,2", "2,1,3"],
]
# Sizes of a dimension, and float values. The generator drops sums of products that have under 1,000 results.
ROUNDS = [("1,12", "-max,max"), ("6,16", "-2,2"), ("10,24", "-max,max"), ("24,40", "-8,8"), ("32,48", "-max,max")]
MANY_TYPES = 100  # an op with more combinations than this gets one case of each, not one in every round
SMALL = 100_000  # elements of a tensor, unless a combination has no smaller case
SAMPLE = 4  # cases of each op


def combination(case):
    types = [str(case.argsDict.get(key)) for key in ("out_type", "output_dtype", "acc_type", "idx_type")]
    return str(case.dtypeList[:3]), *types, tosa_utils.isSpecialTest(case.argsDict["td_type"])


def size(shapes):
    return max((prod(map(int, shape)) for shape in shapes), default=1)


def write(generator, case, limit):
    """Whether the case was written. It is not if its results would be larger than the limit."""
    if not generator.serializeTest(case):
        raise SystemExit(f"could not generate {case.name()}")
    folder = Path(generator.basePath, generator.testPath)
    if size(json.loads((folder / "desc.json").read_text())["test_details"]["output_shapes"]) <= limit:
        return True
    shutil.rmtree(folder)
    return False


def cases_of(name, generator, chance, sample):
    # Wide strides, dilations and pads multiply the cases to list, so only the small rounds have them, and pad never.
    generator.args.oversize = name != "pad" and generator.args.tensor_shape_range[1] <= 16
    for variant, op in generator.TOSA_OP_LIST.items():
        if generator.getOperatorNameStr(variant) == name:
            if sample:  # listing every type takes longer than running a few
                op["types"] = chance.sample(list(op["types"]), min(len(op["types"]), SAMPLE))
            yield from generator.genOpTestList(variant)


def write_op(name, generators, chance, sample):
    taken, every = Counter(), defaultdict(list)
    for generator in generators:
        small = defaultdict(list)
        for case in cases_of(name, generator, chance, sample):
            key = combination(case)
            if not taken[key]:
                every[key].append((generator, case))
            if size(case.shapeList) <= SMALL:
                small[key].append(case)
        wanted = [key for key in small if len(every) <= MANY_TYPES or not taken[key]]
        for key in chance.sample(wanted, len(wanted)):
            taken[key] += write(generator, chance.choice(small[key]), SMALL)
            if sample and taken.total() == SAMPLE:
                return
    for key in () if sample else every:
        by_size = sorted(every[key], key=lambda pair: size(pair[1].shapeList))
        if not taken[key] and not any(write(*pair, 100 * SMALL) for pair in by_size[:20]):
            raise SystemExit(f"every case of {name} {key} is too large")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--filter", required=True)
    parser.add_argument("--sample", action="store_true")
    options = parser.parse_args()

    gc.set_threshold(1_000_000)  # the generator lists that many cases
    tosa_verif_build_tests.logger.setLevel(logging.ERROR)
    generators = []
    for index, (sizes, values) in enumerate(ROUNDS):
        own = ["-o", str(options.folder / str(index)), f"--seed={options.seed * len(ROUNDS) + index}"]
        given = tosa_verif_build_tests.parseArgs(
            [*SETTINGS, *own, f"--tensor-dim-range={sizes}", f"--fp-values-range={values}"]
        )
        generators.append(TosaTestGen(given, tosa_verif_build_tests._get_tosa_version(given.tosa_version_str)))
    names = sorted({generators[0].getOperatorNameStr(variant) for variant in generators[0].TOSA_OP_LIST})
    for name in filter(re.compile(options.filter).fullmatch, names):
        write_op(name, generators, random.Random(f"{options.seed} {name}"), options.sample)
    print(PACKAGE / "bin")


if __name__ == "__main__":
    main()
