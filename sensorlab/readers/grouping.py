"""Tell from a calibration's numbers which points share a soak, and which way each sweep runs.

``soaks.find_soaks`` must give a model some grouping of any numbers. Here the unit is known, and
the user can be asked, so close set points stay apart and a doubtful grouping is refused.
"""

import numpy as np
from scipy.special import fdtrc

from sensorlab.soaks import clusters


def is_noise(reading: np.ndarray, y: np.ndarray, output: np.ndarray) -> bool:
    """Whether a reading keeps no level from row to row, and the output does not follow it."""
    jumpiness = np.mean(np.diff(reading) ** 2)  # for pure noise, twice the variance
    if np.ptp(reading) == 0 or jumpiness < 0.7 * reading.var():
        return False
    x, t = ((v - v.mean()) / v.std() for v in (y, reading))
    design = np.column_stack([x**0, x, x**2, t, t * x])
    without, with_t = (
        np.sum((output - A @ np.linalg.lstsq(A, output)[0]) ** 2) for A in (design[:, :3], design)
    )
    freedom = len(y) - 5  # an F test of the two terms in t
    return freedom > 0 and fdtrc(2, freedom, (without / (with_t + 1e-300) - 1) * freedom / 2) > 1e-4


def soak_labels(
    values: np.ndarray, y: np.ndarray, is_reading: bool, in_degrees: bool
) -> np.ndarray | None:
    """Label each point with its soak's median, so that 24.9 and 25.1 °C are left out together.

    The answer is None if the values do not fall into separate soaks of several points each.
    """
    distinct = np.unique(values)
    gaps = np.diff(distinct)
    if in_degrees or not is_reading:
        noise = 0.75  # degrees
    else:  # in counts or volts, only the readings' own spacing gives a scale
        noise = 2.0 * np.array_equal(distinct, distinct.round())
    usual = np.ptp(np.quantile(values, [0.05, 0.95], method="nearest"))  # without a stray -999
    widest = 1.9 if in_degrees else np.inf  # 23 and 25 °C are two soaks
    apart = max(noise, min(usual / 50, gaps.max(initial=0) / 3, widest))
    index = clusters(values, apart)
    soaks = [values[index == i] for i in range(index.max() + 1)]

    widths = [np.ptp(soak) for soak in soaks]
    if max(widths) > max(8 * noise, np.ptp(values) / 4):
        return None  # a ramp
    if is_reading and all(np.ptp(y[index == i]) < 0.9 * np.ptp(y) for i in range(len(soaks))):
        return None  # pieces of one sweep
    if len(soaks) > 1 and np.median(gaps[gaps > apart]) < np.median(widths):
        return None  # chance gaps in noise
    if len(soaks) > 1 and np.median(np.bincount(index)) < 2:
        return None  # single points
    return np.array([np.sort(soak)[len(soak) // 2] for soak in soaks])[index]


def sweep_directions(y: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each point's direction, if in every soak the reference goes up and down in long runs."""
    direction = np.zeros(len(y), dtype=int)
    for soak in np.unique(groups):
        steps = np.diff(y[groups == soak])
        moves = np.flatnonzero(np.abs(steps) > np.ptp(y) / 500)
        signs = np.sign(steps[moves])
        runs = np.split(signs, np.flatnonzero(np.diff(signs)) + 1)
        if len(runs) < 2 or min(map(len, runs)) < 3:
            return None
        latest = np.searchsorted(moves, np.arange(len(steps) + 1)) - 1  # the move that led here
        direction[groups == soak] = signs[latest.clip(0)]
    return direction
