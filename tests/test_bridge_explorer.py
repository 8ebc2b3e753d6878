"""Lesson 02's widget runs on the model that it is handed."""

import numpy as np

from sensorlab import load_calibration, widgets


def test_the_misfit_is_that_of_the_given_model():
    measured = load_calibration().X[:, 0]
    panel = widgets.bridge_explorer(lambda P, T, c: measured - c.gain * c.offset * np.ones_like(P))
    panel.set(offset=120)
    assert "RMS misfit: 120 Pa" in panel.readout.value
