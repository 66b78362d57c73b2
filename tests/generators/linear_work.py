"""Counting the work that folding a graph takes."""

from cProfile import Profile

import tosa_fold
from tosa_fold.rewrite.driver import Driver

SMALL, LARGE = 128, 384
DRIVER_STEPS = {Driver.rewrite.__code__, Driver.sweep.__code__}


def work(text, **options):
    """The driver's steps, and all calls, which also show a rule that reads a wide op again and again."""
    with Profile() as profile:
        tosa_fold.fold(text, **options)
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    return {"steps": sum(calls.get(code, 0) for code in DRIVER_STEPS), "calls": sum(calls.values())}


def assert_linear(graph, **options):
    tosa_fold.fold(graph(2), **options)  # imports are not the graph's work
    small, large = work(graph(SMALL), **options), work(graph(LARGE), **options)
    assert small["steps"] > SMALL
    for measure in "steps", "calls":
        assert large[measure] / small[measure] < 1.2 * LARGE / SMALL, measure
