"""A function that anything names keeps its place and its signature."""

from cProfile import Profile

import pytest

import tosa_fold

MENTIONS = [
    '"my.op"() {a = @"g\\C3\\A9"} : () -> ()',
    '"my.op"() {a = [{b = distinct[3]<[@"gé"]>}]} : () -> ()',
    '"my.op"() {a = #my.ref<@"g\\c3\\a9">} : () -> ()',
    '"my.op"() {a = #my.ref<"ends in @", @"\\67é">} : () -> ()',
    '"my.op"() {a = !my.type<@"gé">} : () -> ()',
    '"my.op"() {a = loc(fused<@"gé">["here"])} : () -> ()',
    '"my.op"() <{a = distinct[0]<#my.ref<@"gé">>}> : () -> ()',
    '"my.op"() {a = dense<1> : tensor<2xi8, @"gé">} : () -> ()',
    '"my.op"() {a = dense<"s"> : tensor<2x!my.type<@"gé">>} : () -> ()',
    '"my.op"() {a = "s" : !my.type<@"gé">} : () -> ()',
    '%t = "my.op"() : () -> tensor<2xf32, @"gé">',
    '"my.op"() ({ ^entry(%t: !my.type<@"gé">): "my.end"() : () -> () }) : () -> ()',
]


def model(body, attributes=""):
    return f"""module {attributes} {{
      func.func private @"gé"(%x: tensor<?xf32>) -> tensor<?xf32> {{ return %x : tensor<?xf32> }}
      func.func @main(%x: tensor<?xf32>) {{
        {body}
        return
      }}
    }}"""


CALL = '%r = call @"gé"(%x) : (tensor<?xf32>) -> tensor<?xf32>'
UNCHANGED = 'func.func private @"g\\C3\\A9"(%arg0: tensor<?xf32>)'


@pytest.mark.parametrize("mention", MENTIONS)
def test_a_named_function_stays_as_it_is(mention):
    assert UNCHANGED in tosa_fold.fold(model(mention))
    assert UNCHANGED in tosa_fold.fold(model(mention), passes="symbol-dce")
    assert UNCHANGED in tosa_fold.fold(model(f"{CALL}\n{mention}"), input_shapes={"arg0": [4]})


def test_a_function_that_the_module_names_stays_as_it_is():
    attributes = 'attributes {my.entry = @"gé"}'
    assert UNCHANGED in tosa_fold.fold(model("", attributes))
    assert UNCHANGED in tosa_fold.fold(model(CALL, attributes), input_shapes={"arg0": [4]})


def test_other_names_protect_nothing():
    mention = '"my.op"() {a = #my.ref<@g, @other::@"gé">, b = "@gé"} : () -> ()'
    assert "private" not in tosa_fold.fold(model(mention))
    assert "(%arg0: tensor<4xf32>) -> tensor<4xf32>" in tosa_fold.fold(model(CALL), input_shapes={"arg0": [4]})


@pytest.mark.parametrize("mention", ["@inner::@kept", "#my.ref<@inner :: @kept>"])
def test_a_path_reaches_into_a_module(mention):
    text = f"""module @inner {{ func.func private @kept()  func.func private @dropped() }}
    "my.op"() {{a = {mention}}} : () -> ()"""
    folded = tosa_fold.fold(text)
    assert "private @kept" in folded and "dropped" not in folded


@pytest.mark.parametrize("pipeline", ["builtin.module(any({}))", "any(any({}))", "any({})", "any(func.func({}))"])
def test_any_in_a_pipeline_takes_in_functions(pipeline):
    text = model("%e = tosa.exp %y : (tensor<3xf32>) -> tensor<?xf32>").replace("@main(", "@main(%y: tensor<3xf32>, ")
    assert "-> tensor<3xf32>" in tosa_fold.fold(text, passes=pipeline.format("tosa-infer-shapes"))


def test_named_modules_take_linear_work():
    def calls(count):
        body = "func.func private @g() { return }\nfunc.func @f() {\ncall @g() : () -> ()\nreturn\n}"
        with Profile() as profile:
            tosa_fold.fold("\n".join(f"module @m{at} {{\n{body}\n}}" for at in range(count)))
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # imports are not the modules' work
    assert calls(120) < 3.3 * calls(40)
