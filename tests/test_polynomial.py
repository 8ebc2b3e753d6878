import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from sensorlab.compensation import choose_degrees
from sensorlab.polynomial import Surface, features
from sensorlab.soaks import find_soaks

RNG = np.random.default_rng(0)
X, Y = RNG.uniform(-1, 1, (40, 2)), RNG.normal(size=40)


def grid(soaks, levels=9, wander=0.0):
    u, groups = np.mgrid[-1 : 1 : levels * 1j, -1 : 1 : soaks * 1j].reshape(2, -1)
    tau = groups + wander * np.random.default_rng(1).uniform(-1, 1, len(u))
    return np.column_stack([u, tau]), groups


@pytest.mark.parametrize("C, oracle", [(np.inf, LinearRegression()), (0.5, Ridge(alpha=2))])
def test_surface_agrees_with_scikit_learn(C, oracle):
    u, tau = X.T
    Phi = np.column_stack([u**i * tau**j for i in range(4) for j in range(3) if i + j])
    model = Surface((3, 2), C).fit(X, Y + 1e6)
    oracle.fit(Phi, Y)
    np.testing.assert_allclose(model.coef_, oracle.coef_, atol=1e-7)
    np.testing.assert_allclose(model.predict(X) - 1e6, oracle.predict(Phi), atol=1e-7)


def test_degree_zero_is_the_mean_and_too_many_terms_interpolate():
    np.testing.assert_allclose(Surface((0, 0)).fit(X, Y).predict(X), Y.mean())
    np.testing.assert_allclose(Surface((4, 4)).fit(X[:6], Y[:6]).predict(X[:6]), Y[:6])


@pytest.mark.parametrize("degrees", [(2.5, 1), (-1, 2), 3, (1, 2, 3)])
def test_nonsense_degrees_are_refused(degrees):
    with pytest.raises(ValueError, match="two whole numbers"):
        features(X, degrees)


@pytest.mark.parametrize("degrees", [(1, 1), (3, 2), (2, 3), (4, 1)])
def test_the_true_degrees_are_found(degrees):
    points, groups = grid(7)
    y = points[:, 0] + 0.02 * points[:, 0] ** degrees[0] * points[:, 1] ** degrees[1]
    assert choose_degrees(points, y, groups) == choose_degrees(points, y) == degrees


def test_the_choice_is_that_of_refitting_without_each_interior_soak():
    points, groups = grid(6)
    u, tau = points.T
    y = u + 0.02 * np.exp(u + tau) + 1e-3 * np.random.default_rng(2).normal(size=len(u))

    def score(degrees):
        return sum(
            np.sum((Surface(degrees).fit(points[~g], y[~g]).predict(points[g]) - y[g]) ** 2)
            for g in groups == np.unique(groups)[1:-1, None]
        )

    best = min([(i, j) for i in range(1, 6) for j in range(5)], key=score)
    assert choose_degrees(points, y, groups) == best


@pytest.mark.parametrize("soaks", [1, 2, 3])
def test_few_soaks_fix_the_degree_in_temperature(soaks):
    points, groups = grid(soaks, wander=0.01)
    y = points[:, 0] + 0.01 * points[:, 0] ** 2 + 0.02 * np.exp(groups)
    assert choose_degrees(points, y, groups) == (2, soaks - 1)


def test_a_second_visit_to_a_temperature_is_not_a_new_one():
    points, groups = grid(3, wander=0.002)
    labels = [f"{g} visit {i % 2}" for i, g in enumerate(groups)]
    assert choose_degrees(points, points[:, 0] + np.exp(points[:, 1]) / 9, labels)[1] == 2


@pytest.mark.parametrize("soaks, wander", [(2, 0.1), (3, 0.05), (11, 0.02), (11, 0)])
def test_soaks_are_found_when_the_reading_wanders(soaks, wander):
    points, groups = grid(soaks, wander=wander)
    assert (find_soaks(points[:, 1]) == np.unique(groups, return_inverse=True)[1]).all()


def test_a_ramp_is_cut_into_bands():
    assert 8 <= len(set(find_soaks(np.linspace(0, 1, 500)))) <= 11
