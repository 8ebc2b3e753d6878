"""Call a user's objective, and check that it gives one value for each point."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

Objective = Callable[[np.ndarray], ArrayLike]

ADVICE = (
    "An objective takes many points at once, one a row, so their first coordinates are z[:, 0]. "
    "If f takes a single point, pass lambda points: [f(z) for z in points]."
)


def evaluate(f: Objective, points: np.ndarray) -> np.ndarray:
    """The values of f at points of shape (n, d). It works on a copy of them."""
    n, d = points.shape
    if n == d > 1:
        # From a square table, a function of one point also gives n numbers, and they are wrong.
        try:
            return np.append(evaluate(f, points[:-1]), evaluate(f, points[-1:]))
        except IndexError as error:
            raise ValueError(f"The objective looked for a row that is absent. {ADVICE}") from error
    try:
        values = f(points.copy())
    except (IndexError, TypeError, ValueError) as error:
        given = f"The objective was given an array of shape {points.shape}."
        error.add_note(f"{given} {_advice(error)}")
        raise
    return scores(values, n)


def _advice(error: Exception) -> str:
    """What the author of a function that failed most likely meant."""
    if "required positional argument" in str(error):
        return "It gets that one argument. For f(x, y), pass lambda z: f(z[:, 0], z[:, 1])."
    if "values to unpack" in str(error):
        return f"Write x, y = z.T, and not x, y = z. {ADVICE}"
    return ADVICE


def scores(values: ArrayLike, n: int) -> np.ndarray:
    """One value for each of n points, where anything but a finite number counts as the worst."""
    values = np.asarray(values, dtype=float)
    if values.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"The objective must give one value for each of the {n} points, but gave shape "
            f"{values.shape}. {ADVICE}"
        )
    return np.where(np.isfinite(values), values, np.inf).ravel()
