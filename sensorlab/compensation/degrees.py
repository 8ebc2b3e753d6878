"""Choose the degrees of a polynomial surface by leaving temperatures out."""

import itertools

import numpy as np
from numpy.polynomial.polynomial import polyvander2d
from numpy.typing import ArrayLike

from sensorlab.scaling import Scale
from sensorlab.soaks import clusters, find_soaks, inner_folds

#: The highest degrees tried, in the output and in the temperature reading.
MAX_DEGREES = (5, 4)
#: With more interior soaks than this, several that lie far apart are left out together.
MAX_FOLDS = 20


def choose_degrees(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> tuple[int, int]:
    """The degrees in output and temperature that best predict soaks they were not fitted to.

    The coldest and the hottest soak are never left out: predicting them would be a test of
    extrapolation, which favours degrees that are too low. With three soaks or fewer there is
    none to spare. The surface then passes through all of them, and the output's degree is
    chosen by leaving out points. Three pressures or fewer fix that degree in the same way.

    Parameters
    ----------
    X : array of shape (n, 2)
        The output and the temperature reading, scaled or not.
    y : array of shape (n,)
    groups : array of shape (n,), optional
        The soak of each point. By default, ``find_soaks`` of the readings.

    Examples
    --------
    >>> u, tau = np.mgrid[-1:1:9j, -1:1:6j].reshape(2, -1)
    >>> choose_degrees(np.column_stack([u, tau]), u + 0.1 * u**2 * tau)
    (2, 1)
    """
    (u, tau), y = Scale.of(X)(X).T, Scale.of(y)(y)
    soak = find_soaks(tau) if groups is None else _in_order(groups, tau)
    soaks, levels = soak.max() + 1, find_soaks(y).max() + 1
    if soaks > 3:
        folds = inner_folds(soak, MAX_FOLDS)
        in_tau = range(min(soaks - 2, MAX_DEGREES[1]) + 1)
    else:
        fold = np.lexsort([y, soak]).argsort() % 11
        folds = [np.flatnonzero(fold == i) for i in np.unique(fold)]
        in_tau = range(soaks - 1, soaks)
    in_u = range(1 if levels > 3 else levels - 1, min(levels - 1, MAX_DEGREES[0]) + 1)

    pairs = sorted(itertools.product(in_u, in_tau), key=lambda d: (d[0] + 1) * (d[1] + 1))
    scores = np.array([_held_out_mse(polyvander2d(u, tau, d), y, folds) for d in pairs])
    level = scores <= 1.001 * scores.min() + 1e-20  # true of all, if none has a score
    return pairs[level.argmax()]  # the one with the fewest terms


def _in_order(groups: ArrayLike, tau: np.ndarray) -> np.ndarray:
    """Number the groups by their mean reading. Two visits to one temperature share a number."""
    index = np.unique(groups, return_inverse=True)[1]
    centres = np.bincount(index, tau) / np.bincount(index)
    if len(centres) > 2 * MAX_FOLDS:  # a ramp: it has no gaps to go by
        return find_soaks(tau)
    return clusters(centres, 0.02)[index]  # 1 % of the range


def _held_out_mse(Phi: np.ndarray, y: np.ndarray, folds: list[np.ndarray]) -> float:
    """The score of one surface; infinite if the points left in some fold cannot determine it."""
    Q, singular, _ = np.linalg.svd(Phi, full_matrices=False)
    if len(y) <= Phi.shape[1] or singular[-1] < 1e-9 * singular[0]:
        return np.inf
    errors, whole = [], Q.T @ y
    for g in folds:  # Q has orthonormal columns, so a refit only subtracts the fold's share
        normal = np.eye(Q.shape[1]) - Q[g].T @ Q[g]
        if np.linalg.eigvalsh(normal)[0] < 1e-9:
            return np.inf
        errors.append(y[g] - Q[g] @ np.linalg.solve(normal, whole - Q[g].T @ y[g]))
    return float(np.mean(np.concatenate(errors) ** 2))
