"""A Gaussian process whose kernel is the physics of a bridge sensor.

By Li's Eq 5, pressure is nearly a straight line in the output u and drifts smoothly with the
scaled temperature reading t: a power series in u and t whose terms shrink. Each soak adds a small
error of its own. How fast the terms shrink, and how small is small, is left to the evidence.
"""

from typing import Self

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander, polyvander2d
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from sensorlab.calibration import check_points
from sensorlab.evidence import robust_posterior
from sensorlab.kernels import Pairs
from sensorlab.scaling import Scale
from sensorlab.soaks import find_soaks
from sensorlab.threads import threads_for

#: The highest power of u and of t in the surface, and of u in a soak's own error.
DEGREE, SOAK_DEGREE = 7, 2
#: More soaks than this are pooled into 21 bands of temperature.
MAX_SOAKS = 40
MAX_POINTS = 50_000

_J, _K = np.indices((DEGREE + 1, DEGREE + 1)).reshape(2, -1)  # term i is u**_J[i] * t**_K[i]


def bridge_kernel(A: ArrayLike, B: ArrayLike, decay: float, soak: float) -> np.ndarray:
    """The kernel of ``PhysicsModel`` in its plainest form, for scaled rows (u, t).

        k = Σⱼ (decay² u u′)ʲ · Σₖ (decay² t t′)ᵏ  +  soak² (1 + u u′) if t = t′

    >>> bridge_kernel([[0, 0]], [[1, 0], [1, 1]], decay=0.1, soak=0.5)
    array([[1.25, 1.  ]])
    """
    pairs = Pairs(A, B)
    (u, t), (v, s) = pairs.A.T, pairs.B.T
    Phi, Psi = (polyvander2d(decay * a, decay * b, [DEGREE] * 2) for a, b in [(u, t), (v, s)])
    return Phi @ Psi.T + soak**2 * (1 + np.outer(u, v)) * np.equal.outer(t, s)


class PhysicsModel(RegressorMixin, BaseEstimator):
    """A smooth surface, plus a small error for each soak, with an uncertainty. It takes raw counts.

    The kernel is a polynomial in the output, so the fit collapses to a few coefficients, and no
    training point is kept. With ``u, t = x_scale_(X).T``, the prediction is::

        f = sum(surface_[j, k] * u**j * t**k for all j, k)
        f += sum(np.interp(t, knots_, table_[:, j]) * u**j for all j)
        y = y_scale_.undo(f)

    Every fitted attribute is a ``Scale``, an array or a number.

    Attributes
    ----------
    x_scale_, y_scale_ : Scale
    surface_ : ndarray of shape (8, 8)
    knots_ : ndarray of shape (4 * soaks,)
        Scaled readings, strictly rising.
    table_ : ndarray of shape (4 * soaks, 3)
        Each soak's own correction: whole across that soak's readings, and zero a little beyond.
    noise_, soak_spread_ : float, ndarray of shape (3,)
        The standard deviations of one point and of a soak's correction, in scaled units.
    root_ : ndarray of shape (p, p)
        The covariance of all p coefficients is ``root_ @ root_.T``.
    outliers_ : ndarray of int
        The training rows, at most ten, that the fit left out as blunders.

    Examples
    --------
    >>> from sensorlab import load_calibration
    >>> run = load_calibration()
    >>> model = PhysicsModel().fit(run.X, run.y, run.groups)
    >>> pressure, std = model.predict([[500_000, 44_066], [500_000, 44_250]], return_std=True)
    >>> bool(std[1] > 5 * std[0])  # the first reading is a soak's, the second between two
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit rows of (output, reading), of shape (n, 2), to the reference values y.

        ``groups`` has a label for each point's soak. Without it, gaps in the reading mark them.
        """
        points, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        check_points(points, targets, groups, MAX_POINTS)
        self.x_scale_, self.y_scale_ = Scale.of(points), Scale.of(targets)
        u, t = self.x_scale_(points).T
        soak, wander, self.knots_ = _soak_layout(t, groups)
        soaks = soak.max() + 1
        Phi = _features(u, t, np.eye(soaks)[soak])
        p = Phi.shape[1]
        # A reading that moves within a soak may be noise that the output does not follow. These
        # columns can cancel the slope there, so that the surface need not bend to lie flat.
        slope = np.flatnonzero((_J <= 2) & (_K <= 3) & (soaks > 1 and wander.std() > 1e-9))
        jitter = wander[:, None] * Phi[:, slope]
        with threads_for(p):
            fit, self.outliers_ = robust_posterior(
                np.hstack([Phi, jitter]), self.y_scale_(targets), *_prior(soaks, slope)
            )
        surface, own, cancel = np.split(fit.mean, [len(_J), p])
        self.surface_ = surface.reshape(DEGREE + 1, -1)
        self.table_ = np.kron(own.reshape(soaks, -1), [[0], [1], [1], [0]])
        self.root_ = fit.root[:p, :p]  # it is lower triangular, so the rest of these rows is 0
        self.soak_spread_ = fit.spread[len(_J) :][: SOAK_DEGREE + 1]
        self.noise_ = float(np.sqrt(fit.spread[-1] ** 2 + np.mean((jitter @ cancel) ** 2)))
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """The estimate for each row of X and, if asked, its standard deviation.

        That is the expected disagreement with the calibration's reference, noise included.
        The reference's own error is not in it.
        """
        check_is_fitted(self, "surface_")
        points = validate_data(self, X, dtype=float, reset=False)
        f, std = np.empty(len(points)), np.empty(len(points))
        for block in gen_batches(len(points), 4096):
            u, t = self.x_scale_(points[block]).T
            f[block] = polyval2d(u, t, self.surface_)
            for j, column in enumerate(self.table_.T):
                f[block] += np.interp(t, self.knots_, column) * u**j
            if return_std:
                std[block] = np.sqrt(self._variance(u, t)) * self.y_scale_.half_range
        return (self.y_scale_.undo(f), std) if return_std else self.y_scale_.undo(f)

    def _variance(self, u: np.ndarray, t: np.ndarray) -> np.ndarray:
        """Doubt about the coefficients, plus the error of a soak not seen, plus noise."""
        near = np.column_stack([np.interp(t, k, [0, 1, 1, 0]) for k in self.knots_.reshape(-1, 4)])
        coefficients = np.square(_features(u, t, near) @ self.root_).sum(axis=1)
        new_soak = polyvander(u * u, SOAK_DEGREE) @ self.soak_spread_**2
        return coefficients + (1 - np.square(near).sum(axis=1)) * new_soak + self.noise_**2


