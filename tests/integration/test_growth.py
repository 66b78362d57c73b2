"""A model does not swell, and a fold that would cost too much is declined from its types."""

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, returned_constants, weights

import tosa_fold
from tosa_fold.options import parse_size

HUGE = (10**6, 10**6)


def tiled(program, rows):
    return program.op("tile", [program.const(weights(1, 256)), program.shape(rows, 1)], (rows, 256), "f32")


def reasons(text, tmp_path, **options):
    (tmp_path / "in.mlir").write_text(text)
    return tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", explain=True, **options).stayed


@pytest.mark.parametrize(
    "rows, limit, folds",
    [
        (1025, None, True),
        (1026, None, False),
        (1026, "2MiB", True),
        (2, 0, False),
        (2, 1024, True),
        (4000, "inf", True),
    ],
)
def test_growth_is_what_a_value_takes_less_what_it_frees(rows, limit, folds):
    program = Program()
    assert ("tosa.tile" not in fold_to_fixpoint(program.text(tiled(program, rows)), max_growth=limit)) == folds


def test_the_flag_in_the_explanation_folds_the_op(tmp_path):
    program = Program()
    text = program.text(tiled(program, 3000))
    (stayed,) = reasons(text, tmp_path)
    assert (stayed.op, stayed.line) == ("tosa.tile", 4) and "3,070,976 bytes" in stayed.reason
    assert "tosa.tile" not in tosa_fold.fold(text, max_growth=stayed.flag.partition("=")[2])


def test_a_large_temporary_that_shrinks_again_is_fine():
    program = Program()
    result = program.op("reduce_max", [tiled(program, 4000)], (1, 256), "f32", "axis = 0 : i32")
    assert (returned_constants(fold_to_fixpoint(program.text(result), max_growth=0))[0] == weights(1, 256)).all()


def test_below_a_result_over_the_limit_only_steps_that_do_not_grow_fold():
    program = Program()
    value = program.op("exp", [program.const(weights(1, 256))], (1, 256), "f32")
    value = program.op("tile", [value, program.shape(2, 1)], (2, 256), "f32")
    value = program.op("tanh", [value], (2, 256), "f32")
    result = program.op("tile", [value, program.shape(4000, 1)], (8000, 256), "f32")
    folded = fold_to_fixpoint(program.text(result))
    assert "tosa.exp" not in folded and "tensor<1x256xf32>}>" in folded and folded.count('"tosa.const"') == 1


def test_a_temporary_is_not_left_behind_when_its_user_fails():
    program = Program()
    large = program.op(
        "tile", [program.const(np.array([[2**30, 1]], "<i4")), program.shape(500_000, 1)], (500_000, 2), "i32"
    )
    folded = fold_to_fixpoint(program.text(program.op("reduce_sum", [large], (1, 2), "i32", "axis = 0 : i32")))
    assert "tosa.reduce_sum" in folded and len(folded) < 2000


@pytest.mark.parametrize("through_a_reshape", [False, True])
def test_a_weight_that_is_needed_as_it_is_is_not_copied(through_a_reshape):
    program = Program()
    weight = program.const(weights(600, 500), resource=True)
    kept = (
        program.op("reshape", [weight, program.shape(1, 600, 500)], (1, 600, 500), "f32")
        if through_a_reshape
        else weight
    )
    folded = fold_to_fixpoint(program.text(kept, program.transpose(weight, (1, 0), (500, 600), "f32")))
    assert "tosa.transpose" in folded and "tosa.reshape" not in folded and folded.count('"0x') == 1


def test_a_blob_that_another_function_names_is_not_copied():
    program = Program()
    text = program.text(program.transpose(program.const(weights(600, 500), resource=True), (1, 0), (500, 600), "f32"))
    other = f"func.func @other() -> tensor<600x500xf32> {{\n{program.lines[0]}\nreturn %v0 : tensor<600x500xf32>\n}}\n"
    assert fold_to_fixpoint(other + text).count('"0x') == 1


