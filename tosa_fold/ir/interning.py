"""Immutable objects of which equal ones are the same object, so comparing and hashing them costs nothing."""

from __future__ import annotations

from _thread import allocate_lock
from typing import Any
from weakref import WeakValueDictionary

_alive: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()
_lock = allocate_lock()


class Interning(type):
    """The constructor's arguments are the identity: all positional, hashable, and never left to a default."""

    def __call__(cls, *fields: Any) -> Any:
        key = (cls, *fields)
        found = _alive.get(key)
        if found is None:
            made = super().__call__(*fields)
            with _lock:
                found = _alive.setdefault(key, made)
        return found
