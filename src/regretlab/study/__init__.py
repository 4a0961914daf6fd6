"""From a config file to a checked study: its experiments, cells, claims and figures.

Start with `config`, and for verdicts with `judge`.

    reading         config, yamlfile, models, appearance, registry, plugins
    experiments     experiment, axes, dimensions, pairing, replicates, settings, titles, figures
    searches        searches, free, template
    a user's code   preflight, repeatable, allowance, blame
    judging         judge, evaluate, runs, bounds, bound_values, anytime, brackets, vacuity,
                    informative, growth, proofs
    other commands  catalogue, schema, scaffold, origin
"""