def _features(u: np.ndarray, t: np.ndarray, member: np.ndarray) -> np.ndarray:
    """Every uʲ tᵏ, then 1, u and u² for each soak, times the point's membership of that soak."""
    own = member[:, :, None] * polyvander(u, SOAK_DEGREE)[:, None, :]
    return np.hstack([polyvander2d(u, t, [DEGREE, DEGREE]), own.reshape(len(u), -1)])


def _prior(soaks: int, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What is expected of any bridge sensor, as ``Evidence`` takes it: typical, moves, start."""
    q = np.tile(np.arange(SOAK_DEGREE + 1), soaks)
    sizes = [len(_J), len(q), len(slope), 1]
    part = np.repeat(["surface", "soak", "jitter", "noise"], sizes)
    j, k = np.r_[_J, 0 * q, _J[slope], 0], np.r_[_K, 0 * q, _K[slope] + 1, 0]
    # A spread is a product of factors, as a fraction of half the range. Each row gives how often
    # a factor applies, its typical value, and the ratio by which it may well be out.
    factors = [
        (k > 0, 0.05, 4.5),  # drift
        (j > 1, 0.02, 4.5),  # nonlinearity
        ((k > 0) & (j > 1), 12, 2.7),  # both at once: not as small as their product
        (np.maximum(j - 2, 0), 0.22, 1.65),  # each further power of u
        (np.maximum(k - 1, 0), 0.22, 1.65),  # each further power of t
        (part == "soak", 3e-4, 3.3),  # a soak's offset
        (np.r_[0 * _J, q, np.zeros(sum(sizes[2:]))], 0.6, 2.7),  # its gain, then its bow
        (part == "jitter", 0.14, 7),
        (part == "noise", 2e-4, 5),
        *[(k == power, 1, 1.4) for power in (1, 2, 3)],  # no series shrinks quite evenly
    ]
    times, value, ratio = (np.array(column, dtype=float).T for column in zip(*factors, strict=True))
    line = (part == "surface") & (j < 2) & (k == 0)  # the straight line may be anything
    # Starting from a supple surface keeps the search from blaming strong drift on the soaks.
    start = (np.arange(len(factors)) < 5).astype(float)
    return times @ np.log(value) + np.log(20) * line, times * np.log(ratio), start


def _soak_layout(t: np.ndarray, groups: ArrayLike | None) -> tuple[np.ndarray, ...]:
    """Each point's soak, its distance from that soak's median reading, and four knots a soak."""
    soak = find_soaks(t) if groups is None else np.unique(groups, return_inverse=True)[1]
    if soak.max() >= MAX_SOAKS:
        soak = np.unique(np.round(10 * t), return_inverse=True)[1]
    middles = np.array([np.median(t[soak == i]) for i in range(soak.max() + 1)])
    centres, order = np.unique(middles.round(9), return_inverse=True)  # equal readings: one soak
    wander = t - middles[soak]
    gaps = np.r_[2, np.diff(centres), 2]
    room = np.minimum(gaps[:-1], gaps[1:])
    flat = np.clip(2.5 * wander.std(), 0.01 * room, 0.4 * room)
    edge = flat + 0.08 * room
    return order[soak], wander, (centres + np.array([-edge, -flat, flat, edge])).T.ravel()
