"""Lesson 04: the price of error against the fit and each point's multiplier."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
import numpy as np

from sensorlab import plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.kernels import Linear
from sensorlab.lssvm import LSSVM
from sensorlab.metrics import rmse
from sensorlab.plots.model import point_axis
from sensorlab.polynomial import features
from sensorlab.scaling import Scale
from sensorlab.widgets.controls import log_slider, menu, slider
from sensorlab.widgets.panel import Panel, moving


class KKTExplorer(Panel):
    alt = (
        "Left: the fitted correction against pressure at three temperatures, with their training "
        "points. Right: one stem for the multiplier of each training point."
    )

    def __init__(self, model: Callable[..., Any], **controls: w.ValueWidget) -> None:
        self.model = model
        super().__init__(**controls)

    def build(self) -> None:
        run = load_calibration()
        self.train, self.test = train, _ = run.random_third()
        self.scale = Scale.of(train.X)
        room = run[run.groups == 27]
        self.gauge = np.polynomial.Polynomial.fit(room.X[:, 0], room.y, 1)
        self.spoiled = np.flatnonzero(train.groups == 70)[2]

        left, right = self.figure.subplots(1, 2, width_ratios=[2, 3])
        self.curves = []
        for T, marker in [(-20, "v"), (27, "o"), (70, "^")]:
            soak, colour = run[run.groups == T], plots.temperature_colours().to_rgba(np.array(T))
            dots = moving(left, marker, colour, label=f"{plots.signed(T)} °C", ms=6)
            self.curves.append((soak, moving(left, "-", colour), dots, train.groups == T))
        left.set(xlabel="Pressure (kPa)", xlim=(-43, 43), ylim=(-5, 6), title="The fit")
        left.set_ylabel("Correction to a straight line (kPa)")
        left.legend(loc="lower center")

        self.places = point_axis(right, train)
        self.stems = moving(right, "-o", plots.TRAIN, markevery=(1, 3), linewidth=1.2, ms=3.5)
        self.rings = [moving(ax, "o", plots.MARK, mfc="none", ms=11) for ax in (left, right)]
        right.set(ylabel="α / largest |α|", ylim=(-1.1, 1.1), title="The multipliers")
        right.tick_params(axis="x", labelsize=8)

    def update(self, changed: set[str]) -> str:
        def phi(X: np.ndarray) -> np.ndarray:
            return features(self.scale(X), self["degrees"])

        def predict(X: np.ndarray) -> np.ndarray:
            return model.predict(phi(X))

        train, i = self.train, self.spoiled
        target = train.y + self["mistake"] * (self.places == i)
        model = self.model(Linear(), self["C"]).fit(phi(train.X), target)
        correction = (target - self.gauge(train.X[:, 0])) / 1000
        for soak, line, dots, rows in self.curves:
            line.set_data(soak.y / 1000, (predict(soak.X) - self.gauge(soak.X[:, 0])) / 1000)
            dots.set_data(train.y[rows] / 1000, correction[rows])

        alpha, largest = model.dual_coef_, np.abs(model.dual_coef_).max()
        self.stems.set_data(self.places.repeat(3), np.kron(alpha / largest, [0, 1, np.nan]))
        self.rings[0].set_data([train.y[i] / 1000], [correction[i]])
        self.rings[1].set_data([i], [alpha[i] / largest])
        fitted, tested = rmse(target, predict(train.X)), rmse(self.test.y, predict(self.test.X))
        nudged = self.model(Linear(), self["C"]).fit(phi(train.X), 1.0 * (self.places == i))
        return (
            f"Largest |α|: {largest:,.0f} Pa. "
            f"Leverage of the ringed point: {nudged.predict(phi(train.X))[i]:.2f}. "
            f"RMS error: {fitted:,.0f} Pa in training, {tested:,.0f} Pa on the test points."
        )


def kkt_explorer(model: Callable[..., Any] = LSSVM) -> Panel:
    """An LSSVM on polynomial features of the real sensor. One target can be spoiled on purpose.

    ``model(kernel, C)`` makes the LSSVM: pass your own class.
    """
    return KKTExplorer(
        model,
        C=log_slider("C", 1e4, 0.1, 1e8),
        degrees=menu("Degrees", {"(3, 2)": (3, 2), "(1, 1)": (1, 1), "(7, 7)": (7, 7)}),
        mistake=slider(
            "Mistake in the ringed point (Pa)",
            0,
            -2000,
            2000,
            100,
            layout={"width": "420px", "max_width": "100%"},
        ),
    )
