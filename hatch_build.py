"""Puts the parser's tables and an archive of compiled code into the wheel, for a quick start."""

import py_compile
import runpy
import sys
import tempfile
import zipfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StartUpFiles(BuildHookInterface):
    def initialize(self, version, build_data):
        self.folder = tempfile.TemporaryDirectory()
        if version != "editable":
            files = {"grammar/mlir.tables": self.tables(), f"{sys.implementation.cache_tag}.zip": self.archive()}
            build_data["force_include"].update({str(path): f"tosa_fold/{name}" for name, path in files.items()})

    def tables(self):
        build = runpy.run_path(str(Path(self.root, "tosa_fold/syntax/lalr.py")))["build"]
        path = Path(self.folder.name, "tables")
        path.write_bytes(build(Path(self.root, "grammar/mlir.lark").read_text("ascii")).encode())
        return path

    def archive(self):
        """See `tosa_fold/archive.py`."""
        path, compiled = Path(self.folder.name, "archive"), Path(self.folder.name, "compiled")
        with zipfile.ZipFile(path, "w") as archive:
            for source in sorted(Path(self.root, "tosa_fold").rglob("*.py")):
                name = source.relative_to(self.root)
                unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile(str(source), str(compiled), str(name), doraise=True, invalidation_mode=unchecked)
                entry = "-".join(name.parts).replace("-__init__", "/__init__") + "c"
                archive.writestr(zipfile.ZipInfo(entry), compiled.read_bytes())
        return path

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
