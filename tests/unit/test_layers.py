"""Imports point one way: down the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "tosa_fold"
LAYERS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [(prefix + each.name).split(".") for each in node.names]
            yield from (name[1] for name in names if name[0] == "tosa_fold" and name[1] != "__version__")


def test_each_layer_uses_only_those_above_it():
    sources = [path for path in PACKAGE.rglob("*.py") if not (path.parent == PACKAGE and path.stem.startswith("__"))]
    layer_of = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in sources}
    assert set(layer_of.values()) == set(LAYERS)
    for path, layer in layer_of.items():
        allowed = ["errors", "numerics", layer] if layer == "kernels" else LAYERS[: LAYERS.index(layer) + 1]
        assert set(imported_layers(path)) <= set(allowed), path
