"""Lesson 02: fit Eq 5 to the real sensor by hand."""

from collections.abc import Callable
from dataclasses import replace

import ipywidgets as w
import numpy as np

from sensorlab import bridge, plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.metrics import rmse
from sensorlab.plots.sensor import draw_soaks, draw_zero_and_span, zero_and_span
from sensorlab.widgets.controls import slider
from sensorlab.widgets.panel import Panel, moving

Output = Callable[[np.ndarray, np.ndarray, bridge.Lumped], np.ndarray]


class BridgeExplorer(Panel):
    alt = "The bridge model's zero and span beside the measured ones, and its misfit at each point."

    def __init__(self, output: Output, **controls: w.ValueWidget) -> None:
        self.output = output
        super().__init__(**controls)

    def build(self) -> None:
        self.run = run = load_calibration()
        self.best = bridge.fit(run)
        zero, span, misfit = self.figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
        draw_zero_and_span([zero, span], run)
        self.lines = [moving(ax, "-", plots.MODEL, label="model") for ax in (zero, span)]
        zero.set_ylim(496, 507)
        span.set_ylim(450, 580)
        span.legend(loc="upper right")
        draw_soaks(misfit, run, np.zeros(len(run)))
        self.misfits = list(misfit.lines)
        for line in self.misfits:
            line.set_animated(True)
        misfit.axhline(0, color=plots.GREY, linewidth=0.8)
        misfit.set(title="Measured minus model", ylabel="kPa", ylim=(-4.5, 4.5))
        misfit.legend(loc="upper center", ncols=2, columnspacing=1)

    def update(self, changed: set[str]) -> str:
        run, alpha, beta = self.run, self["alpha"] / 1000, self["beta"] / 1000
        model = replace(
            self.best,
            linear=alpha + beta,
            quadratic=alpha * beta,
            thermal=self["thermal"],
            offset=self["offset"],
        )
        output = self.output(run.y, run.groups, model)
        for line, values in zip(self.lines, zero_and_span(run, output), strict=True):
            line.set_data(run.soaks, values / 1000)
        misfit = (run.X[:, 0] - output) / model.gain
        for line, soak in zip(self.misfits, run.soaks, strict=True):
            line.set_ydata(misfit[run.groups == soak] / 1000)
        return (
            f"α + β = {1e3 * model.linear:.2f} × 10⁻³ per °C, "
            f"αβ = {1e6 * model.quadratic + 0:.2f} × 10⁻⁶ per °C². "
            f"RMS misfit: {rmse(run.X[:, 0], output) / model.gain:.0f} Pa."
        ).replace("-", "−")


def bridge_explorer(output: Output = lambda P, T, c: c.output(P, T)) -> Panel:
    """Set α, β, the thermal stress and the offset, and compare Eq 5 with Table 1.

    ``output(P, T, c)`` is the model, with the lumped coefficients in ``c``: pass your own.

    Examples
    --------
    >>> bridge_explorer().set(alpha=1.0, beta=-2.5)
    """
    wide = {"layout": {"width": "430px"}, "style": {"description_width": "150px"}}
    return BridgeExplorer(
        output,
        alpha=slider("α of R (10⁻³ per °C)", 0, -3, 3, 0.05, **wide),
        beta=slider("β of π (10⁻³ per °C)", 0, -4, 2, 0.05, **wide),
        thermal=slider("Thermal h (Pa per °C)", 0, -10, 20, 0.5, readout_format=".1f", **wide),
        offset=slider("Offset P₀ (Pa)", 0, -400, 800, 10, **wide),
    )
