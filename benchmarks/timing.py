"""Timing and table printing."""

import time


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def best_of(function, repeats=3):
    """The quickest of several calls, after one that compiles."""
    function()
    return min((timed(function) for _ in range(repeats)), key=lambda call: call[0])


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
