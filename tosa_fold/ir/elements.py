"""The attribute that holds a tensor's data: inline, or in a named blob of the file's trailer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.data import Bytes, Data, pack_patterns, unpack_bits, unpack_patterns
from tosa_fold.ir.types import Type
from tosa_fold.numerics.formats import BOOL, Format, Number

INLINE_LIMIT = 100  # MLIR lists this many elements, and prints more as hex
T = TypeVar("T")


class _Cached(Generic[T]):
    """`functools.cached_property` without the lock that makes it slow before Python 3.12."""

    def __init__(self, compute: Callable[[Elements], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, elements: Elements, owner: type) -> T:
        value = self._compute(elements)
        setattr(elements, self._name, value)
        return value


class Blob:
    """A resource. `data` is what follows the alignment, or None if the file only names the blob.

    A blob that a fold made is `fresh`: its name is a suggestion, which the printer makes unique.
    """

    def __init__(self, name: str, data: Data | None = None, alignment: int = 1, fresh: bool = False) -> None:
        self.name, self.data, self.alignment, self.fresh = name, data, alignment, fresh


class Elements(Attribute):
    """A constant tensor. `home` holds its data: inline, with every element or one for a splat, or in a blob.

    `type` is static, with a storage element type. Elements are little-endian, in `format.size` bytes each, booleans
    too. Equality is identity: see `ir/sharing.py`.
    """

    def __init__(self, type: Type, home: Data | Blob) -> None:
        assert type.format is not None and type.count is not None
        self.type, self.home = type, home
        self.format: Format = type.format
        self.count: int = type.count
        self.blob = home if isinstance(home, Blob) else None

    @property
    def value(self) -> Elements:
        return self  # as a field it would be a cycle, which keeps the data alive

    @staticmethod
    def of(numbers: Iterable[Number], type: Type) -> Elements:
        """One number makes a splat."""
        format = type.format
        assert format is not None
        return Elements(type.storage, pack_patterns(map(format.encode, numbers), format))

    def reshaped(self, type: Type) -> Elements:
        """The same data, in the same home, under another shape. A splat may change its size."""
        return Elements(type.storage, self.home if self.splat_bytes is None else Bytes(self.splat_bytes))

    @_Cached
    def data(self) -> Data | None:
        """None if the data is elided, or is in a blob whose layout we do not know."""
        if not isinstance(self.home, Blob):
            return self.home
        data = self.home.data
        if data is None or data.size == self.count * self.format.size:
            return data
        if self.format is BOOL and data.size == (self.count + 7) // 8:
            return unpack_bits(data, self.count)
        return None

    @_Cached
    def splat_bytes(self) -> bytes | None:
        """The bytes of the one element, if the data is inline and all elements are equal."""
        data, size = self.data, self.format.size
        if self.blob or data is None or not data.size:
            return None
        first = bytes(data.read(0, size))
        is_splat = data.size == size or data.repeats(first)
        data.release()
        return first if is_splat else None

    @property
    def scalar_bytes(self) -> bytes | None:
        """The bytes of the one element of a splat, or of a resource with one element."""
        return self.data.whole() if self.count == 1 and self.data else self.splat_bytes

    @_Cached
    def scalar(self) -> Number | None:
        """The one number of a splat, or of a resource with one element."""
        raw = self.scalar_bytes
        return None if raw is None else self.format.decode(int.from_bytes(raw, "little"))

    @_Cached
    def bits(self) -> tuple[int, ...] | None:
        """The bits of every element. For small tensors only."""
        if self.data is None:
            return None
        listed = unpack_patterns(self.splat_bytes or self.data.whole(), self.format)
        return listed * self.count if self.splat_bytes else listed

    @_Cached
    def values(self) -> tuple[Number, ...] | None:
        """Every element. For small tensors only."""
        return None if self.bits is None else tuple(map(self.format.decode, self.bits))

    @property
    def size(self) -> int:
        """The bytes that storing this takes: none to speak of for a splat."""
        return 0 if self.splat_bytes else self.count * self.format.size
