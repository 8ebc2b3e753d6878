"""The simulated ringing sensor scores a guess as an ordinary least-squares fit would."""

import numpy as np
import pytest

from sensorlab.optimize.ringing import Ringing


@pytest.mark.parametrize("seed", range(4))
def test_the_score_is_the_rms_residual_of_least_squares(seed):
    sensor = Ringing(seed)
    points = np.random.default_rng(seed).uniform(*sensor.bounds.T, (5, 6))
    for point, score in zip(points, sensor(points), strict=True):
        modes = np.exp(np.outer(sensor.t, 2j * np.pi * point[:3] - point[3:]))
        squares = np.linalg.lstsq(np.hstack([modes.real, modes.imag]), sensor.record)[1][0]
        assert score == pytest.approx(np.sqrt(squares / len(sensor.t)))


@pytest.mark.parametrize("seed", range(4))
def test_the_truth_is_in_the_box_and_leaves_only_the_noise(seed):
    sensor = Ringing(seed)
    low, high = sensor.bounds.T
    assert ((low < sensor.truth) & (sensor.truth < high)).all()
    assert sensor([sensor.truth])[0] == pytest.approx(sensor.noise, rel=0.2)


def test_modes_that_coincide_still_get_a_score():
    assert np.isfinite(Ringing()(Ringing.bounds.T)).all()
