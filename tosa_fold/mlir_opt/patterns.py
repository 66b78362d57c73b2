"""Which of our rules each greedy pass of `mlir-opt` has, and what it calls them."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.errors import unknown
from tosa_fold.mlir_opt import folds
from tosa_fold.rewrite.rule import Rule
from tosa_fold.rules import casts, clamps, elementwise, other_dialects, shapes, slicing, tiles, windows
from tosa_fold.rules.layout import local

Patterns = dict[Rule, str]  # each with the name of its C++ class

# The `fold` hooks of ops. They are tried before patterns, and `enable-patterns` leaves them on.
FOLDS: list[Rule] = [
    elementwise.drop_zero_term, elementwise.integer_times_zero, elementwise.drop_unit_factor,
    elementwise.drop_unit_divisor, elementwise.integer_equals_itself, elementwise.merge_abs,
    elementwise.cancel_negations, elementwise.drop_unit_reduction, elementwise.argmax_of_one,
    elementwise.move_constant_right, elementwise.select_between_equals, elementwise.select_on_splat,
    shapes.static_dim, casts.drop_same_type_cast, slicing.drop_empty_pad, slicing.drop_whole_slice,
    windows.drop_unit_resize,
    folds.compute_splats, folds.compare_splats, folds.rearrange_splat, folds.reshape_constant,
    folds.slice_few_elements, folds.compute_shape,
    local.drop_same_shape_reshape, local.merge_reshapes, local.drop_identity_transpose, local.drop_idle_reverse,
    tiles.drop_unit_tile,
]  # fmt: skip

OTHER_DIALECT_FOLDS: list[Rule] = [
    other_dialects.static_tensor_dim, other_dialects.compute_arith, other_dialects.gather_constant_elements,
    other_dialects.extract_known_element,
]  # fmt: skip

TOSA_PATTERNS: Patterns = {
    elementwise.select_on_negation: "SelectOp",
    clamps.drop_full_range_clamp: "ClampIsNoOp",
    clamps.merge_clamps: "ClampClampOptimization",
    casts.skip_widening_cast: "NonNarrowingCastsOptimization",
    slicing.drop_lone_concat: "ConcatOptimization",
    folds.lone_concat_to_cast: "ConcatOptimization",
    slicing.merge_concats: "ConsecutiveConcatOptimization",
    slicing.slice_of_concat: "ConcatSliceOptimization",
    slicing.slice_of_pad: "PadSliceOptimization",
    slicing.spell_out_slice_size: "SliceDynamicSizeCanonicalization",
    slicing.row_gather_to_gather: "RowGatherToGather",
    windows.pad_into_convolution: "FoldPadToTensorOp",
    windows.drop_unit_max_pool: "MaxPool2dIsNoOp",
    windows.pad_into_integer_max_pool: "FoldPadToTensorOp",
    windows.drop_unit_average_pool: "AvgPool2dIsNoOp",
    windows.constant_window_average_pool: "AvgPool2dAdaptiveToAvgPool2d",
    windows.constant_window_max_pool: "MaxPool2dAdaptiveToMaxPool2d",
    local.merge_transposes: "ConsolidateTransposeOptimization",
    local.transpose_to_reshape: "TransposeIsReshape",
    folds.broadcast_in_place_of_tile: "RemoveBroadcastTileFromBinaryElementwise",
}
TENSOR_PATTERNS: Patterns = {casts.merge_shape_casts: "ChainedTensorCast"}
LAYERWISE_PATTERNS: Patterns = {
    folds.transpose_constant: "TosaFoldConstantTranspose",
    folds.invert_constant: "TosaFoldConstantReciprocal",
    folds.reduce_constant: "ReduceConstantOptimization",
    folds.reduce_shared_constant: "ReduceConstantOptimization",
}
# `mlir-opt` runs these too, but they can change a result, so only `--fast-math` does here.
UNSOUND_PATTERNS: Patterns = {casts.drop_block_scaled_round_trip: "CancellingBlockScaledCastsOptimization"}
LABELS = TOSA_PATTERNS | TENSOR_PATTERNS | LAYERWISE_PATTERNS | UNSOUND_PATTERNS


def find_rules(names: Iterable[str], among: Iterable[Rule]) -> set[Rule]:
    """The rules with these names: their own, or the C++ class of a pattern, whose namespace may be left out."""
    known: dict[str, list[Rule]] = {}
    for rule in among:
        for name in filter(None, (rule.name, LABELS.get(rule))):
            known.setdefault(name, []).append(rule)
    chosen: set[Rule] = set()
    for name in filter(None, names):
        bare = name.partition("<")[0].rpartition("::")[2].strip().replace("-", "_")
        if bare not in known:
            raise unknown("pattern", name, known, "--list-rules shows them all")
        chosen.update(known[bare])
    return chosen
