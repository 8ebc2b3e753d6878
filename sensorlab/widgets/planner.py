"""Lesson 13: which temperatures to calibrate at."""

import numpy as np

from sensorlab import plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.physics import PhysicsModel
from sensorlab.plots.sensor import between_soaks
from sensorlab.widgets.controls import switch
from sensorlab.widgets.grips import Grip
from sensorlab.widgets.panel import Panel, moving

HOURS_A_SOAK = 3  # as in Li's calibration
CEILING = 10_000  # Pa: the top of the plot
BOXES = 0.3  # Pa: the height of the row of boxes, below any error


def _rms(values: np.ndarray, rows: int) -> np.ndarray:
    return np.sqrt(np.mean(values.reshape(rows, -1) ** 2, axis=1))


class SoakPlanner(Panel):
    alt = (
        "The error that the physics model expects on another day, as a curve against "
        "temperature, and the error that it makes at each of the eleven soaks. "
        "A row of boxes shows which soaks are chosen."
    )

    def build(self) -> None:
        self.run, self.temperatures = load_calibration(), np.linspace(-20, 70, 181)
        self.inputs = between_soaks(self.run, self.temperatures)[:, 2::6].reshape(-1, 2)
        ax = self.figure.subplots()
        self.expected = moving(
            ax, "-", plots.MODEL, label="expected: the model's standard deviation"
        )
        self.trained = moving(ax, "o", plots.TRAIN, ms=7, label="found at a chosen soak")
        self.held_out = moving(ax, "s", plots.TEST, ms=7, label="found at a soak left out")
        self.off_scale = moving(ax, "^", plots.TEST, ms=8, clip_on=False, label="off the scale")
        self.beyond = moving(ax, "^", plots.MODEL, ms=5, clip_on=False)  # the curve, off the scale
        for line in (self.off_scale, self.beyond):
            line.set_in_layout(False)
        ax.set(xlabel="Temperature (°C)", xlim=(-23, 73), xticks=self.run.soaks)
        ax.set(ylabel="RMS error (Pa)", yscale="log", ylim=(BOXES / 2, CEILING))
        ax.yaxis.set_major_formatter("{x:,g}")
        ax.grid(axis="y")
        row = np.full(len(self.run.soaks), BOXES)
        ax.plot(self.run.soaks, row, "s", ms=15, mfc="white", mec=plots.GREY, mew=1.2)
        self.ticks = moving(ax, "", plots.TRAIN, ls="", marker="$✓$", ms=11)
        self.targets = moving(ax, ls="")  # each soak's box, and then its marker
        self.grips["soak"] = Grip("pick", self.targets, "Click a soak in or out", self._toggle)
        self.figure.legend(loc="outside upper center", ncols=4, columnspacing=1, handletextpad=0.4)

    def _toggle(self, index: int) -> None:
        box = list(self.controls.values())[index % len(self.controls)]
        box.value = not box.value

    def update(self, changed: set[str]) -> str:
        soaks = self.run.soaks
        chosen = np.array([control.value for control in self.controls.values()])
        row = np.full(len(soaks), BOXES)
        self.ticks.set_data(soaks[chosen], row[chosen])
        self.targets.set_data(soaks, row)
        for line in (self.expected, self.trained, self.held_out, self.off_scale, self.beyond):
            line.set_visible(chosen.sum() >= 2)
        if chosen.sum() < 2:
            return "Choose at least two temperatures: one soak says nothing about drift."
        train, _ = self.run.split(soaks[chosen])
        model = PhysicsModel().fit(train.X, train.y, train.groups)
        expected = _rms(model.predict(self.inputs, return_std=True)[1], len(self.temperatures))
        errors = self.run.y - model.predict(self.run.X)
        found = _rms(errors, len(soaks))
        self.expected.set_data(self.temperatures, expected)
        above = self.temperatures[::6][expected[::6] > CEILING]
        self.beyond.set_data(above, np.full(len(above), CEILING))
        self.trained.set_data(soaks[chosen], found[chosen])
        high = found > CEILING
        self.held_out.set_data(soaks[~chosen & ~high], found[~chosen & ~high])
        self.off_scale.set_data(soaks[high], np.full(high.sum(), CEILING))
        self.targets.set_data(np.tile(soaks, 2), np.append(row, found.clip(max=CEILING)))
        return (
            f"{chosen.sum()} soaks, {HOURS_A_SOAK * chosen.sum()} hours. "
            f"{self._promise(expected.max())} {self._test(soaks[~chosen], found[~chosen])}"
        )

    def _promise(self, largest: float) -> str:
        if largest < self.run.full_scale:
            return f"The model expects an RMS error of up to {largest:,.0f} Pa."
        return (
            "These soaks cover too little of the range: far from them, the model expects to be "
            "off by more than the full scale."
        )

    def _test(self, soaks: np.ndarray, found: np.ndarray) -> str:
        if not len(soaks):
            return "No soak is left to test that on."
        worst, where = found.max(), _name(soaks[found.argmax()])
        if worst > (limit := self.run.full_scale):
            return f"At {where}, the worst soak left out, it misses by over {limit:,.0f} Pa."
        return (
            f"At the soaks left out its RMS error is {_rms(found, 1)[0]:,.0f} Pa; "
            f"the worst is {worst:,.0f} Pa, at {where}."
        )


def _name(soak: float) -> str:
    return f"{plots.signed(soak)} °C"


def _key(soak: float) -> str:
    return f"at_{soak:g}".replace("-", "minus_")


def only(*chosen: float) -> dict[str, bool]:
    """The planner's settings for a calibration at just these soaks, in °C."""
    left_out = {_key(soak): False for soak in load_calibration().soaks}
    return left_out | {_key(soak): True for soak in chosen}


def soak_planner() -> Panel:
    """Click the soaks of the real sensor to calibrate at; the others test the physics model.

    Examples
    --------
    >>> soak_planner().set(at_minus_20=True, at_70=True)
    """
    soaks = load_calibration().soaks.tolist()
    return SoakPlanner(**{_key(T): switch(_name(T), T in (10, 20, 27, 35)) for T in soaks})
