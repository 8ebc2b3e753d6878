"""What LSSVM and SVR have in common: the model f(x) = Σ αᵢ k(x, xᵢ) + b."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from sensorlab.kernels import RBF

#: A kernel of ``sensorlab.kernels``, or any function that returns the Gram matrix of A and B.
KernelFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]

#: The most training points that a model takes. Its Gram matrix then fills 800 MB.
MAX_POINTS = 10_000


class KernelExpansion(RegressorMixin, BaseEstimator):
    """A regressor whose ``fit`` finds the α (``dual_coef_``) and b (``intercept_``)."""

    kernel: KernelFunction | None
    C: float
    dual_coef_: np.ndarray
    intercept_: float

    def _gram_and_targets(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check the input, keep the training points and the kernel, and return K and y."""
        plain = _is_plain(X, 2) and _is_plain(y, 1) and np.shape(X)[:1] == np.shape(y)
        points, targets = validate_data(
            self, X, y, skip_check_array=plain, dtype=float, y_numeric=True
        )
        if not 0 < self.C < np.inf:
            raise ValueError(f"C must be a finite number above 0, not {self.C}.")
        if len(points) > MAX_POINTS:
            raise ValueError(
                f"{len(points):,} points are more than the limit of {MAX_POINTS:,}: memory grows "
                "with their square. Average repeated points, or fit a subset."
            )
        self.X_fit_ = points.copy()
        self.kernel_ = RBF() if self.kernel is None else clone(self.kernel, safe=False)
        K = np.empty((len(points), len(points)))
        for rows, block in self._gram_blocks(points):
            if np.shape(block) != K[rows].shape or not np.isfinite(block).all():
                raise ValueError(
                    f"The kernel must give {len(points)} × {len(points)} finite numbers for these "
                    "points. If it overflows, scale the inputs to [-1, 1]."
                )
            K[rows] = block
        return K, targets.astype(float)

    def _gram_blocks(self, points: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """The kernel of these points with the training points, in blocks that stay in cache."""
        size = max(1, 100_000 // len(self.X_fit_))
        for start in range(0, len(points), size):
            rows = slice(start, start + size)
            yield rows, self.kernel_(points[rows], self.X_fit_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """f(x) for each row x of X (Li's Eq 14)."""
        check_is_fitted(self, "dual_coef_")
        points = validate_data(self, X, skip_check_array=_is_plain(X, 2), dtype=float, reset=False)
        sums = [block @ self.dual_coef_ for _, block in self._gram_blocks(points)]
        return np.concatenate(sums) + self.intercept_


def _is_plain(values: ArrayLike, ndim: int) -> bool:
    """Whether scikit-learn's checks, which take longer than a small fit, have nothing to do."""
    if type(values) is not np.ndarray or values.dtype != float or values.ndim != ndim:
        return False
    return values.size > 0 and bool(np.isfinite(values).all())
