"""Convex bodies with self-concordant barriers psi, whose leaders have closed forms."""

import abc
import copy
import math
from typing import Any, Self

import numpy as np

from regretlab.convex.interface import body
from regretlab.core.types import Array
from regretlab.core.vectors import add, assign, dot, project


class Body(abc.ABC):
    """A body, and the leader `w` that a learner keeps in it. H is psi's Hessian at w.

    A learner gets a copy of its own as `known.body`. Its compiled methods may call `lead`,
    `stretch`, `axis`, `barrier`, `derivatives`, `project` and `outside`.

    Attributes:
        nu: The barrier's parameter.
        diameter: The largest distance between two of its points.
        centre: The barrier's minimiser, where `w` starts.
        inner_radius: The distance from the centre to the nearest point of the boundary.
        outer_radius: The distance from the centre to the furthest.

    Example:
        self.body.lead(self.theta)
        point = self.body.w
    """

    nu: float
    diameter: float
    centre: Array
    inner_radius: float
    outer_radius: float
    w: Array

    @abc.abstractmethod
    def lead(self, theta: Array) -> None:
        """Moves w to the minimiser of theta . w + psi(w)."""

    @abc.abstractmethod
    def stretch(self, s: Array, shrunk: Array, grown: Array) -> None:
        """Writes H^(-1/2) s and H^(1/2) s."""

    @abc.abstractmethod
    def axis(self, i: int, out: Array) -> float:
        """Writes H's i-th eigenvector and returns its eigenvalue."""

    @abc.abstractmethod
    def outside(self, point: Array) -> float:
        """Positive outside the body, and about the distance to it when that is small.

        It is not finite if the point is not.
        """

    @abc.abstractmethod
    def barrier(self, point: Array) -> float:
        """psi(point)."""

    @abc.abstractmethod
    def derivatives(self, point: Array, gradient: Array, hessian: Array) -> None:
        """Writes psi's gradient and Hessian, straight from its definition."""

    @abc.abstractmethod
    def project(self, point: Array, margin: float = 0.0) -> None:
        """Moves the point to the nearest one of the body, in the Euclidean norm.

        A margin, of at most `inner_radius`, first shrinks the body towards its centre by the
        factor 1 - margin / inner_radius. Whatever is within the margin of the result is feasible.
        """

    @abc.abstractmethod
    def extreme(self, direction: Array) -> Array:
        """A point of the body that is furthest in this direction, or in each of several."""

    @abc.abstractmethod
    def room(self, point: Array, direction: Array) -> Array:
        """The largest t that keeps point + t direction in the body, for one pair or several."""

    @abc.abstractmethod
    def reach(self, point: Array) -> float:
        """The largest distance from this point to one of the body."""

    @abc.abstractmethod
    def normal(self, point: Array) -> Array:
        """The outward unit normal at a point of the boundary."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The same as the default, which is slow over floats, and a search makes many copies."""
        twin = memo[id(self)] = object.__new__(type(self))
        for name, value in vars(self).items():
            vars(twin)[name] = value if isinstance(value, float) else copy.deepcopy(value, memo)
        return twin

    def extra_nanoseconds(self, lanes: int) -> float:
        """About how much longer a round takes in this body than in the ball."""
        return 0.0

    def nearest(self, point: Array) -> Array:
        """The point of the body that is nearest to this one."""
        moved = np.array(point, dtype=float)
        self.project(moved)
        return moved

    def pulled_inside(self, point: Array) -> Array:
        """The point, moved towards w if it is outside, until rounding cannot put it there."""
        share = self.room(self.w, point - self.w)[..., None] * (1 - 4 * np.finfo(float).eps)
        return np.where(share >= 1, point, self.w + np.minimum(share, 1) * (point - self.w))


def nearest_points(body: Body, points: Array) -> Array:
    """The body's nearest point to each of these. Only those outside it need projecting."""
    nearest = points.copy()
    for i in np.flatnonzero(body.room(body.w, points - body.w) < 1):
        body.project(nearest[i])
    return nearest


def room_behind(slacks: Array, speeds: Array) -> Array:
    """How long until the first of these slacks is used up. It is infinite if none ever is."""
    never = np.full(np.broadcast_shapes(slacks.shape, speeds.shape), np.inf)
    return np.divide(np.maximum(slacks, 0), speeds, out=never, where=speeds > 1e-300).min(axis=-1)