def test_slices_that_share_out_a_weight_fold():
    array, program = weights(3, 300_000), Program()
    weight, size = program.const(array, resource=True), program.shape(1, 300_000)
    parts = [program.op("slice", [weight, program.shape(row, 0), size], (1, 300_000), "f32") for row in range(3)]
    assert (np.concatenate(returned_constants(fold_to_fixpoint(program.text(*parts), max_growth=0))) == array).all()


@pytest.mark.parametrize("dtype", ["<i2", "<f2"])
@pytest.mark.parametrize(
    "rows, limit, stays", [(64, None, False), (65, None, True), (65, "1GiB", True), (65, "inf", False)]
)
def test_narrow_weights_stay_narrow_and_their_transposes_fold(dtype, rows, limit, stays):
    array, program = weights(rows, 64, dtype=dtype), Program()
    value = program.transpose(program.op("cast", [program.const(array)], (rows, 64), "f32"), (1, 0), (64, rows), "f32")
    result = program.op("reshape", [value, program.shape(1, 64, rows)], (1, 64, rows), "f32")
    folded = fold_to_fixpoint(program.text(result), max_growth=limit)
    assert ("tosa.cast" in folded) == stays and "tosa.transpose" not in folded and "tosa.reshape" not in folded
    assert array.T.astype(dtype if stays else "<f4").tobytes().hex().upper() in folded


def test_a_weight_that_is_narrowed_again_folds():
    array, program = weights(100, 100, dtype="<f2"), Program()
    value = program.op("abs", [program.op("cast", [program.const(array)], (100, 100), "f32")], (100, 100), "f32")
    assert (
        returned_constants(fold_to_fixpoint(program.text(program.op("cast", [value], (100, 100), "f16"))))[0]
        == abs(array)
    ).all()


def test_a_splat_of_a_million_million_elements_costs_nothing():
    program, (rows, columns) = Program(), HUGE
    value, filler = program.literal("dense<-2.5>", HUGE, "f32"), program.literal("dense<5.0>", (1,), "f32")
    value = program.op("abs", [program.op("add", [value, value], HUGE, "f32")], HUGE, "f32")
    value = program.op("reverse", [program.transpose(value, (1, 0), HUGE, "f32")], HUGE, "f32", "axis = 0 : i32")
    value = program.op("concat", [value, value], (2 * rows, columns), "f32", "axis = 0 : i32")
    value = program.op("pad", [value, program.shape(0, rows, 0, 0), filler], (3 * rows, columns), "f32")
    value = program.op("tile", [value, program.shape(1, 2)], (3 * rows, 2 * columns), "f32")
    value = program.op("slice", [value, program.shape(1, 1), program.shape(*HUGE)], HUGE, "f32")
    largest = program.op("reduce_max", [value], (1, columns), "f32", "axis = 0 : i32")
    total = program.op("reduce_sum", [value], (1, columns), "f32", "axis = 0 : i32")
    value = program.op("cast", [program.op("reshape", [value, program.shape(-1)], (10**12,), "f32")], (10**12,), "i8")
    folded = fold_to_fixpoint(program.text(value, largest, total), max_growth=0)
    assert [each.flat[0] for each in returned_constants(folded)] == [5, 5.0, 5e6]


def test_too_much_work_is_declined_from_types(tmp_path):
    program = Program()
    outer = program.op(
        "add", [program.const(weights(100_000, 1)), program.const(weights(1, 100_000))], (100_000, 100_000), "f32"
    )
    text = program.text(program.op("reduce_max", [outer], (1, 100_000), "f32", "axis = 0 : i32"))
    assert "GiB of working memory" in reasons(text, tmp_path, max_growth="inf")[0].reason


def counting_loop(limit):
    return f"""func.func @main() -> tensor<i32> {{
      %one = "tosa.const"() <{{values = dense<1> : tensor<i32>}}> : () -> tensor<i32>
      %n = tosa.while_loop (%i = %one) : (tensor<i32>) -> tensor<i32> {{
        %limit = "tosa.const"() <{{values = dense<{limit}> : tensor<i32>}}> : () -> tensor<i32>
        %more = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
        tosa.yield %more : tensor<i1>
      }} do {{
      ^bb0(%i: tensor<i32>):
        %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
        tosa.yield %next : tensor<i32>
      }}
      return %n : tensor<i32>
    }}"""


