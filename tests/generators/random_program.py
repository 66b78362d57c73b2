"""Writes a TOSA program as generic text, op by op, and knows the shape that each value has at run time.

It uses nothing of tosa_fold, so that the two cannot share a mistake.
"""

import math
import random
from typing import NamedTuple

import numpy as np

DTYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4", "f64": "f8"}
DTYPES["bf16"] = "f4"  # of which the upper half is kept
UNSIGNED = {"ui8": "u1", "ui16": "u2", "ui32": "u4", "ui64": "u8"}  # only the motifs of `random_types` read these
NUMPY_TYPES = DTYPES | UNSIGNED
FLOATS = ("f16", "bf16", "f32", "f64")


class Tensor(NamedTuple):
    name: str
    shape: tuple  # at run time
    dims: tuple  # as declared, with None for `?`
    element: str

    @property
    def type(self):
        if self.element == "shape":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{''.join(f'{dim or chr(63)}x' for dim in self.dims)}{self.element}>"

    @property
    def axes(self):
        return range(len(self.shape))

    @property
    def count(self):
        return math.prod(self.shape)

    @property
    def is_float(self):
        return self.element in FLOATS


def bits_of(numbers, element):
    array = np.array(numbers, NUMPY_TYPES[element])
    bits = array.view(f"u{array.itemsize}")
    return (bits >> 16).astype("u2") if element == "bf16" else bits


def numbers_of(bits, element):
    return (bits.astype("u4") << 16 if element == "bf16" else bits).view(NUMPY_TYPES[element])


def array(kind, numbers):
    return f"array<{kind}: {', '.join(map(str, numbers))}>"


