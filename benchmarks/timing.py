"""Timing and table printing."""

import functools
import time


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def best_of(function, repeats=3):
    """The quickest of several calls, after one that compiles."""
    function()
    return min((timed(function) for _ in range(repeats)), key=lambda call: call[0])


def in_turns(*functions, repeats=5):
    """Each function's least CPU time, and a result. They take turns, so all meet the same load."""
    results, seconds = [function() for function in functions], [[] for _ in functions]
    for _ in range(repeats):
        for function, times in zip(functions, seconds, strict=True):
            start = time.process_time()
            function()
            times.append(time.process_time() - start)
    return list(zip(map(min, seconds), results, strict=True))


def added_nanoseconds(settings, replicates, repeats=5):
    """For each pair of a short and a long game, the CPU time of one more round of one replicate.

    The difference leaves out what a game costs however short it is.
    """
    games = [functools.partial(s.play, range(replicates)) for pair in settings for s in pair]
    seconds = [least for least, _ in in_turns(*games, repeats=repeats)]
    return [
        (longer - shorter) / (long.T - short.T) / replicates * 1e9
        for (short, long), shorter, longer in zip(
            settings, seconds[::2], seconds[1::2], strict=True
        )
    ]


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
