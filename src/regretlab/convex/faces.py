"""Projects many points onto a simplex or a polytope, a whole face at a time."""

import numpy as np

from regretlab.convex.bodies import nearest_points
from regretlab.convex.polytope import Faceted
from regretlab.core.types import Array

_ON_A_FACET, _ROUNDING = 1e-9, 1e-14
_WORTH_A_PASS, _MOST_POOR_PASSES = 1 / 200, 8
"""A pass costs about as much as projecting this share of its points one by one."""


def nearest_by_faces(body: Faceted, points: Array) -> Array:
    """As `nearest_points`, but far quicker if many of them have their answer on the same face."""
    nearest, poor_passes = points.copy(), 0
    left = np.flatnonzero(body.room(body.w, points - body.w) < 1)
    while len(left) > 4 and poor_passes < _MOST_POOR_PASSES:
        sample, left = left[len(left) // 2], np.delete(left, len(left) // 2)
        body.project(nearest[sample])
        moved, is_nearest = _onto_face(body, nearest[sample], points[left])
        poor_passes += bool(is_nearest.sum() <= _WORTH_A_PASS * len(left))
        nearest[left[is_nearest]], left = moved[is_nearest], left[~is_nearest]
    nearest[left] = nearest_points(body, points[left])
    return nearest


def _onto_face(body: Faceted, on_it: Array, points: Array) -> tuple[Array, Array]:
    """The points moved into the plane of a face, and which meet the conditions for an optimum."""
    is_tight = body.offsets - body.normals @ on_it < _ON_A_FACET * body.outer_radius
    normals = body.normals[is_tight]
    inverse, moved, pushes = np.linalg.pinv(normals @ normals.T), points, np.zeros(1)
    for _ in range(2):  # the second step takes out what rounding left of the first
        step = (moved @ normals.T - body.offsets[is_tight]) @ inverse
        moved, pushes = moved - step @ normals, pushes + step
    slacks, rounding = body.offsets - moved @ body.normals.T, _ROUNDING * body.outer_radius
    is_on_face = (slacks >= -rounding).all(axis=1) & (slacks[:, is_tight] <= rounding).all(axis=1)
    return moved, is_on_face & (pushes >= 0).all(axis=1)
