"""Compiled code against plain Python: equal, or stopped at the user's line."""

import itertools
import math
import textwrap

import both_ways
import pytest
from both_ways import Failure, assert_same, compiled, load, plain

from regretlab.jit.kernel import kernel
from regretlab.jit.layout import flatten, read, restore
from regretlab.jit.states import table_of

TEMPLATE = """\
import math, random
import numpy as np
import regretlab as rl
{top}
class Mine:
    def __init__(self):
        self.n, self.x, self.w, self.other = 0, 0.0, np.zeros(3), np.ones(3)
{init}
    def update(self, s, value, rng):
        self.n += 1
{update}
"""


def build(folder, update, init="", top=""):
    """The learner, and the number of the line that ends in `# here`."""
    init, update = (textwrap.indent(textwrap.dedent(part), " " * 8) for part in (init, update))
    source = TEMPLATE.format(top=textwrap.dedent(top), init=init, update=update)
    marked = [i for i, line in enumerate(source.splitlines(), 1) if line.endswith("# here")]
    return load(folder / "mine.py", source).Mine(), marked[0] if marked else None


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def compare_expressions(folder, expressions, pairs, top=""):
    """One kernel runs each expression of `a` and `b` on each pair. Errors must agree too."""
    branches = [f"if self.which == {i}: self.x = float({one})" for i, one in enumerate(expressions)]
    update = "\n".join(["a, b = self.a, self.b  # here", *branches])
    learner, first_line = build(folder, update, "self.which, self.a, self.b = 0, 0, 0", top)
    learner.a, learner.b = pairs[0]
    layout, start = flatten(both_ways.Game(learner))
    machine_code, streams = kernel(both_ways.loop, layout, 1), table_of(both_ways.generators(1))
    for (which, expression), (a, b) in itertools.product(enumerate(expressions), pairs):
        learner.which, learner.a, learner.b = which, a, b
        slots = start.copy()
        for name in ("which", "a", "b"):
            slot = layout.fields["learner"].fields[name]
            slots.view(slot.dtype)[slot.offset] = getattr(learner, name)
        case = f"{expression} at {a}, {b}"
        try:
            learner.update(None, 0.0, None)
        except (ArithmeticError, ValueError, TypeError) as expected:
            kind = ValueError if isinstance(expected, TypeError) else type(expected)  # complex
            with pytest.raises(kind) as error:
                machine_code(slots, streams, 1, 1)
                pytest.fail(case)
            assert error.value.lineno == first_line + 1 + which, case
        else:
            machine_code(slots, streams, 1, 1)
            found = read(layout, slots[None])["learner"]["x"][0]
            assert found == pytest.approx(learner.x, rel=1e-13, abs=1e-300, nan_ok=True), case


def test_whole_numbers_never_wrap(tmp_path):
    expressions = [
        *("20 * a**-1", "2**-b", "a**3", "a**5 / 7", "a * a * a * b", "a << b", "a >> b", "a**b"),
        *("a // b", "a % b", "a / b", "(a + 1)**3 - a**3", "1 / cube(a)", "min(a**5, 100)"),
        *("a**5 > 10**30", "math.sqrt(a**4)", "a**6 // 2", "abs(-a**3)", "0.5 * 2**-b + a"),
    ]
    pairs = list(itertools.product([0, 1, -7, 2_097_153, -(10**9) - 7], [0, 3, -2, 30]))
    compare_expressions(tmp_path, expressions, pairs, top="def cube(n): return n**3")


@pytest.mark.slow
def test_powers_of_two_go_past_the_floats(tmp_path):
    expressions = ["1 / 2**b", "min(2**b, a)", "2**b", "2**b * 0.5", "a * 2**-b", "int(2**-b)"]
    expressions += ["divmod(a, b)[1]", "(1 << b) - 1 >= a"]
    compare_expressions(tmp_path, expressions, [(5, b) for b in (0, 1, 62, 63, 64, 1000, 2000)])


def test_floats_raise_where_python_does(tmp_path):
    expressions = [
        *("a / b", "a // b", "a % b", "a**b", "a**2", "a**-3", "math.sqrt(a)", "math.log(a)"),
        *("math.exp(a)", "math.acos(a)", "min(a, b)", "max(a, b)", "max(0.0, a, b)", "int(a)"),
        *("round(a)", "math.floor(a)", "math.pow(a, b)"),
    ]
    values = [0.0, -1.5, 2.5, 0.5, -3.0, 1e200, math.inf, math.nan]
    compare_expressions(tmp_path, expressions, list(itertools.product(values, values)))


