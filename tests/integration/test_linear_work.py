"""Work grows in step with the graph. It is counted, not timed."""

import pytest
from linear_work import assert_linear
from long_graphs import GRAPHS, clamps_that_are_all_used, idle_links_that_are_all_used

import tosa_fold


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_full_job(graph):
    assert_linear(graph)


@pytest.mark.parametrize("graph", [idle_links_that_are_all_used, clamps_that_are_all_used])
def test_a_pass_that_works_from_the_last_op_up(graph):
    assert_linear(graph, passes="tosa-layerwise-constant-fold")


def test_inlining_a_chain_of_calls():
    def chain(length):
        type, functions = "tensor<4xf32>", []
        for at in range(length + 1):
            step = f"call @f{at + 1}(%a)" if at < length else "tosa.cos %a"
            body = f"%a = tosa.sin %x : ({type}) -> {type}\n%b = {step} : ({type}) -> {type}\nreturn %b : {type}"
            functions.append(f"func.func {'private' if at else ''} @f{at}(%x: {type}) -> {type} {{\n{body}\n}}")
        return "\n".join(functions)

    output = tosa_fold.fold(chain(5), target="tosa-1.0")
    assert [output.count(word) for word in ("func.func", "call", "tosa.sin", "tosa.cos")] == [1, 0, 6, 1]
    assert_linear(chain, target="tosa-1.0")
