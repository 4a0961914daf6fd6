"""Users' own parts: that they work, and that their mistakes point at their own lines."""

import math
import textwrap

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex, sphere
from regretlab.core.fingerprint import fingerprint

SPHERE = {"learner": "explore-exploit", "loss": "linear", "dimension": 3, "horizon": 1e5}
CONVEX = {"learner": "barrier-ftrl", "loss": "linear", "dimension": 2, "horizon": 1e4}
HEADER = "import math\nimport numpy as np\nfrom regretlab import convex, sphere\n"
LEARNER = """
@convex.learner
class Mine(convex.SeesOneValue):
    def __init__(self, known):
        self.w = np.zeros(known.d)
        self.count = 0
    def play(self, s, point):
        point[:] = self.w + 0.1 * s
    def update(self, s, value):
        self.count += 1
        {}
"""


def simulate(tmp_path, source, cell, **changes):
    (tmp_path / "mine.py").write_text(HEADER + textwrap.dedent(source).lstrip("\n"))
    return rl.simulate(plugins=[tmp_path / "mine.py"], **cell | {"replicates": 2} | changes)


@pytest.mark.parametrize(
    "line, message",
    [
        ("self.w[len(s)] = value", "line 13: IndexError"),
        ("self.w[0] = value / 0", "line 13: FloatingPointError"),
        ("self.w[0] = undefined", "line 13: NameError"),
        ("self.w[0] += 0.1", "plays outside the domain"),
        ("self.w[0] = math.nan", "not finite"),
        ("if self.count > 10**9: self.w[0] = undefined", "line 13: NameError"),
        ("self.w[0] = np.random.random() / 2", "line 13: take random"),
        ("self.w[self.count // 2000] = 0.0", "line 13: IndexError"),
        ("self.w[0] = 0.1 // (9001 - self.count) / 2", "by zero (in round 9,001)"),
    ],
)
def test_a_learners_mistake_is_named_in_a_few_lines(tmp_path, line, message):
    with pytest.raises(rl.InputError) as error:
        simulate(tmp_path, LEARNER.format(line), CONVEX, learner="mine")
    assert message in str(error.value) and "mine.py" in str(error.value)
    assert str(error.value).count("\n") <= 1


@pytest.mark.parametrize(
    "decorator, formula, message",
    [
        ("sphere.loss", "x * x", "increases"),
        ("sphere.loss(lipschitz=2)", "-x**3", "declares lipschitz=2, but its L is at least 3"),
        ("sphere.loss(bound=1)", "-2 * x", "declares bound=1, but its B is at least 2"),
        ("sphere.loss", "-math.log(x)", "line 6: ValueError"),
        ("sphere.loss", "[-x, -x]", "must return one number"),
        ("sphere.loss(lipshitz=1)", "-x", "did you mean 'lipschitz'"),
        ("sphere.loss", "-x +", "line 6: SyntaxError"),
        ("sphere.loss('ramp')", "-x", "already is a loss named ramp"),
        ("convex.loss", "-x[0] ** 2", "not convex"),
        ("convex.loss(bound=1)", "2 * x[0]", "declares bound=1, but its B is at least 1.99"),
        ("convex.loss(lipschitz=1.5)", "x[0] ** 2", "its L is at least 1.99"),
        ("convex.loss(smoothness=50)", "abs(x[0] - 0.1) / 2", "declares smoothness=50"),
        ("convex.loss", "x[2]", "line 6: IndexError"),
    ],
)
def test_a_loss_is_held_to_its_assumptions(tmp_path, decorator, formula, message):
    source = f"@{decorator}\ndef mine(x):\n    return {formula}\n"
    with pytest.raises(rl.InputError) as error:
        simulate(tmp_path, source, SPHERE if "sphere" in decorator else CONVEX, loss="mine")
    assert message in str(error.value) and "mine.py" in str(error.value)


@pytest.mark.parametrize(
    "formula, message",
    [
        ("s.gama", "line 6: AttributeError.*did you mean 'gamma'"),
        ("s.b", "line 6: AttributeError.*did you mean 'B'"),
        ("maths.sqrt(s.T)", "line 6: NameError.*did you mean 'math'"),
        ("None", "must return a number"),
    ],
)
def test_a_claims_mistake_is_found_before_the_long_run(tmp_path, formula, message):
    source = f"@sphere.bound\ndef mine(s):\n    return {formula}\n"
    with pytest.raises(rl.InputError, match=message):
        simulate(tmp_path, source, SPHERE, claims=["mine"], horizon=1e15)


