"""Writes a seeded choice of the cases of Arm's conformance generator. Runs in the Python that has tosa-tools.

This is `tosa_verif_build_tests` with another way of choosing, which reaches every combination of op, element types and
kind of data (ordinary or special values) without taking thousands of convolutions of each.
"""

import argparse
import logging
import random
import re
from collections import Counter, defaultdict
from math import prod
from pathlib import Path

import tosa_tools
from tosa_tools.generator import tosa_utils, tosa_verif_build_tests
from tosa_tools.generator.tosa_test_gen import TosaTestGen

PACKAGE = Path(next(iter(tosa_tools.__path__)))
SETTINGS = [  # level-limit sizes and negative cases are off by default
    f"--generate-lib-path={PACKAGE / 'tosa_reference_model' / 'libtosa_reference_generate_lib.so'}",
    *["--max-batch-size=2", "--max-resize-output-dim=64", "--num-rand-permutations=2", "--oversize"],
    *["--conv-kernel", "1,1", "3,2", "2,1,3"],
]
# Sizes of a dimension, and float values. The generator drops sums of products that have under 1,000 results.
ROUNDS = [("1,12", "-max,max"), ("6,16", "-2,2"), ("10,24", "-max,max"), ("24,40", "-8,8"), ("32,48", "-max,max")]
MANY_TYPES = 100  # an op with more combinations than this gets one case of each, not one in every round
LARGEST = 100_000  # elements of an operand, unless a combination has no smaller case
SAMPLE = 4  # cases of each op


def combination(case):
    types = [str(case.argsDict.get(key)) for key in ("out_type", "output_dtype", "acc_type", "idx_type")]
    return str(case.dtypeList), *types, tosa_utils.isSpecialTest(case.argsDict["td_type"])


def size(case):
    return max((prod(map(int, shape)) for shape in case.shapeList), default=1)


def choose(name, generators, chance, sample):
    """Yields cases of one op, each with the generator that listed it."""
    taken, large = Counter(), defaultdict(list)
    for generator in generators:
        groups = defaultdict(list)
        for variant, op in generator.TOSA_OP_LIST.items():
            if generator.getOperatorNameStr(variant) == name:
                if sample:  # listing every type takes longer than running a few
                    op["types"] = chance.sample(list(op["types"]), min(len(op["types"]), SAMPLE))
                for case in generator.genOpTestList(variant):
                    if size(case) <= LARGEST:
                        groups[combination(case)].append(case)
                    else:
                        large[combination(case)].append((generator, case))
        wanted = [key for key in groups if len(groups) <= MANY_TYPES or not taken[key]]
        for key in chance.sample(wanted, len(wanted)):
            taken[key] += 1
            yield generator, chance.choice(groups[key])
            if sample and taken.total() == SAMPLE:
                return
    for key in () if sample else large:
        if not taken[key]:
            yield min(large[key], key=lambda pair: size(pair[1]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--filter", required=True)
    parser.add_argument("--sample", action="store_true")
    options = parser.parse_args()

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
        for generator, case in choose(name, generators, random.Random(f"{options.seed} {name}"), options.sample):
            if not generator.serializeTest(case):
                raise SystemExit(f"could not generate {case.name()}")
    print(PACKAGE / "bin")


if __name__ == "__main__":
    main()
