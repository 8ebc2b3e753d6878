"""Find the step in which an instrument recorded its values."""

import numpy as np


def step_of(values: np.ndarray) -> float | None:
    """The step in which values are recorded, or None if they are not visibly rounded.

    >>> step_of(16 * np.arange(50) ** 2), step_of(np.array([1.25, 7.5])), step_of(np.sqrt([2, 3]))
    (16.0, 0.01, None)
    >>> step_of(np.array([1.234e-7, 5.5e-7]))
    1e-10
    """
    distinct = np.unique(values).astype(float)
    largest = np.abs(distinct).max()
    if largest == 0:
        return None
    first = max(0, -int(np.floor(np.log10(largest))))  # the place of the leading digit
    for digits in range(first, first + 9):
        scaled = distinct * 10.0**digits
        whole = scaled.round()
        gaps = np.diff(whole)
        if abs(whole).max() < 1e11 and abs(scaled - whole).max() < 1e-4 and gaps.all():
            # A few values may share a factor by chance.
            factor = np.gcd.reduce(gaps.astype(np.int64)) if len(gaps) >= 20 else 1
            return float(f"{factor}e-{digits}")
    return None