def test_a_play_that_is_not_written_is_caught(tmp_path):
    source = LEARNER.format("pass").replace("point[:] =", "point =")
    with pytest.raises(rl.InputError, match="written into the given array"):
        simulate(tmp_path, source, CONVEX, learner="mine")


def test_an_environment_must_repeat_itself():
    @sphere.targets
    def noisy(horizon):
        return [horizon], np.random.default_rng().random((1, 2))

    with pytest.raises(rl.InputError, match="another schedule at each call"):
        rl.drift(noisy, 10)


def test_a_losss_options_keep_their_types_and_a_given_start_is_kept():
    @sphere.loss
    def mine(z, cap=None, times=2, shape="clip"):
        total = 0.0
        for _ in range(times):
            total -= np.clip(z, -1, 0.2 if cap is None else cap) if shape == "clip" else z
        return total

    @sphere.learner
    class Still(sphere.Learner):
        def __init__(self, known):
            self.eta, self.x = 0.0, np.array([0.1, 0, 0])

        def update(self, v, c):
            pass

    results = rl.simulate(**SPHERE | {"learner": Still, "loss": mine})
    assert results.regret.regret.to_numpy() == pytest.approx(2 * (0.2 - 0.1) * 1e5)


def test_a_bound_need_not_exist_at_every_horizon():
    @sphere.bound
    def mine(s):
        return 1e-9 * np.log(s.T**3) + s.T / math.log(s.T) / 2

    assert rl.check(mine, **SPHERE | {"horizon": 1e7}).verdict[0] == "holds"


@pytest.mark.parametrize(
    "source",
    [
        "g = np.vectorize(lambda x: 7 * x)",
        "g = types.SimpleNamespace(c=7, rate=lambda x: x)",
        "g = functools.cache(lambda x: 7 * x)",
        "g = np.poly1d([7, 1])",
        "g = collections.deque([lambda: 7])",
        "@dataclasses.dataclass(slots=True)\nclass g:\n    c: int = 7",
        "@dataclasses.dataclass\nclass g: c: int = dataclasses.field(default_factory=lambda: 7)",
        "class g:\n    def __mul__(self, x): return 7 * x",
        "def g(): pass\ng.c = 7",
    ],
)
def test_a_fingerprint_sees_into_any_object(source):
    def digest(text):
        scope = {"__name__": "__main__"}
        exec("import collections, dataclasses, functools, types, numpy as np", scope)
        exec(f"{text}\nf = lambda: g", scope)
        return fingerprint(scope["f"])

    assert digest(source) == digest(source) != digest(source.replace("7", "8"))


def test_constants_are_computed_for_a_loss_that_declares_none():
    @sphere.loss
    def cubic(z, steepness=2):
        return -steepness * z**3

    @sphere.loss
    def step(z):
        return -1.0 if z > 0.1 else 1.0

    s = rl.setting(**SPHERE | {"loss": {"name": cubic, "steepness": 0.5}})
    assert (s.gamma, s.L, s.B) == pytest.approx((0.1, 1.5, 0.5), rel=1e-6)
    assert rl.check("theorem-1", **SPHERE | {"loss": step}).verdict[0] == "not-applicable"


def test_a_learner_in_array_style_equals_the_built_in():
    @sphere.learner("explore-exploit")  # the same name and options give the same random numbers
    class Copy(sphere.Learner):
        def __init__(self, known, alpha=1 / 3):
            self.eta, self.w = known.T**-alpha, np.zeros(known.d)

        def update(self, v, c):
            self.w -= c * v
            self.x = self.w / np.linalg.norm(self.w)

    mine, built_in = (rl.simulate(**SPHERE | {"learner": one}) for one in (Copy, "explore-exploit"))
    assert mine.regret.regret.to_numpy() == pytest.approx(built_in.regret.regret.to_numpy())


