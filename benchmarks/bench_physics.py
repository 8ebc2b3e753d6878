"""The physics model against scikit-learn's Gaussian process (a constant times an RBF with a width
for each input, plus white noise; scaled inputs; two starts, as we have), and at its largest sizes.
The 5,000 points are simulated: 40 soaks of 125, with a wandering reading.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from timing import Row, best_times

from sensorlab import Scale, bridge, load_calibration
from sensorlab.physics import PhysicsModel

PEER = "scikit-learn's Gaussian process"


def ours(run):
    return PhysicsModel().fit(run.X, run.y, run.groups)


def theirs(run):
    kernel = ConstantKernel() * RBF([1.0, 1.0]) + WhiteKernel(1e-4, (1e-10, 1))
    model = GaussianProcessRegressor(
        kernel, n_restarts_optimizer=1, normalize_y=True, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(Scale.of(run.X)(run.X), run.y)


def run():
    table = load_calibration()
    small = bridge.simulate(temperatures=[-20, 25, 70], pressures=np.linspace(-4e4, 4e4, 5))
    for what, points in [("Fit 15 points", small), ("Fit Table 1", table)]:
        times = best_times(lambda p=points: ours(p), lambda p=points: theirs(p), repeats=3)
        yield Row(what, times[0], PEER, times[1], at_least=2, limit=0.3)

    model, peer = ours(table), theirs(table)
    X = np.random.default_rng(0).uniform(table.X.min(axis=0), table.X.max(axis=0), (10**6, 2))
    some, scaled = X[:50_000], Scale.of(table.X)(X[:50_000])
    for std in (False, True):
        what = " with uncertainties" * std
        times = best_times(
            lambda s=std: model.predict(some, s), lambda s=std: peer.predict(scaled, s), repeats=3
        )
        yield Row(f"50,000 predictions{what}", times[0], PEER, times[1], at_least=2)
    yield Row(
        "A million, with uncertainties", *best_times(lambda: model.predict(X, True), repeats=1)
    )

    sensor = bridge.Sensor(wander=0.2, reading_noise=1, soak_offset=10)
    large = bridge.simulate(sensor, np.linspace(-20, 70, 40), np.linspace(-4e4, 4e4, 125))
    yield Row("Fit 5,000 points", *best_times(lambda: ours(large), repeats=1), limit=10)
