"""Graphs of any length on which a careless driver does quadratic work. Each takes a number of steps."""

import numpy as np
from programs import Program


class Rows(Program):
    """A program on f32 matrices of four columns, which knows each value's number of rows."""

    def height(self, value):
        return int(self.types[value].removeprefix("tensor<").partition("x")[0])

    def input(self, rows=1):
        return self.argument((rows, 4), "f32")

    def rows(self, value, start, stop):
        return self.op("slice", [value, self.shape(start, 0), self.shape(stop - start, 4)], (stop - start, 4), "f32")

    def stack(self, *parts):
        return self.op("concat", parts, (sum(map(self.height, parts)), 4), "f32", "axis = 0 : i32")

    def map(self, kind, *operands):
        return self.op(kind, operands, (self.height(operands[0]), 4), "f32")

    def reshape(self, value, *shape):
        return self.op("reshape", [value, self.shape(*shape)], shape, "f32")


def cache_written_row_by_row(steps):
    p = Rows()
    cache, row = p.input(steps + 2), p.input()
    for at in range(1, steps + 1):
        row = p.map("sin", row)
        cache = p.stack(p.rows(cache, 0, at), row, p.rows(cache, at + 1, steps + 2))
    return p.text(cache)


def cache_that_grows_and_is_read(steps):
    p = Rows()
    cache, row = p.input(), p.input()
    for _ in range(steps):
        cache = p.stack(cache, row)
        row = p.map("add", row, p.rows(cache, 0, 1))
    return p.text(row, cache)


def rows_taken_off_the_front(steps):
    p = Rows()
    rest, total = p.input(steps + 1), p.input()
    for _ in range(steps):
        total, rest = p.map("add", total, p.rows(rest, 0, 1)), p.rows(rest, 1, p.height(rest))
    return p.text(total)


def shift_register(steps):
    p = Rows()
    state, row = p.input(8), p.input()
    for _ in range(steps):
        row = p.map("add", row, p.rows(state, 0, 1))
        state = p.stack(p.rows(state, 1, 8), row)
    return p.text(state)


def concat_of_inputs_that_simplify(steps):
    p = Rows()
    x = p.input(2 * steps)
    return p.text(p.stack(*[p.reshape(p.reshape(p.rows(x, 2 * at, 2 * at + 1), 4), 1, 4) for at in range(steps)]))


def concat_of_inputs_that_are_shared(steps):
    p = Rows()
    x, parts = p.input(), []
    for _ in range(steps):
        x = p.map("sin", x)
        parts.append(p.map("maximum", p.map("cos", x), p.map("cos", x)))
    return p.text(p.stack(*parts))


def rules_and_folds_in_turns(steps):
    p = Program()
    x, state = p.argument((4,), "i32"), p.literal("dense<0>", (4,), "i32")
    offset, shift = p.const(np.arange(4, dtype="i4")), p.literal("dense<0>", (1,), "i8")
    for _ in range(steps):
        product = p.op("mul", [x, state, shift], (4,), "i32")
        state = p.op("sub", [p.op("add", [product, offset], (4,), "i32"), offset], (4,), "i32")
    return p.text(state)


def sharing_and_rules_in_turns(steps):
    p = Rows()
    left = right = p.input()
    for _ in range(steps):
        first, second = p.map("sin", left), p.map("sin", right)
        left, right = p.map("maximum", first, second), first
    return p.text(left)


def sharing_rules_and_folds_in_turns(steps):
    p = Program()
    x = y = p.argument((4,), "i32")
    table = p.const(np.arange(4, dtype="i4"))
    for _ in range(steps):
        first, second = (p.op("clz", [value], (4,), "i32") for value in (x, y))
        ones = p.op("cast", [p.op("equal", [first, second], (4,), "i1")], (4,), "i32")
        zeros = p.op("sub", [p.op("add", [table, ones], (4,), "i32")] * 2, (4,), "i32")
        x, y = p.op("add", [first, zeros], (4,), "i32"), first
    return p.text(x)


def idle_links_that_are_all_used(steps):
    p = Rows()
    x, total = p.input(), p.input()
    for _ in range(steps):
        x = p.map("cast", x)
        total = p.map("add", total, x)
    return p.text(total)


def clamps_that_are_all_used(steps):
    p = Rows()
    x, total = p.input(), p.input()
    for step in range(steps):
        x = p.op("clamp", [x], (1, 4), "f32", f"min_val = 1.0 : f32, max_val = {steps - step + 1}.0 : f32")
        total = p.map("add", total, x)
    return p.text(total)


def transposes_around_every_layer(steps):
    p = Program()
    x = p.argument((4, 3), "f32")
    for _ in range(steps):
        inner = p.op("sin", [p.transpose(x, (1, 0), (3, 4), "f32")], (3, 4), "f32")
        x = p.op("add", [x, p.transpose(inner, (1, 0), (4, 3), "f32")], (4, 3), "f32")
    return p.text(x)


def reshapes_around_every_layer(steps):
    p = Rows()
    x = p.input(3)
    for _ in range(steps):
        x = p.map("add", x, p.reshape(p.op("sin", [p.reshape(x, 12)], (12,), "f32"), 3, 4))
    return p.text(x)


def one_value_rearranged_by_many(steps):
    p = Program()
    x, total = p.transpose(p.argument((4, 3), "f32"), (1, 0), (3, 4), "f32"), p.argument((4, 3), "f32")
    for step in range(steps):
        shifted = p.op("add", [x, p.literal(f"dense<{step + 1}.0>", (1, 1), "f32")], (3, 4), "f32")
        total = p.op("pow", [total, p.transpose(shifted, (1, 0), (4, 3), "f32")], (4, 3), "f32")
    return p.text(total)


def sizes_that_follow_from_each_other(steps):
    p = Program()
    x = p.argument((2, 4), "f32")
    for _ in range(steps):
        x = p.op("sin", [p.op("reshape", [x, p.shape(-1, 4)], ("?", 4), "f32")], ("?", 4), "f32")
    return p.text(x)


def returns_every_step(steps):
    p = Rows()
    x, results = p.input(), []
    for _ in range(steps):
        x = p.map("sin", x)
        results += [p.map("identity", x), p.map("identity", x)]
    return p.text(*results)


GRAPHS = [
    cache_written_row_by_row, cache_that_grows_and_is_read, rows_taken_off_the_front, shift_register,
    concat_of_inputs_that_simplify, concat_of_inputs_that_are_shared, rules_and_folds_in_turns,
    sharing_and_rules_in_turns, sharing_rules_and_folds_in_turns, idle_links_that_are_all_used,
    transposes_around_every_layer, reshapes_around_every_layer, one_value_rearranged_by_many,
    sizes_that_follow_from_each_other, returns_every_step, clamps_that_are_all_used,
]  # fmt: skip
