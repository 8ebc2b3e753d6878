"""The checks of 11_support_vector_regression. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np


def check_tube_cost(tube_cost):
    """`np.maximum(a, 0)` compares each element with zero; `np.max` does something else.
    A point can stick out of the tube on either side."""
    e = np.array([0.2, -3.0, 1.5, -0.4, 6.0, -0.9])
    for C, epsilon in [(3.0, 0.5), (0.7, 2.0)]:
        over = np.abs(e) - epsilon
        slack = np.maximum(over, 0)
        got = tube_cost(e.copy(), C, epsilon)
        require(np.ndim(got) == 0, "Add up the points' costs, and return one number.")
        mistakes = {
            "Points below the tube must pay too.": C * np.maximum(e - epsilon, 0).sum(),
            "Points inside the tube are earning a refund. Their cost is zero.": C * over.sum(),
            "Charge only for the part that sticks out, not the whole residual.": (
                C * np.abs(e)[over > 0].sum()
            ),
            "That is the total slack. Each pascal of it costs C.": slack.sum(),
            "That is the mean cost. Add the costs up.": C * slack.mean(),
            "`np.max` picks the largest element. You want `np.maximum`.": C * over.max(),
        }
        expect(got, C * slack.sum(), mistakes)


def check_soft_wall(soft_wall):
    """The derivative of the Lagrangian with respect to `w` is now `w - alpha * x`. D is a
    parabola in `alpha`. If its top lies outside [0, C], take the nearer end."""
    mistakes = {
        "You return w first. The order is (alpha, w).": (1.5, 0.75),
        "D has x squared in it, because w = alpha * x is squared.": (1.5, 3.0),
        "That is the old wall's alpha. Put w = alpha * x into L to get the new D.": (3.0, 6.0),
        "Your alpha is right. The balance now gives w = alpha * x.": (0.75, 0.75),
    }
    expect(soft_wall(2.0, 3.0, 9.0), (0.75, 1.5), mistakes, otherwise="Tried soft_wall(2, 3, 9).")
    pulls = {
        "When it stands below zero, your wall pulls. Keep alpha at 0 or more.": (-0.75, -1.5),
        "Your alpha is right, but w must follow from it: this wall is not touched.": (0, -1.5),
    }
    expect(soft_wall(2.0, -3.0, 10.0), (0, 0), pulls, otherwise="Tried soft_wall(2, -3, 10).")
    capped = {
        "Your wall never gives way. Keep alpha at C or less.": (12, -6),
        "Your alpha is capped, but w must follow from the capped alpha.": (4, -6),
    }
    expect(soft_wall(-0.5, 3.0, 4.0), (4, -2), capped, otherwise="Tried soft_wall(-0.5, 3, 4).")


import numpy as np

from sensorlab.kernels import RBF


def check_dual_qp(dual_qp):
    """The quadratic term multiplies out into four products: plus with plus, plus with minus,
    minus with plus, minus with minus. Each is one block of the matrix. For c, ask what
    multiplies one upper multiplier in the two linear terms, and then one lower multiplier."""
    K, y = RBF(0.8)([[0.0], [0.5], [1.7]]), np.array([1.0, -2.0, 0.4])
    answer = dual_qp(K.copy(), y.copy(), 0.3)
    require(isinstance(answer, tuple | list) and len(answer) == 2, "Return the matrix and c.")
    M, c = answer
    require(np.shape(M) != (3, 3), "Your matrix is n × n, but each point has two multipliers.")
    want = np.kron([[1, -1], [-1, 1]], K)
    mistakes = {
        "The cross terms are missing: upper times lower multipliers.": np.kron(np.eye(2), K),
        "An upper times a lower multiplier comes with a minus sign.": np.abs(want),
        "Leave the ½ out of the matrix. The solver's form already has it.": want / 2,
    }
    expect(M, want, mistakes, otherwise="That is in the matrix.")
    right = "The matrix is right."
    mistakes = {
        f"{right} In c, y has the wrong sign: the dual subtracts it.": np.r_[0.3 + y, 0.3 - y],
        f"{right} In c, ε is added for both walls.": np.r_[0.3 - y, y - 0.3],
        f"{right} In c, ε is missing.": np.r_[-y, y],
        f"{right} Your c is that of D: turn the sign, to minimise.": np.r_[y - 0.3, -y - 0.3],
    }
    expect(np.ravel(c), np.r_[0.3 - y, 0.3 + y], mistakes, otherwise=f"{right} This is about c.")


import numpy as np

from sensorlab.kernels import RBF


def check_bias(bias):
    """Select the points whose `abs(alpha)` is strictly between 0 and C. The residual of such a
    point is `epsilon * np.sign(alpha)`. Each gives the same b, so take any one, or their mean."""
    K, C, epsilon = RBF(0.6)(np.linspace(-1, 1, 7)[:, None]), 2.0, 0.25
    alpha = np.array([1e-9, 2 - 1e-9, 0.5, -1.6, 0.8, -2.0, 0.3])
    e = np.array([0.1, 3.0, 0.25, -0.25, 0.25, -0.7, 0.25])
    for side, b in [(1, 4.0), (-1, -1.5)]:
        y = K @ (side * alpha) + b + side * e
        mistakes = {
            "Points outside the tube have crept in. Their residuals are not ±ε.": (
                b + side * (e - epsilon * np.sign(alpha))[1:].mean()
            ),
            "The mean residual is zero for an LSSVM, but not for an SVR.": b + side * e.mean(),
            "A point on a wall is ε away from the curve, not on it.": b + side * epsilon / 2,
            "The solver's 0 and C are a little off. Allow 1e-6 * C either way.": (
                b + side * (e - epsilon * np.sign(alpha))[np.abs(alpha) != C].mean()
            ),
        }
        got = bias(K.copy(), y, side * alpha, C, epsilon)
        require(np.ndim(got) == 0, "Return one number. Any point on a wall gives the same b.")
        signs = "Use only points on a wall, where the residual is +ε if α > 0 and −ε if α < 0."
        expect(got, b, mistakes, otherwise=signs)
    alpha, e = np.array([2, -0.5, 0, -1.5, 0, 0, 0]), np.array([1, -0.25, 0, -0.25, 0.1, 0, 0])
    for side, wall in [(1, "lower"), (-1, "upper")]:
        got = bias(K.copy(), side * (K @ alpha + e) + 4, side * alpha, C, epsilon)
        require(np.isclose(got, 4), f"You fail when only the {wall} wall has points on it.")
