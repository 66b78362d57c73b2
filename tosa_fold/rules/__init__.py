"""Named rewrites, a file to a theme. Sweeps run, and the rules for one op are tried, in the order listed here."""

from importlib import import_module

from tosa_fold.rewrite.rule import Rule

_MODULES = (
    "constants", "weights",
    "arithmetic", "selects", "clamps", "casts", "slices", "windows", "small_constants", "reshapes", "tiles",
    "transpose_paths", "shapes", "repeats", "symbols",
    "algebra", "merging", "control_flow", "layout.sweeps", "layout.chains", "scaling",
)  # fmt: skip

_DEFINED = [each for name in _MODULES for each in vars(import_module(f"{__name__}.{name}")).values()]
RULES = tuple(dict.fromkeys(each for each in _DEFINED if isinstance(each, Rule)))
