"""Regret as it builds up within a game."""

import pandas as pd
from matplotlib.axes import Axes

from regretlab.render import curves as shared
from regretlab.render import style
from regretlab.render.view import Drawing, View, span
from regretlab.results.outcome import Row


def draw(view: View, ax: Axes) -> Drawing:
    cells = {label: curve[0] for label, curve in view.curves(view.simulated(), None).items()}
    names = ("round", "regret", "regret_5%", "regret_95%")
    rows = [
        {"series": label} | dict(zip(names, point, strict=True))
        for label, cell in cells.items()
        for point in dict.fromkeys(
            zip(*(cell["trace"][key] for key in ("round", "mean", "low", "high")), strict=True)
        )
    ]
    frame = pd.DataFrame(rows)
    entries = shared.draw_regret(ax, frame, "round")
    for curve in ax.lines:
        curve.set_markevery(0.15)
    if view.spec["bounds"]:
        ends = pd.DataFrame(shared.regret_rows(view, {k: [v] for k, v in cells.items()}, "horizon"))
        entries += shared.draw_bounds(ax, ends, "horizon")[:-1]
        cross: Row = {"color": style.GREY, "marker": "x", "linestyle": "none", "markeredgewidth": 1}
        ax.plot(ends["horizon"], ends["baseline"], **cross)
        entries.append((style.key(**cross), "never learning"))
    ax.set(xscale="log", yscale="log" if frame["regret"].min() > 0 else "symlog")
    ax.set(xlabel="round $t$", ylabel="regret so far")
    style.legend(ax, entries)
    shares = [cell["trace"]["mean"][-1] / cell["columns"]["horizon"] for cell in cells.values()]
    caption = f"By the last round the excess loss averages {span(shares)} a round."
    return Drawing(rows, f"{caption} Lines are means, and bands hold 90% of the replicates.")
