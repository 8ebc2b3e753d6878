"""The LSSVM beside scikit-learn, himalaya and neo-ls-svm, on one thread.

At n = 62 the points are a random third of Table 1; larger sets are simulated. All are scaled
to [-1, 1]. A candidate is a kernel and a C. Ours are scored by leave-one-out, 50 at a time at
n = 62, each with its own σ and C. The peers score an RBF with 10 folds. neo-ls-svm cannot
score a given candidate: one fit picks its own kernel and scans C by leave-one-out, so that fit
is what is timed. Above 1,024 points it approximates the kernel. Each time is the best of several
turns.
"""

import warnings

import numpy as np
from himalaya.kernel_ridge import KernelRidge as HimalayaRidge
from himalaya.kernel_ridge import KernelRidgeCV
from neo_ls_svm import NeoLSSVM
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from threadpoolctl import threadpool_limits
from timing import Row, best_times

from sensorlab import LSSVM, Scale, load_calibration
from sensorlab.kernels import RBF, Hybrid
from sensorlab.lssvm import cv_mse

C, GAMMA = 1e3, 0.5  # the peers' γ = 1 / 2σ², for σ = 1


def points(n):
    if n == 62:
        train, _ = load_calibration().random_third()
        return Scale.of(train.X)(train.X), Scale.of(train.y)(train.y), train.groups
    rng = np.random.default_rng(n)
    X = rng.uniform(-1, 1, (n, 2))
    return X, X[:, 0] * (1 + 0.1 * X[:, 1]) + rng.normal(0, 1e-3, n), np.arange(n) % 11


def compare(what, ours, peers, calls=1, repeats=5):
    """A row for each peer, given as name: (function, target). ``ours`` does ``calls`` jobs."""
    mine, *theirs = best_times(ours, *(f for f, _ in peers.values()), repeats=repeats)
    for (name, (_, target)), seconds in zip(peers.items(), theirs, strict=True):
        yield Row(what, mine / calls, name, seconds, at_least=target)


def scorer(X, y, count, kernel=RBF, widths=(0.3, 3.0), groups=None):
    kernels, prices = [kernel(s) for s in np.geomspace(*widths, count)], np.geomspace(C, 1e6, count)
    assert np.isfinite(cv_mse(X, y, kernels, prices, groups)).all()  # none is skipped
    return lambda: cv_mse(X, y, kernels, prices, groups)


def at_size(n, count, repeats):
    X, y, groups = points(n)
    ridge = KernelRidge(alpha=1 / C, kernel="rbf", gamma=GAMMA)
    options = {"kernel": "rbf", "kernel_params": {"gamma": GAMMA}, "fit_intercept": True}
    himalaya, neo = HimalayaRidge(1 / C, **options), NeoLSSVM()

    score, what = scorer(X, y, count), f"Score one RBF, n = {n:,}"
    ten_folds = {
        "KernelRidge": (lambda: cross_val_score(ridge, X, y, cv=10), 100 if n == 62 else None)
    }
    if n == 62:
        for name, other in [("narrow RBF", scorer(X, y, count, widths=(0.01, 0.1))),
                            ("hybrid", scorer(X, y, count, Hybrid))]:  # fmt: skip
            yield from compare(f"Score one {name}, n = 62", other, ten_folds, count, repeats)
    peers = ten_folds | {
        "himalaya": (lambda: KernelRidgeCV([1 / C], cv=10, **options).fit(X, y), None),
        "neo-ls-svm": (lambda: neo.fit(X, y), None),
    }
    yield from compare(what, score, peers, count, repeats)
    by_soak = {"cv": LeaveOneGroupOut(), "groups": groups}
    peers = {"KernelRidge": (lambda: cross_val_score(ridge, X, y, **by_soak), None)}
    score = scorer(X, y, count, groups=groups)
    yield from compare(f"Leave 11 groups out, n = {n:,}", score, peers, count, repeats)

    model, rivals = LSSVM(RBF(), C), {"KernelRidge": ridge, "himalaya": himalaya}
    peers = {name: (lambda peer=peer: peer.fit(X, y), 1) for name, peer in rivals.items()}
    yield from compare(f"Fit, n = {n:,}", lambda: model.fit(X, y), peers, repeats=3 * repeats)
    rivals["neo-ls-svm"] = neo
    peers = {name: (lambda peer=peer: peer.predict(X), None) for name, peer in rivals.items()}
    yield from compare(f"Predict, n = {n:,}", lambda: model.predict(X), peers, repeats=3 * repeats)


def run():
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        NeoLSSVM(dual=False).fit(*points(62)[:2])  # its first call compiles code
        yield from at_size(62, count=50, repeats=7)
        yield from at_size(500, count=4, repeats=2)
        yield from at_size(2000, count=1, repeats=1)
