"""The least-squares support vector machine, solved exactly.

With A = K + I/C, the KKT conditions are the bordered system (Li's Eq 11)::

    | 0  1ᵀ | | b |   | 0 |
    | 1  A  | | α | = | y |

One Cholesky factor A = L Lᵀ gives b, α and every held-out residual.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.utils.validation import check_is_fitted

from sensorlab.expansion import KernelExpansion, KernelFunction
from sensorlab.kernels import Kernel, Pairs
from sensorlab.threads import threads_for

#: C · trace(K) bounds the condition number of A. Past this, rounding error reaches the digits
#: that rank one candidate above another, and a search ends somewhere else on every computer.
MAX_CONDITION = 1e12


class LSSVM(KernelExpansion):
    """Least-squares support vector regression with a bias. It does no scaling of its own.

    Parameters
    ----------
    kernel : kernel or function, default ``RBF(sigma=1.0)``
        ``kernel(A, B)`` gives the Gram matrix.
    C : float, default 100.0
        The price of error: the fit minimises ½‖w‖² + ½ C Σ eᵢ².

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n,)
        The multipliers α. They sum to zero, and αᵢ = C eᵢ.
    intercept_ : float
        The bias b.

    Examples
    --------
    >>> from sensorlab.kernels import Linear
    >>> model = LSSVM(Linear(), C=1e6).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[3]]).round(3)
    array([7.])
    """

    def __init__(self, kernel: KernelFunction | None = None, C: float = 100.0) -> None:
        self.kernel = kernel
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve the bordered system for points X, of shape (n, d), and targets y, of shape (n,)."""
        K, y = self._gram_and_targets(X, y)
        self.y_fit_, mean = y, y.mean()  # b absorbs the mean, so a large offset costs no digits
        with threads_for(len(y)):
            risky = self.C * K.trace() > MAX_CONDITION  # only then is the condition worth finding
            norm = lapack.dlange("1", K.T) + 1 / self.C if risky else None
            L = cholesky(K, self.C, overwrite=True)
            if L is None or (risky and lapack.dpocon(L, norm, uplo="L")[0] < 1e-14):
                raise ValueError(
                    f"K + I/C cannot be solved at C = {self.C:g}. Either C is too large for points "
                    "that repeat or nearly do (lower it, and scale the inputs to [-1, 1]), or the "
                    "kernel breaks Mercer's condition."
                )
            eta, nu = lapack.dpotrs(L, np.array([np.ones(len(y)), y - mean]).T, lower=True)[0].T
        b = nu.sum() / eta.sum()  # Eq 13: b = 1ᵀA⁻¹y / 1ᵀA⁻¹1
        self.dual_coef_ = nu - b * eta  # Eq 13: α = A⁻¹(y − b·1)
        self.intercept_ = float(b + mean)
        return self

    def cv_residuals(self, groups: ArrayLike | None = None) -> np.ndarray:
        """y minus the prediction of a model that was fitted without that point, or its group.

        Nothing is refitted. ``groups`` has one label for each training point.
        """
        check_is_fitted(self, "dual_coef_")
        folds = _folds(groups, len(self.y_fit_))
        with threads_for(len(self.y_fit_)):
            L = cholesky(self.kernel_(self.X_fit_, self.X_fit_), self.C)
            assert L is not None  # fit has factored this matrix before
            U = lapack.dtrtri(L, lower=True, overwrite_c=True)[0].T
            return _held_out_residuals(U[None], self.y_fit_ - self.y_fit_.mean(), folds)[0]


