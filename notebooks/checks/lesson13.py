"""The checks of 13_physics_kernel. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np
from scipy.stats import norm


def check_log_likelihood(log_likelihood):
    """Only the first term looks at the residuals. The other two count them: $n$ is `len(e)`.
    `np.log` is the natural logarithm."""
    for e, eta in [(np.array([4.0, -7.0, 1.0, 2.5]), 3.0), (np.array([0.3, -0.1]), 0.4)]:
        each = norm.logpdf(e, scale=eta)
        want, n = each.sum(), len(e)
        mistakes = {
            "That is one value for each point. Add them up.": each,
            "The term −n ln η is missing, so a wider bell would always win.": (
                want + n * np.log(eta)
            ),
            "Each point brings its own −ln η, so there are n of them.": (
                want + (n - 1) * np.log(eta)
            ),
            "The last term, with 2π, is missing.": want + n / 2 * np.log(2 * np.pi),
            "The last two terms come once for each point. Multiply them by n.": (
                want - (n - 1) * norm.logpdf(0, scale=eta)
            ),
            "Divide by the whole of 2η². In Python that needs brackets.": (
                want + e @ e / 2 * (eta**-2 - eta**2)
            ),
            "Square each one first, then add.": want + (e @ e - e.sum() ** 2) / (2 * eta**2),
        }
        expect(log_likelihood(e, eta), want, mistakes, otherwise=f"Tried e = {e} and η = {eta}.")


import numpy as np

from sensorlab import evidence


def check_log_evidence(log_evidence):
    """The first term is `y @ np.linalg.solve(A, y)`, one number. All three terms have a
    factor of −½."""
    rng = np.random.default_rng(13)
    root, y = rng.normal(size=(5, 5)), rng.normal(size=5)
    A = root @ root.T + np.eye(5)
    want, log_det = evidence.log_evidence(A, y), np.linalg.slogdet(A)[1]
    misfit = y @ np.linalg.solve(A, y)
    mistakes = {
        "The determinant is missing, so a vaguer model would always win.": want + log_det / 2,
        "The first term needs the inverse of A, not A.": want + (misfit - y @ A @ y) / 2,
        "The log of the determinant needs a factor of ½.": want - log_det / 2,
        "The last term, with 2π, is missing.": want + 2.5 * np.log(2 * np.pi),
        "The last term comes once for each value. Multiply it by n.": want + 2 * np.log(2 * np.pi),
        "`slogdet` has already taken the logarithm.": want + (log_det - np.log(log_det)) / 2,
        "The sign is reversed: all three terms are subtracted.": -want,
    }
    got = np.squeeze(log_evidence(A, y))
    require(got.ndim == 0, "Return one number. The first term is a dot product: use `@`, not `*`.")
    expect(got, want, mistakes)
    A, y = 1e-8 * np.eye(60), np.full(60, 1e-4)
    with np.errstate(divide="ignore"):
        got = np.squeeze(log_evidence(A, y))
    require(np.isfinite(got), "With 60 points the determinant rounds to 0. Use `slogdet`.")
    expect(got, evidence.log_evidence(A, y))


import numpy as np

from sensorlab.physics import bridge_kernel


def check_soak_kernel(soak_kernel):
    """Column 0 is $u$ and column 1 is $\\tau$. `np.outer` gives every $uu'$, and multiplying by
    a matrix of True and False keeps the entries where it is True."""
    X1 = np.array([[0.5, -1.0], [-0.8, -1.0], [0.3, 0.4]])
    X2 = np.array([[0.9, -1.0], [0.5, 0.4], [-0.2, 0.4], [0.7, 1.0]])
    want = bridge_kernel(X1, X2, 0, 0.3) - bridge_kernel(X1, X2, 0, 0)
    mistakes = {
        "Points of different soaks must get 0.": 0.09 * (1 + np.outer(X1[:, 0], X2[:, 0])),
        "A covariance goes with the square of ω.": want / 0.3,
        "That gives each soak an offset, but no slope. Where is uu′?": 0.09 * (want != 0),
        "Rows should belong to X1, and columns to X2.": want.T,
        "That gives each soak a slope, but no offset. Where is the 1?": want - 0.09 * (want != 0),
        "Multiply u by u′ alone. `X1 @ X2.T` adds ττ′ too.": 0.09 * (1 + X1 @ X2.T) * (want != 0),
    }
    expect(soak_kernel(X1, X2, 0.3), want, mistakes, otherwise="Column 0 is u, and column 1 is τ.")


import numpy as np


def check_error_bar(error_bar):
    """Build $A$ from $K$ first. The noise appears twice: on the diagonal of $A$, and once more
    for the new point."""
    features = np.random.default_rng(4).normal(size=(5, 7))
    whole = features @ features.T
    K, k, k_star = whole[:4, :4], whole[4, :4], whole[4, 4]
    variance = 1 / np.linalg.inv(whole + 0.49 * np.eye(5))[4, 4]
    exact = k_star + 0.49 - k @ np.linalg.solve(K, k)
    mistakes = {
        "That is the variance. Take its square root.": variance,
        "The new point has noise too: add η².": np.sqrt(variance - 0.49),
        "You solved with K. The training points are noisy, so use A.": np.sqrt(exact),
        "You added η² to every entry of K. It belongs on the diagonal.": np.sqrt(
            k_star + 0.49 - k @ np.linalg.solve(K + 0.49, k)
        ),
        "A variance goes with the square of η.": (
            np.linalg.inv(whole + 0.7 * np.eye(5))[4, 4] ** -0.5
        ),
        "That is the 95 % band. Return one standard deviation.": 1.96 * np.sqrt(variance),
    }
    expect(error_bar(K.copy(), k, k_star, 0.7), np.sqrt(variance), mistakes)
    return "It never used y: for given settings, the error bar depends only on where you measure."