def test_a_loop_on_constants_folds_within_the_limit(tmp_path):
    assert returned_constants(fold_to_fixpoint(counting_loop(300))) == [300]
    assert "10,000 iterations" in reasons(counting_loop(10_002), tmp_path)[0].reason


@pytest.mark.parametrize(
    "text, size", [("0", 0), (4096, 4096), ("64MiB", 64 << 20), ("1.5 kB", 1500), ("2g", 2 << 30), (np.inf, np.inf)]
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "-1", "nan", "1 elephant"])
def test_what_is_no_size(text):
    with pytest.raises(tosa_fold.FoldError, match="not a size"):
        parse_size(text)


def test_a_huge_elided_weight_allocates_nothing(tmp_path):
    program, shape = Program(), (10**9, 10**9)
    text = program.text(
        program.transpose(program.literal("dense_resource<__elided__>", shape, "i16"), (1, 0), shape, "i16")
    )
    assert "elided" in reasons(text, tmp_path)[0].reason


def two_functions(first, second):
    """Each is given a program with one large resource, and returns what its function does."""
    texts = []
    for fill in (first, second):
        program = Program()
        texts.append(program.text(fill(program, program.const(weights(1200, 500, dtype="<f2"), resource=True))))
    return texts[1].partition("{-#")[0].replace("@main", "@other") + texts[0]


def transposed(program, weight, element="f16"):
    return program.transpose(weight, (1, 0), (500, 1200), element)


@pytest.mark.parametrize(
    "other, blobs",
    [
        (transposed, 1),
        (lambda program, weight: program.argument((1,), "f32"), 1),
        (lambda program, weight: program.op("reduce_max", [weight], (1, 500), "f16", "axis = 0 : i32"), 2),
    ],
)
def test_a_blob_that_no_function_needs_in_the_end_is_transposed(other, blobs):
    for text in (two_functions(transposed, other), two_functions(other, transposed)):
        folded = fold_to_fixpoint(text)
        assert "tosa.transpose" not in folded and folded.count('"0x') == blobs
        assert weights(1200, 500, dtype="<f2").T.tobytes().hex().upper() in folded


def test_a_narrow_blob_that_another_function_names_is_not_copied():
    def widened(program, weight):
        return transposed(program, program.op("cast", [weight], (1200, 500), "f32"), "f32")

    assert fold_to_fixpoint(two_functions(widened, lambda program, weight: weight)).count('"0x') == 1


@pytest.mark.parametrize("rows, sliced", [(100, True), (101, False)])
def test_slices_that_share_out_a_widened_weight_fold(rows, sliced):
    array, program = weights(200, 64, dtype="i1"), Program()
    wide, size = program.op("cast", [program.const(array)], (200, 64), "f32"), program.shape(rows, 64)
    parts = [program.op("slice", [wide, program.shape(row, 0), size], (rows, 64), "f32") for row in (0, 200 - rows)]
    folded = fold_to_fixpoint(program.text(*parts), max_growth=0)
    assert ("tosa.slice" not in folded) == sliced and "tosa.cast" in folded
    assert all(half.tobytes().hex().upper() in folded for half in np.split(array, 2))


@pytest.mark.parametrize("inside", ["tensor<100x64xi8>", "tensor<?x64xi8>"])
def test_a_weight_stays_narrow_in_a_known_branch(inside):
    program, narrow, wide = Program(), "tensor<100x64xi8>", "tensor<100x64xf32>"
    operands = program.literal("dense<true>", (), "i1"), program.const(weights(100, 64, dtype="i1"))
    branch = f"{{ ^bb0(%w: {inside}): %c = tosa.cast %w : ({inside}) -> {wide}\ntosa.yield %c : {wide} }}"
    program.types["%r"] = wide
    program.lines.append(
        f'%r = "tosa.cond_if"({", ".join(operands)}) ({branch}, {branch}) : (tensor<i1>, {narrow}) -> {wide}'
    )
    folded = fold_to_fixpoint(program.text("%r"))
    assert "tosa.cast" in folded and "cond_if" not in folded


