"""What holds for every optimizer, and for the race between them."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import rosen

from sensorlab import LSSVM, Scale, kernels, load_calibration, minimize
from sensorlab.optimize import (
    METHODS,
    PSO,
    differential_evolution,
    landscape,
    lssvm_landscape,
    nelder_mead,
    race,
)
from sensorlab.optimize.landscapes import TEST_FUNCTIONS, sphere

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", METHODS)
BOX = [(-5, 5), (-5, 5)]


class Spy:
    """An objective that remembers what it was asked."""

    def __init__(self, f=sphere):
        self.f, self.calls = f, []

    def __call__(self, z):
        self.calls.append(z.copy())
        return self.f(z)

    @property
    def points(self):
        return np.concatenate(self.calls)


class Climber:
    """The least that a student has to write. It reuses its array, and ignores the walls."""

    def __init__(self, bounds, population, seed):
        self.rng, self.best, self.value = np.random.default_rng(seed), bounds[:, 1], np.inf
        self.points = np.empty((population, len(bounds)))

    def ask(self):
        self.points[:] = self.rng.normal(self.best, 1, self.points.shape)
        return self.points

    def tell(self, values):
        if values.min() < self.value:
            self.best, self.value = self.points[values.argmin()].copy(), values.min()


@every_method
@given(
    sides=st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(1e-6, 1e6)), min_size=1, max_size=4),
    population=st.integers(2, 13),
    budget=st.integers(1, 150),
    seed=st.integers(0, 99),
)
def test_bounds_budget_best_and_seed(method, sides, population, budget, seed):
    bounds = np.array([(low, low + width) for low, width in sides])
    spy, settings = Spy(), (bounds, method, population, None, budget, seed)
    run = minimize(spy, *settings)
    assert ((bounds[:, 0] <= spy.points) & (spy.points <= bounds[:, 1])).all()
    assert run.nfev == len(spy.points) == budget
    assert_array_equal(run.points, spy.points)
    assert run.fun == sphere(spy.points).min() == sphere(run.x[None])[0] == run.curve[-1]
    assert (np.diff([step.fun for step in run.history]) <= 0).all()
    assert_array_equal(minimize(sphere, *settings).points, run.points)


@every_method
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_failed_point_never_wins(method, bad):
    spy = Spy(lambda z: np.where(z[:, 0] < 1, bad, sphere(z)))
    run = minimize(spy, BOX, method, 15)
    assert np.isfinite(spy.points).all()
    assert run.fun == sphere(spy.points[spy.points[:, 0] >= 1]).min()
    with pytest.raises(ValueError, match="NaN or infinity at all"):
        minimize(lambda z: np.full(len(z), bad), BOX, method, 6)


@every_method
def test_a_search_recovers_from_a_start_that_fails_entirely(method):
    spy = Spy(lambda z: sphere(z) * (np.nan if len(spy.calls) == 1 else 1))
    assert minimize(spy, BOX, method).fun < 1


@every_method
def test_negative_flat_and_cornered_objectives(method):
    assert minimize(lambda z: sphere(z) - 100, BOX, method).fun < -99.5
    assert minimize(lambda z: np.zeros(len(z)), BOX, method, 7).fun == 0
    cornered = minimize(lambda z: z.sum(axis=1), BOX, method)
    assert -10 <= cornered.fun < -8


@every_method
def test_log_and_whole_number_dimensions(method):
    spy, bounds = Spy(lambda z: np.log10(z[:, 0]) ** 2 + z[:, 1]), [(0.003, 7e4), (1, 5)]
    run = minimize(spy, bounds, method, log=[0], integer=[1])
    assert set(spy.points[:, 1]) == {1, 2, 3, 4, 5}
    assert spy.points[:, 0].min() >= 0.003 and spy.points[:, 0].max() <= 7e4
    assert run.x[1] == 1 and 0.1 < run.x[0] < 10


def test_each_decade_and_each_whole_number_gets_an_equal_share():
    z = minimize(sphere, [(1, 1e4), (1, 4)], "random", 1000, 10, log=[0], integer=[1]).points
    for column in (np.log10(z[:, 0]), z[:, 1] - 1):
        assert_allclose(np.bincount(column.astype(int)) / len(z), 0.25, atol=0.02)


@every_method
def test_a_target_or_a_limit_ends_the_search(method):
    run = minimize(sphere, BOX, method, 10, 1000, target=1.0)
    assert run.fun <= 1 < min([np.inf] + [step.fun for step in run.history[:-1]])
    assert len(minimize(sphere, BOX, method, 10, 4, max_evaluations=999).history) == 4
    assert minimize(sphere, BOX, method, 10, 999, max_evaluations=45).nfev == 45


@every_method
def test_methods_can_share_a_start(method):
    start = np.array([[0.001, 2], [5, 3], [1000, 1]])
    run = minimize(sphere, [(0.001, 1000), (1, 3)], method, 3, start=start, log=[0], integer=[1])
    assert_allclose(run.history[0].points, start)
    first, usual = (minimize(sphere, BOX, m, iterations=1).points for m in (method, "random"))
    assert np.array_equal(first, usual) == (method != "cima")


@every_method
def test_stepping_by_hand_matches_minimize(method):
    run, optimizer = minimize(sphere, BOX, method, 8), METHODS[method](BOX, 8)
    asked = []
    while len(asked) < run.nfev:
        asked.extend(optimizer.ask().copy())
        optimizer.tell(sphere(optimizer.ask()))
    assert_array_equal(asked, run.points)
    with pytest.raises(ValueError, match="Call ask"):
        optimizer.tell(np.zeros(8))


@every_method
def test_an_objective_that_scribbles_on_its_argument_does_no_harm(method):
    def scribbler(z):
        values, z[:] = sphere(z), 99
        return values

    assert_array_equal(*(minimize(f, BOX, method, 6).points for f in (scribbler, sphere)))


def test_a_worker_process_agrees_and_numpys_global_state_is_untouched():
    before, search = pickle.dumps(np.random.get_state()), partial(minimize, sphere, BOX)  # noqa: NPY002
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for method, there in zip(METHODS, pool.map(search, METHODS), strict=True):
            assert_array_equal(search(method).points, there.points)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"bounds": [(1, 1)]}, "low < high"),
        ({"bounds": [(2, 1)]}, "low < high"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": (0, 1)}, "pair for each"),
        ({"log": [0]}, "above 0"),
        ({"log": [2]}, "from 0 to 1"),
        ({"log": True}, "list dimensions"),
        ({"integer": [True, False]}, "list dimensions"),
        ({"bounds": [(0.5, 3)], "integer": [0]}, "whole numbers"),
        ({"population": 1}, "population"),
        ({"population": 2.5}, "whole number"),
        ({"iterations": 0}, "iterations"),
        ({"max_evaluations": 0}, "max_evaluations"),
        ({"iterations": 10**9}, "at most"),
        ({"target": np.nan}, "target"),
        ({"method": "bees"}, "Choose from random, pso"),
        ({"method": "gso", "population": 9000}, "all pairs"),
        ({"method": "cima", "mu": 4.1}, "mu"),
        ({"method": "napso", "max_speed": None}, "max_speed"),
        ({"w": (1, 2, 3)}, "pair"),
        ({"start": [[0, 9]] * 50}, "within the bounds"),
        ({"start": [[0, 0]] * 3}, "3 rows"),
        ({"f": lambda z: z.sum()}, "one value for each"),
        ({"method": PSO(BOX)}, "the class PSO itself"),
    ],
)
def test_nonsense_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        minimize(**{"f": sphere, "bounds": BOX} | arguments)


@pytest.mark.parametrize("d", [2, 3, 5])
@pytest.mark.parametrize("f", [lambda z: z[0] ** 2 + z[1] ** 2, lambda z: sum(z**2), rosen])
def test_a_function_of_one_point_is_refused_when_the_batch_is_square(f, d):
    box = [(-5, 5)] * d
    for search in (
        partial(minimize, f, box, population=d),
        partial(minimize, f, box, max_evaluations=d),
        partial(race, f, box, ["pso"], population=d),
        partial(race, f, box, [nelder_mead], population=d),
    ):
        with pytest.raises(ValueError, match="single point"):
            search()
    wrapped = minimize(lambda points: [f(z) for z in points], box, population=d)
    assert wrapped.fun == f(wrapped.x) and wrapped.nfev == 30 * d


def test_an_error_from_a_function_of_one_point_comes_with_advice():
    def f(point):
        x, y = point
        return x * y

    with pytest.raises(ValueError, match="unpack") as caught:
        minimize(f, BOX)
    assert "shape (50, 2)" in caught.value.__notes__[0]


def test_diversity_is_the_rms_distance_from_the_centre_in_diagonals():
    run = minimize(sphere, [(0, 1), (0, 50)], "pso", 2, 1, start=[[0, 0], [1, 50]])
    assert_allclose(run.diversity, [0.5])


def test_the_test_functions_match_their_textbook_forms():
    z = np.random.default_rng(0).uniform(-3, 3, (9, 4))
    waves = np.cos(2 * np.pi * z)
    ackley = 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(1))) - np.exp(waves.mean(1))
    assert_allclose(landscape("rosenbrock", 4)(z), rosen(z.T + 1))
    assert_allclose(landscape("rastrigin", 4)(z), 40 + (z**2 - 10 * waves).sum(1))
    assert_allclose(landscape("ackley", 4)(z), ackley)


@pytest.mark.parametrize("name", TEST_FUNCTIONS)
def test_an_optimum_moves_and_the_box_stays(name):
    ground = landscape(name, 3, shift=-0.6)
    assert_allclose(ground(ground.optima), 0, atol=1e-20)
    assert np.isclose(ground.optima, 0.6 * ground.bounds[:, 0]).all(axis=1).any()
    assert_array_equal(ground.bounds, landscape(name, 3).bounds)


def test_the_lssvm_landscape_matches_refitting():
    train, _ = load_calibration().random_third()
    X, y, model = Scale.of(train.X)(train.X), train.y, LSSVM(kernels.RBF(10**0.5), 1e4)
    errors = [
        y[i] - model.fit(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]]) for i in range(len(y))
    ]
    assert_allclose(lssvm_landscape(train.X, y)([[4, 0.5]]), np.sqrt(np.mean(np.square(errors))))


@pytest.mark.parametrize(
    "entrant",
    ["napso", "gradient", PSO, partial(PSO, w=0.5), Climber, {"method": "ima", "population": 8},
     differential_evolution, nelder_mead],
)  # fmt: skip
def test_every_kind_of_entrant_gets_the_same_evaluations(entrant):
    spy, bounds = Spy(), [(-5, 5), (0.1, 10)]
    curves = race(spy, bounds, {"it": entrant}, 205, 3, 20, log=[1]).curves["it"]
    assert_array_equal(curves, np.minimum.accumulate(sphere(spy.points).reshape(3, 205), axis=1))
    assert (spy.points >= [-5, 0.1]).all() and (spy.points <= [5, 10]).all()
    assert len(set(curves[:, -1])) == 3


def test_a_race_pairs_its_seeds():
    result = race(sphere, BOX, ["random", "pso", differential_evolution], 600, 5, 20)
    random, pso, evolution = result.curves.values()
    assert_array_equal(random[:, :20], pso[:, :20])
    assert_allclose(random[:, :20], evolution[:, :20])
    assert (result.finals["differential_evolution"] < result.finals["random"]).all()


@pytest.mark.parametrize("local", ["gradient", nelder_mead])
def test_a_local_method_shares_the_start_wins_in_a_bowl_and_survives_holes(local):
    def holed(z):
        return np.where(z[:, 0] < -1, np.nan, sphere(z - 1))

    ours, random = race(holed, [(-5, 5)] * 4, [local, "random"], 600, 3, 20).curves.values()
    assert_array_equal(ours[:, :20], random[:, :20])
    assert (ours[:, -1] < 1e-6).all()


def test_a_students_history_survives_a_reused_array():
    run = minimize(sphere, BOX, Climber, 5)
    assert_array_equal(sphere(run.points), run.values)
    assert run.fun < 0.5
