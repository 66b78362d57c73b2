"""Finding equal constants while reading as little of them as possible."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, cast

from tosa_fold.ir.elements import Elements

_SAMPLE = 8  # elements
_SMALL_BYTES = 1 << 12  # such data is its own digest


class ConstantPool:
    """Gives one representative for each set of equal `Elements`.

    Constants are told apart by type, then by a sample, and only then by a digest of all. Blobs are equal by name, as
    in MLIR, or with `by_content` also when their bytes are.
    """

    def __init__(self, by_content: bool) -> None:
        self._by_content = by_content
        self._tree: dict[Hashable, Any] = {}  # a leaf is the only constant that got that far
        self._known: dict[Elements, Elements] = {}

    def representative(self, elements: Elements) -> Elements:
        found = self._known.get(elements)
        if found is None:
            found = self._known[elements] = self._find(elements)
        return found

    def _find(self, elements: Elements) -> Elements:
        if elements.blob and (not self._by_content or elements.data is None):
            exact: Hashable = elements.blob
        else:
            is_tiny = elements.count <= _SAMPLE and not elements.blob
            exact = elements.splat_bytes or (_sample(elements) if is_tiny else None)
        if exact is not None:
            return cast(Elements, self._tree.setdefault((elements.type, exact), elements))
        node = self._tree
        key: Hashable = elements.type, not elements.blob
        for tell_apart in _sample, _digest:
            child = node.setdefault(key, elements)
            if isinstance(child, Elements):
                if child.home is elements.home:
                    return child
                node[key] = {tell_apart(child): child}
            node, key = node[key], tell_apart(elements)
        return cast(Elements, node.setdefault(key, elements))


def _sample(elements: Elements) -> bytes:
    data = elements.data
    assert data is not None
    return bytes(data.read(0, min(data.size, _SAMPLE * elements.format.size)))


def _digest(elements: Elements) -> bytes:
    data = elements.data
    assert data is not None
    return data.whole() if data.size <= _SMALL_BYTES else data.digest()
