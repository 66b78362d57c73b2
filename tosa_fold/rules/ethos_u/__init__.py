"""Exact rewrites that may or may not make a quantized model faster on an Ethos-U. Vela has to judge each."""

from tosa_fold.rewrite.rule import LocalRule, Rule, local_rules
from tosa_fold.rules import constants, cse, slicing
from tosa_fold.rules.ethos_u import elementwise, gathering, reductions, scattering, windows
from tosa_fold.rules.layout import local
from tosa_fold.rules.quantized import fusion

# The candidates, in order of worth. Those that match the same op are alternatives.
ETHOS_U: list[LocalRule] = [
    gathering.layout_into_convolution,
    windows.space_to_depth_for_stride,
    windows.patches_as_batch,
    scattering.upsample_by_rows,
    scattering.upsample_by_pixels,
    scattering.layout_out_of_convolution,
    gathering.interleave_by_convolution,
    scattering.scatter_by_convolution,
    gathering.gather_by_convolution,
    gathering.reshaped_pad_into_convolution,
    windows.dilate_by_zeros,
    windows.dilate_by_rows,
    elementwise.share_reshape,
    gathering.copy_by_convolution,
    reductions.separate_max_pool,
    windows.batch_into_rows,
    scattering.split_sliced_convolution,
    windows.stride_into_channels,
    windows.convolve_pixel_pairs,
    reductions.extremum_before_rescale,
    reductions.maximum_by_pool,
    reductions.sum_by_matmul,
    reductions.sum_by_convolution,
    reductions.average_by_columns,
    elementwise.unshift_operands,
    elementwise.constant_by_convolution,
    windows.depthwise_to_dense,
    elementwise.activate_before_layout,
    elementwise.tabulate_quantized_op,
    reductions.pool_before_table,
]

# Those that can remove a cause of Vela's refusal.
CURES: list[LocalRule] = [
    windows.space_to_depth_for_stride,
    scattering.upsample_by_rows,
    reductions.extremum_before_rescale,
]

# What runs to a fixpoint after each candidate. None of it undoes one.
TIDY: list[Rule] = [
    constants.fold_constants,
    *local_rules(local),
    scattering.slice_before_reshape,
    slicing.slice_of_concat,
    slicing.drop_whole_slice,
    slicing.merge_slices,
    slicing.merge_concats,
    fusion.hoist_activation,
    cse.share_equal_ops,
]