@pytest.mark.slow
def test_the_rest_of_math_agrees(tmp_path):
    names = "log1p log2 log10 sin tan asin acosh atanh sinh cosh tanh expm1 erf ceil trunc lgamma"
    expressions = [f"math.{name}(a)" for name in names.split()]
    expressions += ["math.log(a, b)", "math.atan2(a, b)", "math.hypot(a, b)", "divmod(a, b)[0]"]
    expressions += ["min((a, b))", "max([b, a])", "a and b", "a or b", "not a", "abs(a)"]
    values = [0.0, 1.0, -1.0, -1.5, 0.5, 800.0, math.inf, math.nan]
    compare_expressions(tmp_path, expressions, list(itertools.product(values, values)))


SAME = {
    "old names, swaps, shared arrays and kept arguments": (
        """
        self.x += self.last[0] - s[0] + self.twin[1]
        old = self.w
        self.w = self.w - value * s
        self.x += (self.w - old)[2]
        if self.n > 5:
            self.w, self.other = self.other, self.w
        if self.n % 7 == 0:
            self.twin = self.w
        self.twin[0] += 1.0
        self.last = s
        """,
        "self.twin, self.last = self.w, np.zeros(3)",
    ),
    "masks, flags, lists and tuples": (
        """
        self.frozen[self.n % 3] = value > 0
        s[self.frozen] = 0
        self.x += s[-1] + (~self.frozen).sum() + self.flag + self.pair[1] + sum(self.items)
        self.flag = not self.flag
        self.items[self.n % 2] += value
        first, second = self.pair
        self.pair = (second, first + value)
        """,
        """
        self.frozen, self.flag = np.zeros(3, bool), False
        self.items, self.pair = [0.5, 1.0], (1.0, 2.0)
        """,
    ),
}
SAME_SLOW = {
    "an array that a called method rebinds, and rows of another": (
        """
        old = self.w
        step(self, s)
        self.row[0] += (self.w - old)[0]
        self.row = self.table[self.n % 2]
        fresh = s * 2
        self.other = fresh
        fresh[1] = value
        """,
        "self.table, self.row = np.zeros((2, 3)), np.zeros(3)",
        "def step(learner, s): learner.w = learner.w + s",
    ),
    "overlapping operands, and matrices in column order": (
        """
        self.w += s
        self.w[1:] += self.w[:-1] / 4
        self.other += self.other[::-1]
        self.w[1:] -= self.w[:-1]
        self.square = (self.square + np.outer(s, s)).T
        self.square[0, 1] += value
        self.mask = s > 0
        self.x += self.w[~self.mask].sum()
        """,
        "self.square, self.mask = np.eye(3), np.ones(3, bool)",
    ),
    "numbers that pass through lists, None and a call that changes its argument": (
        """
        best = None
        if value > -1:
            best = self.n
        self.x += best**-1 + np.maximum(2**-self.n, 0) + self.pair[0] ** -self.n
        self.x += sum([self.big, self.big]) / 1e19 + np.array([self.n * 2, 1]).sum()
        self.w = np.full(3, self.n**-1) + np.array(self.items)
        self.other = s * 2 + overwrite(s)
        """,
        "self.big, self.pair, self.items = 2**62, (3, 4), [1.0, 2.0, 3.0]",
        "def overwrite(s):\n    s[0] = 5.0\n    return 1.0",
    ),
    "large constants, and class attributes": (
        """
        self.x += self.n / self.big + self.n / 10**20 + self.STEPS[1] + self.half(value)
        self.w -= 2**-self.n * s + self.n**20 * s / 1e30 + self.items * s
        rl.add(self.w, self.n**-1, s)
        self.other[self.n * 2 % 3] = self.n**30
        for i in range(self.n % 2 + 1):
            last = i
        self.x += last + len(s[: self.n * 1]) + np.exp(-(2**-self.n))
        """,
        """
        self.big, self.items = 10**19, [1, 2, 3]
        Mine.STEPS, Mine.half = (0.5, 0.25), staticmethod(lambda x: x / 2)
        """,
    ),
}


