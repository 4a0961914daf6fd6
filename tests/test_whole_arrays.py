"""What makes whole-array code quick must leave it meaning what it does in Python."""

import itertools

import both_ways
import numpy as np
import pytest
from both_ways import Failure, assert_same, compiled, plain
from test_jit import build, slow

from regretlab.jit import linalg
from regretlab.jit.homes import with_arrays_at_home
from regretlab.jit.kernel import kernel
from regretlab.jit.layout import flatten
from regretlab.jit.states import table_of

HELPERS = """
def shrunk(w):
    length = np.linalg.norm(w)
    return w / length if length > 1 else w

def same(w):
    return w

def step(learner, s):
    learner.w = learner.w + s
    return 1.0
"""
AT_HOME = [
    "self.w = self.w - value * s",
    "self.w = shrunk(self.w + s)",
    "new = self.w + s\nself.x += new @ new\nself.w = new\nself.w *= 0.5",
    "self.w = np.clip(self.w + s, -1, 1)\nself.other = self.w.copy()",
    "self.w, self.other = self.other * 1, self.w + s",
]
FOLLOWED = [
    "old = self.w\nself.w = self.w + s\nself.x += old[0]",
    "part = self.w[1:]\nself.w = self.w + s\nself.x += part[0]",
    "new = self.w + s\nself.w = new\nnew[0] = 0.0",
    "self.w = self.w + s\nself.other = self.w",
    "self.w = self.other = self.w + s",
    "self.w = s",
    "self.w = same(self.other)",
    "old = same(self.w)\nself.w = self.w + s\nself.x += old[0]",
    "old = np.asarray(self.w)\nself.w = self.w + s\nself.x += old[0]",
    "old = self.w.T\nself.w = self.w + s\nself.x += old[0]",
    "kept = [self.w]\nself.w = self.w + s\nself.x += kept[0][0]",
    "kept = [s]\nkept[0] = self.w\nself.w = self.w + s\nself.x += kept[0][0]",
    "self.x += (self.w * step(self, s))[0]",
    "self.w = np.add(self.w, s, self.other)",
    "for one in self.w:\n    self.w = self.w + one",
    "old = self.w\nf = lambda: old[0]\nself.w = self.w + s\nself.x += f()",
]


def is_at_home(learner):
    return with_arrays_at_home(flatten(learner)[0]).fields["w"].at_home


@pytest.mark.parametrize("update", AT_HOME + FOLLOWED)
def test_an_array_stays_in_its_slots_only_if_nothing_could_tell(tmp_path, update):
    top = HELPERS if "step(" in update else HELPERS.partition("def step")[0]
    assert is_at_home(build(tmp_path, update, top=top)[0]) == (update in AT_HOME)


def test_an_array_that_starts_out_shared_does_not_stay(tmp_path):
    assert not is_at_home(build(tmp_path, AT_HOME[0], "self.twin = self.w")[0])


def test_arrays_that_stay_have_pythons_values(tmp_path):
    learner, _ = build(tmp_path, "\n".join(AT_HOME[:4]), top=HELPERS)
    assert is_at_home(learner)
    assert_same(plain(learner, 30, lanes=9), compiled(learner, 30, lanes=9, calls=2))


def test_a_step_in_whole_arrays_allocates_nothing(tmp_path):
    update = """
    self.w = self.w - value * s
    self.w *= 1 / max(1.0, np.linalg.norm(self.w))
    self.other[:] = self.w + 0.1 * s
    """
    layout, start = flatten(both_ways.Game(build(tmp_path, update)[0]))
    machine_code = kernel(both_ways.loop, layout, 1, keep=False)
    streams = table_of(both_ways.generators(1))
    machine_code(start, streams, 1, 1)
    [code] = machine_code.inspect_llvm().values()
    assert "@malloc(" not in code and "@NRT_MemInfo_alloc" not in code


def matrices():
    rng = np.random.default_rng(5)
    for n in (1, 2, 3, 5, 9):
        for _ in range(12):
            yield rng.standard_normal((n, n)) * 10.0 ** rng.integers(-20, 20)


def test_eigenvectors_are_numpys_with_their_signs():
    agreements = []
    for matrix in matrices():
        (values, axes), (true_values, true_axes) = linalg._eigh(matrix), np.linalg.eigh(matrix)
        np.testing.assert_allclose(values, true_values, atol=1e-13 * np.abs(matrix).max())
        np.testing.assert_allclose(np.abs(axes), np.abs(true_axes), atol=1e-9)
        agreements.append(np.allclose(axes, true_axes))
    assert np.mean(agreements) > 0.95  # rounding can add a sweep, which may turn a vector round


