"""TOSA's levels: the limits that a back end may put on a model."""

from __future__ import annotations

from typing import NamedTuple


class Level(NamedTuple):
    name: str
    max_rank: int
    max_kernel: int  # bounds the padding too
    max_stride: int
    max_scale: int
    max_log2_size: int  # of a tensor, in bytes
    max_nesting: int
    max_tensor_list_size: int
    max_shape_len: int


LEVEL_8K = Level("8k", 6, 8192, 8192, 256, 31, 6, 64, 16)
LEVEL_NONE = Level("none", 32, 2**31 - 1, 2**31 - 1, 2048, 63, 256, 256, 64)
LEVELS = {level.name: level for level in (LEVEL_8K, LEVEL_NONE)}
