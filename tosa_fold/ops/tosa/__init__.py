"""The TOSA dialect: `tosa.add` and the rest, from a file for each theme."""

# ruff: noqa: F403, F405
from tosa_fold.ops.tosa.block_scaled import *
from tosa_fold.ops.tosa.control_flow import *
from tosa_fold.ops.tosa.conversions import *
from tosa_fold.ops.tosa.convolutions import *
from tosa_fold.ops.tosa.data import *
from tosa_fold.ops.tosa.elementwise import *
from tosa_fold.ops.tosa.images import *
from tosa_fold.ops.tosa.indexing import *
from tosa_fold.ops.tosa.layout import *
from tosa_fold.ops.tosa.reductions import *
from tosa_fold.ops.tosa.shapes import *

# Families of ops that rules, analyses and versions treat alike.
CONVOLUTIONS = (conv2d, conv3d, depthwise_conv2d, transpose_conv2d)
REDUCTIONS = (reduce_sum, reduce_product, reduce_max, reduce_min, reduce_all, reduce_any)
ARG_REDUCTIONS = (argmax, argmin)
EXTREMA = (maximum, minimum, reduce_max, reduce_min, max_pool2d)
COMPARISONS = (equal, greater, greater_equal)
SHIFTS = (logical_left_shift, logical_right_shift, arithmetic_right_shift)
DATA_LAYOUT = (concat, pad, reshape, reverse, slice, tile, transpose)
SCATTER_GATHER = (gather, row_gather, scatter)