@pytest.mark.parametrize(
    "matrix",
    [
        np.eye(3),
        np.diag([3.0, -1.0, 0.0, 3.0]),
        np.ones((4, 4)),
        2 * np.eye(5) + np.outer(np.arange(5.0), np.arange(5.0)),
        np.eye(4, k=1) + np.eye(4, k=-1),
        np.array([[1, 1e-30, 0], [1e-30, 1e-40, 1e-45], [0, 1e-45, 0]]),
        np.array([[1, 1e-160, 1e-160], [1e-160, 2, 1], [1e-160, 1, 3]]),
        np.array(
            [
                [0, 1e-161, 1e-153, 0],
                [1e-161, 2, 1e-161, 2],
                [1e-153, 1e-161, 1e-161, 1e-161],
                [0, 2, 1e-161, 1e-161],
            ]
        ),
    ],
)
def test_tied_and_lopsided_matrices_are_decomposed(matrix):
    values, axes = linalg._eigh(matrix)
    np.testing.assert_allclose(axes * values @ axes.T, matrix, atol=1e-13)
    np.testing.assert_allclose(axes.T @ axes, np.eye(len(matrix)), atol=1e-14)
    assert (np.diff(values) >= 0).all()


def test_exactly_tied_axes_come_in_numpys_order():
    for diagonal in itertools.product([2.0, 1.0, -1.0], repeat=4):
        matrix = np.diag(diagonal)
        np.testing.assert_array_equal(linalg._eigh(matrix)[1], np.linalg.eigh(matrix)[1])


@pytest.mark.parametrize("scale", [0.0, 1e-310, 1e-200, 1e-49, 1e49, 1e200, 1e307])
@pytest.mark.parametrize("n", [2, 3, 7])
def test_a_matrix_of_any_scale_is_decomposed_as_by_numpy(n, scale):
    matrix = scale * np.sin(np.arange(1.0, n * n + 1) ** 2).reshape(n, n)
    (values, axes), (true_values, true_axes) = linalg._eigh(matrix), np.linalg.eigh(matrix)
    np.testing.assert_allclose(values, true_values, atol=1e-12 * scale)
    np.testing.assert_allclose(np.abs(axes), np.abs(true_axes), atol=1e-9)


@pytest.mark.parametrize("n", [2, 5, 8])
def test_an_ill_conditioned_matrix_leaves_residuals_as_small_as_numpys(n):
    turn = np.linalg.qr(np.random.default_rng(n).standard_normal((n, n)))[0]
    matrix = turn * np.geomspace(1e-14, 1, n) @ turn.T
    values, axes = linalg._eigh(matrix)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix), atol=2e-15)
    np.testing.assert_allclose(axes * values @ axes.T, matrix, atol=4e-15)
    solution = linalg._solve(matrix, np.ones(n))
    assert np.abs(matrix @ solution - 1).max() < 1e-15 * np.abs(solution).max()


@pytest.mark.parametrize("entry", [np.nan, np.inf])
def test_only_the_lower_triangle_must_be_finite(entry):
    matrix = np.diag([3.0, 1.0, 2.0])
    matrix[0, 2] = entry
    assert linalg._eigh(matrix)[0].tolist() == [1, 2, 3]
    with pytest.raises(np.linalg.LinAlgError):
        linalg._eigh(matrix.T)


def test_a_system_is_solved_with_pivots():
    for matrix in [*matrices(), np.array([[1e-20, 1.0], [1.0, 1.0]]), np.eye(3)[::-1]]:
        vector = np.arange(1.0, len(matrix) + 1)
        expected = np.linalg.solve(matrix, vector)
        np.testing.assert_allclose(linalg._solve(matrix, vector), expected, rtol=1e-9)
    with pytest.raises(np.linalg.LinAlgError):
        linalg._solve(np.ones((2, 2)), np.ones(2))


@pytest.mark.parametrize("n", [slow(2), slow(3), slow(9), slow(40)])
def test_compiled_linear_algebra_is_numpys(tmp_path, n):
    update = f"""
    v = rng.standard_normal({n})
    self.G = self.G + np.outer(v, v)
    values, axes = np.linalg.eigh(self.G)
    self.root[:] = (axes * np.sqrt(values)) @ axes.T
    self.x += np.linalg.norm(np.linalg.solve(self.root, v)) + np.dot(v @ self.root, self.G @ v)
    self.w[:] = self.w[::-1] + s
    self.w[:] = self.w[::-1]
    if self.n == 7:
        self.x = np.linalg.solve(self.G * 0, v)[0]  # here
    """
    learner, line = build(tmp_path, update, f"self.G, self.root = np.eye({n}), np.eye({n})")
    assert_same(plain(learner, 6), compiled(learner, 6))
    with pytest.raises(Failure, match="LinAlgError") as error:
        compiled(learner, 7)
    assert error.value.line == line
