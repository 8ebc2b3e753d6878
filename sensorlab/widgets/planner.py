"""Lesson 13: which temperatures to calibrate at."""

import numpy as np

from sensorlab import plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.physics import PhysicsModel
from sensorlab.plots.sensor import between_soaks
from sensorlab.widgets.controls import switch
from sensorlab.widgets.panel import Panel, moving

HOURS_A_SOAK = 3  # as in Li's calibration


def _rms(values: np.ndarray, rows: int) -> np.ndarray:
    return np.sqrt(np.mean(values.reshape(rows, -1) ** 2, axis=1))


class SoakPlanner(Panel):
    alt = (
        "The error that the physics model expects at each temperature, as a curve that dips at "
        "the chosen soaks, and the error that it makes at each of the eleven soaks."
    )

    def build(self) -> None:
        self.run, self.temperatures = load_calibration(), np.linspace(-20, 70, 181)
        self.inputs = between_soaks(self.run, self.temperatures)[:, 2::6].reshape(-1, 2)
        self.slow = frozenset(self.controls)
        ax = self.figure.subplots()
        self.expected = moving(
            ax, "-", plots.MODEL, label="expected: the model's standard deviation"
        )
        self.trained = moving(ax, "o", plots.TRAIN, ms=7, label="found at a chosen soak")
        self.held_out = moving(ax, "s", plots.TEST, ms=7, label="found at a soak left out")
        ax.set(xlabel="Temperature (°C)", xlim=(-23, 73), xticks=self.run.soaks)
        ax.set(ylabel="RMS error (Pa)", yscale="log", ylim=(0.1, 6000))
        ax.yaxis.set_major_formatter("{x:,g}")
        ax.grid(axis="y")
        self.figure.legend(loc="outside upper center", ncols=3)

    def update(self, changed: set[str]) -> str:
        soaks = self.run.soaks
        chosen = np.array([control.value for control in self.controls.values()])
        for line in (self.expected, self.trained, self.held_out):
            line.set_visible(chosen.sum() >= 2)
        if chosen.sum() < 2:
            return "Choose at least two temperatures: one soak says nothing about drift."
        train, _ = self.run.split(soaks[chosen])
        model = PhysicsModel().fit(train.X, train.y, train.groups)
        expected = _rms(model.predict(self.inputs, return_std=True)[1], len(self.temperatures))
        errors = self.run.y - model.predict(self.run.X)
        found = _rms(errors, len(soaks))
        self.expected.set_data(self.temperatures, expected)
        self.trained.set_data(soaks[chosen], found[chosen])
        self.held_out.set_data(soaks[~chosen], found[~chosen])
        text = (
            f"{chosen.sum()} soaks, {HOURS_A_SOAK * chosen.sum()} hours. "
            f"The model expects up to {self._amount(expected.max())}. "
        )
        if chosen.all():
            return text + "No soak is left to test that on."
        worst = np.argmax(found * ~chosen)
        return text + (
            f"At the soaks left out its RMS error is {self._amount(_rms(found[~chosen], 1)[0])}; "
            f"the worst is {self._amount(found[worst])}, at {_name(soaks[worst])}."
        )

    def _amount(self, error: float) -> str:
        return f"{error:,.0f} Pa" if error < self.run.full_scale else "more than the sensor's range"


def _name(soak: float) -> str:
    return f"{plots.signed(soak)} °C"


def soak_planner() -> Panel:
    """Tick the soaks of the real sensor to calibrate at; the others test the physics model.

    Examples
    --------
    >>> soak_planner().set(at_minus_20=True, at_70=True)
    """
    return SoakPlanner(
        **{
            f"at_{soak:g}".replace("-", "minus_"): switch(_name(soak), soak in (10, 20, 27, 35))
            for soak in load_calibration().soaks.tolist()
        }
    )
