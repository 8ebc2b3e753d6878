"""The optimizers beside pyswarms, scikit-opt and niapy, on a sphere that costs almost nothing.

Each library makes the same number of evaluations, set-up included, with the same settings and its
fastest way to call the objective: a whole population at once for pyswarms and scikit-opt, and one
point at a time for niapy, which has no other. Ours keeps its full history, as always. PSO runs
100 iterations. GSO runs 20, or 2 at a population of 1,000, where niapy takes seconds for each.
"""

import contextlib
import logging
import tempfile
from functools import partial
from itertools import product

import numpy as np
from timing import Row, best_times

from sensorlab import minimize

SWARM = {"w": 0.7, "c1": 1.5, "c2": 1.5}


def sphere(z):
    return np.einsum("...i,...i->...", z, z)


def with_pyswarms(n, d):
    from pyswarms.single import GlobalBestPSO

    bounds = (np.full(d, -5.0), np.full(d, 5.0))
    swarm = GlobalBestPSO(n, d, SWARM, bounds, bh_strategy="nearest", velocity_clamp=(-1, 1))
    swarm.optimize(sphere, 100, verbose=False)


def with_scikit_opt(n, d):
    from sko.PSO import PSO
    from sko.tools import set_run_mode

    objective = partial(sphere)
    set_run_mode(objective, "vectorization")
    PSO(objective, d, n, max_iter=99, lb=-5, ub=5, **SWARM).run()  # it has no clamp


def with_niapy(n, d, iterations):
    from niapy.algorithms.basic import GlowwormSwarmOptimization
    from niapy.problems import Sphere
    from niapy.task import Task

    task = Task(Sphere(d, -5, 5), max_evals=n * iterations)
    GlowwormSwarmOptimization(population_size=n, seed=0).run(task)


def run():
    rows = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # for pyswarms's log
        for n, d in product((50, 1000), (2, 30)):
            ours = partial(minimize, sphere, [(-5, 5)] * d, population=n)
            size = f"{n:,} in {d} dimensions"
            pso, pyswarms, scikit_opt = best_times(
                partial(ours, "pso", iterations=100, **SWARM),
                partial(with_pyswarms, n, d),
                partial(with_scikit_opt, n, d),
                repeats=25 if n * d < 10_000 else 7,
            )
            rows.append(Row(f"PSO, {size}", pso, "pyswarms", pyswarms, at_least=2))
            rows.append(Row(f"PSO, {size}", pso, "scikit-opt", scikit_opt))
            iterations, repeats = (20, 5) if n == 50 else (2, 1)
            gso, niapy = best_times(
                partial(ours, "gso", iterations=iterations),
                partial(with_niapy, n, d, iterations),
                repeats=repeats,
            )
            rows.append(Row(f"GSO, {size}", gso, "niapy", niapy))
        logging.shutdown()  # Windows cannot delete a log that is open
    yield from rows
