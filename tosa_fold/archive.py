"""Importing the package from the one zip file of compiled code that a wheel has, which is quicker than from many.

Only the command does it, and only on the version of Python that built the wheel.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType
from zipimport import zipimporter

PATH = os.path.join(os.path.dirname(__file__), f"{sys.implementation.cache_tag}.zip")


class Archive(zipimporter):
    """The modules by their full names, with dashes for dots. Each keeps its source file, for tracebacks."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, _: object = None) -> ModuleSpec | None:  # type: ignore[override]
        if not path or not name.startswith("tosa_fold."):
            return None
        suffix = "/__init__.py" if self.is_package(name.replace(".", "-")) else ".py"
        loader = _Loader(name, f"{path[0]}/{name.rpartition('.')[2]}{suffix}")
        loader.archive = self
        return spec_from_file_location(name, loader.path, loader=loader)


class _Loader(SourceFileLoader):
    archive: Archive

    def get_code(self, name: str) -> CodeType:
        return self.archive.get_code(name.replace(".", "-"))


def use() -> None:
    if os.path.exists(PATH):
        sys.meta_path.insert(0, Archive(PATH))