class Program:
    """A `tame` one has small numbers, with which float arithmetic is exact. A `portable` one suits Arm's model.

    One that `shows_zeros` may divide by a zero, so that its sign decides between two infinities.
    """

    def __init__(self, seed, tame=False, portable=False, shows_zeros=False, dynamic=0.4):
        self.random = random.Random(seed)
        self.tame, self.portable, self.shows_zeros = tame, portable, shows_zeros
        self.dynamic = not portable and self.chance(dynamic)
        self.arguments, self.pool, self.lines, self.blobs, self.functions = [], [], [], [], []
        self.unused, self.results, self.variables, self.names = {}, [], [], 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices)

    def number(self, element, wild):
        if element == "i1":
            return self.chance(0.5)
        if not wild or self.tame or self.chance(0.75):
            whole = range(0 if element in UNSIGNED else -3, 8)
            return self.pick([-2, -1, -0.5, -0.0, 0, 0.5, 1, 2, 3] if element in FLOATS else whole)
        if element in FLOATS:
            limits = np.finfo(DTYPES[element])
            return self.pick([math.nan, math.inf, -math.inf, -0.0, limits.max, limits.min, self.random.gauss(0, 9)])
        limits = np.iinfo(NUMPY_TYPES[element])
        middle = [limits.max // 2, limits.max // 2 + 1] * (element in UNSIGNED)
        return self.pick([limits.min, limits.max, self.random.randint(limits.min, limits.max), *middle])

    def inputs(self, wild):
        """Random bits for each argument."""
        return [
            bits_of([self.number(x.element, wild) for _ in range(x.count)], x.element).reshape(x.shape)
            for x in self.arguments
        ]

    def value(self, shape, dims, element):
        self.names += 1
        return Tensor(f"%v{self.names}", tuple(shape), tuple(dims), element)

    def loosened(self, dims, probability):
        return tuple(None if self.dynamic and self.chance(probability) else dim for dim in dims)

    def argument(self, shape, element, static=False):
        self.arguments.append(self.value(shape, shape if static else self.loosened(shape, 0.25), element))
        return self.arguments[-1]

    def emit(self, name, operands, results, props="", regions=()):
        for operand in operands:
            self.unused.pop(operand, None)
        head = f"{', '.join(each.name for each in results)} = " if results else ""
        body = f" ({', '.join(regions)})" if regions else ""
        self.lines.append(
            f'{head}"{name}"({", ".join(each.name for each in operands)}){f" <{{{props}}}>" if props else ""}{body}'
            f" : ({', '.join(each.type for each in operands)}) -> ({', '.join(each.type for each in results)})"
        )

    def op(self, name, operands, shape=None, dims=None, element=None, props=""):
        """Shape and element type default to those of the first operand. The type may say less than is known."""
        if shape is None:
            shape, dims = operands[0].shape, operands[0].dims
        result = self.value(shape, self.loosened(dims or shape, 0.02), element or operands[0].element)
        self.emit(f"tosa.{name}", operands, [result], props)
        if result.element in DTYPES:
            self.pool.append(result)
            self.unused[result] = None
        return result

    def elementwise(self, name, operands, extra=(), element=None, props=""):
        shape = np.broadcast_shapes(*[each.shape for each in operands])
        known = [{each.dims[axis] for each in operands} for axis in range(len(shape))]
        dims = [size if size in dims and (size > 1 or None not in dims) else None for size, dims in zip(shape, known)]
        return self.op(name, [*operands, *extra], shape, dims, element, props)

    def constant(self, shape, element, numbers=None, wild=True):
        """A splat, inline data or a resource. One number fills the tensor."""
        result = self.value(shape, shape, element)
        if numbers is None:
            wild = wild and self.chance(0.1 if element in ("i32", "i64") else 0.4)
            numbers = [self.number(element, wild) for _ in range(1 if self.chance(0.25) else result.count)]
        bits = bits_of(numbers, element).ravel()
        if element == "i1":
            listed = bits.astype(bool).reshape(shape if bits.size > 1 else ()).tolist()
            data = f"dense<{str(listed).lower()}>"
        elif bits.size == 1:
            data = f"dense<{hex(bits[0]) if element in FLOATS else numbers_of(bits, element)[0]}>"
        elif self.chance(0.4) and not self.portable:
            data = f"dense_resource<blob{len(self.blobs)}>"
            self.blobs.append(f'blob{len(self.blobs)}: "0x08000000{bits.tobytes().hex()}"')
        else:
            data = f'dense<"0x{bits.tobytes().hex()}">'
        self.emit("tosa.const", [], [result], f"values = {data} : {result.type}")
        return result

    def scalar(self, element, number=0):
        return self.constant([1], element, number)

    def shape(self, numbers):
        numbers = list(numbers)
        result = self.value([len(numbers)], [len(numbers)], "shape")
        self.emit("tosa.const_shape", [], [result], f"values = dense<{numbers or ''}> : tensor<{len(numbers)}xindex>")
        return result

    def region(self, like, fill):
        """A region with an argument for each of `like`, which yields what `fill` makes of them."""
        outer = self.pool, self.lines, self.unused, self.dynamic
        arguments = [self.value(*each[1:]) for each in like]
        self.pool, self.lines, self.unused, self.dynamic = [], [], {}, False
        self.emit("tosa.yield", fill(*arguments), [])
        text = "\n".join([f"{{\n^bb0({_declared(arguments)}):", *self.lines, "}"])
        self.pool, self.lines, self.unused, self.dynamic = outer
        return text

    def finish(self):
        """Returns those that are in `results` already, most values that nothing uses, and some that are used."""
        results = [each for each in self.pool if self.chance(0.9 if each in self.unused else 0.03)]
        self.results = [*self.results, *results] or self.pool[-1:]
        self.emit("func.return", self.results, [])
        signature = f"({_declared(self.arguments)}) -> ({', '.join(each.type for each in self.results)})"
        trailer = [f"{{-# dialect_resources: {{ builtin: {{ {', '.join(self.blobs)} }} }} #-}}"] if self.blobs else []
        main = [f"func.func @main{signature} {{", *self.lines, "}"]
        return "\n".join([*self.variables, *main, *self.functions, *trailer, ""])


def _declared(arguments):
    return ", ".join(f"{each.name}: {each.type}" for each in arguments)
