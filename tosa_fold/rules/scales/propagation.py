"""Removing muls by constants, by giving the values of a function other scales.

Each value is to become some factor times what it is. An op that scales pass through ties the factors of its operands
to that of its result (`analysis/scales.py`), and any other op needs them to be 1. A constant operand ties nothing,
since it can be multiplied by whatever is needed. Each mul by a constant then asks for the factors under which that
constant becomes 1, and gets them if they are still open.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_fold.analysis.factors import Factor, Factors, Powers
from tosa_fold.analysis.scales import Demand, demands_of
from tosa_fold.evaluate.tensors import to_elements, to_tensor
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F16
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.scales.arithmetic import size_of, times_vector

_MAX_FACTOR = 2.0**32  # leaves the values of an f32 far from both ends of its range
_ATTEMPTS = 8

Scaled = dict[tuple[Op, int], Elements]  # the new constants, by their user and its operand


class ScalePropagation:
    """The scales of one function, either those of whole tensors or those `per_channel`."""

    def __init__(self, ops: Sequence[Op], rewriter: Rewriter, per_channel: bool) -> None:
        self._rewriter, self._per_channel = rewriter, per_channel
        self._ones: list[Powers] = []  # the products of factors that have to be 1
        self._flexible: list[Demand] = []  # on constants that can be multiplied
        mentioned: dict[Op, dict[Value, None]] = {}
        for op in ops:
            for demand in demands_of(op, per_channel):
                operand = demand.operand
                mentioned.setdefault(op, {}).update(dict.fromkeys([operand, *demand.powers]))
                if rewriter.context.budget.may_copy(operand, 1):
                    self._flexible.append(demand)
                else:
                    self._ones.append({**demand.powers, operand: demand.powers.get(operand, 0) - 1})
        self._costs = {value: 1 for values in mentioned.values() for value in values}  # about the bytes to rewrite
        for demand in self._flexible:
            for value in demand.powers:
                self._costs[value] += size_of(demand.operand)
        for value in self._costs:
            is_free = value.op in mentioned and all(value in mentioned.get(user, ()) for user, _ in value.uses)
            # What one user wants could take an f16 out of its short range for another.
            if not is_free or (value.type.element is F16 and len(value.uses) > 1):
                self._ones.append({value: 1})

    def run(self) -> None:
        """Solves for the factors and applies them. A constant that cannot take its own stays in the next attempt."""
        with np.errstate(all="ignore"):
            scales = [(demand, scale) for demand in self._flexible if (scale := self._scale(demand)) is not None]
            if self._per_channel:  # from the last one back, so that they move up and no shift is divided by them
                scales.reverse()
            for _ in range(_ATTEMPTS if scales else 0):
                factors, gone = Factors(self._costs), {}
                for powers in self._ones:
                    factors.require_one(powers)
                for demand, scale in scales:
                    if factors.try_one(dict(reversed(demand.powers.items())), scale, in_order=self._per_channel):
                        gone[demand.op] = demand
                if not gone:
                    return
                scaled, failed = self._scaled_constants(factors, gone)
                if not failed:
                    return self._apply(scaled, list(gone.values()))
                self._ones += failed

    def _scale(self, demand: Demand) -> Factor | None:
        """The constant of a mul that would go if that were 1."""
        op, constant = demand.op, demand.operand.constant
        if op.kind is not tosa.mul or op.operands[1 - demand.index].type is not op.type or constant is None:
            return None
        scale: Factor
        if constant.scalar is not None:
            scale = np.float64(constant.scalar)
        elif self._per_channel and constant.type.shape and constant.count == constant.type.shape[-1]:
            scale = decode(to_tensor(constant).bits.reshape(-1), constant.format).astype(np.float64)
        else:
            return None
        return scale if np.isfinite(scale).all() and (self._per_channel or scale > 0) else None

    def _scaled_constants(self, factors: Factors, gone: dict[Op, Demand]) -> tuple[Scaled, list[Powers]]:
        """The constants times their factors, and the factors that would take a constant or a value out of range.

        The caller pins the latter to 1 and solves again.
        """
        failed = [] if self._per_channel else self._out_of_range(factors)
        scaled: Scaled = {}
        for demand in self._flexible if not failed else ():
            factor, place = factors.of(demand.powers), (demand.op, demand.index)
            if demand.op not in gone and not np.all(abs(factor - 1) < 1e-14):
                product = self._product(demand, scaled.get(place), np.atleast_1d(factor))
                if product is None:
                    failed.append(demand.powers)
                else:
                    scaled[place] = product
        return scaled, failed

    def _out_of_range(self, factors: Factors) -> list[Powers]:
        """The values that would get an extreme scale, or a wrong one, since rounding adds up in a tower of squares."""
        wrong = [powers for powers in self._ones if not abs(factors.of(powers) - 1) < 1e-12]
        extreme = [value for value in self._costs if not 1 / _MAX_FACTOR <= factors.of({value: 1}) <= _MAX_FACTOR]
        return [{value: 1} for value in (*extreme, *[value for powers in wrong for value in powers])]

    def _product(self, demand: Demand, so_far: Elements | None, factor: Factor) -> Elements | None:
        """The constant that meets a demand, unless it would be out of range or swell."""
        constant, format = demand.operand, demand.operand.type.format
        assert isinstance(format, FloatFormat)
        sizes = abs(factor[factor != 0])
        if not np.all((sizes >= format.smallest_normal) & (sizes <= min(format.highest, _MAX_FACTOR))):
            return None
        if constant.scalar == 0:
            return constant.constant
        build = self._rewriter.builder(demand.op)
        vector = to_elements(Tensor(encode(factor, format), format), constant.type.with_shape(factor.shape))
        weights = build.constant(so_far) if so_far else constant
        product = times_vector(build, weights, build.constant(vector), demand.axes)
        fits = product and size_of(product) <= max(size_of(constant), build.context.budget.limit)
        elements = product.constant if product and fits else None
        build.discard()
        return elements

    def _apply(self, scaled: Scaled, gone: list[Demand]) -> None:
        rewriter = self._rewriter
        for (op, index), elements in scaled.items():
            build = rewriter.builder(op)
            rewriter.set_operand(op, index, build.constant(elements), build)
        for demand in gone:
            if demand.op.block:
                rewriter.replace(demand.op, [demand.op.operands[1 - demand.index]])
