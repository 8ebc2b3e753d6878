import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sensorlab import LSSVM
from sensorlab.kernels import RBF, Hybrid, Kernel, Linear, Polynomial
from sensorlab.lssvm import cv_mse

rng = np.random.default_rng(1)
X = rng.uniform(-1, 1, (40, 2))
y = np.sin(3 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.05, 40)
KERNELS = [Linear(), RBF(0.5), Polynomial(3), Hybrid(), RBF(2.0) * Linear() + RBF(0.3)]


@parametrize_with_checks([LSSVM(), LSSVM(RBF(2.0) + Linear(), C=10.0)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_a_direct_solve_of_the_bordered_system(kernel):
    ones = np.ones((40, 1))
    bordered = np.block([[np.zeros((1, 1)), ones.T], [ones, kernel(X) + np.eye(40) / 50]])
    b, *alpha = np.linalg.solve(bordered, np.r_[0, y])
    model = LSSVM(kernel, C=50).fit(X, y)
    np.testing.assert_allclose(model.dual_coef_, alpha, rtol=0, atol=1e-8)
    new = rng.uniform(-1, 1, (6000, 2))
    np.testing.assert_allclose(model.predict(new), kernel(new, X) @ alpha + b, rtol=0, atol=1e-8)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("groups", [None, rng.choice(list("abcde"), 40)])
def test_closed_form_residuals_agree_with_refitting(kernel, groups):
    model = LSSVM(kernel, C=50).fit(X, y)
    labels = np.arange(40) if groups is None else groups
    refitted = y - cross_val_predict(model, X, y, groups=labels, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(model.cv_residuals(groups), refitted, rtol=0, atol=1e-8)
    scores = cv_mse(X, y, [kernel, RBF(), kernel], [50, 1e13, 50], groups)
    np.testing.assert_allclose(scores, [np.mean(refitted**2), np.inf, np.mean(refitted**2)])


def test_grid_search_reaches_kernel_parameters_through_a_pipeline():
    pipeline = make_pipeline(MinMaxScaler((-1, 1)), LSSVM(RBF()))
    search = GridSearchCV(pipeline, {"lssvm__kernel__sigma": [0.01, 0.7, 100]}).fit(1e6 * X, y)
    assert search.best_params_ == {"lssvm__kernel__sigma": 0.7}


def test_a_plain_function_serves_as_kernel():
    mine = LSSVM(lambda A, B: A @ B.T).fit(X, y)
    np.testing.assert_allclose(mine.predict(X), LSSVM(Linear()).fit(X, y).predict(X))


def test_a_constant_in_the_targets_shifts_the_predictions():
    model = LSSVM(Hybrid(), C=1e6)
    plain, shifted = model.fit(X, y).predict(X), model.fit(X, y + 1e9).predict(X)
    np.testing.assert_allclose(shifted - 1e9, plain, rtol=0, atol=1e-6)


@pytest.mark.parametrize("C", 10.0 ** np.arange(6, 22))
def test_repeated_points_give_their_mean_or_the_cause(C):
    try:
        prediction = LSSVM(C=C).fit([[0], [0], [1]], [1, 3, 5]).predict([[0], [1]])
    except ValueError as error:
        assert C > 1e10 and "repeat" in str(error)
    else:
        np.testing.assert_allclose(prediction, [2, 5], atol=0.01)


def test_awkward_but_valid_input():
    expected = LSSVM().fit(X, y).predict(X)
    padded = np.c_[X, np.full(40, 1e6)]
    np.testing.assert_allclose(LSSVM().fit(padded, y).predict(padded), expected)
    with pytest.warns(UserWarning, match="column-vector"):
        np.testing.assert_allclose(LSSVM().fit(X, y[:, None]).predict(X), expected)
    assert LSSVM(Linear()).fit([[0], [0]], [1, 3]).predict([[5]]) == pytest.approx(2)
    assert LSSVM().fit([[1]], [7]).predict([[5]]) == pytest.approx(7)
    assert LSSVM().fit([[0], [1]], [1, 3]).cv_residuals() == pytest.approx([-2, 2])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: LSSVM().fit([[np.nan], [1]], [1, 2]), "NaN"),
        (lambda: LSSVM(C=0).fit(X, y), "C must"),
        (lambda: LSSVM(lambda A, B: -A @ B.T).fit(X, y), "Mercer"),
        (lambda: LSSVM(lambda A, B: A).fit(X, y), "40 × 40"),
        (lambda: LSSVM().fit(np.zeros((10_001, 1)), np.zeros(10_001)), "limit"),
        (lambda: LSSVM().fit([[1]], [7]).cv_residuals(), "at least two"),
        (lambda: LSSVM().fit(X, y).cv_residuals([1, 2]), "one label"),
        (lambda: cv_mse(X, y * np.nan, [RBF()], [1]), "NaN"),
        (lambda: cv_mse(X, y, [RBF()], [1, 2]), "each of the 1 kernels"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


class NotAKernel(Kernel):
    def gram(self, pairs):
        return -pairs.squared_distance


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("groups", [None, np.arange(40) % 3])
def test_a_population_scores_as_its_members_do_alone(groups):
    """It spans several batches, with candidates that fail among those that do not."""
    kernels, prices = [*KERNELS, RBF(1e-3), NotAKernel()] * 40, np.geomspace(1, 1e4, 280)
    scores = cv_mse(X, y, kernels, prices, groups)
    assert np.isinf(scores[6::7]).all() and np.isinf(scores).sum() == 40
    for i in np.flatnonzero(np.isfinite(scores))[::7]:
        alone = LSSVM(kernels[i], prices[i]).fit(X, y).cv_residuals(groups)
        assert scores[i] == pytest.approx(np.mean(alone**2), rel=1e-6)


def test_changing_the_training_arrays_afterwards_changes_nothing():
    points, targets = X.copy(), y.copy()
    model = LSSVM().fit(points, targets)
    before = model.predict(X), model.cv_residuals()
    points[:], targets[:] = 0, 0
    np.testing.assert_array_equal((model.predict(X), model.cv_residuals()), before)


def test_the_limit_on_conditioning_can_be_moved():
    limits = [4000, 3999]  # C · trace(K) is 100 · 40
    scored, refused = (cv_mse(X, y, [RBF()], [100], max_condition=limit)[0] for limit in limits)
    assert scored == cv_mse(X, y, [RBF()], [100])[0] < refused == np.inf