def test_a_resource_of_one_element_is_as_free_as_a_splat():
    program = Program()
    one = program.const(np.array([[1.5]], "<f4"), resource=True)
    total = program.op("add", [program.literal("dense<2.0>", HUGE, "f32"), one], HUGE, "f32")
    folded = fold_to_fixpoint(program.text(total, program.op("tile", [one, program.shape(*HUGE)], HUGE, "f32")))
    assert [each.flat[0] for each in returned_constants(folded)] == [3.5, 1.5]


def test_a_loop_hands_on_a_huge_splat():
    program, types = Program(), "tensor<i1>, tensor<1000000x1000000xf32>"
    operands = program.literal("dense<true>", (), "i1"), program.literal("dense<2.0>", HUGE, "f32")
    head = "^bb0(%p: tensor<i1>, %x: tensor<1000000x1000000xf32>):"
    body = f"%q = tosa.logical_not %p : (tensor<i1>) -> tensor<i1>\ntosa.yield %q, %x : {types}"
    regions = f"{{ {head} tosa.yield %p : tensor<i1> }}, {{ {head} {body} }}"
    program.types["%r"] = program.types[operands[1]]
    program.lines.append(f'%n, %r = "tosa.while_loop"({", ".join(operands)}) ({regions}) : ({types}) -> ({types})')
    assert returned_constants(fold_to_fixpoint(program.text("%r"), max_growth="inf"))[0].flat[0] == 2


def many_tiles(count, program=None, first=0):
    """Each grows by 1,000 bytes."""
    program = program or Program()
    seeds = [program.const(np.array([index, -1], "<f4")) for index in range(first, first + count)]
    return program.text(*[program.op("tile", [seed, program.shape(126)], (252,), "f32") for seed in seeds])


@pytest.mark.parametrize("count, left", [(16, 0), (17, 17), (31, 31), (100, 100)])
def test_all_folds_together_add_at_most_16_times_the_limit(count, left):
    assert fold_to_fixpoint(many_tiles(count), max_growth=1000).count("tosa.tile") == left


def test_the_total_is_that_of_all_functions():
    text = "".join(many_tiles(6, first=6 * index).replace("@main", f"@f{index}") for index in range(3))
    assert fold_to_fixpoint(text, max_growth=1000).count("tosa.tile") == 18
    assert "tosa.tile" not in fold_to_fixpoint(text, max_growth=1200)


def test_the_total_is_explained_and_counted_once(tmp_path):
    (tmp_path / "in.mlir").write_text(many_tiles(17))
    statistics = tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", explain=True, max_growth=1000)
    assert {stayed.reason for stayed in statistics.stayed} == {
        "all folds together would add more than 16 times --max-growth, 16,000 bytes"
    }
    assert len(statistics.stayed) == statistics.before.ops["tosa.tile"] == 17


def test_equal_folds_count_once():
    program = Program()
    seed, x = program.const(np.array([1, -1], "<f4")), program.argument((252,), "f32")
    for _ in range(40):
        x = program.op("sub", [x, program.op("tile", [seed, program.shape(126)], (252,), "f32")], (252,), "f32")
    assert "tosa.tile" not in fold_to_fixpoint(program.text(x), max_growth=1000)


def test_copies_that_rules_make_count_too():
    program = Program()
    wide = program.op("cast", [program.const(weights(2000, dtype="i1"))], (2000,), "f32")
    parts = [program.op("slice", [wide, program.shape(at), program.shape(900)], (900,), "f32") for at in range(40)]
    assert fold_to_fixpoint(program.text(*parts), max_growth=1000).count("tosa.slice") == 40


@pytest.mark.parametrize(
    "dtype, count, stays",
    [("i1", 100, False), ("i1", 101, True), ("<i2", 4096, False), ("<i2", 4097, True), ("?", 5000, False)],
)
def test_from_what_size_a_weight_stays_narrow(dtype, count, stays):
    program = Program()
    array = weights(count) > 0 if dtype == "?" else weights(count, dtype=dtype)
    assert (
        "tosa.cast" in fold_to_fixpoint(program.text(program.op("cast", [program.const(array)], (count,), "i32")))
    ) == stays
