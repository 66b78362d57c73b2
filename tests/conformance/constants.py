"""Between Arm's .npy files and constants in MLIR text. Shares no code with the product that it tests."""

import re
from math import prod
from typing import NamedTuple

import ml_dtypes
import numpy as np

DTYPES = {
    "i1": np.bool_,
    "i4": np.int8,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i48": np.int64,
    "i64": np.int64,
    "index": np.int64,
    "mxi8": np.int8,
    "!tosa.mxint8": np.int8,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}
PACKED = {"f4E2M1FN": 4, "f6E2M3FN": 6, "f6E3M2FN": 6}  # Arm's files have no gaps between these
TYPE = r"(?:tensor<(?:[^<>]|<[^<>]*>)*>|!tosa\.shape<\d+>)"


class Type(NamedTuple):
    text: str
    shape: tuple
    element: str
    scaled: bool

    @staticmethod
    def parse(text):
        sizes, element = re.fullmatch(
            r"tensor<((?:\d+x)*)(.*)>", re.sub(r"!tosa\.shape<(\d+)>", r"tensor<\1xindex>", text)
        ).groups()
        scaled = re.fullmatch(r"!tosa\.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:(\w+)>", element)
        return Type(text, tuple(map(int, sizes.split("x")[:-1])), scaled[1] if scaled else element, bool(scaled))


def scale_file(path):
    return path.with_stem(f"{path.stem}_scale")


def _file_bytes(path):
    with path.open("rb") as file:  # not np.load, which does not know every type that Arm names
        np.lib.format.read_magic(file)
        file.seek(int.from_bytes(file.read(2), "little"), 1)
        return np.frombuffer(file.read(), np.uint8)


def _regroup(data, width, new_width):
    """The same stream of bits, cut into other pieces."""
    bits = np.unpackbits(data.reshape(-1, 1), axis=1, bitorder="little")[:, :width]
    return np.packbits(bits.reshape(-1, new_width), axis=1, bitorder="little").ravel()


def attribute(path, type):
    """The file's data as a `dense` attribute."""
    data, text = _file_bytes(path), type.text
    if type.element in PACKED:
        data = _regroup(data, 8, PACKED[type.element])
    elif type.element == "i48":
        data = data.reshape(-1, 8)[:, :6]
    elif type.element == "i4":
        data = data & 15
    elif type.element in ("i1", "!tosa.mxint8"):
        words = [("false", "true")[byte] if type.element == "i1" else f'"0x{byte:02X}"' for byte in data.tolist()]
        return f"dense<{str(np.reshape(words, type.shape).tolist()).replace(chr(39), '')}> : {text}"
    if type.scaled:  # MLIR reads each scale as an f64
        scales = [
            "0x7FF8000000000000" if byte == 255 else f"{2.0 ** (byte - 127):.16e}"
            for byte in _file_bytes(scale_file(path)).tolist()
        ]
        text = f"{text[:-2]}, {{{', '.join(scales)}}}>>"
    return f'dense<"0x{data.tobytes().hex().upper()}"> : {text}'


def _elements(text, element):
    """The numbers of a list, a splat or a hex string."""
    dtype = np.dtype(DTYPES[element])
    if hexadecimal := re.fullmatch(r'"0x(\w*)"', text):
        data = np.frombuffer(bytes.fromhex(hexadecimal[1]), np.uint8)
        if element == "i48":
            return np.pad(data.reshape(-1, 6), [(0, 0), (2, 0)]).view(dtype).ravel() >> 16
        return data.view(dtype) << 4 >> 4 if element == "i4" else data.view(dtype)
    words = re.sub(r': \w+|[\[\]",]', " ", text).split()
    numbers = np.empty(len(words), dtype)
    for index, word in enumerate(words):
        if word.startswith("0x"):
            numbers.view(f"u{dtype.itemsize}")[index] = int(word, 16)
        else:
            numbers[index] = word == "true" if element == "i1" else int(word) if dtype.kind == "i" else float(word)
    return numbers


def save(attribute, type, path):
    """Writes a `dense` attribute as the reference model would."""
    type_first = re.fullmatch(f"dense<{TYPE} : (.*)>", attribute)
    numbers = _elements((type_first or re.fullmatch(f"dense<(.*)> : {TYPE}", attribute))[1], type.element)
    _save(np.broadcast_to(numbers, prod(type.shape)).reshape(type.shape), type.element, path)
    if type.scaled:
        scales = _elements(re.search(r"\{(.*)\}", attribute)[1].replace("0x7FF8000000000000", "nan"), "f8E8M0FNU")
        _save(scales.reshape(*type.shape[:-1], -1), "f8E8M0FNU", scale_file(path))


def _save(numbers, element, path):
    if element in PACKED:
        numbers = _regroup(numbers.view(np.uint8), PACKED[element], 8).reshape(*numbers.shape[:-1], -1)
    descriptor = numbers.dtype.str
    if element in ("f8E5M2", "mxi8", "!tosa.mxint8"):
        descriptor = "|u1"
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": descriptor, "fortran_order": False, "shape": numbers.shape}
        )
        file.write(numbers.tobytes())
