"""Lesson 12: where each of Li's methods errs."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from sensorlab import plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.plots.reproduction import MAP_LABEL, TITLES, draw_map
from sensorlab.studies.trials import COMPENSATORS, INNER_SOAKS, Budget, Trial, training_points
from sensorlab.widgets.controls import menu, slider
from sensorlab.widgets.panel import Panel, moving

QUICK = Budget(search=(20, 15), svr_search=(8, 4))


class ErrorMap(Panel):
    alt = (
        "Left: the error at each pressure and soak, with dots on the training points. "
        "Right: the size of each test error, by soak."
    )

    def __init__(self, budget: Budget, own: Mapping[str, Callable[..., Any]]) -> None:
        self.budget, self.own, self.table = budget, own, load_calibration()
        self.errors = cache(self._errors)
        super().__init__(
            method=menu("Method", [*own, *COMPENSATORS], next(iter(own), "CIMA-Hybrid-LSSVM")),
            test=menu("Test", {title: test for test, title in TITLES.items()}, "fixed"),
            run=slider("Run", 0, 0, INNER_SOAKS - 1, continuous_update=False),
        )

    def build(self) -> None:
        left, right = self.figure.subplots(1, 2)
        self.mesh = draw_map(left, 0 * self.table.y, animated=True)
        self.figure.colorbar(self.mesh, extend="both")
        self.dots = moving(left, "o", plots.INK, ms=4, mec="w", mew=0.5)
        left.set_title(f"{MAP_LABEL}; • training")
        self.sizes = moving(right, "x", plots.TEST)
        right.set(xlim=(-25, 75), ylim=(0, 5e4), xlabel="Soak (°C)", ylabel="Absolute error (Pa)")
        right.set_title("The test points")
        right.set_yscale("symlog", linthresh=10)
        right.yaxis.set_major_formatter("{x:,.0f}")
        right.grid(axis="y")

    def _errors(self, test: str, method: str, run: int) -> np.ndarray:
        table, seen = self.table, training_points(test, run)
        if method in self.own:
            model = self.own[method](seed=run)
            return model.fit(table.X[seen], table.y[seen]).predict(table.X) - table.y
        outcome = Trial(test, method, run, self.budget.of(method)[1]).perform()
        return table.full_scale * outcome["errors"]

    def update(self, changed: set[str]) -> str:
        table, seen = self.table, training_points(self["test"], self["run"])
        errors = self.errors(self["test"], self["method"], self["run"])
        # A run is a seed. It has nothing to change if neither the split nor a search uses one.
        searches = self["method"] in self.own or "-" in self["method"]
        self.controls["run"].disabled = self["test"] == "fixed" and not searches
        self.mesh.set_array(errors.reshape(len(table.soaks), -1).T)
        self.dots.set_data(table.soaks.searchsorted(table.groups[seen]), table.y[seen] / 1000)
        sizes, test = np.abs(errors[~seen]), table[~seen]
        self.sizes.set_data(test.groups, sizes)
        worst = sizes.argmax()
        soak, pressure = plots.signed(test.groups[worst]), plots.signed(test.y[worst] / 1000)
        return (
            f"Mean absolute error: {np.abs(errors[seen]).mean():,.0f} Pa in training, "
            f"{sizes.mean():,.0f} Pa on the test. "
            f"Worst: {sizes.max():,.0f} Pa, at {soak} °C and {pressure} kPa."
        )


def error_map_explorer(
    budget: Budget = QUICK, own: Mapping[str, Callable[..., Any]] | None = None
) -> Panel:
    """Tune and fit one method on one split of the real sensor, with the budget's searches.

    ``own`` adds methods by name. Each is called with the run as its ``seed``, and gives a model
    with ``fit(X, y)`` and ``predict(X)`` on raw counts.
    """
    return ErrorMap(budget, own or {})
