"""The logistic map, from a fixed point to chaos."""

from typing import Any

import numpy as np

from sensorlab import plots
from sensorlab.optimize.cima import logistic_orbit
from sensorlab.plots.search import bifurcation
from sensorlab.widgets.controls import log_slider, preselect, slider
from sensorlab.widgets.panel import Panel, moving

SHOWN, STEPS, BINS = 60, 3000, 25


def logistic_explorer(**settings: Any) -> "LogisticExplorer":
    """Two orbits from nearby seeds, the gap between them, the bifurcations and a histogram.

    ``settings`` gives the first value of "mu", "start" or "gap".

    Examples
    --------
    >>> "a cycle of 2" in logistic_explorer(mu=3.2).readout.value
    True
    """
    controls = {
        "mu": slider("μ", 4.0, 2.5, 4.0, 0.005, readout_format=".3f"),
        "start": slider("Seed q₀", 0.2, 0.01, 0.99, 0.01),
        "gap": log_slider("Second seed, +", 1e-6, 1e-12, 1e-2, readout_format=".0e"),
    }
    preselect(controls, settings)
    return LogisticExplorer(**controls)


class LogisticExplorer(Panel):
    alt = (
        "Two orbits of the logistic map from nearby seeds, and the gap between them. Below are the "
        "map's parabola with the first steps, the bifurcation diagram, and a histogram of states."
    )
    size = (8.8, 4.4)

    def build(self) -> None:
        axes = self.figure.subplot_mosaic("oog;cbh")
        orbit, gap, cobweb, tree, histogram = (axes[key] for key in "ogcbh")
        self.first = moving(orbit, "o-", plots.TRAIN, ms=3, lw=1.1)
        self.second = moving(orbit, "x--", plots.TEST, ms=4, lw=1.1)
        orbit.set(xlim=(0, SHOWN), ylim=(-0.04, 1.04), xlabel="Step m", ylabel="State q")
        orbit.set_title("The orbits of the seed (dots) and the second seed (crosses)")
        self.gap = moving(gap, "-", plots.INK, lw=1.1)
        gap.set(xlim=(0, SHOWN), yscale="log", ylim=(5e-17, 2), yticks=np.logspace(-16, 0, 5))
        gap.set(xlabel="Step m", ylabel="Gap in q", title="The gap between them")
        cobweb.plot([0, 1], [0, 1], color=plots.GREY, lw=1)
        self.parabola = moving(cobweb, "-", plots.INK, lw=1.1)
        self.web = moving(cobweb, "-", plots.TRAIN, lw=0.7)
        cobweb.set(xlim=(0, 1), ylim=(0, 1.04), xlabel="q", ylabel="Next q", title="The map")
        bifurcation(tree)
        self.cursor = tree.axvline(4, color=plots.MARK, animated=True, clip_on=False)
        tree.set(title="Bifurcations", xlim=(2.5, 4))
        self.edges = np.linspace(0, 1, BINS + 1)
        self.bars = histogram.stairs(np.zeros(BINS), self.edges, fill=True, animated=True)
        histogram.axhline(100 / BINS, color=plots.INK, ls="--", lw=1.1, animated=True)
        histogram.set(xlim=(0, 1), ylim=(0, 20), xlabel="q", ylabel="Share of states (%)")
        histogram.set_title("Visits (dashes: uniform)")

    def update(self, changed: set[str]) -> str:
        # A browser's slider may send 0.25 with an error in its last digit, which chaos would grow.
        mu, start = round(self["mu"], 12), round(self["start"], 12)
        seeds = np.array([start, start + self["gap"]]).clip(0, 1)
        q, other = np.vstack([seeds, logistic_orbit(seeds, STEPS, mu)]).T
        m, x, apart = np.arange(SHOWN + 1), np.linspace(0, 1, 60), abs(q - other)
        self.first.set_data(m, q[m])
        self.second.set_data(m, other[m])
        self.gap.set_data(m, np.maximum(apart[m], 1e-16))
        self.parabola.set_data(x, logistic_orbit(x, 1, mu)[0])
        corners = q[:25].repeat(2)
        self.web.set_data(corners[:-1], corners[1:])
        self.cursor.set_xdata([mu, mu])
        shares = 100 * np.histogram(q[100:], self.edges)[0] / len(q[100:])
        self.bars.set_data(shares)
        period = next((k for k in range(1, 65) if abs(q[-1] - q[-1 - k]) < 1e-6), None)
        if period is None:
            fate = "does not repeat within 64 steps"
        else:
            fate = f"settles at {q[-1]:.3f}" if period == 1 else f"settles on a cycle of {period}"
        parted = np.flatnonzero(apart > 0.1)
        seeds_do = f"are 0.1 apart by step {parted[0]}" if parted.size else "stay together"
        tallest = f"The tallest bar holds {shares.max():.0f} % of the states."
        return f"The orbit {fate}. The two orbits {seeds_do}. {tallest}"
