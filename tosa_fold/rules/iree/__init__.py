"""What `--target=iree` does differently, to keep clear of the bugs and gaps of IREE 3.14."""

from tosa_fold.rewrite.rule import Rule, Sweep
from tosa_fold.rules.attention import group_queries
from tosa_fold.rules.tied_weights import tie_transposed_weights

ADDED: list[Rule] = [tie_transposed_weights]  # to the full job, beside the legalizations of every target
LEFT_OUT: list[Rule] = [group_queries]  # with --iree-opt-data-tiling, IREE miscompiles what it makes
LAST: list[Sweep] = []  # each runs once, after the full job