def cv_mse(
    X: ArrayLike,
    y: ArrayLike,
    kernels: Sequence[Kernel],
    C: ArrayLike,
    groups: ArrayLike | None = None,
    max_condition: float = MAX_CONDITION,
) -> np.ndarray:
    """The held-out mean squared error of a whole population of LSSVMs.

    Candidate i has ``kernels[i]`` and ``C[i]``. Distances and dot products are computed once
    for all. A candidate with C · trace(K) above ``max_condition`` scores infinity.

    Examples
    --------
    >>> from sensorlab.kernels import RBF
    >>> X = np.linspace(-1, 1, 9)[:, None]
    >>> cv_mse(X, X[:, 0] ** 2, [RBF(0.1), RBF(1.0), RBF(1.0)], [1e3, 1e3, 1e15]).round(3)
    array([0.155, 0.003,   inf])
    """
    pairs, y, C = Pairs(X, X), np.asarray(y, dtype=float).ravel(), np.asarray(C, dtype=float)
    if len(y) != len(pairs.A) or not (np.isfinite(pairs.A).all() and np.isfinite(y).all()):
        raise ValueError("X and y must have one row for each point, and no NaN or infinity.")
    if C.shape != (len(kernels),) or not (C > 0).all():
        raise ValueError(f"C must hold a number above 0 for each of the {len(kernels)} kernels.")
    n = len(y)
    folds, y = _folds(groups, n), y - y.mean()
    pairs.wanted = ~np.tri(n, k=-1, dtype=bool)  # K is symmetric, and LAPACK reads one half
    scores = np.full(len(kernels), np.inf)
    size = max(1, 200_000 // n**2)  # a batch shares NumPy's overhead, and still fits in cache
    space = np.empty((min(size, len(kernels)), n, n))
    with threads_for(n):
        for start in range(0, len(kernels), size):
            batch = slice(start, start + size)
            K = space[: len(C[batch])]
            for i, kernel in enumerate(kernels[batch]):
                K[i] = kernel.gram(pairs)
            U, solved = _inverse_factors(K, C[batch], max_condition)
            residuals = _held_out_residuals(U, y, folds)
            scores[batch] = np.where(solved, np.mean(residuals**2, axis=1), np.inf)
    return scores


def cholesky(K: np.ndarray, C: float, overwrite: bool = False) -> np.ndarray | None:
    """The lower-triangular L with L Lᵀ = K + I/C, or None if that is not positive definite."""
    A = K if overwrite else np.array(K, dtype=float, order="C")
    A.flat[:: len(A) + 1] += 1 / C
    L, failed = lapack.dpotrf(A.T, lower=True, overwrite_a=True)  # A.T is A in LAPACK's layout
    return None if failed else L


def _inverse_factors(K: np.ndarray, C: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
    """Overwrite each K[i] with the triangular U for which U Uᵀ = (K[i] + I/C[i])⁻¹.

    Returns them, and which of them could be solved. The identity stands in for the others.
    """
    diagonals = np.einsum("mii->mi", K)  # a view, so that adding to it changes K
    solved = C * diagonals.sum(axis=1) <= limit
    diagonals += 1 / C[:, None]
    for i, A in enumerate(K):  # LAPACK works in place on A.T, which has the layout it wants
        if solved[i] and lapack.dpotrf(A.T, lower=True, overwrite_a=True)[1] == 0:
            lapack.dtrtri(A.T, lower=True, overwrite_c=True)
        else:
            A[:], solved[i] = np.eye(len(A)), False
    return K, solved


def _held_out_residuals(U: np.ndarray, y: np.ndarray, folds: list[np.ndarray] | None) -> np.ndarray:
    """One row of held-out residuals for each of a stack of matrices with U Uᵀ = A⁻¹.

    Let H = A⁻¹ − s sᵀ, where s = A⁻¹1 / √(1ᵀA⁻¹1), so that α = H y. Leaving out the points g
    leaves them the residuals H[g, g]⁻¹ α[g] (Cawley and Talbot 2004; An, Liu and Venkatesh 2007).
    """
    half = np.array([np.ones(len(y)), y]) @ U  # the rows 1ᵀU and yᵀU
    eta, nu = (half @ U.mT).swapaxes(0, 1)  # A⁻¹1 and A⁻¹y
    s = eta / np.linalg.norm(half[:, 0], axis=1, keepdims=True)
    alpha = nu - s * (s @ y)[:, None]
    if folds is None:
        return alpha / (np.vecdot(U, U) - s * s)
    residuals = np.empty_like(alpha)
    for g in folds:
        rows = U[:, g]
        H = rows @ rows.mT - s[:, g, None] * s[:, None, g]
        residuals[:, g] = np.linalg.solve(H, alpha[:, g, None])[..., 0]
    return residuals


def _folds(groups: ArrayLike | None, n: int) -> list[np.ndarray] | None:
    """The row numbers of each group; None stands for one point a group."""
    labels = np.arange(n) if groups is None else np.asarray(groups)
    if labels.shape != (n,):
        raise ValueError(f"groups must have one label for each of {n} points, not {labels.shape}.")
    names, index = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise ValueError("Cross-validation needs at least two points or groups: one to leave out.")
    return None if len(names) == n else [np.flatnonzero(index == i) for i in range(len(names))]
