"""The one place that compiles: plain Python objects and loops in, machine code out.

Start with `runner`, which is what a family calls, and then `layout` and `objects`.

    playing                runner, group, clock, worker, plain, tryouts, playback, stepping
    a game as slots        layout, objects, kinds, sizes, arrays, references, homes, rehearsal,
                           tray, handover
    making a kernel        kernel, functions, copies, inlining, lowering, libraries, brevity,
                           shortcuts, registries, heap, deferring, spare_core
    Python's meaning       passes, inference, rewriting, arithmetic, integers, refusals, reach,
                           messages
    random numbers         states, streams, draws, distributions, sampling
    linear algebra         linalg, eigen, scratch
    code on disk           kernel_cache, method_cache, keeping, survey
    checking the compiler  supervision, replay, duplicates, nudges, independence, trial
    without the tuned one  fallback, stock
"""
