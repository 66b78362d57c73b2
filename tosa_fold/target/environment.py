"""A target: the version, profiles, extensions and level of TOSA that a back end takes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache

from tosa_fold.ir.attributes import Attribute, OpaqueAttr
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import TensorType, Type
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.target.levels import LEVEL_8K, LEVELS, Level
from tosa_fold.target.support import Names, Needs, name_of, names_of, needs_of
from tosa_fold.target.table import ELEMENTS, EXTENSIONS, PROFILES

ATTRIBUTE = "tosa.target_env"
VERSIONS = {"1.0": "1.0", "1.1.draft": "1.1"}  # by the names that LLVM gives them


class Target:
    """A back end that takes what the specification says, and nothing else."""

    is_tosa_spec = True  # takes one closed graph of TOSA ops, within a level

    def __init__(
        self, version: str, profiles: Iterable[str], extensions: Iterable[str], level: Level = LEVEL_8K
    ) -> None:
        self.version, self.profiles, self.extensions, self.level = version, list(profiles), list(extensions), level
        self.features = frozenset([version, *self.profiles, *self.extensions])
        self.takes = cache(self._takes)
        self._verdicts: dict[Hashable, bool] = {}  # layers repeat, and each legalization asks

    def __str__(self) -> str:
        """As `--target` spells it."""
        profiles = [] if set(self.profiles) == set(PROFILES) else [name[4:].upper() for name in self.profiles]
        level = [] if self.level is LEVEL_8K else [self.level.name]
        return "+".join([f"tosa-{self.version}", *profiles, *self.extensions, *level])

    def has(self, kind: Kind, *types: Type) -> bool:
        """Whether it has an op for these element types, given in the order of the table's columns."""
        return self.takes(kind, tuple(map(name_of, types)))

    def has_type(self, element: Type) -> bool:
        """Whether a function's arguments can have such elements."""
        from_table = needs_of(tosa.const, (name_of(element),))
        return self.meets(from_table) if from_table else name_of(element) in ELEMENTS

    def checks(self, kind: Kind) -> bool:
        """Whether it refuses such an op that meets an ERROR_IF."""
        return True

    def has_types_of(self, op: Op) -> bool:
        key = op.kind, op.props.get("acc_type"), op.props.get("type"), *[x.type for x in op.operands + op.results]
        if key not in self._verdicts:
            self._verdicts[key] = self.takes(op.kind, names_of(op))
        return self._verdicts[key]

    def admits(self, op: Op) -> bool:
        """Whether it has an op's types and ranks. If so, it also has the constants that the op may fold to."""
        types = [value.type for value in (*op.operands, *op.results) if isinstance(value.type, TensorType)]
        if self.is_tosa_spec and not isinstance(op.kind, OpDef):
            return False
        if op.kind.dialect == "tosa" and not all(self.has(tosa.const, type) for type in types):
            return False
        return self.has_types_of(op) and all((type.rank or 0) <= self.level.max_rank for type in types)

    def meets(self, alternatives: Iterable[Needs]) -> bool:
        return any(needs <= self.features for needs in alternatives)

    def _takes(self, kind: Kind, names: Names) -> bool:
        return self.meets(needs_of(kind, names))

    def extended(self, needs: Needs) -> Target:
        """This with more features, and with those that they need in turn."""
        features = self.features.union(needs, *[EXTENSIONS.get(name, ()) for name in needs])
        profiles, extensions = ([name for name in names if name in features] for names in (PROFILES, EXTENSIONS))
        return Target("1.1" if "1.1" in features else "1.0", profiles, extensions, self.level)

    def contradiction(self) -> str | None:
        """Why there can be no such target, if there cannot."""
        for extension in self.extensions:
            if "1.1" in EXTENSIONS[extension] and self.version != "1.1":
                return f"extension '{extension}' is not compatible with the target version 1.0; it needs 1.1"
            profiles = [name for name in EXTENSIONS[extension] if name in PROFILES] or PROFILES
            if self.features.isdisjoint(profiles):
                return f"use of extension '{extension}' requires any of profiles: [{', '.join(profiles)}]"
        return None

    def attribute(self) -> OpaqueAttr:
        version = next(spelled for spelled, version in VERSIONS.items() if version == self.version)
        level = '"8k"' if self.level is LEVEL_8K else self.level.name
        lists = f"profiles = [{', '.join(self.profiles)}], extensions = [{', '.join(self.extensions)}]"
        return OpaqueAttr(f'#{ATTRIBUTE}<specification_version = "{version}", level = {level}, {lists}>')


def declared_target(op: Op) -> Target | None:
    """The `tosa.target_env` of an op, or of the nearest one around it that has one."""
    owner = next((scope for scope in (op, *op.ancestors()) if ATTRIBUTE in scope.attrs), None)
    return None if owner is None else _target_of(owner.attrs[ATTRIBUTE])


@lru_cache(16)
def _target_of(declared: Attribute) -> Target:
    fields = {name: field.value for name, field in declared.fields.items()} if isinstance(declared, OpaqueAttr) else {}
    version, level = fields.get("specification_version", "1.0"), fields.get("level", "8k")
    profiles, extensions = ([word.value for word in _listed(fields.get(name))] for name in ("profiles", "extensions"))
    # Later versions will bring names that we do not know. No row of the table needs them.
    known = [name for name in extensions if name in EXTENSIONS]
    return Target(VERSIONS.get(version, "1.1"), profiles, known, LEVELS.get(level, LEVEL_8K))


def _listed(field: object) -> tuple[Attribute, ...]:
    return field if isinstance(field, tuple) else ()


def declared_level(op: Op) -> Level:
    target = declared_target(op)
    return LEVEL_8K if target is None else target.level


def lacks_integer_profile(op: Op) -> bool:
    target = declared_target(op)
    return target is not None and "pro_int" not in target.features
