"""The TOSA dialect: `tosa.add` and the rest, from a file for each theme."""

# ruff: noqa: F403
from tosa_fold.ops.tosa.block_scaled import *
from tosa_fold.ops.tosa.control_flow import *
from tosa_fold.ops.tosa.conversions import *
from tosa_fold.ops.tosa.convolutions import *
from tosa_fold.ops.tosa.data import *
from tosa_fold.ops.tosa.elementwise import *
from tosa_fold.ops.tosa.images import *
from tosa_fold.ops.tosa.indexing import *
from tosa_fold.ops.tosa.layout import *
from tosa_fold.ops.tosa.reductions import *
from tosa_fold.ops.tosa.shapes import *