@pytest.mark.parametrize("name", [*SAME, *map(slow, SAME_SLOW)])
def test_state_behaves_as_in_python(tmp_path, name):
    learner, _ = build(tmp_path, *(SAME | SAME_SLOW)[name])
    expected = plain(learner, 30)
    for calls in (1, 30):
        found = compiled(learner, 30, calls=calls)
        assert_same(expected, found)
    # A restored game shares its arrays as the real one does, so it goes on in the same way.
    for games in (expected, found):
        both_ways.loop(games, both_ways.generators(2), 2, 5)
    assert_same(expected, found)


@pytest.mark.parametrize(
    "update, init, top, reason",
    [
        ("self.x = np.random.normal()", "", "", "`rng`"),
        ("self.x = random.random()", "", "", "`rng`"),
        ("self.x = normal()", "", "from numpy.random import normal", "`rng`"),
        ("self.x = MINE.random()", "", "MINE = np.random.default_rng(1)", "`rng`"),
        ("self.x = self.own.random()", "self.own = np.random.default_rng(1)", "", "`rng`"),
        ("self.x = self.own.random()", "self.own = random.Random(1)", "", "`rng`"),
        ("global total; total = value", "", "total = 0.0", "keep state in self"),
        ("SEEN[0] = value", "", "SEEN = np.zeros(3)", "keep state in self"),
        ("seen = SEEN; seen += s", "", "SEEN = np.zeros(3)", "keep state in self"),
        ("Mine.count += 1", "Mine.count = 0", "", "keep state in self"),
        ("self.count += 1", "Mine.count = 0", "", "first value in __init__"),
        ("self.w = START", "", "START = np.zeros(3)", ".copy()"),
        ("self.x = self.small[0]", "self.small = np.zeros(3, np.float32)", "", "float32"),
        ("self.small[0] += 1", "self.small = np.zeros(3, np.int8)", "", "int8"),
        ("self.x = np.float32(value) * 0.1", "", "", "float32"),
        ("self.x = len(self.items * 2)", "self.items = [1.0]", "", "make it an array"),
        ("self.pair[0] = value", "self.pair = (1.0, 2.0)", "", "make it an array"),
        ("self.head[0] = value", "self.head = self.w[:2]", "", ".copy()"),
        ("self.n = value", "", "", "write 0.0, not 0"),
        ("self.counts += s", "self.counts = np.zeros(3, int)", "", "write 0.0, not 0"),
        ("self.flag = self.n", "self.flag = False", "", "True or False"),
        ("self.x = ~(value > 0)", "", "", "True and False"),
        ("self.x = (s[0] > 0) + (s[1] > 0)", "", "", "True and False"),
        ("self.w[value > 0] = 1.0", "", "", "bool"),
        ("self.x = round(value, 1)", "", "", "np.round"),
    ],
)
def test_what_would_differ_is_refused_at_its_line(tmp_path, update, init, top, reason):
    learner, line = build(tmp_path, f"if self.n > 10**6:\n    {update}  # here", init, top)
    with pytest.raises(Failure) as error:
        compiled(learner, 1)
    assert error.value.is_refusal and reason in str(error.value)
    assert (error.value.file, error.value.line) == (str(tmp_path / "mine.py"), line)


LATE = [
    ("self.n = 1 // (self.n * 0)", "ZeroDivisionError"),
    ("self.w[self.n] = 1.0", "IndexError"),
    ("self.x = later", "UnboundLocalError"),
    ("rl.add(self.short, 1.0, s)", "IndexError"),
    ("self.n = self.n**7", "more than 64 bits"),
    ("self.n = 2**-self.n", "fraction"),
    ("self.w = self.short", "changes shape"),
    ("self.x = [1.0, 2.0][self.n]", "IndexError"),
    ("self.w[self.mask] = 0.0", "IndexError"),
    ("self.x = self.w[self.counts].sum()", "IndexError"),
    ("self.x = (self.counts**-1).sum()", "ValueError"),
    ("self.x = self.counts[0] ** 40 / 2", "more than 64 bits"),
    ("self.x = (self.counts.sum() + 1) ** -1", "ValueError"),
    ("self.x = rng.normal(0.0, -1.0)", "ValueError"),
    ("assert value > 1", "AssertionError"),
    ("raise ValueError('my own words')", "my own words"),
]


