"""The winner in words and in pictures."""

from regretlab.core.instances import Instances, Phases
from regretlab.core.text import exact, plural, short
from regretlab.results.sketch import Curve, Sketch
from regretlab.search.space import Candidate, Space


def in_words(space: Space, winner: Candidate) -> str:
    """A sentence for the phases, and one for the free numbers."""
    sentences = []
    if space.instances and winner.phases:
        sentences.append(_phases_in_words(space.instances, winner.phases))
    numbers = [
        f"{'.'.join(map(str, place))} = {value if isinstance(value, int) else short(value, 6)}"
        for place, value in winner.numbers.items()
    ]
    if numbers:
        sentences.append(f"It has {' and '.join(numbers)}.")
    return " ".join(sentences)


def _phases_in_words(instances: Instances, phases: Phases) -> str:
    steady = [instances.words(key, one[0]) for key, one in phases.items.items() if len(one) == 1]
    changing = [key for key, items in phases.items.items() if len(items) > 1]
    sentences = [f"Every round has {' and '.join(steady)}."] if steady else []
    steps = []
    for phase, length in enumerate(phases.lengths if changing else ()):
        items = " and ".join(instances.words(key, phases.item(key, phase)) for key in changing)
        size = (
            f"{short(100 * length, 6)}% of its rounds"
            if phases.repeat
            else plural(int(length), "round")
        )
        steps.append(f"{size} with {items}")
    if steps:
        opening = f"Each of {exact(phases.repeat or 1)} equal blocks has"
        if phases.repeat is None:
            opening = "The game repeats"
        elif phases.repeat == 1:
            opening = "The game has"
        sentences.append(f"{opening} {', and then '.join(steps)}.")
    return " ".join(sentences)


def in_pictures(space: Space, winner: Candidate, strains: dict[int, float]) -> list[Sketch]:
    """The family's panels, and the `strains` that were measured at each horizon."""
    panels: list[Sketch] = []
    if space.instances and winner.phases:
        frame = space.frame(winner.numbers, space.problem.horizon)
        panels = space.instances.picture(winner.phases, frame)
    horizons = sorted(strains)
    curve = Curve("in the search", list(map(float, horizons)), [strains[h] for h in horizons])
    labels = ("Against the bound", "horizon T", "share of the bound")
    return [*panels, Sketch(*labels, [curve], log_x=True, limit=1.0)]
