"""Watch any optimizer search any landscape, one iteration at a time."""

import inspect
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.optimize import Step, minimize
from sensorlab.optimize.landscapes import TEST_FUNCTIONS
from sensorlab.optimize.racing import is_class
from sensorlab.plots import search
from sensorlab.plots.mechanisms import STYLES, marks
from sensorlab.widgets import gauges
from sensorlab.widgets.controls import log_slider, menu, preselect, slider, switch
from sensorlab.widgets.grounds import Grounds
from sensorlab.widgets.panel import Panel, moving
from sensorlab.widgets.presets import PRESETS

ITERATIONS = 60
MENU = {
    "PSO": "pso", "IMA": "ima", "CIMA": "cima", "NAPSO": "napso", "GSO": "gso",
    "Random search": "random", "Gradient descent": "gradient",
}  # fmt: skip
#: The largest value on the slider of each of a swarm's constants.
CONSTANTS = {"w": 1.2, "c1": 4.0, "c2": 4.0}
SWARM = [*CONSTANTS, "max_speed"]
#: The controls that each method shows. All but "falling" are options of ``minimize``.
OPTIONS = {
    "pso": [*SWARM, "falling"],
    "ima": ["rebirth"],
    "cima": ["rebirth", "mu", "chaos", "restart"],
    "napso": [*SWARM, "temperature", "min_temperature", "annealing", "selection"],
    "gso": ["step", "reach", "neighbours"],
    "gradient": ["restart"],
}


