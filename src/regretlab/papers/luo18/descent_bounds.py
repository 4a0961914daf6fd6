"""The bounds of the descent learners that the lecture names, in any body and at either step."""

from regretlab import convex
from regretlab.convex.assumptions import bounded_noise, convex_loss, exact_feedback, oblivious
from regretlab.convex.setting import ConvexSetting
from regretlab.core.evidence import ROUNDING, Assumption
from regretlab.core.text import short
from regretlab.papers.assumptions import has_decaying_step
from regretlab.papers.luo18.descent import bias_factor, harmonic
from regretlab.papers.luo18.learners import value_size

_BIAS = r" + \left(1 + \frac{r_{\mathrm{out}}}{r_{\mathrm{in}}}\right) L\delta T"

_SYMBOLS = {
    r"\eta_t": "the step in round $t$",
    r"r_{\mathrm{out}}": "the largest distance from the body's centre to its boundary",
}
_BANDIT_SYMBOLS = _SYMBOLS | {r"r_{\mathrm{in}}": "the smallest such distance"}


def _statement(left: str, squared_length: str, bias: str = "") -> str:
    return (
        rf"{left} \le C + \frac{{{squared_length}}}{{2}}\sum_t \eta_t{bias},"
        r" \quad C = \frac{r_{\mathrm{out}}^2}{2\eta} \text{ if } \eta_t = \eta,"
        r" \quad C = 0 \text{ if } \eta_t = \frac{\eta}{t}"
    )


def curved_enough(s: ConvexSetting) -> Assumption:
    met = not has_decaying_step(s) or s.eta * s.sigma >= 1 - ROUNDING
    numbers = f"eta = {short(s.eta)}, sigma = {short(s.sigma)}"
    return Assumption("the step is fixed, or eta >= 1/sigma", met, numbers)


def _descent_cost(s: ConvexSetting, gradient_length: float) -> float:
    if has_decaying_step(s):
        return s.eta * gradient_length**2 * harmonic(s.T) / 2
    return s.body.outer_radius**2 / (2 * s.eta) + s.eta * gradient_length**2 * s.T / 2


def _bias(s: ConvexSetting) -> float:
    return bias_factor(s.body) * s.L * s.delta * s.T


@convex.bound(
    title="Gradient-descent bound",
    kind="path",
    source="Zinkevich (2003); Hazan, Agarwal and Kale",
    status="cited",
    statement=_statement("R_T", "L^2"),
    symbols=_SYMBOLS,
    assumes=(convex_loss, exact_feedback, curved_enough),
    learners=("gradient-descent",),
)
def gradient_descent(s: ConvexSetting) -> float:
    """With the gradient, the regret on every path is of order sqrt(T), or ln T if sigma > 0."""
    return _descent_cost(s, s.L)


@convex.bound(
    title="Noisy gradient-descent bound",
    status="proved here",
    statement=_statement(r"\mathbb{E} R_T", "G^2"),
    symbols=_SYMBOLS,
    assumes=(convex_loss, bounded_noise, curved_enough, oblivious),
    learners=("gradient-descent",),
)
def noisy_gradient_descent(s: ConvexSetting) -> float:
    """With noisy gradients of length at most G, the bound for descent holds in expectation."""
    return _descent_cost(s, s.G)


@convex.bound(
    title="One-point bound",
    source="Flaxman, Kalai and McMahan (2005)",
    status="made explicit here",
    statement=_statement(r"\mathbb{E} R_T", r"(dB/\delta)^2", _BIAS),
    symbols=_BANDIT_SYMBOLS | {"B": "the largest size of the feedback, or 1 if that is larger"},
    assumes=(convex_loss, bounded_noise, curved_enough, oblivious),
    learners=("one-point",),
)
def one_point(s: ConvexSetting) -> float:
    """One value a round, of size at most B >= 1, gives T^(3/4), or about T^(2/3) if sigma > 0."""
    return _descent_cost(s, s.d * value_size(s.B) / s.delta) + _bias(s)


@convex.bound(
    title="Two-point bound",
    source="Agarwal, Dekel and Xiao (2010)",
    status="made explicit here",
    statement=_statement(r"\mathbb{E} R_T", r"d^2 (L + \epsilon/\delta)^2", _BIAS),
    symbols=_BANDIT_SYMBOLS | {r"\epsilon": "the size of the noise"},
    assumes=(convex_loss, bounded_noise, curved_enough, oblivious),
    learners=("two-point",),
)
def two_point(s: ConvexSetting) -> float:
    """Two values a round bring back the gradient's orders, unless noise of size epsilon enters."""
    return _descent_cost(s, s.d * (s.L + min(s.noise_size, s.B) / s.delta)) + _bias(s)
