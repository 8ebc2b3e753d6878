"""The checks of 05_kernels. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np

from sensorlab import kernels


def check_feature_map(feature_map):
    """Split each term into two equal factors, one for each input. A coefficient of 2 has to be
    shared between them, and the last term is 1 times 1."""
    X = np.random.default_rng(5).uniform(-1, 1, (8, 2))
    Phi = np.array([feature_map(u, tau) for u, tau in X], dtype=float)
    require(Phi.ndim > 1, "Return a list or an array of features.")
    Phi = Phi.reshape(len(X), -1)
    want, (u, tau) = kernels.Polynomial(2, 1)(X), X.T
    mixed = np.column_stack([u * tau, u, tau]) @ np.array([u * tau, u, tau])
    mistakes = {
        "Three of the terms have a coefficient of 2, which your features leave out.": want - mixed,
        "A feature meets itself in the dot product, so your 2 becomes 4.": want + 2 * mixed,
        "The constant term needs a feature too.": want - 1,
    }
    advice = "That is a dot product of your features. Check each of the six terms, and use np.sqrt."
    expect(Phi @ Phi.T, want, mistakes, otherwise=advice)


def check_passes_mercer(passes_mercer):
    """Compare the smallest of `np.linalg.eigvalsh(K)` with `-1e-10` times the largest."""
    three, rounded = np.array([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]]), np.diag([1, 0.5, -1e-14])
    cases = [
        (np.eye(2), True, "You reject the identity matrix. Return True for a legal matrix."),
        (three, False, "You accept an illegal matrix. Test the lowest eigenvalue, not entries."),
        (np.array([[2.0, -1], [-1, 2]]), True, "Negative entries are legal. Test eigenvalues."),
        (rounded, True, "You reject -1e-14 beside 1. Allow for rounding, with a limit below zero."),
        (1e9 * rounded, True, "Your limit is fixed. It must grow with the largest eigenvalue."),
        (np.diag([1, -1e-6]), False, "Your limit is too generous: -1e-6 beside 1 is not rounding."),
    ]
    for K, legal, message in cases:
        verdict = passes_mercer(K)
        require(isinstance(verdict, bool | np.bool_), "Return a single True or False.")
        require(verdict == legal, message)


from scipy.spatial.distance import cdist


def check_rbf(rbf):
    """`cdist(A, B)` is the matrix of distances. Square it, and put brackets round
    `2 * sigma**2`."""
    rng = np.random.default_rng(3)
    A, B, sigma = rng.uniform(-1, 1, (4, 2)), rng.uniform(-1, 1, (3, 2)), 0.7
    want, distance = kernels.RBF(sigma)(A, B), cdist(A, B)
    mistakes = {
        "The distance must be squared.": np.exp(-distance / (2 * sigma**2)),
        "The 2 in 2σ² is missing.": want**2,
        "σ must be squared.": want**sigma,
        "Square σ alone: the divisor is 2σ², not (2σ)².": want**0.5,
        "`/ 2 * sigma**2` multiplies by σ². Put brackets round the divisor.": want ** (sigma**4),
        "Your kernel grows with distance. The minus sign is missing.": 1 / want,
        "Rows belong to A, and columns to B.": want.T,
    }
    expect(rbf(A, B, sigma), want, mistakes, otherwise="Start from `cdist(A, B)`.")


def check_surface_kernel(surface_kernel):
    """For one pair of inputs the kernel is $(uu' + 1)^3\\,(\\tau\\tau' + 1)^2$. The matrix of
    all the $uu'$ is `np.outer(A[:, 0], B[:, 0])`."""
    A, B = np.random.default_rng(6).uniform(-1, 1, (2, 4, 2))
    u, tau = (kernels.Polynomial(1, 1)(A[:, [i]], B[:, [i]]) for i in (0, 1))
    mistakes = {
        "A sum has no features such as uτ, so it cannot model span drift.": u**3 + tau**2,
        "Multiply entry by entry, with `*`. `@` mixes different pairs.": u**3 @ tau**2,
        "The degrees are swapped: u is column 0.": u**2 * tau**3,
        "Each factor must see one column only.": kernels.Polynomial(5, 1)(A, B),
        "Add the offset t = 1, or u³τ² is the only feature.": (u - 1) ** 3 * (tau - 1) ** 2,
        "Rows belong to A, and columns to B.": (u**3 * tau**2).T,
    }
    advice = "The u of every point of A is `A[:, 0]`."
    expect(surface_kernel(A, B), u**3 * tau**2, mistakes, otherwise=advice)
    return "`LSSVM(surface_kernel, C=1e6)` will fit with it."
