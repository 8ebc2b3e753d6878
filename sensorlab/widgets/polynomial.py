"""Lesson 03: a polynomial's degrees against its training and test error."""

import numpy as np

from sensorlab import plots
from sensorlab.datasets.table1 import FIXED_SOAKS, load_calibration
from sensorlab.metrics import rmse
from sensorlab.polynomial import Surface
from sensorlab.scaling import Scale
from sensorlab.widgets.controls import log_slider, menu, slider, switch
from sensorlab.widgets.panel import Panel, moving

_DEGREES = range(7)  # in the temperature reading
_EDGES = (0.1, 3e6)  # of both plots, in Pa; errors beyond them are drawn there


class PolynomialExplorer(Panel):
    alt = "A polynomial's residual at each point, and its training and test error for each degree."

    def build(self) -> None:
        run = load_calibration()
        self.partitions = {"random": run.random_third(0), "fixed": run.split(FIXED_SOAKS)}
        left, right = self.figure.subplots(1, 2, sharey=True)
        self.points, self.curves = [], []
        for name, colour, marker, dash in [
            ("training", plots.TRAIN, "o", "-"),
            ("test", plots.TEST, "s", "--"),
        ]:
            self.points.append(moving(left, marker, colour, ms=3))
            self.curves.append(moving(right, marker + dash, colour, label=name))
        self.chosen = right.axvline(0, ymax=0.88, color=plots.MARK, linewidth=1, animated=True)
        left.set(yscale="log", ylim=(_EDGES[0] / 1.5, _EDGES[1] * 10), ylabel="Error (Pa)")
        left.set(title="The size of each residual", xlabel="Temperature (°C)", xlim=(-25, 75))
        right.set(title="RMS error, for each degree in τ", xlabel="Degree in τ", xlim=(-0.3, 6.3))
        left.minorticks_off()
        right.legend(loc="upper left", ncols=2)
        for ax in (left, right):
            ax.grid(axis="y")

    def update(self, changed: set[str]) -> str:
        parts, degree = self.partitions[self["partition"]], self["reading"]
        self.controls["C"].disabled = not self["ridge"]
        if changed != {"reading"}:
            scale, C = Scale.of(parts[0].X), self["C"] if self["ridge"] else np.inf
            models = [
                Surface((self["output"], d), C).fit(scale(parts[0].X), parts[0].y) for d in _DEGREES
            ]
            self.answers = [[model.predict(scale(part.X)) for model in models] for part in parts]
        shown = []
        for part, answers, points, curve in zip(
            parts, self.answers, self.points, self.curves, strict=True
        ):
            errors = [rmse(part.y, answer) for answer in answers]
            curve.set_data(_DEGREES, np.clip(errors, *_EDGES))
            spread = part.groups + part.y / 20_000  # fan each soak out by pressure
            points.set_data(spread, np.clip(abs(part.y - answers[degree]), *_EDGES))
            shown.append(errors[degree])
        self.chosen.set_xdata([degree, degree])
        return (
            f"{(self['output'] + 1) * (degree + 1)} coefficients from {len(parts[0])} points. "
            f"RMS error: {shown[0]:,.1f} Pa on the training points, "
            f"{shown[1]:,.1f} Pa on the {len(parts[1])} test points."
        )


def polynomial_explorer() -> Panel:
    """Choose a polynomial's degrees, its training points and a ridge penalty, on Table 1.

    Examples
    --------
    >>> polynomial_explorer().set(output=6, reading=6, ridge=True)
    """
    return PolynomialExplorer(
        output=slider("Degree in u", 3, 1, 8),
        reading=slider("Degree in τ", 2, _DEGREES[0], _DEGREES[-1]),
        partition=menu("Train on", {"a random third": "random", "four whole soaks": "fixed"}),
        ridge=switch("Ridge penalty"),
        C=log_slider("C", 1e3, 1, 1e10),
    )
