"""Squared distances that neither cancel on raw counts nor are slow on long rows."""

import numpy as np
from scipy.spatial.distance import cdist

#: With more columns than this, a matrix product is quicker than taking every difference.
WIDE = 24


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """‖a − b‖² for each row a of A and each row b of B."""
    if A.shape[1] <= WIDE or min(len(A), len(B)) <= WIDE:
        return cdist(A, B, "sqeuclidean")
    a, b = A - B[0], B - B[0]
    size_a, size_b = np.vecdot(a, a)[:, None], np.vecdot(b, b)
    D = (-2 * a) @ b.T
    D += size_a
    D += size_b
    # That sum loses digits for points that are close, so those take the differences.
    i, j = np.divmod(np.flatnonzero(size_a * 1e-4 > D), len(B))
    if len(i) > D.size / WIDE:
        return cdist(A, B, "sqeuclidean")
    D[i, j] = ((A[i] - B[j]) ** 2).sum(axis=1)
    return D
