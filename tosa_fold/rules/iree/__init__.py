"""What `--target=iree` does differently, to keep clear of the bugs and gaps of IREE 3.14."""

from tosa_fold.rewrite.rule import Rule, local_rules
from tosa_fold.rules import decompositions
from tosa_fold.rules.attention import group_queries
from tosa_fold.rules.iree import data, fast_flags, open_types, sizes, values
from tosa_fold.rules.tied_weights import tie_transposed_weights

# These run with the legalizations of every target.
ADDED: list[Rule] = [tie_transposed_weights, data.inline_small_resources, open_types.match_open_types]
ADDED += [open_types.flatten_conditions, sizes.fence_open_broadcasts]
ADDED += local_rules(data, open_types, decompositions, sizes, values, fast_flags)
LEFT_OUT: list[Rule] = [group_queries]  # with --iree-opt-data-tiling, IREE miscompiles what it makes