def optimizer_playground(
    method: str | Callable | None = None,
    landscape: str | Callable | None = None,
    preset: str = "none",
    bounds: ArrayLike | None = None,
    **settings: Any,
) -> "Playground":
    """A population on a map, beside its convergence, its diversity and its mechanism.

    Parameters
    ----------
    method : str or class, default "pso"
        A method of ``minimize``, or your own ask-and-tell class. If that takes ``w``, ``c1`` and
        ``c2``, it is drawn as a swarm, and their sliders drive it.
    landscape : str or function, default "sphere"
        "sphere", "rosenbrock", "rastrigin", "ackley", "peaks" or "lssvm"; or your own function
        from points (n, 2) to values (n,), with its ``bounds``.
    preset : str
        "explodes", "collapses", "origin", "crowded", "hot", "splits" or "sensor".
    **settings
        The first value of any other control, such as ``w=0.4`` or ``shift=0.6``.

    Examples
    --------
    >>> playground = optimizer_playground("gso", "peaks", population=60)
    >>> playground.controls["iteration"].value = 40
    >>> playground.result.nfev
    3600
    """
    if preset not in PRESETS:
        raise ValueError(f"Unknown preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    settings = PRESETS[preset].settings | settings | {"preset": preset}
    grounds = Grounds(landscape or settings.get("landscape", "sphere"), bounds)
    method = method or settings.get("method", "pso")
    return Playground(grounds, settings | {"method": method, "landscape": grounds.first})


class Playground(Panel):
    """The whole run is computed when a setting changes, so scrubbing only redraws it."""

    alt = (
        "A map of an objective with an optimizer's population on it. Beside it are the best and "
        "the median value, the population's diversity, and a chart of the method's mechanism."
    )
    size = (8.8, 3.7)
    slow = frozenset({"preset", "method", "landscape"})
    timeline = "iteration"

    def __init__(self, grounds: Grounds, settings: dict[str, Any]) -> None:
        methods: dict[str, Any] = dict(MENU)
        self.options: dict[Any, list[str]] = dict(OPTIONS)
        if is_class(own := settings["method"]):
            methods[f"Your {getattr(own, 'func', own).__name__}"] = own
            constants = _constants(own)
            self.options[own], settings = list(constants), constants | settings
        controls = {
            "preset": menu("Preset", {preset.title: name for name, preset in PRESETS.items()}),
            "method": menu("Method", methods),
            "landscape": menu("Landscape", grounds.menu),
            "trails": switch("Trails", True),
            "shift": slider("Move optimum", 0.0, -0.9, 0.9, 0.05),
            "population": slider("Population", 30, 4, 100),
            "seed": slider("Seed", 0, 0, 50),
            "w": slider("Inertia w", 0.7, 0.0, CONSTANTS["w"], 0.05),
            "c1": slider("c₁, to own best", 1.5, 0.0, CONSTANTS["c1"], 0.05),
            "c2": slider("c₂, to swarm's", 1.5, 0.0, CONSTANTS["c2"], 0.05),
            "max_speed": slider("Clamp (1 = off)", 0.1, 0.02, 1.0, 0.02),
            "falling": switch("w slides to 0.4"),
            "temperature": log_slider("First Θ", 1e4, 1e-4, 1e4, readout_format=".1e"),
            "min_temperature": log_slider("Lowest Θ", 1.0, 1e-6, 1.0, readout_format=".1e"),
            "annealing": switch("Annealing", True),
            "selection": switch("Selection", True),
            "rebirth": slider("Rebirth", 0.05, 0.0, 0.5, 0.01),
            "mu": slider("μ", 4.0, 2.5, 4.0, 0.01),
            "chaos": switch("Chaos", True),
            "restart": switch("Restart", True),
            "step": slider("Step", 0.03, 0.01, 0.3, 0.01),
            "reach": slider("Reach", 1.0, 0.1, 3.0, 0.05),
            "neighbours": slider("Neighbours", 5, 1, 50),
            "iteration": slider("Iteration", 5, 1, ITERATIONS),
        }
        controls["iteration"].layout.width = "440px"
        self.grounds, self.defaults = grounds, {name: c.value for name, c in controls.items()}
        self.shown: dict[str, Any] = {}
        preselect(controls, settings)
        super().__init__(**controls)

    def build(self) -> None:
        self.figure.set_layout_engine("none")
        add = self.figure.add_axes
        self.map, self.gauge = add((0.07, 0.12, 0.345, 0.81)), add((0.49, 0.12, 0.215, 0.28))
        self.value, self.spread = add((0.49, 0.61, 0.215, 0.32)), add((0.775, 0.61, 0.21, 0.32))
        self.key = add((0.75, 0.02, 0.24, 0.46), frame_on=False, xticks=[], yticks=[])
        self.backdrop = self.map.imshow(
            [[0]], aspect="auto", interpolation="none", origin="lower", animated=True
        )
        self.map.set_autoscale_on(False)
        self.optima = moving(self.map, **search.OPTIMUM)
        self.marks = {name: moving(self.map, glide=True, **style) for name, style in STYLES.items()}
        self.median = moving(self.value, color=plots.TRAIN, lw=1.2, ls=":")
        self.best = moving(self.value, color=plots.MARK)
        self.diversity = moving(self.spread, color=plots.TRAIN)
        self.cursors = [moving(ax, color=plots.GREY, lw=1, transform=ax.get_xaxis_transform())
                        for ax in (self.value, self.spread)]  # fmt: skip
        self.spread.set(yscale="log", ylim=(7e-7, 1), yticks=[1e-6, 1e-4, 1e-2, 1])
        self.spread.set_title("Diversity (box diagonals)", fontsize=9.5)
        for ax in (self.value, self.spread):
            ax.set(xlim=(0, ITERATIONS), xticks=[0, 20, 40, 60])
            ax.set_xlabel("Iteration", labelpad=1, fontsize=9)
            ax.minorticks_off()
        self.spread.yaxis.set_major_formatter("{x:g}")

    def update(self, changed: set[str]) -> str:
        if "preset" in changed and self["preset"] != "none":
            wanted = self.defaults | PRESETS[self["preset"]].settings
            self.set(**{name: wanted[name] for name in wanted.keys() - changed})
        elif changed - {"iteration", "trails", "seed"}:
            self.set(preset="none")
        if changed - {"iteration", "trails"}:
            self._survey()
            self._search()
        return self._show(self["iteration"])

    def _is_new(self, part: str, value: Any) -> bool:
        """Whether a part of the background is out of date. Redrawing one is slow."""
        return part not in self.shown or self.shown[part] != value

    def _survey(self) -> None:
        """Draw the landscape, and fit the axis of values to it."""
        name, shift = self["landscape"], self["shift"]
        self.controls["shift"].disabled = name not in TEST_FUNCTIONS
        if not self._is_new("ground", (name, shift)):
            return
        self.ground = ground = self.grounds.get(name, shift)
        values = ground.grid(100 if name == "own" else 290)
        pixels = search.shades(values)  # which refuses a map with no finite value
        self.optima.set_data(*ground.optima.T)
        if self._is_new("landscape", name):
            box = ground.bounds
            x_limits, y_limits = box + np.ptp(box, axis=1, keepdims=True) * [-0.02, 0.02]
            self.map.set(xlim=x_limits, ylim=y_limits, xlabel=ground.labels[0])
            self.map.set_ylabel(ground.labels[1], labelpad=0)
            self.map.set_title(f"Map of {ground.name} (blue is high)", fontsize=9.5)
            self.value.set_title(f"Best {ground.labels[2]}; median dotted", fontsize=9.5)
            _fit_axis(self.value, values[np.isfinite(values)], name in TEST_FUNCTIONS)
        self.backdrop.set(data=pixels, extent=tuple(ground.bounds.ravel()))
        self.shown |= {"ground": (name, shift), "landscape": name}

    def _search(self) -> None:
        """Run the search, and draw its curves."""
        method = self["method"]
        options = {name: self[name] for name in self.options.get(method, [])}
        for name in set().union(*OPTIONS.values()):
            self.controls[name].layout.display = None if name in options else "none"
        if options.pop("falling", False):
            options["w"] = (self["w"], 0.4)
        self.result = minimize(self.ground, self.ground.bounds, method, self["population"],
                               ITERATIONS, seed=self["seed"], **options)  # fmt: skip
        history, m = self.result.history, np.arange(1, ITERATIONS + 1)
        if options.keys() == CONSTANTS.keys():
            _record_as_swarm(history, options)
        if self._is_new("key", (method, bool(self.ground.optima.size))):
            self._explain()
        floor = self.value.get_ylim()[0]  # a curve that falls off the chart runs along its foot
        medians = [np.sort(step.values)[len(step.values) // 2] for step in history]
        self.best.set_data(m, np.maximum([step.fun for step in history], floor))
        self.median.set_data(m, np.maximum(medians, floor))
        self.diversity.set_data(m, np.maximum(self.result.diversity, 1e-6))
        for line, heights in zip(self.readings, gauges.lines(history), strict=True):
            line.set_data(m, heights)

    def _explain(self) -> None:
        """Set up the chart and the key of a new method."""
        for artist in [*self.gauge.lines, *self.gauge.texts, *self.gauge.patches,
                       *self.gauge.collections]:  # fmt: skip
            artist.remove()
        self.readings = [moving(self.gauge, *style, lw=1.3) for style in gauges.LINE_STYLES]
        self.now = moving(self.gauge, color=plots.INK, ls="", marker="o", ms=6)
        gauges.frame(self.gauge, self.result.history)
        entries = search.key(list(marks(self.result, 1)))
        if starred := bool(self.ground.optima.size):
            entries.append(Line2D([], [], label="optimum", **search.OPTIMUM))
        self.key.legend(handles=entries, loc="center left", fontsize=8.5, labelspacing=0.55)
        self.shown["key"] = (self["method"], starred)

    def _show(self, m: int) -> str:
        step, drawn = self.result.history[m - 1], marks(self.result, m)
        if not self["trails"]:
            drawn.pop("trail", None)
        for name, line in self.marks.items():
            line.set_visible(name in drawn)
            if name in drawn:
                line.set_data(*drawn[name].T)
        for cursor in self.cursors:
            cursor.set_data([m, m], [0, 1])
        if gauges.kind(step) == "g":
            self.now.set_data([step.details["w"]], [step.details["c1"] + step.details["c2"]])
        else:
            self.now.set_data([m], np.asarray(self.readings[0].get_ydata())[m - 1 : m])
        return (
            f"After {step.nfev:,} evaluations the best is {step.fun:.3g}, at ({step.x[0]:.3g}, "
            f"{step.x[1]:.3g}). {gauges.sentence(step)} {PRESETS[self['preset']].note}"
        )


def _constants(own: Callable) -> dict[str, float]:
    """A user's default w, c1 and c2, if the class has all three and the sliders can show them."""
    parameters = inspect.signature(own).parameters
    defaults = {name: parameters[name].default for name in CONSTANTS if name in parameters}
    fit = [isinstance(x, Real) and 0 <= float(x) <= CONSTANTS[name] for name, x in defaults.items()]
    return defaults if sum(fit) == len(CONSTANTS) else {}


def _record_as_swarm(history: list[Step], constants: dict[str, float]) -> None:
    """Give a swarm that keeps no record of its own the one that its values imply."""
    if history[0].details or len({len(step.values) for step in history}) > 1:
        return
    p_values = np.full(len(history[0].values), np.inf)
    for step in history:
        step.details = {"improved": step.values < p_values, "g": step.x, **constants}
        p_values = np.minimum(p_values, step.values)


def _fit_axis(ax: Axes, values: np.ndarray, reaches_zero: bool) -> None:
    """Choose limits from the map's values, so that they suit every run on it."""
    low, high = values.min(), values.max()
    if reaches_zero or 0 <= low < 2e-3 * np.median(values):
        ax.set(yscale="log", ylim=(high * 1e-14, high * 3))
    elif 0 < low < high / 30:
        ax.set(yscale="log", ylim=(low / 1.5, high))
    else:
        margin = 0.08 * (high - low or abs(high) or 1)
        ax.set(yscale="linear", ylim=(low - margin, high + margin))
    if ax.get_yscale() == "log":
        ax.yaxis.set_major_locator(LogLocator(numticks=5))
        ax.yaxis.set_major_formatter("{x:g}")  # plain text draws much faster than powers of ten
    ax.minorticks_off()
