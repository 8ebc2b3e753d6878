"""ErrorPredictor, against refits, scikit-learn and series whose best error is known."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR

from sensorlab import LSSVM, ErrorPredictor
from sensorlab.datasets.series import angular_instrument, length_grating
from sensorlab.kernels import RBF
from sensorlab.metrics import rmse
from sensorlab.prediction import METHODS, forward_residuals, jiang, predictor, windows

every_method = pytest.mark.parametrize("method", METHODS)
GRATING = length_grating().values
TIME = np.arange(334)


def quick(method="auto", window=20, seed=0):
    return ErrorPredictor(method, window, seed, population=4, iterations=3)


def error(method, series, window=20):
    estimates = quick(method, window).fit(series[:220]).predict(series)
    return rmse(series[220:], estimates[220 - window :])


def noise(size=1.0, seed=100):
    return np.random.default_rng(seed).normal(0, size, len(TIME))


def logistic(mu=3.9):
    q = [0.3]
    for _ in TIME[1:]:
        q.append(mu * q[-1] * (1 - q[-1]))
    return q + noise(0.02)


def test_forward_residuals_are_those_of_refitting():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(25, 3)), 50 + rng.normal(size=25)
    refits = [LSSVM(RBF(2.0), 30).fit(X[:i], y[:i]).predict(X[[i]])[0] for i in range(1, 25)]
    np.testing.assert_allclose(forward_residuals(RBF(2.0)(X), y, 30), y[1:] - refits, atol=1e-9)


def test_the_baselines_are_what_their_names_say():
    X = np.array([GRATING[j - 20 : j] for j in range(20, 334)])
    expected = LinearRegression().fit(X[:200], GRATING[20:220]).predict(X)
    np.testing.assert_allclose(quick("AR").fit(GRATING[:220]).predict(GRATING), expected)
    np.testing.assert_allclose(quick("last-value").fit(GRATING).predict(GRATING), GRATING[19:-1])


@pytest.mark.parametrize("method", jiang.SEARCHES)
def test_jiangs_models_are_libsvm_on_the_scaled_series(method):
    series = angular_instrument().values
    fitted = quick(method, 16).fit(series[:140])
    middle, half = (series[:140].max() + series[:140].min()) / 2, np.ptp(series[:140]) / 2
    X, y = windows((series - middle) / half, 16)
    svr = SVR(C=fitted.model_.C, gamma=0.5 / fitted.model_.kernel.sigma**2, epsilon=0.01)
    expected = svr.fit(X[:124], y[:124]).predict(X) * half + middle
    np.testing.assert_allclose(fitted.predict(series), expected, atol=0.002 * half)


@pytest.mark.parametrize(("method", "cost"), [("NAPSO-SVM", 20), ("PSO-SVM", 12), ("GSO-SVM", 12)])
def test_a_search_keeps_its_budget_and_scores_the_training_error(method, cost, monkeypatch):
    results, minimize = [], jiang.minimize

    def watched(*args, **options):
        results.append(minimize(*args, **options))
        return results[-1]

    monkeypatch.setattr(jiang, "minimize", watched)
    fitted = quick(method).fit(GRATING[:100])
    scaled_error = rmse(GRATING[20:100], fitted.predict(GRATING[:100])) / fitted.scale_.half_range
    assert results[0].nfev == cost
    assert results[0].fun == pytest.approx(scaled_error**2)


@every_method
def test_a_later_sample_changes_no_earlier_prediction(method):
    fitted, changed = quick(method).fit(GRATING[:220]), GRATING.copy()
    changed[300] += 5
    before, after = fitted.predict(GRATING), fitted.predict(changed)
    np.testing.assert_array_equal(before[:281], after[:281])  # up to the estimate of sample 300
    assert before[281] != after[281]


@every_method
def test_forecasts_feed_on_their_own_estimates(method):
    fitted, series = quick(method).fit(GRATING[:220]), list(GRATING[:230])
    for _ in range(4):
        series.append(fitted.predict([*series, 0.0])[-1])
    np.testing.assert_allclose(fitted.forecast(GRATING[:230], 4), series[230:])
    assert fitted.predict(GRATING[:234], ahead=4)[-1] == pytest.approx(series[-1])


@every_method
def test_it_clones_pickles_and_repeats(method):
    fitted = quick(method).fit(GRATING[:60])
    expected = fitted.predict(GRATING)
    np.testing.assert_array_equal(clone(fitted).fit(GRATING[:60]).predict(GRATING), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(GRATING), expected)


@every_method
@pytest.mark.filterwarnings("error")
def test_constant_short_and_integer_series(method):
    np.testing.assert_allclose(quick(method).fit([7.5] * 25).predict([7.5] * 30), 7.5)
    counts = np.array([30000, -30000, 29000, -31000, 30500, -29500, 30000], dtype=np.int16)
    np.testing.assert_array_equal(
        quick(method, 1).fit(counts[:, None]).predict(counts),
        quick(method, 1).fit(counts.astype(float)).predict(counts.tolist()),
    )


@pytest.mark.parametrize("series", [GRATING, logistic(), np.round(noise(0.3).cumsum())])
@pytest.mark.parametrize(
    ("unit", "offset", "drift"), [(1e-9, 0, 0), (-1e6, 0, 0), (1, 1e8, 0), (3, -40, 25.0)]
)
def test_auto_is_unaffected_by_unit_offset_and_drift(series, unit, offset, drift):
    line = offset + drift * TIME
    moved = unit * series + line
    estimates = (quick().fit(moved[:220]).predict(moved) - line[20:]) / unit
    np.testing.assert_allclose(estimates, quick().fit(series[:220]).predict(series), atol=1e-5)


@pytest.mark.parametrize(
    "series",
    [
        noise(),
        noise().cumsum(),
        noise(0.3).cumsum() + noise(seed=101) + 0.1 * TIME,
        np.round(noise(0.15).cumsum() + noise(0.1, seed=101)),
        noise(0.5) + 8 * (TIME // 45 % 2),
        np.sin(TIME / 9) + noise(0.1) + 30 * (TIME == 120),
    ],
    ids=["white", "walk", "drift", "quantised", "steps", "glitch"],
)
def test_auto_keeps_up_with_the_better_baseline(series):
    assert error("auto", series) < 1.05 * min(error("AR", series), error("last-value", series))


@pytest.mark.parametrize(("mu", "window"), [(3.9, 20), (4.0, 20), (3.9, 5), (3.9, 1)])
def test_auto_halves_the_error_of_ar_on_chaos(mu, window):
    assert error("auto", logistic(mu), window) < 0.5 * error("AR", logistic(mu), window)


def test_auto_follows_a_series_that_was_flat_in_training():
    np.testing.assert_allclose(quick().fit(np.zeros(60)).predict(GRATING), GRATING[19:-1])


@every_method
def test_a_long_series_is_learnt_from_its_whole_length(method, monkeypatch):
    for limit in ("MAX_AR", "MAX_KERNEL", "MAX_SEARCH"):
        monkeypatch.setattr(predictor, limit, 120)
    wave = np.sin(0.7 * np.arange(12_000))
    series = np.concatenate([wave, np.zeros(500)])  # the end alone would teach nothing
    estimates = quick(method, 6).fit(series).predict(wave)
    assert rmse(wave[6:], estimates) < (0.5 if method == "last-value" else 0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quick("svm").fit(GRATING), "one of auto, last-value"),
        (lambda: quick(window=0).fit(GRATING), "window"),
        (lambda: quick(window=2.5).fit(GRATING), "whole number"),
        (lambda: quick(window=201).fit(GRATING), "to 200"),
        (lambda: quick().fit(GRATING[:24]), "24 samples, and this window needs 25"),
        (lambda: quick().fit([]), "too short"),
        (lambda: quick().fit(np.ones((50, 2))), "one column"),
        (lambda: quick().fit(np.where(TIME == 7, np.nan, 1)), "first at index 7"),
        (lambda: quick().fit(np.ma.masked_equal(TIME, 9)), "first at index 9"),
        (lambda: quick().fit(np.broadcast_to(1.0, 10_000_001)), "limit of 10,000,000"),
        (lambda: quick("AR").fit(GRATING).predict(GRATING[:20]), "too short"),
        (lambda: quick("AR").fit(GRATING).forecast(GRATING, 0), "steps"),
        (lambda: quick("AR", 1).fit(2.0 ** TIME[:20]).forecast([1], 2000), "run away"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        quick().predict(GRATING)
