"""The landscapes on the menus of the playground and the race."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import RectBivariateSpline

from sensorlab.datasets.table1 import load_calibration
from sensorlab.optimize import Landscape, landscape, lssvm_landscape
from sensorlab.optimize.landscapes import TEST_FUNCTIONS
from sensorlab.optimize.space import Space

MENU = {
    "Sphere": "sphere", "Rosenbrock": "rosenbrock", "Rastrigin": "rastrigin", "Ackley": "ackley",
    "Equal valleys": "peaks", "LSSVM on our sensor": "lssvm",
}  # fmt: skip


class Grounds:
    """A menu of landscapes that opens on ``first``: a name, a ``Landscape``, or a function."""

    def __init__(self, first: Any, bounds: ArrayLike | None) -> None:
        self.menu, self.first = dict(MENU), first
        if isinstance(first, str):
            if first not in MENU.values():
                raise ValueError(f"Unknown landscape {first!r}. Choose from {[*MENU.values()]}.")
            return
        if bounds is None and not isinstance(first, Landscape):
            raise ValueError("Give bounds with your function, such as [(-5, 5), (-5, 5)].")
        box = Space(first.bounds if bounds is None else bounds).box
        self.own = first if isinstance(first, Landscape) else Landscape(first, box)
        self.own = replace(self.own, bounds=box)
        self.menu["Your function"] = self.first = "own"

    def get(self, name: str, shift: float, dimensions: int = 2) -> Landscape:
        """The landscape. Only a test function can be moved, or given more dimensions."""
        if name in TEST_FUNCTIONS:
            ground = landscape(name, dimensions, shift)
            return replace(ground, name="equal valleys") if name == "peaks" else ground
        return self.own if name == "own" else sensor_landscape()


@cache
def sensor_landscape() -> Landscape:
    """The leave-one-out error on a third of Table 1, interpolated so that a run is instant."""
    train, _ = load_calibration().random_third(seed=0)
    exact, n = lssvm_landscape(train.X, train.y), 41
    axes = [np.linspace(low, high, n) for low, high in exact.bounds]
    spline = RectBivariateSpline(*axes, np.log(exact.grid(n)).T)
    labels = (*exact.labels[:2], "RMS error (Pa)")
    name = "our LSSVM, interpolated"
    return Landscape(lambda z: np.exp(spline.ev(*z.T)), exact.bounds, name, labels=labels)
