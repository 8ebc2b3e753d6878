import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sensorlab import LSSVM, SVR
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


def lopsided(A, B):
    return RBF()(A, B + 0.01)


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
        (lambda: LSSVM("rbf").fit(X, y), r"such as RBF\(sigma=1.0\).*got 'rbf'"),
        (lambda: SVR("rbf").fit(X, y), "such as RBF"),
        (lambda: LSSVM(RBF).fit(X, y), r"RBF\(...\)"),
        (lambda: LSSVM(lambda A, B: np.full((40, 40), np.nan)).fit(X, y), "NaN or infinity"),
        (lambda: LSSVM(lambda A, B: A @ A.T).fit(X, y).predict(X[:3]), "3 × 40"),
        (lambda: LSSVM(lopsided).fit(X, y), "not symmetric"),
        (lambda: cv_mse(X, y, [lopsided], [1]), "not symmetric"),
        (lambda: cv_mse(X, y, [lambda A, B: (A * B).sum(axis=1)], [1]), "40 × 40"),
        (lambda: cv_mse(X, y, ["rbf"], [1]), "such as RBF"),
        (lambda: cv_mse(X, y, RBF(), 1), "must be a list"),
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
    """Candidates that fail stand among those that do not."""
    kernels, prices = [*KERNELS, RBF(1e-3), NotAKernel()] * 40, np.geomspace(1, 1e4, 280)
    scores = cv_mse(X, y, kernels, prices, groups)
    assert np.isinf(scores[6::7]).all() and np.isinf(scores).sum() == 40
    for i in np.flatnonzero(np.isfinite(scores))[::7]:
        alone = LSSVM(kernels[i], prices[i]).fit(X, y).cv_residuals(groups)
        assert scores[i] == pytest.approx(np.mean(alone**2), rel=1e-6)


class Symmetrised(Kernel):
    def gram(self, pairs):
        K = RBF(0.5).gram(pairs)
        return (K + K.T) / 2 if np.array_equal(pairs.A, pairs.B) else K


class InPlace(Kernel):
    def gram(self, pairs):
        K = pairs.squared_distance
        K *= -2
        return np.exp(K, out=K)


class NoBaseClass:
    def __init__(self, sigma):
        self.gamma = 0.5 / sigma**2

    def __call__(self, A, B):
        return np.exp(-self.gamma * ((A[:, None] - B) ** 2).sum(axis=2)).tolist()


class RenamesItsParameter(NoBaseClass, Kernel):
    pass


def rescales_its_points(A, B):
    A *= 2
    B *= 2
    return RBF(1.0)(A, B)


@pytest.mark.parametrize(
    "own",
    [Symmetrised(), InPlace(), NoBaseClass(0.5), RenamesItsParameter(0.5), rescales_its_points,
     0.5 * (InPlace() + InPlace()), 0.5 * (rescales_its_points + RBF(0.5))],
    ids=range(7),
)  # fmt: skip
def test_any_way_of_writing_an_rbf_fits_and_scores_as_ours_does(own):
    points, ours = X.copy(), LSSVM(RBF(0.5), 50).fit(X, y)
    model = LSSVM(own, 50).fit(points, y)
    for _ in range(2):
        np.testing.assert_allclose(model.predict(points[:7]), ours.predict(X[:7]))
        np.testing.assert_allclose(model.cv_residuals(), ours.cv_residuals())
    scores = cv_mse(points, y, [own, own, RBF(0.5)], [50] * 3)
    np.testing.assert_allclose(scores, np.mean(ours.cv_residuals() ** 2))
    np.testing.assert_array_equal(points, X)


def test_a_kernel_that_keeps_its_matrix_gets_it_back_unchanged():
    K = RBF()(X)
    LSSVM(lambda A, B: K).fit(X, y).cv_residuals()
    cv_mse(X, y, [lambda A, B: K], [1])
    np.testing.assert_array_equal(K, RBF()(X))


@pytest.mark.parametrize("n", [400, 2100])
def test_a_large_fit_meets_its_kkt_conditions(n):
    points = np.random.default_rng(n).uniform(-1, 1, (n, 2))
    model = LSSVM(Symmetrised(), 10).fit(points, points.prod(axis=1))
    residuals = points.prod(axis=1) - model.predict(points)
    np.testing.assert_allclose(model.dual_coef_, 10 * residuals, atol=1e-8)


@pytest.mark.parametrize(
    ("fit", "n"),
    [
        (lambda kernel, X, y: SVR(kernel).fit(X, y), 2001),
        (lambda kernel, X, y: LSSVM(kernel).fit(X, y), 10_001),
        (lambda kernel, X, y: cv_mse(X, y, [kernel], [1]), 10_001),
    ],
)
def test_too_many_points_are_refused_before_the_kernel_is_called(fit, n):
    with pytest.raises(ValueError, match=f"limit of {n - 1:,}"):
        fit(lambda A, B: pytest.fail("the heavy work began"), np.zeros((n, 1)), np.zeros(n))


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
