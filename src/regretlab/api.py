"""The Python API. It takes an experiment's keys as keyword arguments, and gives the DAG's numbers.

A learner, loss or claim is a name, a decorated object, or `{"name": either, option: value}`.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regretlab.core.errors import InputError
from regretlab.core.frozen import frozen_code
from regretlab.core.types import Record
from regretlab.render.results import Results
from regretlab.results.records import Json, assemble
from regretlab.search.outlook import Outlook
from regretlab.search.winners import Winner, judge_winners, worst_instance
from regretlab.study import preflight
from regretlab.study.allowance import Allowance
from regretlab.study.blame import blame
from regretlab.study.config import Study, build_study
from regretlab.study.evaluate import assumptions, bound_at
from regretlab.study.experiment import Entry
from regretlab.study.judge import judge
from regretlab.study.models import DEFAULT_SEED
from regretlab.study.repeatable import require_repeatable

if TYPE_CHECKING:
    import pandas as pd

_NAME = "simulation"


def load(path: str | Path | None = None) -> Results:
    """A finished study, from its output folder.

    Args:
        path: The folder, or its study.json. Default: the nearest at or above the working folder.

    Example:
        rl.load("my-study").verdicts
    """
    path = path or os.environ.get("REGRETLAB_RESULTS")
    folders = [Path(path)] if path else [Path.cwd(), *Path.cwd().parents]
    for folder in folders:
        for file in (folder / "results" / "study.json", folder / "study.json", folder):
            if file.is_file() and file.suffix == ".json":
                return Results(json.loads(file.read_bytes()))
    raise InputError(f"there are no results in {folders[0]}; `regretlab run` makes them")


def _study(seed: int = DEFAULT_SEED, plugins: Sequence[Any] = (), **keys: Any) -> Study:
    names = [plugins] if isinstance(plugins, str | Path) else plugins
    content = {"seed": seed, "plugins": list(map(str, names)), "experiments": {_NAME: keys}}
    try:
        return build_study(content, Path.cwd())
    except InputError as error:
        key = error.key[2:] if error.key[:1] == ("experiments",) else error.key
        raise InputError(error.problem, *key) from None


@frozen_code()
def simulate(*, seed: int = DEFAULT_SEED, plugins: Sequence[Any] = (), **keys: Any) -> Results:
    """Simulates one cell, or a sweep, in this process, and judges any `claims`.

    Args:
        seed: The study's seed.
        plugins: Python files whose parts may be named.
        **keys: An experiment's keys, as in a config. A list sweeps.

    Example:
        rl.simulate(learner=MyLearner, loss=my_loss, dimension=3, horizon=[1e4, 1e5]).regret
    """
    study = _study(seed, plugins, **keys)
    experiment = study.experiments[_NAME]
    if experiment.searches:
        return Results(assemble(study.outline(), {_NAME: _searched(study)}))
    settings = {id(entry): preflight.checked_setting(entry.cell) for entry in experiment.entries}
    study.require_affordable(
        sum(settings[id(e)].seconds() * e.replicates for e in experiment.entries)
    )
    require_repeatable([entry.cell for entry in experiment.entries], study.plugins)
    preflight.try_out(experiment)
    allowance = Allowance.of(experiment, study.model.max_core_hours)

    def play(entry: Entry) -> Record:
        return preflight.play(settings.pop(id(entry)), range(entry.replicates), allowance)

    judged = judge(experiment.series(), experiment.claims, play)
    return Results(assemble(study.outline(), {_NAME: judged}))


def _searched(study: Study) -> Json:
    outlooks = [Outlook(one, study.level) for one in study.experiments[_NAME].searches]
    study.require_affordable(
        sum(one.seconds_to_search + one.seconds_to_confirm for one in outlooks)
    )
    for outlook in outlooks:
        outlook.try_out(study.plugins)
    winners = [Winner.of(one.search, worst_instance(one.search), one.fewest) for one in outlooks]

    def play(entry: Entry) -> Record:
        return preflight.play(entry.cell.setting(), range(entry.replicates))

    return judge_winners(winners, play)


def search(claim: Any, *, candidates: int | None = None, **keys: Any) -> Results:
    """Looks for the instance on which a claim does worst, and judges that on fresh seeds.

    The result's `searches` says what was found, and `draw` pictures it.

    Args:
        claim: A claim's name, a decorated claim, or a dict with `name` and its options.
        candidates: How many instances to try. The default depends on how much is free.
        **keys: As for `simulate`, with "any" or {"between": [low, high]} for what is free.

    Example:
        rl.search(my_bound, learner=MyLearner, loss="any", dimension=3, horizon=1e5)
    """
    budget = {"candidates": candidates} if candidates is not None else {}
    return simulate(**{"search": budget, **keys, "claims": [claim]})


def check(claim: Any, **keys: Any) -> "pd.DataFrame":
    """Simulates, and gives the claim's verdict in each cell.

    Args:
        claim: A claim's name, a decorated claim, or a dict with `name` and its options.
        **keys: As for `simulate`.

    Example:
        rl.check(my_bound, learner=MyLearner, loss=my_loss, dimension=3, horizon=1e5)
    """
    keys["claims"] = [claim]
    return simulate(**keys).verdicts


def _one_cell(study: Study) -> Any:
    entries = study.experiments[_NAME].entries
    if len(entries) != 1:
        raise InputError("give one value for each key here, not a sweep or a search")
    return preflight.checked_setting(entries[0].cell)


def setting(**keys: Any) -> Any:
    """One cell's computed symbols, as a claim sees them: s.d, s.T, s.baseline and its family's own.

    Args:
        **keys: As for `simulate`, with one value each.

    Example:
        rl.setting(learner=MyLearner, loss=my_loss, dimension=3, horizon=1e5).baseline
    """
    return _one_cell(_study(**{"replicates": 1, **keys}))


def bound(claim: Any, **keys: Any) -> float:
    """A bound on regret in one cell, without simulating. Raises InputError if it does not apply.

    Args:
        claim: A bound's name, a decorated bound, or a dict with `name` and its options.
        **keys: As for `simulate`, with one value each.

    Example:
        rl.bound(my_bound, learner=MyLearner, loss=my_loss, dimension=3, horizon=1e9)
    """
    study = _study(**{"replicates": 1, **keys, "claims": [claim]})
    [choice], cell = study.experiments[_NAME].claims, _one_cell(study)
    if choice.claim.form != "bound":
        raise InputError(f"{choice.name} is not a bound on regret; use `check`")
    with blame([choice.definition]):
        value = bound_at(choice, cell)
    if value is None:
        failed = next(one for one in assumptions(choice, cell) if not one.met)
        raise InputError(f"{choice.name} assumes that {failed}")
    return value