@pytest.mark.parametrize(
    "state, update, message",
    [
        ("pass", "self.w -= c * v", None),
        ("self.m = np.zeros(known.d)", "self.w -= c * v", "whole state in one vector"),
        ("pass", "self.w -= c * np.sign(v)", "depends on the axes"),
        ("pass", "self.w -= c * v * len(v)", "or on len"),
    ],
)
def test_a_declared_symmetry_is_checked(tmp_path, state, update, message):
    source = f"""
    @sphere.learner(symmetric=True)
    class Mine(sphere.Learner):
        def __init__(self, known):
            self.eta, self.w = 0.01, np.zeros(known.d)
            {state}
        def update(self, v, c):
            {update}
            self.x = self.w / np.sqrt((self.w**2).sum())
    """
    if message is None:
        results = simulate(tmp_path, source, SPHERE, learner="mine", dimension=10**5, horizon=100)
        assert results.cells.mean_regret[0] == pytest.approx(100, rel=0.02)
    else:
        with pytest.raises(rl.InputError, match=message):
            simulate(tmp_path, source, SPHERE, learner="mine", dimension=9)


def test_environments_and_claims_of_both_families():
    @sphere.targets
    def there_and_back(horizon):
        return rl.split(horizon, [0.5, 0.25, 0.25]), [[1], [0, 1]]

    assert pytest.approx(1000 * (1 - 0.75**2 - 0.25**2)) == rl.drift(there_and_back, 1000).V

    @convex.loss(lipschitz=1, smoothness=0)
    def tilt(w, angle=0.0):
        return np.cos(angle) * w[0] + np.sin(angle) * w[1]

    @convex.schedule
    def turning(horizon):
        return rl.split(horizon, repeat=2), [rl.choose(tilt), rl.choose(tilt, angle=np.pi / 2)]

    @convex.check(kind="expectation")
    def beats_the_centre(s, runs):
        return rl.evidence.in_expectation(runs["regret"], s.baseline)

    results = rl.simulate(**CONVEX | {"loss": turning, "horizon": 1e5}, claims=[beats_the_centre])
    assert results.cells.baseline[0] == pytest.approx(1e5 / 2**0.5)
    assert results.passed


def test_redefining_a_global_as_in_a_notebook_recompiles():
    scope = {"__name__": "__main__", "sphere": sphere, "factor": 1.0}
    exec("def helper(z): return -factor * z\n@sphere.loss\ndef mine(z): return helper(z)", scope)
    once = rl.simulate(**SPHERE | {"loss": scope["mine"]})
    scope["factor"] = 2.0
    twice = rl.simulate(**SPHERE | {"loss": scope["mine"]})
    assert twice.regret.regret.to_numpy() == pytest.approx(2 * once.regret.regret.to_numpy())
    assert twice.cells.gamma[0] == pytest.approx(2 / 3)


def test_a_fingerprint_follows_code_and_ignores_its_looks():
    def digest(source):
        scope = {"__name__": "__main__"}
        exec(source, scope)
        return fingerprint(scope["f"])

    source = "K = [2]\ndef g(x, p=1):\n    'Doc.'\n    return g(x) * K[0]\n"
    source += "def f(x): return g(x) + 1\nunused = 1"
    for old, new in (
        ("K = [2]", "# note\n\nK = [2]"),
        ("Doc.", "Other."),
        ("unused = 1", "unused = 2"),
    ):
        assert digest(source.replace(old, new)) == digest(source)
    for old, new in (("[2]", "[3]"), ("p=1", "p=2"), ("* K", "/ K"), ("+ 1", "+ 1.0")):
        assert digest(source.replace(old, new)) != digest(source)


@convex.learner
class Swapping(convex.SeesOneValue):
    def __init__(self, known):
        self.w, self.other, self.n = np.zeros(known.d), np.zeros(known.d), 2_090_000

    def play(self, s, point):
        point[:] = self.w + 0.1 * s

    def update(self, s, value):
        self.n += 1
        old = self.w
        self.w = self.w - value * s * self.n**3 * self.n**-3 / 100
        self.other += self.w - old
        if self.n > 2_091_000:
            self.w, self.other = self.other, self.w
        rl.project(self.w, 0.9)


def test_a_whole_game_with_rebinding_and_large_powers_is_pythons():
    s = rl.setting(**CONVEX | {"learner": Swapping})
    fast, plain = (s.scored(s.play(range(1), compiled=way))["regret"] for way in (True, False))
    assert fast == pytest.approx(plain, rel=1e-9)


def test_a_float_attribute_may_be_given_a_whole_number(tmp_path):
    source = LEARNER.format("self.eta = min({}, 20 / self.count); self.w[0] = self.eta / 2")
    source = source.replace("self.count = 0", "self.count, self.eta = 0, 1.0")
    whole, real = (
        simulate(tmp_path, source.format(one), CONVEX, learner="mine") for one in ("1", "1.0")
    )
    assert list(whole.regret.regret) == list(real.regret.regret)
