"""What all passes have in common: options, nesting, and a list of rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, cast

from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import scopes
from tosa_fold.ops import builtin
from tosa_fold.ops.symbols import symbol_name
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule, Sweep

Options = Mapping[str, Any]


def on_demand(load: Callable[[], Sequence[Rule]]) -> Sequence[Rule]:
    """Declares `rules` that are imported when they are read, so that the other passes start without them."""

    class Attribute:
        def __get__(self, instance: object, owner: type) -> Sequence[Rule]:
            return load()

    return cast(Sequence[Rule], Attribute())


class Pass:
    """A list of rules and a way to apply them. Unless a subclass says otherwise, they are sweeps, and each runs once.

    `nesting` names the ops to go through, from the outermost module to those that the pass runs on.
    """

    name: str
    title: str  # what `mlir-opt` calls it in dumps and timings
    rules: ClassVar[Sequence[Rule]] = ()
    defaults: ClassVar[Options] = {}  # of the options; a tuple lists the words for one, the default first
    on_functions = False  # nests itself in `func.func`

    def __init__(self, options: Options, nesting: Sequence[str] = (), disabled: Collection[Rule] = ()) -> None:
        defaults = {name: value[0] if isinstance(value, tuple) else value for name, value in self.defaults.items()}
        self.options = {**defaults, **options}
        self.nesting, self.disabled = nesting, disabled
        if self.on_functions and "func.func" not in nesting:
            self.nesting = [*(nesting[:-1] if nesting and nesting[-1] == "any" else nesting), "func.func"]
        off = {*disabled, *self.turned_off()}
        self.enabled = [rule for rule in self.rules if rule not in off]
        self.rule_set = RuleSet(self.enabled)
        self.inner: Sequence[Pass] = ()  # the passes of `inner_pipeline`

    def turned_off(self) -> Iterable[Rule]:
        """The rules that the options leave out."""
        return ()

    def inner_pipeline(self) -> str:
        """The text of the passes that this one runs in turn."""
        return ""

    def anchors(self, module: Op) -> list[Op]:
        """The ops that it runs on. `any` takes in functions, modules, and whatever else has a name and a body."""
        roots = [module]
        for name in self.nesting:
            inner = [op for root in roots for block in root.blocks() for op in block if op.regions]
            roots = [op for op in inner if op.kind.name == name or (name == "any" and _is_named_scope(op))]
        return roots

    def run(self, module: Op, context: Context) -> None:
        rewriter = Rewriter(context, like_mlir=True)
        for scope in [scope for root in self.anchors(module) for scope in scopes(root)]:
            self.apply(scope, rewriter)

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        for sweep in self.enabled:
            if isinstance(sweep, Sweep) and (scope.kind is builtin.module or not sweep.of_module):
                Driver(scope, self.rule_set, rewriter).sweep(sweep)


def _is_named_scope(op: Op) -> bool:
    return op.kind.isolated or symbol_name(op) is not None
