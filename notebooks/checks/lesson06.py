"""The checks of 06_honest_validation. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np

from sensorlab import LSSVM
from sensorlab.kernels import RBF


def small_problem(n=9):
    rng = np.random.default_rng(6)
    X = rng.uniform(-1, 1, (n, 2))
    return X, 3 + np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.2, n)


def check_leave_one_out(leave_one_out):
    """Loop over `i`. Delete row `i` from both `X` and `y`, fit `LSSVM(kernel, C)` to the rest, and
    subtract its prediction for `X[[i]]` from `y[i]`."""
    X, y = small_problem()
    model = LSSVM(RBF(0.8), 20.0).fit(X, y)
    r = model.cv_residuals()
    mistakes = {
        "Those are training residuals: point i was still in the fit.": y - model.predict(X),
        "The sign is reversed. A residual is the target minus the prediction.": -r,
        "Those are the predictions. Subtract them from the targets.": y - r,
    }
    got = leave_one_out(X, y, RBF(0.8), 20.0)
    require(np.size(got) == len(y), "Return all the residuals, one for each point.")
    expect(np.ravel(got), r, mistakes | {"Keep the signs of the residuals.": abs(r)})


def check_closed_form(closed_form):
    """Compute $A^{-1}$, then $\\mathbf{v}$, then $H$. The matrix
    $\\mathbf{v}\\mathbf{v}^\\top$ is `np.outer(v, v)`; `v @ v.T` is a single number."""
    X, y = small_problem()
    K, model = RBF(0.8)(X), LSSVM(RBF(0.8), 20.0).fit(X, y)
    inverse, alpha = np.linalg.inv(K + np.eye(9) / 20), model.dual_coef_
    v, diagonal = inverse.sum(axis=1), np.diag(inverse)
    flat = inverse - v @ v / v.sum()
    mistakes = {
        "That is for a model with no bias. H is A⁻¹ minus a second term.": inverse @ y / diagonal,
        "Your α is right, but divide by the diagonal of H, not of A⁻¹.": alpha / diagonal,
        "`@` of two flat arrays is one number. You need `np.outer`.": flat @ y / np.diag(flat),
        "α / C gives the training residuals. Divide by the diagonal of H.": alpha / 20,
        "Those are the multipliers. Divide each by its diagonal entry of H.": alpha,
    }
    got = closed_form(K, y, 20.0)
    require(np.size(got) == len(y), "Return one residual for each point. Is H @ y a flat array?")
    advice = "Check that A = K + I/C, and that α = H @ y."
    expect(np.ravel(got), model.cv_residuals(), mistakes, otherwise=advice)


from sensorlab.metrics import rmse


def check_honest_error(honest_error):
    """Fit each model to the training points, and score it by the mean square of its
    `cv_residuals()`. `np.argmin` finds the best. Only that one meets the test points."""
    X, y = small_problem(30)
    split = X[:20], y[:20], X[20:], y[20:]

    def models():
        return [LSSVM(RBF(sigma), C) for sigma in (0.2, 0.7, 1.5, 4) for C in (3, 30, 3000)]

    fits = [model.fit(X[:20], y[:20]) for model in models()]
    training = np.array([rmse(y[:20], fit.predict(X[:20])) for fit in fits])
    held_out = np.sqrt([np.mean(fit.cv_residuals() ** 2) for fit in fits])
    test = np.array([rmse(y[20:], fit.predict(X[20:])) for fit in fits])
    mistakes = {
        "You chose the model by its test error. The test must not vote.": test.min(),
        "That is the winner's leave-one-out score. Report its test error.": held_out.min(),
        "You chose by the training error. Use the held-out residuals.": test[training.argmin()],
        "That is the last model's error, not the best one's.": test[-1],
        "Take the square root, for an RMS error.": test[held_out.argmin()] ** 2,
    }
    advice = "Square the held-out residuals before you average them, and take the lowest score."
    expect(honest_error(models(), *split), test[held_out.argmin()], mistakes, otherwise=advice)
