"""A flatbuffer that is odd, damaged or made to be costly is read rightly, or gets an error with its offset."""

import struct

import pytest
from damage_flatbuffer import FIXTURES, check, samples, trial

from tosa_fold import FoldError, fold
from tosa_fold.flatbuffer import schema
from tosa_fold.flatbuffer.encoding import Encoder
from tosa_fold.flatbuffer.schema import OFFSET, Layout

ABS, CONST, COND_IF, VARIABLE_READ = 32, 67, 70, 74
BOOL, INT32 = 1, 5


class Crafted:
    """A file of tables that the writer would never make. Tensors are scalars of i32, unless it is said otherwise."""

    def __init__(self):
        self.out, self.regions = Encoder(None), []

    def tensor(self, name, shape=(), type=INT32, data=b"", **fields):
        out = self.out
        fields |= {"name": out.string(name), "shape": out.ints(shape), "data": out.byte_vector(data)}
        return out.table(schema.TENSOR, type=type, **fields)

    def op(self, number, inputs, outputs, **fields):
        out = self.out
        return out.table(schema.OPERATOR, op=number, inputs=out.strings(inputs), outputs=out.strings(outputs), **fields)

    def region(self, name, tensors, operators, inputs, outputs):
        out = self.out
        lists = {"tensors": out.vector(tensors), "operators": out.vector(operators)}
        block = out.table(schema.BLOCK, inputs=out.strings(inputs), outputs=out.strings(outputs), **lists)
        self.regions.append(out.table(schema.REGION, name=out.string(name), blocks=out.vector([block])))
        return self

    def choice(self, name, inner):
        """A region that passes a boolean through a `cond_if` whose two regions are `inner`."""
        names = self.out.string(inner)
        branches = self.out.table(Layout(first=OFFSET, second=OFFSET), first=names, second=names)
        op = self.op(COND_IF, "aa", "b", attribute_type=COND_IF, attribute=branches)
        return self.region(name, [self.tensor(each, type=BOOL) for each in "ab"], [op], "a", "b")

    def file(self, version=(1, 0, 0, False), **fields):
        version = self.out.table(schema.VERSION, **dict(zip(schema.VERSION, version)))
        return self.out.finish(
            self.out.table(schema.GRAPH, version=version, regions=self.out.vector(self.regions), **fields)
        )[0]


def chain(*ops, tensors="abc"):
    crafted = Crafted()
    return crafted.region("main", [*map(crafted.tensor, tensors)], [crafted.op(*op) for op in ops], "a", "c")


def constant(*ops, **fields):
    crafted = Crafted()
    return crafted.region("main", [crafted.tensor("c", **fields)], [crafted.op(*op) for op in ops], "", "c").file()


def refusal(file):
    with pytest.raises(FoldError) as caught:
        fold(file, no_fold=True)
    assert 0 <= caught.value.offset <= len(file)
    return caught.value.message


def test_damaged_copies():
    files = samples()
    accepted = [check(file, **options) for file, options in (trial(files, seed) for seed in range(400))]
    assert 10 < sum(accepted) < 390


def test_every_cut_is_reported():
    file = (FIXTURES / "layers.tosa").read_bytes()
    assert all("cut short" in refusal(file[:size]) for size in range(8, len(file) - 8, 97))


@pytest.mark.parametrize(
    ("version", "named"), [((0, 80, 0, False), "0.80.0"), ((1, 1, 0, False), "1.1.0,"), ((2, 0, 0, True), "2.0.0d")]
)
def test_other_versions_are_named(version, named):
    assert f"TOSA {named}" in refusal(chain((ABS, "a", "c")).file(version))


def test_a_newer_format_is_refused():
    crafted = chain((ABS, "a", "c"))
    assert "too new" in refusal(crafted.file(compatibility=crafted.out.table(schema.COMPATIBILITY, features=8)))
    crafted = chain((ABS, "a", "c"))
    needs = crafted.out.table(schema.COMPATIBILITY, oldest_reader=crafted.out.table(schema.RELEASE, year=2027, month=2))
    assert "tosa-tools 2027.2" in refusal(crafted.file(compatibility=needs))


@pytest.mark.parametrize(
    ("crafted", "message"),
    [
        (chain((ABS, "c", "b"), (ABS, "b", "c")), "depends on its own result"),
        (chain((ABS, "a", "c"), (ABS, "a", "c")), "'c' is written twice"),
        (chain((ABS, "b", "c")), "'b' is read, but nothing writes it"),
        (chain((ABS, "d", "c")), "no tensor 'd'"),
        (chain((ABS, "a", "c"), tensors="acc"), "two tensors are called 'c'"),
        (chain((200, "a", "c")), "unknown operator 200"),
        (chain((ABS, "aa", "c")), "requires a single operand"),
        (Crafted(), "no region 'main'"),
        (Crafted().choice("main", "inner").choice("inner", "main"), "region 'main' contains itself"),
    ],
)
def test_graphs_that_make_no_sense(crafted, message):
    assert message in refusal(crafted.file())


@pytest.mark.parametrize(("depth", "message"), [(30, "over and over"), (2000, "nested")])
def test_regions_that_multiply(depth, message):
    crafted = Crafted().choice("main", "0")
    for level in range(depth):
        crafted.choice(str(level), str(level + 1))
    assert message in refusal(crafted.region(str(depth), [crafted.tensor("a", type=BOOL)], [], "a", "a").file())


def test_huge_sizes():
    assert "too few for its shape" in refusal(constant((CONST, "", "c"), shape=[(1 << 31) - 1] * 8, data=bytes(8)))
    assert "cut short" in refusal(constant((CONST, "", "c"), offset=8, size=1 << 60))


def test_operators_in_any_order():
    ops = (ABS, "a", "b"), (ABS, "b", "c")
    assert fold(chain(*ops).file(), no_fold=True) == fold(chain(*ops[::-1]).file(), no_fold=True)


def test_data_behind_the_flatbuffer():
    file = constant((CONST, "", "c"), shape=[2], offset=1000, size=8).ljust(1000, b"\0") + struct.pack("<2i", 7, -8)
    assert "dense<[7, -8]>" in fold(file)


def test_a_tensor_with_data_needs_no_operator():
    assert "dense<[true, false, true]>" in fold(constant(shape=[3], type=BOOL, data=b"\1\0\2"))


def test_any_operator_may_use_a_variable():
    crafted = Crafted()
    tensors = [crafted.tensor("v", variable=True), crafted.tensor("c")]
    ops = [crafted.op(ABS, "v", "v"), crafted.op(VARIABLE_READ, "v", "c")]
    text = fold(crafted.region("main", tensors, ops, "", "c").file(), no_fold=True)
    found = [word for word in text.split() if word.startswith(("tosa.var", "tosa.abs"))]
    assert found == ["tosa.variable", "tosa.variable_read", "tosa.abs", "tosa.variable_write", "tosa.variable_read"]


def test_an_error_names_the_result_of_its_operator():
    with pytest.raises(FoldError, match=r"byte \d+ \('c'\): error: 'tosa.abs'"):
        fold(chain((ABS, "aa", "c")).file())
