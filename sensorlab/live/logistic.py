"""The logistic map, from a fixed point to chaos."""

from functools import cache
from typing import Any

import numpy as np

from sensorlab.live.charts import Box, Chart, cells
from sensorlab.live.explorer import Control, Explorer
from sensorlab.live.palette import GREY, INK, MARK, TEST, TRAIN
from sensorlab.live.scenes import data_url
from sensorlab.live.sketch import Sketch
from sensorlab.optimize.cima import logistic_orbit

SHOWN, STEPS, BINS = 60, 20_000, 25
STATES = (-0.04, 1.04)


class Logistic(Explorer):
    """Two orbits from nearby seeds.

    Attributes
    ----------
    q, other : arrays
        The two orbits, each with its seed first.
    shares : array
        The percentage of the first orbit's states in each bar of the histogram.
    parted : int or None
        The first step at which the two are 0.1 apart.
    """

    alt = (
        "Two orbits of the logistic map from nearby seeds. Other charts, such as the map's "
        "parabola with the first steps drawn on it, can be switched on beside them."
    )
    plain = ("mu", "start", "gap")

    def __init__(self, **settings: Any) -> None:
        controls = {
            "mu": Control("slider", "μ", 4.0, 2.5, 4.0, 0.005),
            "start": Control("slider", "Seed q₀", 0.2, 0.01, 0.99, 0.01),
            "gap": Control("log", "Second seed, +", 1e-6, 1e-12, 1e-2),
            "cobweb": Control("switch", "Chart of the map", True),
            "separation": Control("switch", "Chart of the gap", False),
            "bifurcations": Control("switch", "Bifurcations", False),
            "histogram": Control("switch", "Histogram", False),
        }
        super().__init__(controls, settings)

    def update(self, changed: set[str]) -> None:
        # A browser's slider may send 0.25 with an error in its last digit, which chaos would grow.
        self.mu, start = round(self["mu"], 12), round(self["start"], 12)
        seeds = start, min(start + self["gap"], 1)
        self.q, self.other = (np.append(q, logistic_orbit(q, STEPS, self.mu)) for q in seeds)
        self.shares = 100 * np.histogram(self.q[100:], BINS, (0, 1))[0] / len(self.q[100:])
        self.apart = abs(self.q - self.other)
        self.parted = int((self.apart > 0.1).argmax()) or None

    def draw(self, sketch: Sketch, time: None) -> str:
        painters = {
            "cobweb": self._cobweb, "separation": self._separation,
            "bifurcations": self._bifurcations, "histogram": self._histogram,
        }  # fmt: skip
        extras = [paint for name, paint in painters.items() if self[name]]
        width, height, n = sketch.width, sketch.height, len(extras)
        if sketch.upright:
            split = height * [0, 0.55, 0.66, 0.66, 0.66][n]
            main, rest = (0, split, width, height - split), (0, 0, width, split)
            columns = [[], [1], [2], [2, 1], [2, 2]][n]
        elif n < 2:
            main, rest = (0, 0, width - n * height, height), (width - height, 0, height, height)
            columns = [1] * n
        else:
            main, rest = (0, 0.56 * height, width, 0.44 * height), (0, 0, width, 0.56 * height)
            columns = [1] * n
        self._orbits(sketch, *cells(main, [1]))
        for paint, box in zip(extras, cells(rest, columns), strict=True):
            paint(sketch, box)
        if self.parted:
            both = f"are 0.1 apart by step {self.parted}"
        elif self.apart[-100:].max() <= self.apart[0]:
            both = "stay together"
        else:
            both = f"drift up to {self.apart.max():.2g} apart"
        tallest = f" The tallest bar holds {self.shares.max():.0f} % of the states."
        said = f"The orbit {fate(self.q, self.mu)}. The two orbits {both}."
        return said + tallest if self["histogram"] else said

    def _orbits(self, sketch: Sketch, box: Box) -> None:
        chart, m = Chart(sketch, box, (-1.5, SHOWN + 0.5), STATES), np.arange(SHOWN + 1)
        chart.frame(
            "The orbits of the seed (dots) and the second seed (crosses)", "Step m", "State q"
        )
        second, first = (np.column_stack([m, q[m]]) for q in (self.other, self.q))
        chart.line(second, TEST, 1.2, "--")
        chart.line(first, TRAIN, 1.4)
        chart.marks(second, "x", 4, None, TEST, 1.3)
        chart.marks(first, "o", 2.6, TRAIN)
        slide = self.controls["start"].slide
        chart.grip("seed", "drag", "Drag the first dot", lambda _, m, q: slide(q), first[0])

    def _cobweb(self, sketch: Sketch, box: Box) -> None:
        chart, x = Chart(sketch, box, (0, 1), (0, 1.04)), np.linspace(0, 1, 60)
        chart.frame("The map, and 25 steps", "q", "Next q")
        chart.line([[0, 0], [1, 1]], GREY, 1)
        chart.line(np.column_stack([x, logistic_orbit(x, 1, self.mu)[0]]), INK, 1.6)
        corners = self.q[:26].repeat(2)
        web = np.column_stack([corners[:-1], corners[1:]])
        chart.line(web, TRAIN + "90", 1)
        for step in range(3):
            chart.arrow(web[step : step + 2], TRAIN, 1.6)
        chart.marks(web[0], "o", 4, TRAIN)
        chart.marks([0.5, self.mu / 4], "D", 3.5, MARK)
        slide = self.controls["mu"].slide
        label = "Drag the parabola's top"
        chart.grip("top", "drag", label, lambda _, q, top: slide(4 * top), [0.5, self.mu / 4])

    def _separation(self, sketch: Sketch, box: Box) -> None:
        chart = Chart(sketch, box, (0, SHOWN), (1e-17, 3), (False, True))
        chart.frame("The gap between them", "Step m")
        chart.curve(np.arange(SHOWN + 1), self.apart[: SHOWN + 1], INK, 1.5)

    def _bifurcations(self, sketch: Sketch, box: Box) -> None:
        chart = Chart(sketch, box, (2.5, 4.02), (0, 1))
        chart.image(_tree(), np.array([[2.5, 0], [4, 1]]))
        chart.frame("Long-run states", "μ", "q")
        chart.line([[self.mu, 0], [self.mu, 1]], MARK, 1.5)
        chart.marks([self.mu, 0.1], "D", 3.5, MARK)
        slide = self.controls["mu"].slide
        chart.grip("cursor", "drag", "Drag μ", lambda _, mu, q: slide(mu), [self.mu, 0.1])

    def _histogram(self, sketch: Sketch, box: Box) -> None:
        chart = Chart(sketch, box, (0, 1), (0, max(15, 1.05 * self.shares.max())))
        edges = np.linspace(0, 1, BINS + 1).repeat(2)
        chart.fill(np.column_stack([edges, np.pad(self.shares.repeat(2), 1)]), TRAIN)
        chart.line([[0, 100 / BINS], [1, 100 / BINS]], INK, 1.4, "--")
        chart.frame("Visits (dashes: uniform)", "q", "Share (%)")


