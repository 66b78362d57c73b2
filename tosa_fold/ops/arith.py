"""Arith."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("arith.constant", holds='value')
def constant(*, value:AnyAttr) -> None: ...


@op("arith.addi", commutative=True)
def addi(lhs: object, rhs: object, *, overflowFlags:AnyAttr=None) -> None: ...


@op("arith.muli", commutative=True)
def muli(lhs: object, rhs: object, *, overflowFlags:AnyAttr=None) -> None: ...


@op("arith.subi")
def subi(lhs: object, rhs: object, *, overflowFlags:AnyAttr=None) -> None: ...


@op("arith.shli")
def shli(lhs: object, rhs: object, *, overflowFlags:AnyAttr=None) -> None: ...


@op("arith.andi", commutative=True)
def andi(lhs: object, rhs: object) -> None: ...


@op("arith.ori", commutative=True)
def ori(lhs: object, rhs: object) -> None: ...


@op("arith.xori", commutative=True)
def xori(lhs: object, rhs: object) -> None: ...


@op("arith.maxsi", commutative=True)
def maxsi(lhs: object, rhs: object) -> None: ...


@op("arith.maxui", commutative=True)
def maxui(lhs: object, rhs: object) -> None: ...


@op("arith.minsi", commutative=True)
def minsi(lhs: object, rhs: object) -> None: ...


@op("arith.minui", commutative=True)
def minui(lhs: object, rhs: object) -> None: ...


@op("arith.divsi")
def divsi(lhs: object, rhs: object, *, isExact:Flag=False) -> None: ...


@op("arith.divui")
def divui(lhs: object, rhs: object, *, isExact:Flag=False) -> None: ...


@op("arith.shrsi")
def shrsi(lhs: object, rhs: object, *, isExact:Flag=False) -> None: ...


@op("arith.shrui")
def shrui(lhs: object, rhs: object, *, isExact:Flag=False) -> None: ...


@op("arith.ceildivsi")
def ceildivsi(lhs: object, rhs: object) -> None: ...


@op("arith.ceildivui")
def ceildivui(lhs: object, rhs: object) -> None: ...


@op("arith.floordivsi")
def floordivsi(lhs: object, rhs: object) -> None: ...


@op("arith.remsi")
def remsi(lhs: object, rhs: object) -> None: ...


@op("arith.remui")
def remui(lhs: object, rhs: object) -> None: ...


@op("arith.addf", commutative=True)
def addf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.mulf", commutative=True)
def mulf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.maximumf", commutative=True)
def maximumf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.minimumf", commutative=True)
def minimumf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.maxnumf", commutative=True)
def maxnumf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.minnumf", commutative=True)
def minnumf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.subf")
def subf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.divf")
def divf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.remf")
def remf(lhs: object, rhs: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.cmpi")
def cmpi(lhs: object, rhs: object, *, predicate:Int64) -> None: ...


@op("arith.cmpf")
def cmpf(lhs: object, rhs: object, *, predicate:Int64, fastmath:AnyAttr=None) -> None: ...


@op("arith.extsi")
def extsi(input: object) -> None: ...


@op("arith.extui")
def extui(input: object) -> None: ...


@op("arith.sitofp")
def sitofp(input: object) -> None: ...


@op("arith.uitofp")
def uitofp(input: object) -> None: ...


@op("arith.fptosi")
def fptosi(input: object) -> None: ...


@op("arith.fptoui")
def fptoui(input: object) -> None: ...


@op("arith.index_cast")
def index_cast(input: object) -> None: ...


@op("arith.index_castui")
def index_castui(input: object) -> None: ...


@op("arith.bitcast")
def bitcast(input: object) -> None: ...


@op("arith.extf")
def extf(input: object, *, fastmath:AnyAttr=None) -> None: ...


@op("arith.trunci")
def trunci(input: object, *, overflowFlags:AnyAttr=None) -> None: ...


@op("arith.truncf")
def truncf(input: object, *, roundingmode:AnyAttr=None, fastmath:AnyAttr=None) -> None: ...
