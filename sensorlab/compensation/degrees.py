"""Choose the degrees of a polynomial surface that the soaks and the stops can support."""

import itertools

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from sensorlab.scaling import Scale
from sensorlab.soaks import clusters, find_soaks, find_stops, inner_folds

#: The highest degrees tried, in the output and in the temperature reading.
MAX_DEGREES = (5, 4)
#: With more interior soaks than this, several that lie far apart are left out together.
MAX_FOLDS = 20


def choose_degrees(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> tuple[int, int]:
    """The degrees in output and temperature that best predict soaks they were not fitted to.

    The coldest and the hottest soak are never left out: predicting them would be a test of
    extrapolation, which favours degrees that are too low. With three soaks or fewer there is
    none to spare, and points are left out instead.

    Every soak has the same stops, so leaving one out says nothing about the loads between them.
    A surface is therefore also charged for how far it swings between neighbouring stops, and with
    few soaks between those. Each degree is at least 1 and less than the number of stops or soaks.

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
    soaks, stops = soak.max() + 1, find_stops(y).max() + 1
    if soaks > 3:
        folds, most = inner_folds(soak, MAX_FOLDS), soaks - 2
    else:
        fold = np.lexsort([y, soak]).argsort() % 11
        folds, most = [np.flatnonzero(fold == i) for i in np.unique(fold)], soaks - 1
    in_u = range(1, min(stops - 1, MAX_DEGREES[0]) + 1)
    in_tau = range(min(1, most), min(most, MAX_DEGREES[1]) + 1)
    lines = _lines(u, tau, y, soak)

    def score(degrees: tuple[int, int]) -> float:
        Phi = polyvander2d(u, tau, degrees)
        table = np.linalg.lstsq(Phi, y)[0].reshape(degrees[0] + 1, -1)
        none_to_spare = stops <= 3 and np.linalg.matrix_rank(Phi) == len(y) == Phi.shape[1]
        held_out = 0 if none_to_spare else _held_out_mse(Phi, y, folds)
        return held_out + sum(_swing(table, *line) for line in lines)

    pairs = sorted(itertools.product(in_u, in_tau), key=lambda d: (d[0] + 1) * (d[1] + 1))
    scores = np.array([score(degrees) for degrees in pairs])
    level = scores <= 1.001 * scores.min() + 1e-20  # true of all, if none has a score
    return pairs[level.argmax()]  # the one with the fewest terms


def _lines(u: np.ndarray, tau: np.ndarray, y: np.ndarray, soak: np.ndarray) -> list[tuple]:
    """Rows of measured (u, τ) along which to look for a swing, each with the axis that varies."""
    sweeps = [soak == i for i in range(soak.max() + 1)]
    middle_first = sorted(sweeps, key=lambda sweep: abs(tau[sweep].mean()))
    widest = max(middle_first, key=lambda sweep: round(np.ptp(y[sweep]), 1))
    stop = find_stops(y[widest])
    outputs = np.unique(np.bincount(stop, u[widest]) / np.bincount(stop))
    lines = [(np.column_stack([outputs, np.full(len(outputs), tau[widest].mean())]), 0)]
    if len(sweeps) == 3:
        readings = np.unique([tau[sweep].mean() for sweep in sweeps])
        ends = outputs[[0, -1]]
        lines += [(np.column_stack([np.full(len(readings), end), readings]), 1) for end in ends]
    return [(points, axis) for points, axis in lines if len(points) > 2]


def _swing(table: np.ndarray, points: np.ndarray, axis: int) -> float:
    """The mean square by which a surface, half way between these points, leaves a plain curve.

    The plain curve joins the surface's own values there and never overshoots. It is only a guess,
    so the surface is allowed half as much as that curve departs from straight lines.
    """
    halfway = (points[:-1] + points[1:]) / 2
    at_points, between = (polyval2d(p[:, 0], p[:, 1], table) for p in (points, halfway))
    plain = PchipInterpolator(points[:, axis], at_points)(halfway[:, axis])
    allowed = np.abs(plain - (at_points[:-1] + at_points[1:]) / 2) / 2
    return float(np.mean(np.maximum(np.abs(between - plain) - allowed, 0) ** 2))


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
