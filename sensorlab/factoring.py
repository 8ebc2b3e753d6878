"""The calls to LAPACK behind the LSSVM. They are here so that its mathematics can read plainly."""

import numpy as np
from scipy.linalg import lapack

#: Past this condition number, fewer than two digits of a solution are right.
SINGULAR = 1e14


def cholesky(K: np.ndarray, C: float, overwrite: bool = False) -> np.ndarray | None:
    """The lower-triangular L with L Lᵀ = K + I/C, or None if that is not positive definite."""
    A = K if overwrite else np.array(K, dtype=float, order="C")
    A.flat[:: len(A) + 1] += 1 / C
    L, failed = lapack.dpotrf(A.T, lower=True, overwrite_a=True)  # A.T is A in LAPACK's layout
    return None if failed else L


def safe_cholesky(K: np.ndarray, C: float) -> np.ndarray:
    """L, in the place of K. A matrix that rounding would make nonsense of is refused."""
    risky = C * K.trace() > SINGULAR / 100  # only then is the condition number worth finding
    norm = lapack.dlange("1", K.T) + 1 / C if risky else None
    L = cholesky(K, C, overwrite=True)
    if L is None or (risky and lapack.dpocon(L, norm, uplo="L")[0] < 1 / SINGULAR):
        raise ValueError(
            f"K + I/C cannot be solved at C = {C:g}. Either C is too large for points that repeat "
            "or nearly do (lower it, and scale the inputs to [-1, 1]), or the kernel breaks "
            "Mercer's condition."
        )
    return L


def cho_solve(L: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A⁻¹y, where A = L Lᵀ: one substitution forward through L, and one back through Lᵀ."""
    return lapack.dpotrs(L, y, lower=True)[0]


def cho_inverse(L: np.ndarray) -> np.ndarray:
    """A⁻¹ = (L⁻¹)ᵀ L⁻¹, where A = L Lᵀ."""
    inverse = lapack.dtrtri(L, lower=True)[0]
    return inverse.T @ inverse