def fate(q: np.ndarray, mu: float) -> str:
    """What becomes of a long orbit, in words."""
    # The mean logarithm of the map's slope says whether a small gap grows: Lyapunov's exponent.
    growth = np.log(np.maximum(abs(mu * (1 - 2 * q[len(q) // 2 :])), 1e-300)).mean()
    period = next((k for k in range(1, 257) if abs(q[-1] - q[-1 - k]) < 1e-10), None)
    if mu == 3:
        return "creeps towards 0.667, ever more slowly. Just above 3, that state splits in two"
    if period == 1 or mu < 3:
        balanced = ", but only because it lands there exactly" if growth > 0 else ""
        return f"settles at {q[-1] if period == 1 else 1 - 1 / mu:.3f}{balanced}"
    if period and growth < 0:
        return f"settles on a cycle of {period}"
    if growth > 0.002:
        return "is chaotic: it does not repeat, and small gaps grow"
    return "closes in on a cycle, too slowly to tell its length"


def visits() -> np.ndarray:
    """How often orbits end up at each q, a row for each, as μ runs from 2.5 to 4. At most 1."""
    mu = np.linspace(2.5, 4, 500)
    orbit = logistic_orbit(0.3, 700, mu)[300:]
    counts = np.zeros((250, len(mu)))
    np.add.at(counts, ((orbit * 249).round().astype(int), np.arange(len(mu))), 1)
    return np.minimum(counts / 5, 1)


@cache
def _tree() -> str:
    ink = 255 * visits()
    return data_url(np.dstack([np.zeros((*ink.shape, 3)), ink]))
