"""What is expected of a sensor before it is measured: which terms it has, and how large."""

import numpy as np
from numpy.polynomial.polynomial import polyvander, polyvander2d
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from sensorlab.evidence import triangle

#: The highest power of the load and of the reading in the surface, and of the load in a soak's
#: own error.
LOAD_DEGREE, READING_DEGREE, SOAK_DEGREE = 9, 7, 2
#: Term i of the surface is load**J[i] * reading**K[i].
J, K = np.nonzero(np.add.outer(range(LOAD_DEGREE + 1), range(READING_DEGREE + 1)) <= 10)
#: The terms whose slope a noisy reading may fail to follow within a soak.
SLOPES = np.flatnonzero((J <= 2) & (K <= 3))


def bridge_kernel(A: ArrayLike, B: ArrayLike, decay: float, soak: float) -> np.ndarray:
    """The kernel of ``PhysicsModel`` in its plainest form, for scaled rows (x, t).

        k = Σⱼ (decay² x x′)ʲ · Σₖ (decay² t t′)ᵏ  +  soak² (1 + x x′) if t = t′

    Both sums run from 0 to 7.

    >>> bridge_kernel([[0, 0]], [[1, 0], [1, 1]], decay=0.1, soak=0.5)
    array([[1.25, 1.  ]])
    """
    (x, t), (x2, t2) = np.asarray(A, dtype=float).T, np.asarray(B, dtype=float).T
    Phi = polyvander2d(decay * x, decay * t, [7, 7])
    Psi = polyvander2d(decay * x2, decay * t2, [7, 7])
    return Phi @ Psi.T + soak**2 * (1 + np.outer(x, x2)) * np.equal.outer(t, t2)


def unrelated_powers(values: np.ndarray, degree: int) -> np.ndarray:
    """Column j holds the coefficients of xʲ, less all that lower powers can imitate at ``values``.

    With m distinct values, the columns from m on vanish at every one. So a term that the
    calibration cannot determine does not move the curve, but widens its interval between points.

    >>> unrelated_powers(np.array([-1.0, 1.0]), 2)[:, 2].round(6) + 0  # x² − 1
    array([-1.,  0.,  1.])
    """
    measured = polyvander(values, degree) / np.sqrt(len(values))
    between = 1e-5 * polyvander(np.linspace(-1, 1, 2 * degree + 3), degree)  # settles the rest
    R = triangle(np.vstack([measured, between]))
    return solve_triangular(R, np.diag(np.diag(R)))


def expected_sizes(
    soaks: int, slopes: np.ndarray, bent_load: bool, bent_reading: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The prior as ``Evidence`` takes it: typical, moves, and two starts.

    The weights are the surface's, then an offset, gain and bow for each soak, then one for each of
    ``slopes``. Last comes the noise. Every size is a fraction of half the output's range.
    """
    terms: list[tuple] = [("surface", j, k, 0) for j, k in zip(J, K, strict=True)]
    terms += [("soak", 0, 0, power) for power in range(SOAK_DEGREE + 1)] * soaks
    terms += [("jitter", J[i], K[i] + 1, 0) for i in slopes]
    terms += [("noise", 0, 0, 0)]
    part, j, k, soak_power = map(np.array, zip(*terms, strict=True))
    soak, noise = part == "soak", part == "noise"

    # A size is a product of factors. Each row gives how often a factor applies to each weight,
    # its typical value, and the ratio by which it may well be out.
    scatter = [
        (noise + 0.5 * soak, 3e-4, 10),  # a noisy sensor tends to have unsteady soaks too
        (soak * np.where(soak_power == 0, 1, 0.4), 0.08, 5),  # its offset, above all
    ]
    shape = [
        (k > 0, 0.05, 4.5),  # drift
        ((k > 0) & (j > 1), 2, 3),  # nonlinearity drifts more than the line does
        *(
            _after_bend(j, 0.035)
            if bent_load
            else [(j > 1, 0.007, 4.5), ((j - 2).clip(0), 0.3, 1.8)]
        ),
        *(_after_bend(k, 0.022) if bent_reading else [((k - 1).clip(0), 0.25, 2)]),
    ]
    details = [
        (soak_power > 0, 0.07, 6),  # a soak's gain and bow
        (soak_power == 2, 0.4, 2.5),
        (part == "jitter", 0.14, 7),
        ((k > 0) * np.where(j == 0, -1, 1), 1, 2),  # the span may drift more than the zero, or less
        (k == 1, 1, 1.6),  # no series shrinks quite evenly
        (k == 2, 1, 2.5),
        (k == 3, 1, 2.5),
        (j == 2, 1, 1.6),
        (j == 3, 1, 1.6),
        ((part == "surface") & (j < 2) & (k == 0), 5, 1),  # the straight line may be anything
    ]
    factors = [*scatter, *shape, *details]
    times, value, ratio = (np.array(row, float).T for row in zip(*factors, strict=True))
    # Is a departure from the line the sensor's shape, or its scatter? One start says each.
    which = np.repeat(["scatter", "shape", "details"], [len(scatter), len(shape), len(details)])
    starts = np.array([1.0 * (which == "shape"), 2.0 * (which == "scatter")])
    free = ratio > 1
    return times @ np.log(value), (times * np.log(ratio))[:, free], starts[:, free]


def _after_bend(power: np.ndarray, size: float) -> list[tuple[np.ndarray, float, float]]:
    """The factors along an axis that has been bent to fit these very points.

    The bend has used up the square and the cube, so their smallness proves nothing. Nor do the
    even powers speak for the odd ones, because the curve may be symmetric.
    """
    return [
        ((power == 2) | (power == 3), 0.15, 1),
        ((power > 3) & (power % 2 == 0), size, 3.3),
        ((power > 3) & (power % 2 == 1), size, 3.3),
        ((power - 4).clip(0), 0.45, 1.5),
    ]
