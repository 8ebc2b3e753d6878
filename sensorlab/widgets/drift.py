"""Lesson 01: the sensor's output as the temperature moves."""

import numpy as np

from sensorlab import plots
from sensorlab.bridge import ROOM
from sensorlab.datasets.table1 import load_calibration
from sensorlab.plots.sensor import between_soaks
from sensorlab.widgets.controls import slider, switch
from sensorlab.widgets.panel import Panel


class DriftExplorer(Panel):
    alt = "The output against pressure at one temperature, and its drift from the output at 27 °C."

    def build(self) -> None:
        self.run = run = load_calibration()
        self.kilopascals = np.unique(run.y) / 1000
        self.room = run.X[run.groups == ROOM, 0]
        left, right = self.figure.subplots(1, 2)
        self.lines = []
        for ax, values in [(left, self.room / 1000), (right, 0 * self.room)]:
            ax.plot(self.kilopascals, values, "--", color=plots.GREY, label="at 27 °C")
            self.lines += ax.plot(self.kilopascals, values, "o-", markersize=3.5, animated=True)
            ax.set_xlabel("Pressure (kPa)")
        left.set(title="Output", ylabel="Thousands of counts", ylim=(200, 800))
        right.set(title="Drift: output minus output at 27 °C", ylabel="% of span", ylim=(-5, 5))
        right.grid(axis="y")
        left.legend(loc="upper left")

    def update(self, changed: set[str]) -> str:
        temperature, middle = self["temperature"], len(self.room) // 2
        output = between_soaks(self.run, np.array([temperature]))[0, :, 0]
        zero, span = output[middle], np.ptp(output)
        room_zero, room_span = self.room[middle], np.ptp(self.room)
        stretch = room_span / span if self["span"] else 1
        corrected = (output - zero) * stretch + (room_zero if self["zero"] else zero)
        drift = 100 * (corrected - self.room) / room_span
        colour = plots.temperature_colours().to_rgba(temperature)
        for line, values in zip(self.lines, [corrected / 1000, drift], strict=True):
            line.set(ydata=values, color=colour)
        origin = "measured" if temperature in self.run.soaks else "interpolated between soaks"
        return (
            f"At {temperature} °C ({origin}) the zero has moved by "
            f"{100 * (zero - room_zero) / room_span:+.2f} % of span and the span by "
            f"{100 * (span / room_span - 1):+.2f} %. Worst drift shown: {abs(drift).max():.2f} %."
        ).replace("-", "−")


def drift_explorer() -> Panel:
    """Move the temperature of the real sensor, and take out its zero drift or its span drift.

    Examples
    --------
    >>> drift_explorer().set(temperature=70, span=True)
    """
    return DriftExplorer(
        temperature=slider("Temperature (°C)", 0, -20, 70, layout={"width": "400px"}),
        zero=switch("Correct the zero"),
        span=switch("Correct the span"),
    )
