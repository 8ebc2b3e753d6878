"""The six methods of Li 2016, with the settings of its Table 2.

The paper leaves these open, and we choose:

- The fitness is the cross-validated mean squared error on targets scaled to [-1, 1]. The LSSVMs
  leave out one point at a time, in closed form. The SVR, which must refit, uses five folds.
- σ lies between 0.1 and 100, and the SVR's ε between 10⁻⁵ and 0.1. The degree p is whole.
- C, σ, t and ε are searched on a log scale, unless the paper's linear one is asked for.
- The search runs all its iterations: the "predetermined precision" is not printed.
- In PSO-RBF-SVM, whose factors are given as [1, 3], c₁ falls from 3 to 1 while c₂ rises.
- "SVM" is LIBSVM's default (C = 1, σ = 1) with ε = 0.01, on inputs that are not scaled.
  That reproduces the printed error, which is that of always answering mid-scale.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sensorlab import svr
from sensorlab.kernels import RBF, Hybrid, Kernel
from sensorlab.lssvm import LSSVM, MAX_CONDITION, cv_mse
from sensorlab.optimize import Result, minimize
from sensorlab.threads import threads_for

RANGES = {
    "C": (1e-3, 1e4),
    "sigma": (0.1, 100),
    "offset": (0.01, 200),
    "degree": (1, 5),
    "weight": (0, 1),
    "epsilon": (1e-5, 0.1),
}
LOG_SCALED = ("C", "sigma", "offset", "epsilon")
HYBRID = ("C", "sigma", "offset", "degree", "weight")

#: A larger calibration is tuned on a random subset of this many points.
LSSVM_TUNING_POINTS, SVR_TUNING_POINTS = 250, 80
#: The SVR's final fit takes a random subset of at most this many. The LSSVM's takes all.
SVR_POINTS = 1_000
SVR_FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    """What a method tunes, and the optimizer that tunes it."""

    names: tuple[str, ...]
    optimizer: str
    options: dict[str, Any] = field(default_factory=dict)


TUNED = {
    "PSO-RBF-SVM": Recipe(("C", "sigma", "epsilon"), "pso", {"c1": (3, 1), "c2": (1, 3)}),
    "PSO-RBF-LSSVM": Recipe(("C", "sigma"), "pso"),
    "PSO-Hybrid-LSSVM": Recipe(HYBRID, "pso"),
    "IMA-Hybrid-LSSVM": Recipe(HYBRID, "ima"),
    "CIMA-Hybrid-LSSVM": Recipe(HYBRID, "cima"),
}
LI_METHODS = ("SVM", *TUNED)
UNTUNED = {"C": 1.0, "sigma": 1.0, "epsilon": 0.01}


def search(
    method: str, X: np.ndarray, y: np.ndarray, log: bool, seed: int | None, **budget: Any
) -> tuple[dict[str, float], Result]:
    """The best hyper-parameters by name, and the search that found them. X and y are scaled."""
    recipe = TUNED[method]
    names, is_svr = recipe.names, "epsilon" in recipe.names
    rows = _subset(len(y), SVR_TUNING_POINTS if is_svr else LSSVM_TUNING_POINTS, seed)
    X, y = X[rows], y[rows]
    fold = np.random.default_rng(seed).permutation(len(y)) % SVR_FOLDS

    def fitness(points: np.ndarray) -> np.ndarray:
        candidates = [dict(zip(names, z, strict=True)) for z in points.tolist()]
        if is_svr:
            return svr_cv_mse(X, y, candidates, fold)
        return cv_mse(X, y, [_kernel(c) for c in candidates], points[:, 0])

    result = minimize(
        fitness,
        [RANGES[name] for name in names],
        recipe.optimizer,
        seed=seed,
        log=[i for i, name in enumerate(names) if log and name in LOG_SCALED],
        integer=[i for i, name in enumerate(names) if name == "degree"],
        **budget,
        **recipe.options,
    )
    return dict(zip(names, result.x.tolist(), strict=True)), result


def fit(
    settings: dict[str, float], X: np.ndarray, y: np.ndarray, seed: int | None
) -> LSSVM | svr.SVR:
    """The model with these hyper-parameters: an SVR if they include ε, and otherwise an LSSVM."""
    kernel, C = _kernel(settings), settings["C"]
    if "epsilon" in settings:
        rows = _subset(len(y), SVR_POINTS, seed)
        return svr.SVR(kernel, C, settings["epsilon"]).fit(X[rows], y[rows])
    trace = sum(kernel(x[None]).item() for x in X)  # larger than that of a tuning subset
    return LSSVM(kernel, min(C, MAX_CONDITION / trace)).fit(X, y)


def svr_cv_mse(
    X: np.ndarray, y: np.ndarray, candidates: list[dict[str, float]], fold: np.ndarray
) -> np.ndarray:
    """The held-out mean squared error of each SVR; infinite if any of its fits fails."""
    scores = np.zeros(len(candidates))
    with threads_for(len(y)):
        for i, c in enumerate(candidates):
            K = _kernel(c)(X)
            try:
                for out in fold == np.unique(fold)[:, None]:
                    alpha, b = svr.solve(K[~out][:, ~out], y[~out], c["C"], c["epsilon"])
                    scores[i] += np.sum((y[out] - K[out][:, ~out] @ alpha - b) ** 2)
            except svr.NotConverged:
                scores[i] = np.inf
    return scores / len(y)


def _kernel(c: dict[str, float]) -> Kernel:
    if "degree" in c:
        return Hybrid(c["sigma"], int(c["degree"]), c["offset"], c["weight"])
    return RBF(c["sigma"])


def _subset(n: int, size: int, seed: int | None) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(n)[:size])