def test_a_late_error_names_its_line(tmp_path):
    branches = [
        f"if self.n == 5000 and self.which == {i}: {one}" for i, (one, _) in enumerate(LATE)
    ]
    update = "\n".join(["if self.n < 0: later = 1.0  # here", *branches])
    init = "self.short, self.mask, self.counts = np.ones(2), np.ones(2, bool), np.array([7])"
    learner, first_line = build(tmp_path, update, init)
    for which, (_, message) in enumerate(LATE):
        learner.which = which
        with pytest.raises(Failure, match=message) as error:
            compiled(learner, 5000)
            pytest.fail(LATE[which][0])
        assert error.value.line == first_line + 1 + which and not error.value.is_refusal


def test_an_error_in_a_helper_names_the_line_that_it_has_now(tmp_path):
    for padding in ("", "\n\n"):
        top = f"{padding}def inverse(n):\n    return 1 / n  # here"
        learner, line = build(tmp_path, "self.x = inverse(3 - self.n)", top=top)
        with pytest.raises(Failure, match="ZeroDivisionError") as error:
            compiled(learner, 5, lanes=1)
        assert error.value.line == line


DRAWS = ["choice(5)", "choice(3, p=self.p)", "gumbel()", "integers(7)", "dirichlet(self.p)[1]"]
MORE_DRAWS = [
    ["choice(s)", "choice(s, 2, p=self.p)", "choice(9, size=4, replace=False)", "choice((1, 5))"],
    ["choice(3, 2, False, self.p)", "choice(20_000, 500, False)", "choice(self.cov)"],
    ["multivariate_normal(s, self.cov)", "multivariate_normal(s, self.cov, size=2)"],
    ["dirichlet(self.p / 20)", "dirichlet([1, 2], 3)", "multinomial(50, self.p)"],
    ["normal(s, 0.1)", "normal(size=3)", "gumbel(1, scale=2.0, size=(2, 2))", "uniform(-1, 1)"],
    ["binomial(self.n, 0.3)", "binomial(1000, 0.7)", "poisson(self.n)", "geometric(0.1)"],
    ["beta(self.p, 2)", "gamma(0.5, 2)", "laplace()", "exponential(2)", "standard_t(3)"],
    ["logistic()", "lognormal()", "chisquare(2)", "f(2, 3)", "pareto(2)", "weibull(2)", "power(2)"],
    ["rayleigh()", "triangular(0, 1, 3)", "negative_binomial(3, 0.4)", "integers(2, 9, size=3)"],
    ["permutation(5)", "standard_normal(3)", "random(2)", "standard_cauchy()"],
]


@pytest.mark.parametrize("draws", [DRAWS, *map(slow, MORE_DRAWS)], ids=lambda draws: draws[0])
def test_rng_gives_numpys_numbers(tmp_path, draws):
    init = """
    self.p, self.sums = np.array([0.2, 0.1, 0.7]), np.zeros(9)
    self.cov = np.array([[2, 0.5, 0], [0.5, 1, -0.3], [0, -0.3, 0.4]])
    """
    top = """
    def mixed(total, drawn):
        for one in np.asarray(drawn).flat:
            total = 0.999 * total + one
        return total
    """
    lines = [f"self.sums[{i}] = mixed(self.sums[{i}], rng.{one})" for i, one in enumerate(draws)]
    learner, _ = build(tmp_path, "\n".join(lines), init, top)
    assert_same(plain(learner, 200), compiled(learner, 200))


def test_restore_undoes_flatten(tmp_path):
    init = """
    self.flag, self.items, self.pair, self.big = True, [1, 2], (0.5, 1.5), 10**30
    self.mask, self.twin, self.name = np.array([True, False]), self.w, "mine"
    """
    template, _ = build(tmp_path, "pass", init)
    changed, _ = build(tmp_path, "pass", init)
    changed.n, changed.flag, changed.items[0], changed.pair = 2**62 + 1, False, 7, (3.0, 4.0)
    changed.w[1], changed.mask[1] = 0.25, True
    restored = restore(template, *flatten(changed))
    assert repr(vars(restored)) == repr(vars(changed))
    assert restored.twin is restored.w and not template.w.any()
