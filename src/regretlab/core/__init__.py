"""What all families share: parts, cells, seeds, digests and the statistical tests.

Start with `parts` and `cell`.

    what a config names   parts, options, claim, claim_docs, figure_kind, assumptions, families
    a cell                cell, seeds, schedule, losses, shared_table, totals, instances
    inside a game         directions, noise, vectors, monitors, handover, hints
    what a game leaves    types, last_state, joining, prefixes
    statistics            evidence, means, verdicts
    trying a user's code  signatures, stray_methods, bytecode, pilot, tracing, outgrowing
    what has changed      fingerprint, reach, reads, packages, sources, frozen, hash_seed
    a user's tables       datafile, table, columns
    messages              errors, notices, text
    the process           collector, context
"""
