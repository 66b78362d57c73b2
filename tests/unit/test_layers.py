"""Imports point one way: a layer uses only those before it."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "tosa_fold"
LAYERS = [
    *["archive", "errors", "numerics", "ir", "files", "ops", "target"],  # what a program is
    *["kernels", "evaluate", "analysis", "rewrite", "rules"],  # what it means, and how it changes
    *["versions", "syntax", "bytecode", "flatbuffer", "formats", "weights"],  # how it is written
    *[
        "pipeline",
        "legalization",
        "ethos_u",
        "mlir_opt",
        "catalog",
        "options",
        "reports",
        "selection",
        "checks",
        "job",
        "api",
        "cli",
    ],  # what a run does
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "tosa_fold" and name[1] != "__version__")


def test_each_layer_uses_only_those_before_it():
    sources = [path for path in PACKAGE.rglob("*.py") if not (path.parent == PACKAGE and path.stem.startswith("__"))]
    layer_of = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in sources}
    assert set(layer_of.values()) <= set(LAYERS)
    for path, layer in layer_of.items():
        allowed = ["errors", "numerics", layer] if layer == "kernels" else LAYERS[: LAYERS.index(layer) + 1]
        assert set(imported_layers(path)) <= set(allowed), path