@body
class Ball(Body):
    """The unit ball, with barrier -ln(1 - |w|^2) and nu = 1.

    With q = sqrt(1 + |theta|^2), w = -theta / (1 + q), and H has eigenvalue q (1 + q) along theta
    and 1 + q across it. Nothing here cancels near the boundary.
    """

    def __init__(self, d: int) -> None:
        self.nu, self.diameter = 1.0, 2.0
        self.centre, self.inner_radius, self.outer_radius = np.zeros(d), 1.0, 1.0
        self.w, self.q = np.zeros(d), 1.0

    def lead(self, theta: Array) -> None:
        self.q = math.sqrt(1 + dot(theta, theta))
        assign(self.w, -1 / (1 + self.q), theta)

    def stretch(self, s: Array, shrunk: Array, grown: Array) -> None:
        root, across = math.sqrt(self.q), math.sqrt(1 + self.q)
        shared = 1 / (root * (1 + root) * across)
        along = dot(self.w, s) * (1 + self.q) * shared
        for i in range(len(s)):
            shrunk[i] = s[i] * (shared * root * (1 + root)) - self.w[i] * along
            grown[i] = s[i] * across + self.w[i] * (along * root * (1 + self.q))

    def axis(self, i: int, out: Array) -> float:
        # Column i of the Householder reflection that takes the first axis to w's direction.
        length = math.sqrt(dot(self.w, self.w))
        lead = self.w[0] + (length if self.w[0] >= 0 else -length)
        entry = lead if i == 0 else 0.0
        for j in range(1, len(out)):
            entry += self.w[j] if j == i else 0.0
        factor = -entry / (length * abs(lead)) if length > 0 else 0.0
        for j in range(len(out)):
            out[j] = 1.0 if j == i else 0.0
        add(out, factor, self.w)
        out[0] += factor * (lead - self.w[0])
        return (1 + self.q) * (self.q if i == 0 else 1.0)

    def outside(self, point: Array) -> float:
        return (dot(point, point) - 1) / 2

    def barrier(self, point: Array) -> float:
        return -math.log(1 - dot(point, point))

    def derivatives(self, point: Array, gradient: Array, hessian: Array) -> None:
        factor = 2 / (1 - dot(point, point))
        assign(gradient, factor, point)
        for i in range(len(point)):
            for j in range(len(point)):
                hessian[i, j] = gradient[i] * gradient[j] + (factor if i == j else 0.0)

    def project(self, point: Array, margin: float = 0.0) -> None:
        project(point, 1 - margin)

    def extreme(self, direction: Array) -> Array:
        length = np.sqrt(np.add.reduce(direction * direction, axis=-1, keepdims=True))
        return direction / np.where(length == 0, 1.0, length)

    def room(self, point: Array, direction: Array) -> Array:
        speed, outward = np.vecdot(direction, direction), np.vecdot(point, direction)
        slack = np.maximum(1 - np.vecdot(point, point), 0)
        distance = np.sqrt(outward**2 + speed * slack) - outward
        return np.divide(distance, speed, out=np.full(np.shape(distance), np.inf), where=speed > 0)

    def reach(self, point: Array) -> float:
        return 1 + math.sqrt(point.dot(point))

    def normal(self, point: Array) -> Array:
        return point


@body
class Box(Body):
    """The cube [-1, 1]^d, with barrier -sum ln(1 - w_i^2) and nu = d."""

    def __init__(self, d: int) -> None:
        self.nu, self.diameter = float(d), 2 * math.sqrt(d)
        self.centre, self.inner_radius, self.outer_radius = np.zeros(d), 1.0, math.sqrt(d)
        self.w, self.curvature = np.zeros(d), np.full(d, 2.0)

    def lead(self, theta: Array) -> None:
        for i in range(len(theta)):
            q = math.sqrt(1 + theta[i] * theta[i])
            self.w[i] = -theta[i] / (1 + q)
            self.curvature[i] = q * (1 + q)

    def stretch(self, s: Array, shrunk: Array, grown: Array) -> None:
        for i in range(len(s)):
            root = math.sqrt(self.curvature[i])
            shrunk[i], grown[i] = s[i] / root, s[i] * root

    def axis(self, i: int, out: Array) -> float:
        for j in range(len(out)):
            out[j] = 1.0 if j == i else 0.0
        return dot(out, self.curvature)

    def outside(self, point: Array) -> float:
        largest = abs(point[0])
        for i in range(1, len(point)):
            largest = np.maximum(largest, abs(point[i]))  # unlike max, it keeps a NaN
        return largest - 1

    def barrier(self, point: Array) -> float:
        total = 0.0
        for i in range(len(point)):
            total -= math.log(1 - point[i] * point[i])
        return total

    def derivatives(self, point: Array, gradient: Array, hessian: Array) -> None:
        for i in range(len(point)):
            factor = 2 / (1 - point[i] * point[i])
            gradient[i] = factor * point[i]
            for j in range(len(point)):
                hessian[i, j] = gradient[i] * gradient[i] + factor if i == j else 0.0

    def project(self, point: Array, margin: float = 0.0) -> None:
        for i in range(len(point)):
            point[i] = np.minimum(np.maximum(point[i], margin - 1), 1 - margin)

    def extreme(self, direction: Array) -> Array:
        return np.sign(direction)

    def room(self, point: Array, direction: Array) -> Array:
        return room_behind(1 - np.sign(direction) * point, np.abs(direction))

    def reach(self, point: Array) -> float:
        return float(np.linalg.norm(1 + np.abs(point)))

    def normal(self, point: Array) -> Array:
        normal, face = np.zeros(len(point)), np.argmax(np.abs(point))
        normal[face] = np.sign(point[face])
        return normal
