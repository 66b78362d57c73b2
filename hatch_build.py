"""Puts the parser's tables into the wheel, so that an installed tosa-fold never has to build or store them."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ParserTables(BuildHookInterface):
    def initialize(self, version, build_data):
        self.folder = tempfile.TemporaryDirectory()
        if version != "editable":
            build = runpy.run_path(str(Path(self.root, "tosa_fold/syntax/lalr.py")))["build"]
            tables = Path(self.folder.name, "mlir.tables")
            tables.write_bytes(build(Path(self.root, "grammar/mlir.lark").read_text("ascii")).encode())
            build_data["force_include"][str(tables)] = "tosa_fold/grammar/mlir.tables"

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
