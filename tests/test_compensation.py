import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from sensorlab import Compensator, Scale, bridge, load_calibration
from sensorlab.compensation import METHODS, published
from sensorlab.physics import PhysicsModel

RUN = load_calibration()
TRAIN, TEST = RUN.split([-20, 10, 40, 70])
SMALL = {"population": 10, "iterations": 4}


def error(model, train, test):
    estimate = model.fit(train.X, train.y, train.groups).predict(test.X)
    return np.abs(estimate - test.y).mean() / test.full_scale


@pytest.mark.parametrize("method, limit", [("PSO", 2.0e-4), ("CIMA", 2.1e-4)])
def test_fifty_random_thirds(method, limit):
    # A random third can miss the ends of the range by more than the guard allows.
    models = [Compensator(f"{method}-Hybrid-LSSVM", seed, extrapolate=True) for seed in range(50)]
    assert np.mean([error(model, *RUN.random_third(model.seed)) for model in models]) <= limit


@pytest.mark.parametrize(
    "method, limit", [("CIMA-Hybrid-LSSVM", 3.3e-4), ("physics", 3.056e-4), ("polynomial", 3.1e-4)]
)
def test_the_fixed_partition(method, limit):
    assert error(Compensator(method), TRAIN, TEST) <= limit


def test_the_untuned_svm_has_the_printed_error():
    assert error(Compensator("SVM"), TRAIN, TEST) == pytest.approx(0.2647, abs=1e-4)


def test_another_processor_ends_at_the_same_model():
    script = (
        "from sensorlab import Compensator, load_calibration\n"
        "train, test = load_calibration().random_third(0)\n"
        "print(*Compensator('CIMA-Hybrid-LSSVM').fit(train.X, train.y).predict(test.X))"
    )
    env = os.environ | {"OPENBLAS_CORETYPE": "Nehalem"}
    there = subprocess.check_output([sys.executable, "-c", script], env=env, text=True).split()
    train, test = RUN.random_third(0)
    here = Compensator("CIMA-Hybrid-LSSVM").fit(train.X, train.y).predict(test.X)
    np.testing.assert_allclose(np.array(there, dtype=float), here, atol=0.5)  # Pa


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"SVM"}))
def test_every_method_compensates_repeatably_in_any_unit(method):
    model = Compensator(method, **SMALL)
    assert error(model, TRAIN, TEST) < 2e-3
    again = clone(model).fit(TRAIN.X.astype(np.int32) + 10**9, TRAIN.y / 1024)
    np.testing.assert_allclose(1024 * again.predict(TEST.X + 10**9), model.predict(TEST.X), atol=1)


def test_the_default_is_the_physics_model_with_its_uncertainty():
    ours = Compensator().fit(TRAIN.X, TRAIN.y).predict(TEST.X, return_std=True)
    direct = PhysicsModel().fit(TRAIN.X, TRAIN.y).predict(TEST.X, return_std=True)
    np.testing.assert_array_equal(ours, direct)
    with pytest.raises(ValueError, match="physics"):
        Compensator("polynomial").fit(TRAIN.X, TRAIN.y).predict(TEST.X, return_std=True)


def test_the_search_is_kept_and_obeys_its_budget_and_scale():
    def below_100(scale):
        model = Compensator("PSO-RBF-LSSVM", population=200, iterations=2, search_scale=scale)
        search = model.fit(TRAIN.X, TRAIN.y).search_
        assert (search.nfev, len(search.history)) == (400, 2)
        assert [model.best_params_["C"], model.best_params_["sigma"]] == search.x.tolist()
        return np.mean(search.history[0].points[:, 0] < 100)

    assert below_100("linear") < 0.05 and below_100("log") > 0.6


