"""Runs each `.mlir` file here as a lit test, with the `tosa-fold` and `filecheck` installed beside lit."""

import os
import sysconfig

import lit.formats

config = globals()["config"]
config.name = "tosa-fold"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
config.substitutions.append((r"\bFileCheck\b", "filecheck"))
