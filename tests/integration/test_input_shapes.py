import pytest

import tosa_fold
from tosa_fold.errors import FoldError, UsageError

FLATTEN = """
func.func @main(%x: tensor<?x?xf32>, %bias: tensor<12xf32>) -> tensor<?xf32> {
  %0 = tosa.dim %x {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
  %1 = tosa.dim %x {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
  %2 = tosa.mul_shape %0, %1 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %3 = tosa.reshape %x, %2 : (tensor<?x?xf32>, !tosa.shape<1>) -> tensor<?xf32>
  %4 = tosa.add %3, %bias : (tensor<?xf32>, tensor<12xf32>) -> tensor<?xf32>
  return %4 : tensor<?xf32>
}
"""
CALLS = """
func.func private @helper(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = call @helper(%x) : (tensor<?xf32>) -> tensor<?xf32>
  // again
  return %0 : tensor<?xf32>
}
"""


@pytest.mark.parametrize("name", ["arg0", "0"])
@pytest.mark.parametrize("passes", [None, ""])
def test_the_whole_model_becomes_static(name, passes):
    text = tosa_fold.fold(FLATTEN, passes=passes, input_shapes={name: (3, 4)})
    assert "@main(%arg0: tensor<3x4xf32>, %arg1: tensor<12xf32>) -> tensor<12xf32>" in text
    assert "?" not in text
    assert ("tosa.dim" in text) == (passes == "")


def test_a_contradiction_names_the_op_and_its_line():
    with pytest.raises(FoldError, match=r"'tosa\.add' op operands don't have broadcast-compatible shapes") as raised:
        tosa_fold.fold(FLATTEN, input_shapes={"arg0": (5, 4)})
    assert raised.value.line == 7


def test_a_slice_beyond_the_new_size_is_a_contradiction():
    model = """
    func.func @main(%x: tensor<?xf32>) -> tensor<3xf32> {
      %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
      %0 = tosa.slice %x, %three, %three : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
      return %0 : tensor<3xf32>
    }"""
    assert "tensor<6xf32>" in tosa_fold.fold(model, input_shapes={"arg0": (6,)})
    with pytest.raises(FoldError, match=r"'tosa\.slice' op slices outside its input"):
        tosa_fold.fold(model, input_shapes={"arg0": (5,)})


@pytest.mark.parametrize("shapes", [{"arg0": (12,)}, {"arg1": (13,)}])
def test_a_shape_must_fit_the_argument(shapes):
    with pytest.raises(FoldError, match=r"'func\.func' op @main takes 'tensor<"):
        tosa_fold.fold(FLATTEN, input_shapes=shapes)


@pytest.mark.parametrize("shapes", [{"arg2": (1,)}, {"x": (1,)}, {"arg0": (0, 4)}, {"arg0": (3, 4), "0": (3, 4)}])
def test_a_wrong_call(shapes):
    with pytest.raises(UsageError):
        tosa_fold.fold(FLATTEN, input_shapes=shapes)


def test_a_private_function_with_one_caller_becomes_static_too():
    text = tosa_fold.fold(CALLS, input_shapes={"arg0": (5,)})
    assert "@helper(%arg0: tensor<5xf32>) -> tensor<5xf32>" in text
    assert "?" not in text


def test_a_shared_function_keeps_its_signature():
    model = CALLS.replace("// again", "%1 = call @helper(%0) : (tensor<?xf32>) -> tensor<?xf32>")
    text = tosa_fold.fold(model, input_shapes={"arg0": (5,)})
    assert "@helper(%arg0: tensor<?xf32>) -> tensor<?xf32>" in text
    assert "tensor.cast %arg0 : tensor<5xf32> to tensor<?xf32>" in text


NAMED = """
func.func @main(%x: tensor<?x?xf32> {tosa.tensor_name = "pixels"}, %y: tensor<?xf32>) -> tensor<?x?xf32>
    attributes {tf.entry_function = {inputs = "serving_image:0,7", outputs = "scores"}} {
  %0 = tosa.exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
"""


@pytest.mark.parametrize("name", ["arg0", "pixels", "serving_image:0"])
def test_an_input_has_its_own_names_and_may_keep_a_size_open(name):
    text = tosa_fold.fold(NAMED, input_shapes={name: (None, 4)})
    assert "(%arg0: tensor<?x4xf32> {" in text and "%arg1: tensor<?xf32>) -> tensor<?x4xf32>" in text


def test_an_open_size_takes_nothing_away():
    assert "%arg1: tensor<12xf32>" in tosa_fold.fold(FLATTEN, input_shapes={"arg1": (None,)})


def test_a_number_that_is_no_index_can_be_a_name():
    assert "%arg1: tensor<5xf32>" in tosa_fold.fold(NAMED, input_shapes={"7": (5,)})


def test_two_names_of_one_input():
    with pytest.raises(UsageError, match="twice"):
        tosa_fold.fold(NAMED, input_shapes={"pixels": (1, 4), "serving_image:0": (2, 4)})


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(UsageError, match=r"(?s)unknown input 'scores'.*note: arg0 is 'pixels'"):
        tosa_fold.fold(NAMED, input_shapes={"scores": (1, 4)})
