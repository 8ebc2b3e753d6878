"""CPU time of the compensators, on Table 1 unless a row says simulated.

The two PSO-RBF-SVM searches share their ranges, seed, folds and swarm settings, at a budget of
20 particles for 8 iterations, on a random third; scikit-learn's SVR has its default tolerance.
Each large fit has the full budget and a process of its own, whose peak memory is in the row's name.
"""

import multiprocessing
import time

import numpy as np
from sklearn import svm
from timing import Row, memory

from sensorlab import Compensator, Scale, bridge, load_calibration, minimize
from sensorlab.compensation import published

BUDGET = {"population": 20, "iterations": 8}


def cpu(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def libsvm_search(X, y):
    recipe, fold = published.TUNED["PSO-RBF-SVM"], np.random.default_rng(0).permutation(len(y)) % 5

    def mse(C, sigma, epsilon):
        model, total = svm.SVR(C=C, gamma=0.5 / sigma**2, epsilon=epsilon), 0
        for out in fold == np.arange(5)[:, None]:
            total += np.sum((model.fit(X[~out], y[~out]).predict(X[out]) - y[out]) ** 2)
        return total / len(y)

    bounds = [published.RANGES[name] for name in recipe.names]
    options = BUDGET | recipe.options
    return minimize(lambda points: [mse(*z) for z in points], bounds, log=[0, 1, 2], **options)


def large(method):
    """Seconds to fit 5,000 simulated points, seconds to apply the fit, and peak megabytes."""
    run = bridge.simulate(None, np.linspace(-20, 70, 10), np.linspace(-4e4, 4e4, 25), repeats=20)
    model, X = Compensator(method), np.tile(run.X, (200 if method.islower() else 2, 1))
    with memory() as peak:
        fit, apply = cpu(lambda: model.fit(run.X, run.y, run.groups)), cpu(lambda: model.predict(X))
    return fit, apply, len(X), peak.megabytes


def run():
    table = load_calibration()
    train, _ = table.random_third(0)
    ours = cpu(lambda: Compensator("PSO-RBF-SVM", **BUDGET).fit(train.X, train.y))
    theirs = cpu(lambda: libsvm_search(Scale.of(train.X)(train.X), Scale.of(train.y)(train.y)))
    yield Row("A PSO-RBF-SVM search", ours, "scikit-learn's SVR", theirs, at_least=2)

    methods = ["physics", "polynomial", "CIMA-Hybrid-LSSVM", "PSO-RBF-SVM"]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for method, (fit, apply, n, peak) in zip(methods, pool.imap(large, methods), strict=True):
            yield Row(f"{method}: fit 5,000 simulated points ({peak:,.0f} MB)", fit, limit=60)
            yield Row(f"{method}: apply to {n:,} readings", apply)
