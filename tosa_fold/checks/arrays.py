"""The user's own arrays, of `--check-input` and `--check-output`, as the tensors of a signature."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence

import numpy as np

from tosa_fold.errors import FoldError, file_error
from tosa_fold.evaluate.tensors import to_result
from tosa_fold.ir.types import Type, is_block_scaled
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, bits_dtype, decode, encode, values_dtype
from tosa_fold.ops.dims import compatible


class UserArrays:
    """What one of the two flags gave: arrays, or paths of .npy files, which are read at once."""

    def __init__(self, flag: str, role: str, given: Sequence[object]) -> None:
        self._flag, self._role = flag, role
        try:
            self._arrays = [_load(os.fspath(x)) if isinstance(x, str | os.PathLike) else np.asarray(x) for x in given]
        except (ValueError, TypeError, RuntimeError) as error:  # a ragged list, or a tensor that is not NumPy's to take
            raise FoldError(f"{flag} takes what NumPy can make an array of", None, [(f"{error}"[:110], None)]) from None

    def __len__(self) -> int:
        return len(self._arrays)

    def tensors(self, types: Sequence[Type], function: str, position: int) -> list[Tensor]:
        """Raises `FoldError`, with what was expected, unless there is an array of each type."""
        if len(types) != len(self):
            counts = f"@{function} has {len(types)}, but it got {len(self)}"
            expected = [(f"{self._role} {index} is a {type}", None) for index, type in enumerate(types)]
            raise FoldError(f"{self._flag} takes an array for each {self._role}: {counts}", position, expected)
        found = list(map(_tensor, self._arrays, types))
        for index, (array, type, tensor) in enumerate(zip(self._arrays, types, found)):
            if tensor is None:
                message = f"{self._flag} got {array.dtype} {list(array.shape)} for {self._role} {index} of @{function}"
                raise FoldError(message, position, [(f"expected {_expected(type)}", None)])
        return list(filter(None, found))


def _load(path: str) -> Array:
    try:
        with open(path, "rb") as file:
            content = io.BytesIO(file.read())  # NumPy would seek in a pipe
    except OSError as error:
        raise file_error("read", path, error) from None
    try:
        return np.lib.format.read_array(content, allow_pickle=False)
    except Exception:  # a damaged header raises what Python's parser does
        expected = "expected one whole array of numbers, as numpy.save writes it; a pickle or an .npz is not read"
        raise FoldError(f"'{path}' is no .npy file of numbers", None, [(expected, None)]) from None


def _tensor(array: Array, type: Type) -> Tensor | None:
    """An element type that NumPy lacks comes as its raw bits, or as the same numbers in a wider type."""
    if is_block_scaled(type) or not compatible(array.shape, type.shape if type.element is not type else ()):
        return None
    format, dtype = to_result(type, ()).format, array.dtype.newbyteorder("<")
    if format.bits != 8 * values_dtype(format).itemsize:
        if dtype.type is np.void and not dtype.names and dtype.itemsize == format.size:
            return Tensor(array.view(bits_dtype(format)), format)
        if dtype.type.__module__ == "ml_dtypes" or (dtype == "<f2" and format.name == "f16"):
            dtype = values_dtype(format)
    if dtype != values_dtype(format):
        return None
    bits = encode(array := array.astype(dtype), format)
    return Tensor(bits, format) if np.array_equal(decode(bits, format), array, equal_nan=True) else None


def _expected(type: Type) -> str:
    format = to_result(type, ()).format
    dtype = np.dtype("<f2") if format.name == "f16" else values_dtype(format)
    holding = "" if format.size == dtype.itemsize and format.bits != 4 else f" that holds only values of {format}"
    return f"the export's {type}, as an array of {dtype}{holding}"
