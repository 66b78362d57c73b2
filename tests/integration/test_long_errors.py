"""An error's lines have at most 120 characters, and lose no word."""

import pytest

import tosa_fold
from tosa_fold import FoldError


def test_a_long_error_of_the_verifier_becomes_a_cause_and_a_note():
    text = """func.func private @f(tensor<4xf32>)
    func.func @main(%x: tensor<4xi32>) {
      func.call @f(%x) : (tensor<4xi32>) -> ()
      return
    }"""
    with pytest.raises(FoldError) as raised:
        tosa_fold.fold(text)
    first, *_, last = str(raised.value).splitlines()
    assert first == "<string>:3:7: error: 'func.call' op operand type mismatch"
    assert last == "note: expected operand type 'tensor<4xf32>', but provided 'tensor<4xi32>' for operand number 0"


@pytest.mark.parametrize("count", [18, 19, 100])
def test_words_without_a_joint_are_wrapped(count):
    words = [f"word{number % 10}" for number in range(count)]
    lines = str(FoldError(" ".join(words))).splitlines()
    assert max(map(len, lines)) <= 120
    assert [word for line in lines for word in line.split()[1:]] == words