def test_the_svr_fitness_is_a_cross_validated_mse():
    rng = np.random.default_rng(0)
    X, y, fold = rng.normal(size=(30, 2)), rng.normal(size=30), np.arange(30) % 5
    oracle = svm.SVR(C=2, gamma=0.5, epsilon=0.1, tol=1e-9)
    held_out = cross_val_predict(oracle, X, y, cv=PredefinedSplit(fold))
    ours = published.svr_cv_mse(X, y, [{"C": 2, "sigma": 1, "epsilon": 0.1}], fold)
    assert ours == pytest.approx(np.mean((y - held_out) ** 2), rel=1e-5)


@pytest.mark.parametrize("method", ["physics", "polynomial"])
@pytest.mark.parametrize("beyond", ["load", "reading"])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_range_guard_allows_a_tenth_of_the_span(method, beyond, side):
    sensor, run = bridge.Sensor(), bridge.simulate()
    model, far = Compensator(method).fit(run.X, run.y), side * np.array([1.198, 1.202])
    if beyond == "load":
        rows = np.column_stack([sensor.output(40_000 * far, 27), [sensor.reading(27)] * 2])
    else:
        rows = np.column_stack([[500_000] * 2, Scale.of(run.X[:, 1]).undo(far)])
    assert model.in_range(rows).tolist() == [True, False]
    with pytest.raises(ValueError, match=r"1 of 2 rows.*row 1.*extrapolate=True"):
        model.predict(rows)
    assert np.isfinite(model.set_params(extrapolate=True).predict(rows)).all()


def test_nan_is_out_of_range_and_never_predicted():
    model = Compensator("polynomial", extrapolate=True).fit(RUN.X, RUN.y)
    assert not model.in_range([[np.nan, 44_000], [np.inf, 44_000]]).any()
    with pytest.raises(ValueError, match="NaN"):
        model.predict([[np.nan, 44_000]])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("soaks, levels", [([25], 2), ([25], 9), ([0, 50], 3), ([0, 25, 50], 5)])
def test_the_smallest_calibrations_fit(method, soaks, levels):
    run = bridge.simulate(temperatures=soaks, pressures=np.linspace(-4e4, 4e4, levels))
    mean = error(Compensator(method, **SMALL), run, run)
    assert mean < (1e-3 if method in ("physics", "polynomial") else 0.51)


@pytest.mark.parametrize("soaks", [2, 3, 4, 8])
def test_the_polynomial_interpolates_when_soaks_must_be_inferred(soaks):
    sensor = bridge.Sensor(wander=1.0, reading_noise=0.5)
    train = bridge.simulate(sensor, np.linspace(-20, 70, soaks))
    test = bridge.simulate(sensor, [-5, 15, 35, 55], seed=1)
    estimate = Compensator("polynomial").fit(train.X, train.y).predict(test.X)
    assert np.abs(estimate - test.y).mean() / test.full_scale < (2e-3 if soaks == 2 else 1e-4)


def test_a_large_run_is_tuned_on_a_subset_and_fitted_whole():
    run = bridge.simulate(repeats=6)
    model = Compensator("PSO-Hybrid-LSSVM", **SMALL)
    assert error(model, run, bridge.simulate(seed=1)) < 1e-4
    assert len(model.model_.dual_coef_) == len(run) > published.LSSVM_TUNING_POINTS


@pytest.mark.parametrize(
    "settings, arguments, message",
    [
        ({"method": "spline"}, (RUN.X, RUN.y), "Choose from physics"),
        ({"search_scale": "Log"}, (RUN.X, RUN.y), "search_scale"),
        ({}, (RUN.X[:, :1], RUN.y), "two columns"),
        ({}, (RUN.X, 0 * RUN.y), "two or more reference values"),
        ({}, (RUN.X, RUN.y, RUN.groups[1:]), "each of 187"),
        ({}, (RUN.X, RUN.y, np.nan * RUN.groups), "not NaN"),
        ({"method": "SVM"}, (np.ones((6001, 2)), np.ones(6001)), "limit of 6,000"),
    ],
)
def test_bad_input_names_its_cause(settings, arguments, message):
    with pytest.raises(ValueError, match=message):
        Compensator(**settings).fit(*arguments)


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        Compensator().predict(RUN.X)
