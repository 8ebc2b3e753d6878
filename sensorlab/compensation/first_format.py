"""The physics model of saved format 1, which must go on giving the answers that it gave."""

from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander, polyvander2d
from sklearn.utils import gen_batches

from sensorlab.scaling import Scale


class FirstPhysicsModel:
    """The load as a polynomial in the output and the reading, plus a correction near each soak.

    It can be loaded, saved and exported, but not fitted.
    """

    x_scale_: Scale
    y_scale_: Scale
    surface_: np.ndarray
    knots_: np.ndarray
    table_: np.ndarray
    root_: np.ndarray
    soak_spread_: np.ndarray
    noise_: float

    def predict(self, X: np.ndarray, return_std: bool = False) -> Any:
        f, std = np.empty(len(X)), np.empty(len(X))
        for block in gen_batches(len(X), 4096):
            u, t = self.x_scale_(X[block]).T
            f[block] = polyval2d(u, t, self.surface_)
            for j, column in enumerate(self.table_.T):
                f[block] += np.interp(t, self.knots_, column) * u**j
            if return_std:
                std[block] = np.sqrt(self._variance(u, t)) * self.y_scale_.half_range
        return (self.y_scale_.undo(f), std) if return_std else self.y_scale_.undo(f)

    def _variance(self, u: np.ndarray, t: np.ndarray) -> np.ndarray:
        near = np.column_stack([np.interp(t, k, [0, 1, 1, 0]) for k in self.knots_.reshape(-1, 4)])
        own = near[:, :, None] * polyvander(u, 2)[:, None, :]
        features = np.hstack([polyvander2d(u, t, [7, 7]), own.reshape(len(u), -1)])
        doubt = np.square(features @ self.root_).sum(axis=1)
        new_soak = polyvander(u * u, 2) @ self.soak_spread_**2
        return doubt + (1 - np.square(near).sum(axis=1)) * new_soak + self.noise_**2
