"""Lesson 14: window, noise and method against a predictor's residuals."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sensorlab import plots
from sensorlab.datasets.series import ErrorSequence, add_noise, angular_instrument, length_grating
from sensorlab.metrics import rmse
from sensorlab.plots.series import mark_test
from sensorlab.prediction import METHODS, ErrorPredictor
from sensorlab.widgets.controls import menu, slider
from sensorlab.widgets.panel import Panel, moving

_CASES = {"angular instrument": angular_instrument, "length grating": length_grating}
_NOISE = {"none": np.inf} | {f"SNR {snr} dB": snr for snr in (30, 20, 15, 10, 5)}


class ForecastExplorer(Panel):
    alt = "A simulated error sequence with its predictions, above their residuals."
    size = (8.8, 3.7)

    def __init__(self, own: Mapping[str, Callable[[int], Any]]) -> None:
        self.own = own
        super().__init__(
            case=menu("Sensor", list(_CASES)),
            method=menu("Method", [*own, *METHODS], next(iter(own), "AR")),
            noise=menu("Added noise", _NOISE),
            window=slider("Window W", 16, 1, 60, continuous_update=False),
        )

    def build(self) -> None:
        self.top, self.bottom = self.figure.subplots(2, 1, sharex=True)

    def update(self, changed: set[str]) -> str:
        case, window, method = _CASES[self["case"]](), self["window"], self["method"]
        series = add_noise(case.values, self["noise"])
        if changed & {"case", "noise"}:
            self._draw_sequence(case, series)
        if method in self.own:
            predictor = self.own[method](window)
        else:
            predictor = ErrorPredictor(method, window, population=10, iterations=5)
        estimates = predictor.fit(series[: case.split]).predict(series)
        j, first = np.arange(window, len(series)), case.split - window
        residuals, limit = series[window:] - estimates, 0.97 * self.bottom.get_ylim()[1]
        self.estimates.set_data(j, estimates)
        self.window.set_data(range(first, case.split), series[first : case.split])
        self.residuals.set_data(j, residuals.clip(-limit, limit))
        true = series[case.split :]
        clipped = " Larger residuals are drawn at the edge." if abs(residuals).max() > limit else ""
        return (
            f"RMS error in {case.unit}: {rmse(series[j[:first]], estimates[:first]):.2f} on "
            f"{first} training windows, {rmse(true, estimates[first:]):.2f} on the test. The last "
            f"value scores {rmse(true, series[case.split - 1 : -1]):.2f}.{clipped}"
        )

    def _draw_sequence(self, case: ErrorSequence, series: np.ndarray) -> None:
        """What the method and the window leave alone. Limits stay put, so that sizes compare."""
        top, bottom, steps = self.top, self.bottom, np.diff(series)
        for ax in (top, bottom):
            ax.clear()
            mark_test(ax, case)
        top.plot(series, color=plots.INK, linewidth=0.9, label="error")
        bottom.plot(np.arange(1, len(series)), steps, color="#c4c4c4", label="last value")
        self.estimates = moving(top, ".", plots.MODEL, ms=4, label="prediction")
        look: dict = {"lw": 7, "alpha": 0.3, "label": "first test window"}
        self.window = moving(top, "-o", plots.TRAIN, ms=7, mew=0, markevery=[-1], **look)
        self.window.set_solid_capstyle("round")
        self.residuals = moving(bottom, ".-", plots.MODEL, ms=4, lw=0.8, label="this method")
        margin, limit = 0.3 * np.ptp(series), 5 * steps.std()
        top.set(title=case.name, ylabel=f"Error ({case.unit})")
        top.set_ylim(series.min() - margin / 3, series.max() + margin)
        bottom.set(xlabel="Sample j", ylabel=f"Residual ({case.unit})", ylim=(-limit, limit))
        for ax in (top, bottom):
            ax.legend(loc="upper left", ncols=3, borderaxespad=0, columnspacing=1)


def forecast_explorer(own: Mapping[str, Callable[[int], Any]] | None = None) -> Panel:
    """Predict a simulated sequence. The searches get 10 candidates and 5 iterations.

    ``own`` adds methods by name. Each is called with the window's length, and gives a model with
    ``fit(s)``, and with ``predict(s)`` for every sample after the first window.

    Examples
    --------
    >>> forecast_explorer().set(method="NAPSO-SVM", window=8, noise=15)
    """
    return ForecastExplorer(own or {})
