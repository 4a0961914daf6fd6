"""What the search must do with its default settings, as one experiment for each case."""

from pathlib import Path
from typing import NamedTuple

from regretlab.study.config import build_study


class Case(NamedTuple):
    wanted: str
    """ "broken", "unbroken", or "tight" for at least 0.99 of the bound and never over it."""
    keys: dict


def case(wanted, claim, learner, dimension, horizon, **keys):
    keys = {"learner": learner, "loss": "any", "dimension": dimension, "horizon": horizon} | keys
    return Case(wanted, keys | {"claims": [claim]})


def between(low, high):
    return {"between": [low, high]}


def study_of(keys, seed, plugin="false_bounds.py"):
    content = {"seed": seed, "plugins": [plugin]}
    return build_study(content | {"experiments": {"search": keys}}, Path(__file__).parent)


ON_THE_SPHERE = {"learner": "explore-exploit", "dimension": between(3, 40), "targets": "any"}
DECAYING = {"name": "gradient-descent", "step": "decaying", "eta": 1}
ADAM = {"name": "adam", "beta1": 0, "beta2": 0.9, "decay": 0.5}
AMSGRAD = {"name": "amsgrad", "beta2": 0.9}
SLOW_ADAM = ADAM | {"beta2": 0.99}
WIDE = {"name": "two-point", "delta": between(0.001, 0.5)}


def lecture(tuning):
    return case("unbroken", f"{tuning}-bound", {"name": "barrier-ftrl", "tuning": tuning}, 2, 1e6)


CASES = {
    "gradient-descent": case("tight", "gradient-descent", "gradient-descent", 3, 1e6),
    "adam": case("broken", "adam-bound", ADAM, 1, 1e6, body="box"),
    "varying-loss": case("broken", "theorem-3-varying-loss", horizon=3e13, **ON_THE_SPHERE),
    "amsgrad": case("unbroken", "amsgrad-bound", AMSGRAD, 1, 1e6, body="box"),
    "theorem-3": case("unbroken", "theorem-3", horizon=1e10, **ON_THE_SPHERE),
    **{tuning: lecture(tuning) for tuning in ("lipschitz", "smooth", "linear")},
    "adam-corollary": case("broken", "adam-corollary", SLOW_ADAM, 1, 1e7, body="box"),
    "wrong-constant": case("broken", "wrong-constant", "gradient-descent", 2, 1e5),
    "no-dimension": case("broken", "no-dimension", "gradient-descent", 6, 1e5, body="box"),
    "no-curvature": case("broken", "no-curvature", DECAYING, 2, 1e6),
    "wrong-power": case("broken", "wrong-power", "one-point", 2, 1e6),
    "no-bias": case("broken", "no-bias", WIDE, 2, 1e5),
    "no-fixed-target": case("broken", "no-fixed-target", "explore-exploit", 3, 1e9, targets="any"),
    "no-gamma": case("broken", "no-gamma", "explore-exploit", between(2, 30), 1e10, noise="sign"),
}

# These are only timed. Their parts are in feature_parts.py.
WITH_OWN_PARTS = {
    name: case("unbroken", "path-root-t", "gradient-descent", 3, 1e4, loss=loss)
    for name, loss in {
        "your own schedule": {"name": "swings", "slope": between(0.1, 2)},
        "your own environment": {"name": "sticky", "change": between(0.001, 0.5)},
        "your own loss": {"name": "logistic", "ridge": between(0.1, 2)},
    }.items()
}
