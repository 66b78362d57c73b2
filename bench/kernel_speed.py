"""Times each kernel on 10 million elements, or on a layer of a real model, beside NumPy and Arm's reference model.

Figures are CPU milliseconds on one thread, the best of three. "NumPy" is the plain expression for the same arithmetic:
in f64 where tosa-fold promises one rounding, but without its checks. The model's time includes reading and writing
its files; it is measured if `tosa_reference_model` is on PATH.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import json
import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import ml_dtypes
import numpy as np

from tosa_fold import kernels
from tosa_fold.ir.data import BLOCK
from tosa_fold.numerics.arrays import bits_dtype, blocks
from tosa_fold.numerics.formats import FLOATS, Format, int_format

DTYPES = {"f32": "f4", "f16": "f2", "bf16": ml_dtypes.bfloat16, "f8E4M3FN": ml_dtypes.float8_e4m3fn}
DTYPES |= {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8"}
NAMES = {np.dtype(dtype): name for name, dtype in DTYPES.items()}
SHAPE = (2500, 4000)
NAN = {"nan_mode": "PROPAGATE"}
chance = np.random.default_rng(0)


def data(name, shape=SHAPE, low=-100, high=100):
    return chance.uniform(low, high, shape).astype("f4").astype(DTYPES[name])


def one(name, number=0):
    return np.array([number], DTYPES[name])


def in_f64(function):
    return lambda *arrays: function(*[each.astype("f8") for each in arrays]).astype("f4")


def cases():
    """Yields the op, its operands (a list is a shape), its attributes, and NumPy's expression or the result's type."""
    f, g, positive, i, j = (
        data("f32"),
        data("f32"),
        data("f32", low=0.1, high=9),
        data("i32"),
        data("i32", low=1, high=30),
    )
    p, q, small, zero, zero8 = f > 0, g > 0, data("f32", low=-4, high=4), one("f32"), one("i8")
    for op, function in {"add": np.add, "sub": np.subtract, "greater": np.greater, "equal": np.equal}.items():
        yield op, [f, g], {}, function
        yield op, [i, j], {}, function
    for name in ("f16", "bf16"):
        yield "add", [data(name), data(name)], {}, np.add
    yield "greater_equal", [f, g], {}, np.greater_equal
    yield "mul", [f, g, zero8], {}, lambda a, b, _: a * b
    yield "mul", [i, j, one("i8", 3)], {}, lambda a, b, _: (a.astype("i8") * b + 4 >> 3).astype("i4")
    yield "intdiv", [i, j], {}, lambda a, b: (a / b).astype("i4")
    yield "maximum", [f, g], NAN, np.maximum
    yield "minimum", [f, g], NAN, np.minimum
    yield "clamp", [f], {"min_val": 0.0, "max_val": 6.0, **NAN}, lambda a: a.clip(0, 6)
    yield "negate", [f, zero, zero], {}, lambda a, *_: -a
    yield "select", [p, f, g], {}, np.where
    yield "clz", [j], {}, lambda a: 32 - np.frexp(a)[1]
    for op in ("abs", "ceil", "floor", "reciprocal"):
        yield op, [f], {}, getattr(np, op)
    for op in ("and", "or", "xor"):
        yield f"bitwise_{op}", [i, j], {}, getattr(np, f"bitwise_{op}")
        yield f"logical_{op}", [p, q], {}, getattr(np, f"logical_{op}")
    yield "bitwise_not", [i], {}, np.invert
    yield "logical_not", [p], {}, np.logical_not
    yield "logical_left_shift", [i, j], {}, np.left_shift
    yield "logical_right_shift", [i, j], {}, lambda a, b: (a.view("u4") >> b.view("u4")).view("i4")
    yield "arithmetic_right_shift", [i, j], {"round": False}, np.right_shift
    for op in ("exp", "log", "sin", "cos", "tanh"):
        yield op, [positive], {}, in_f64(getattr(np, op))
    yield "rsqrt", [positive], {}, in_f64(lambda a: 1 / np.sqrt(a))
    yield "sigmoid", [small], {}, in_f64(lambda a: 1 / (1 + np.exp(-a)))
    yield "pow", [positive, small], {}, in_f64(np.power)
    yield "erf", [small], {}, ("f32", SHAPE)
    for source, target in [
        ("f32", "f16"),
        ("f32", "bf16"),
        ("bf16", "f32"),
        ("f32", "f8E4M3FN"),
        ("f8E4M3FN", "f32"),
        ("i8", "f32"),
    ]:
        yield "cast", [data(source)], {"input_unsigned": False}, lambda a, target=target: a.astype(DTYPES[target])
    yield "cast", [f], {"input_unsigned": False}, lambda a: np.rint(a).clip(-128, 127).astype("i1")
    flags = {
        "scale32": True,
        "rounding_mode": "SINGLE_ROUND",
        "per_channel": False,
        "input_unsigned": False,
        "output_unsigned": False,
    }
    operands = [i, one("i32", 2**30), one("i8", 31), one("i32"), one("i8", 3)]
    yield (
        "rescale",
        operands,
        flags,
        lambda a, m, s, _, z: ((a.astype("i8") * m + 2**30 >> s) + z).clip(-128, 127).astype("i1"),
    )
    yield "table", [data("i8"), data("i8", 256)], {}, lambda a, table: table[a.astype("i2") + 128]
    yield "table", [data("i16"), data("i16", 513)], {}, ("i32", SHAPE)
    for axis in (0, 1):
        along = {"axis": axis, "keepdims": True}
        yield "reduce_sum", [f], {"axis": axis}, lambda a, along=along: a.sum(dtype="f8", **along).astype("f4")
        yield "reduce_sum", [i], {"axis": axis}, lambda a, along=along: a.sum(dtype="i4", **along)
        yield "reduce_max", [f], {"axis": axis, **NAN}, lambda a, along=along: a.max(**along)
        yield "argmax", [f], {"axis": axis, **NAN}, lambda a, axis=axis: a.argmax(axis).astype("i4")
    yield "reduce_product", [small], {"axis": 1}, in_f64(lambda a: a.prod(1, keepdims=True))
    yield "reduce_any", [p], {"axis": 0}, lambda a: a.any(0, keepdims=True)
    yield "transpose", [f], {"perms": (1, 0)}, lambda a: a.T.copy()
    yield "reverse", [f], {"axis": 1}, lambda a: a[:, ::-1].copy()
    yield "slice", [f, [1, 1], [2400, 3900]], {}, lambda a, *_: a[1:2401, 1:3901].copy()
    yield "concat", [f[:1250], g[:1250]], {"axis": 1}, lambda *parts: np.concatenate(parts, 1)
    yield "tile", [data("f32", (250, 400)), [10, 10]], {}, np.tile
    yield "pad", [f, [1, 1, 2, 2], zero], {}, lambda a, *_: np.pad(a, [(1, 1), (2, 2)])
    rows = chance.permutation(2500).astype("i4")[None]
    yield "gather", [f[None], rows], {}, lambda a, rows: a[:, rows[0]]
    yield "scatter", [f[None], rows, g[None]], {}, ("f32", (1, *SHAPE))
    a, b = (1, 512, 768), (1, 768, 3072)
    yield "matmul", [data("f32", a), data("f32", b), zero, zero], {}, in_f64(lambda a, b, *_: a @ b)
    yield (
        "matmul",
        [data("i8", a), data("i8", b), zero8, zero8],
        {},
        lambda a, b, *_: (a.astype("f8") @ b.astype("f8")).astype("i4"),
    )
    image, same = (1, 56, 56, 64), {"pad": (1, 1, 1, 1), "stride": (1, 1)}
    for name, wide in (("f32", "f32"), ("i8", "i32")):
        rest, window = [data(wide, 64), one(name), one(name)], {**same, "acc_type": format_of(wide)}
        for op, weight in (("conv2d", (64, 3, 3, 64)), ("depthwise_conv2d", (3, 3, 64, 1))):
            yield op, [data(name, image), data(name, weight), *rest], {**window, "dilation": (1, 1)}, (wide, image)
        yield "avg_pool2d", [data(name, image), *rest[1:]], {**window, "kernel": (3, 3)}, (name, image)
        yield "max_pool2d", [data(name, image)], {**same, **NAN, "kernel": (3, 3)}, (name, image)
    operands = [data("f32", image), data("f32", (64, 4, 4, 64)), data("f32", 64), zero, zero]
    spread = {"out_pad": (-1, -1, -1, -1), "stride": (2, 2), "acc_type": FLOATS["f32"]}
    yield "transpose_conv2d", operands, spread, ("f32", (1, 112, 112, 64))
    for mode in ("NEAREST_NEIGHBOR", "BILINEAR"):
        yield "resize", [data("f32", image), [4, 2, 4, 2], [-1, -1], [1, 1]], {"mode": mode}, ("f32", (1, 112, 112, 64))


def format_of(name):
    return FLOATS.get(name) or int_format(int(name[1:]))


def best(function):
    times = []
    for _ in range(3):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def fold(op, arrays, attributes, name, shape):
    """As the evaluator does: elementwise ops in blocks of rows, and the result stored contiguously."""
    kernel, format = kernels.all_kernels()[f"tosa.{op}"], format_of(name)
    formats = [format_of(NAMES[each.dtype]) for each in arrays]
    operands = [kernels.Tensor(each.view(bits_dtype(its)), its) for each, its in zip(arrays, formats)]
    results = [kernels.Result(shape, format)]
    if kernel.nature != "elementwise":
        return np.ascontiguousarray(kernels.run(kernel.name, operands, results, attributes)[0].bits)
    bits = np.empty(shape, bits_dtype(format))
    for block in blocks(shape, format.size, BLOCK):
        part = list(operands)
        part[kernel.data] = [kernels.Tensor(each.bits[block], each.format) for each in operands[kernel.data]]
        bits[block] = kernels.run(kernel.name, part, results, attributes)[0].bits
    return bits


def spell(name, value):
    if isinstance(value, tuple):
        return f"array<{'i32' if name == 'perms' else 'i64'}: {', '.join(map(str, value))}>"
    if isinstance(value, str):
        return f"#tosa.{'resize_mode' if name == 'mode' else name}<{value}>"
    if isinstance(value, bool | Format):
        return str(value).lower()
    return f"{value} : {'f32' if isinstance(value, float) else 'i32'}"


def time_model(model, op, operands, attributes, name, shape):
    def tensor(name, shape):
        return f"tensor<{''.join(f'{size}x' for size in shape)}{name}>"

    with tempfile.TemporaryDirectory() as folder:
        arguments, body, types, inputs = [], [], [], []
        for index, each in enumerate(operands):
            if isinstance(each, list):
                types.append(f"!tosa.shape<{len(each)}>")
                values = f"dense<{each}> : tensor<{len(each)}xindex>"
                body.append(f'%v{index} = "tosa.const_shape"() <{{values = {values}}}> : () -> {types[-1]}')
            else:
                types.append(tensor(NAMES[each.dtype], each.shape))
                arguments.append(f"%v{index}: {types[-1]}")
                inputs.append(f"TosaInput_{len(inputs)}")
                np.save(Path(folder, inputs[-1]), each)
        result, listed = tensor(name, shape), ", ".join(f"%v{index}" for index in range(len(operands)))
        spelled = ", ".join(f"{key} = {spell(key, value)}" for key, value in attributes.items())
        body.append(f'%r = "tosa.{op}"({listed}) {{{spelled}}} : ({", ".join(types)}) -> {result}')
        text = "\n".join(
            [f"func.func @main({', '.join(arguments)}) -> {result} {{", *body, f"return %r : {result}", "}"]
        )
        subprocess.run(
            ["tosa-translate", "--serialize", "-o", "op.tosa"], input=text, text=True, cwd=folder, check=True
        )
        files = {"tosa_file": "op.tosa", "ifm_name": inputs, "ifm_file": [f"{each}.npy" for each in inputs]}
        Path(folder, "desc.json").write_text(
            json.dumps({**files, "ofm_name": ["TosaOutput_0"], "ofm_file": ["out.npy"]})
        )
        return child_time([model, "--test_desc=./desc.json", "--tosa_level=NONE"], folder)


def child_time(command, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=folder, check=True)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def measure(op, operands, attributes, plain, model):
    arrays = [np.asarray(each) for each in operands]
    if callable(plain):
        answer = plain(*arrays)
        name, shape, theirs = NAMES[answer.dtype], answer.shape, best(lambda: plain(*arrays))
    else:
        (name, shape), theirs = plain, None
    ours = best(lambda: fold(op, arrays, attributes, name, shape))
    arms = time_model(model, op, operands, attributes, name, shape) if model else None
    label = f"{op} {NAMES[arrays[0].dtype]}>{name} {attributes.get('axis', attributes.get('mode', ''))}"
    others = "".join(f"{other:9.1f}{ours / other:7.2f}" if other else " " * 16 for other in (theirs, arms))
    print(f"{label:36}{ours:9.1f}{others}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="?", default=".*", help="a regular expression for the names of the ops")
    parser.add_argument("--no-model", action="store_true", help="leave out the reference model, which takes minutes")
    options = parser.parse_args()
    model = None if options.no_model else shutil.which("tosa_reference_model")
    if model:  # the program itself, not the Python script that starts it
        model = next(
            Path(model).resolve().parents[1].glob("lib/*/site-packages/tosa_tools/bin/tosa_reference_model"), model
        )
    print(f"{'':36}{'ours':>9}{'NumPy':>9}{'ratio':>7}{'model':>9}{'ratio':>7}")
    with np.errstate(all="ignore"):
        for case in cases():
            if re.fullmatch(options.ops, case[0]):
                measure(*case, model)


if __name__ == "__main__":
    main()
