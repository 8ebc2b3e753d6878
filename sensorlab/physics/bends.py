"""Straighten an axis along which the output curves too strongly for a power series.

A thermistor's reading crowds the hot and the cold end together, and an eddy probe's output fades
with distance. A change of variable takes most of such a curve out, and the series does the rest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyvander
from scipy.linalg import orth
from scipy.optimize import least_squares

#: The scaled range, and 10 % of it each way.
REACH = 1.2


@dataclass(frozen=True)
class Bend:
    """A rising map of [-1, 1] onto itself. The default changes nothing.

        m = (x + skew) / (1 + skew x),    bent x = atanh(c m) / atanh(c),    c² = stretch

    ``skew``, between −1 and 1, spreads one end out. ``stretch``, below 1, spreads both; if it is
    negative, atan takes the place of atanh and squeezes both. The logarithm and the reciprocal are
    special cases. Beyond ``reach`` the map goes on as a straight line.

    >>> Bend(skew=0.5)(np.array([-1, 0, 1])).round(3)
    array([-1. ,  0.5,  1. ])
    """

    skew: float = 0.0
    stretch: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.skew or self.stretch)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if not self:
            return x
        inside = np.clip(x, *self.reach)
        return self.formula(inside) + (x - inside) * self.slope(inside)

    def undo(self, bent: np.ndarray) -> np.ndarray:
        """The x that this map takes to ``bent``."""
        if not self:
            return bent
        inside = np.clip(bent, *self.formula(self.reach))
        m = (np.tanh if self.stretch > 0 else np.tan)(inside * self.height) / self.c
        x = (m - self.skew) / (1 - self.skew * m)
        return x + (bent - inside) / self.slope(x)

    def formula(self, x: np.ndarray) -> np.ndarray:
        """The map within its reach."""
        return self._arc(self.c * self._skewed(x)) / self.height

    def slope(self, x: np.ndarray) -> np.ndarray:
        """The derivative of the map."""
        x = np.clip(x, *self.reach)
        skewing = (1 - self.skew**2) / (1 + self.skew * x) ** 2
        return skewing * self.c / self.height / (1 - self.stretch * self._skewed(x) ** 2)

    @property
    def c(self) -> float:
        return abs(self.stretch) ** 0.5 or 1e-9  # as c shrinks, the second step becomes m itself

    @property
    def height(self) -> float:
        return float(self._arc(np.array(self.c)))

    @cached_property
    def reach(self) -> np.ndarray:
        """The widest interval in which neither x nor the bent x passes ±``REACH``."""
        ends = np.outer(1 + (REACH - 1) * 0.8 ** np.arange(100), [-1, 1])
        with np.errstate(all="ignore"):  # some of these lie beyond a pole
            within = (1 + self.skew * ends > 0) & (abs(self.formula(ends)) <= REACH + 1e-12)
        return ends[within.argmax(axis=0), [0, 1]]

    def _skewed(self, x: np.ndarray) -> np.ndarray:
        return (x + self.skew) / (1 + self.skew * x)

    def _arc(self, values: np.ndarray) -> np.ndarray:
        return np.arctanh(values) if self.stretch > 0 else np.arctan(values)


def straighten(axis: np.ndarray, other: np.ndarray, output: np.ndarray) -> Bend:
    """The bend of ``axis`` along which the output is straightest, whatever ``other`` does to it.

    Both are scaled. A curve that is mild, or that no bend takes out, gets the default bend.

    >>> x = np.linspace(-1, 1, 9)
    >>> bend = straighten(x, 0 * x, np.log(1.2 + x))
    >>> round(float(np.corrcoef(bend(x), np.log(1.2 + x))[0, 1]), 5)
    1.0
    """
    curves = orth(polyvander(other, 3), rcond=0.01)
    rest = output - curves @ (curves.T @ output)

    def bend_of(z: np.ndarray) -> Bend:
        return Bend(float(np.tanh(z[0])), float(1 - np.exp(-z[1])))

    def misfit(z: np.ndarray) -> np.ndarray:
        lines = curves * bend_of(z).formula(axis)[:, None]
        lines -= curves @ (curves.T @ lines)
        return rest - lines @ np.linalg.lstsq(lines, rest, 1e-9)[0]

    before = np.linalg.norm(misfit(np.zeros(2))) + 1e-6
    # The small penalty picks the mildest bend, where three points would allow many. Squeezing
    # both ends hard would make a step, and a step fits anything that changes between two points.
    limits = {"bounds": ([-6, -2], 6), "max_nfev": 30}
    z = least_squares(lambda z: np.append(misfit(z) / before, 0.02 * z), [0, 0], **limits).x
    slopes = bend_of(z).slope(np.linspace(-1, 1, 21))
    helps = np.linalg.norm(misfit(z)) < 0.7 * before
    return bend_of(z) if helps and slopes.max() > 2 * slopes.min() else Bend()
