"""TOSA's levels: the limits that a back end may put on a model."""

from __future__ import annotations

from typing import NamedTuple


class Level(NamedTuple):
    max_rank: int
    max_kernel: int  # bounds the padding too
    max_tensor_list_size: int


LEVEL_8K = Level(6, 8192, 64)
LEVEL_NONE = Level(32, 2**31 - 1, 256)
