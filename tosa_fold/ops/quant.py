"""Quant."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("quant.qcast")
def qcast(input: object) -> None: ...


@op("quant.dcast")
def dcast(input: object) -> None: ...


@op("quant.scast")
def scast(input: object) -> None: ...
