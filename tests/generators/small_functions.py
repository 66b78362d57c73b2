"""The text of small functions, in any version."""

import re


def function(arguments, *lines):
    """A function that returns the result of its last op. `{2x3xf32}` is short for a tensor type."""
    name, type = re.fullmatch(r"(%\w+) = .* -> (.*)", lines[-1], re.S).groups()
    text = "\n".join([f"func.func @f({arguments}) -> {type} {{", *lines, f"return {name} : {type}", "}"])
    return re.sub(r"\{([\w?*]+)\}", r"tensor<\1>", text)


def const(name, data, type, attribute="values"):
    return f'{name} = "tosa.const"() <{{{attribute} = dense<{data}> : {{{type}}}}}> : () -> {{{type}}}'


def old_const(name, data, type):
    return const(name, data, type, "value")


def one_op(name, operands, result, attributes=""):
    """An op whose operands are arguments, but for those written `type=value`."""
    types = [f"tensor<{operand.partition('=')[0]}>" for operand in operands]
    values = {index: operand.partition("=")[2] for index, operand in enumerate(operands)}
    arguments = ", ".join(f"%v{index}: {types[index]}" for index in values if not values[index])
    constants = [const(f"%v{index}", value, types[index][7:-1]) for index, value in values.items() if value]
    names = ", ".join(f"%v{index}" for index in values)
    line = f'%r = "tosa.{name}"({names}) {{ {attributes} }} : ({", ".join(types)}) -> tensor<{result}>'
    return function(arguments, *constants, line)
