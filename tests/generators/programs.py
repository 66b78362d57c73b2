"""Writing programs on NumPy arrays, and reading the arrays that come out."""

import subprocess
import sys

import numpy as np

import tosa_fold
from tosa_fold import syntax, versions
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source
from tosa_fold.ops import func

ELEMENTS = {"f32": "<f4", "f16": "<f2", "f64": "<f8", "i1": "?", "i8": "i1", "i16": "<i2", "i32": "<i4", "i64": "<i8"}
COMMAND = [sys.executable, "-m", "tosa_fold"]


def type_of(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Program:
    def __init__(self):
        self.lines, self.types, self.blobs, self.arguments = [], {}, {}, []

    def _name(self, type):
        name = f"%v{len(self.types)}"
        self.types[name] = type
        return name

    def argument(self, shape, element):
        self.arguments.append(self._name(type_of(shape, element)))
        return self.arguments[-1]

    def literal(self, values, shape, element):
        name = self._name(type := type_of(shape, element))
        self.lines.append(f'{name} = "tosa.const"() <{{values = {values} : {type}}}> : () -> {type}')
        return name

    def const(self, array, resource=False, element=None):
        element = element or next(name for name, dtype in ELEMENTS.items() if array.dtype == dtype)
        digits, key = array.tobytes().hex().upper(), f"w{len(self.blobs)}"
        if resource:
            self.blobs[key] = digits
        return self.literal(f"dense_resource<{key}>" if resource else f'dense<"0x{digits}">', array.shape, element)

    def shape(self, *dims):
        name = self._name(type := f"!tosa.shape<{len(dims)}>")
        values = f"dense<{list(dims)}> : tensor<{len(dims)}xindex>"
        self.lines.append(f"{name} = tosa.const_shape {{values = {values}}} : () -> {type}")
        return name

    def op(self, kind, operands, shape, element, attributes=""):
        name = self._name(type := type_of(shape, element))
        signature = f"({', '.join(self.types[each] for each in operands)}) -> {type}"
        self.lines.append(f"{name} = tosa.{kind} {', '.join(operands)} {{{attributes}}} : {signature}")
        return name

    def transpose(self, value, perms, shape, element):
        return self.op("transpose", [value], shape, element, f"perms = array<i32: {str(list(perms))[1:-1]}>")

    def text(self, *results):
        arguments = ", ".join(f"{each}: {self.types[each]}" for each in self.arguments)
        types = ", ".join(self.types[each] for each in results)
        lines = [
            f"func.func @main({arguments}) -> ({types}) {{",
            *self.lines,
            f"return {', '.join(results)} : {types}",
            "}",
        ]
        if self.blobs:
            blobs = ",\n".join(f'{key}: "0x08000000{digits}"' for key, digits in self.blobs.items())
            lines.append(f"{{-#\ndialect_resources: {{ builtin: {{\n{blobs}\n}} }}\n#-}}")
        return "\n".join([*lines, ""])


def returned_constants(text):
    """What the function returns, as arrays; None for what is not a constant."""
    source = Source.of(TextInput(text, "output"))
    document = syntax.read(source)
    versions.upgrade(document.module, document.evidence)
    (terminator,) = [op for op in document.module.walk() if op.kind is func.return_]
    return [value.constant and _array(value.constant) for value in terminator.operands]


def _array(constant):
    flat = np.frombuffer(constant.data.whole(), ELEMENTS.get(constant.format.name, f"<u{constant.format.size}"))
    return np.broadcast_to(flat[0], constant.type.shape) if flat.size == 1 else flat.reshape(constant.type.shape)


def fold_to_fixpoint(text, **options):
    folded = tosa_fold.fold(text, **options)
    assert tosa_fold.fold(folded, **options) == folded
    return folded


def run(*arguments, **settings):
    settings = {"stdin": subprocess.DEVNULL, **settings} if "input" not in settings else settings
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 60, **settings}
    return subprocess.run([*COMMAND, *map(str, arguments)], **settings)


def weights(*shape, dtype="<f4"):
    return (np.random.default_rng(len(shape) + sum(shape)).standard_normal(shape) * 20).astype(dtype)


def transposed_weight(rows, columns, resource=True):
    """A model whose weight is read, rearranged and written."""
    program = Program()
    return program.text(
        program.transpose(program.const(weights(rows, columns), resource), (1, 0), (columns, rows), "f32")
    )
