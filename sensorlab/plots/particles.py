"""Figures of a particle swarm: one step, whether it settles, and how its searches end."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.plots.search import stability


def one_step() -> Figure:
    """The three terms of a particle's new velocity, laid end to end."""
    z, p, g = np.array([[0, 0], [-1.5, 2.4], [5, 2.2]])
    terms = [
        ("keep going", np.array([2.0, -1.8]), plots.GREY, (-58, -10)),
        ("back to my best", 0.55 * (p - z), plots.MODEL, (14, -6)),
        ("over to our best", 1.2 * (g - z), plots.TEST, (12, -14)),
    ]
    fig, ax = plots.figure(size=(7, 3.3))
    tip = z
    for words, step, colour, shift in terms:
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", tip + step, tip, arrowprops=arrow)
        ax.annotate(words, tip + step / 2, shift, textcoords="offset points", color=colour)
        tip = tip + step
    for point, marker, words, colour, shift in [
        (z, "o", "z, now", plots.TRAIN, (-42, -4)),
        (p, "P", "p, my best", plots.MODEL, (8, 2)),
        (g, "D", "g, our best", plots.TEST, (-60, 4)),
        (tip, "o", "z, next", plots.TRAIN, (8, -3)),
    ]:
        ax.plot(*point, marker, color=colour, ms=8)
        ax.annotate(words, point, shift, textcoords="offset points")
    for memory, colour in [(p, plots.MODEL), (g, plots.TEST)]:
        ax.plot(*np.transpose([z, memory]), ":", color=colour, lw=1)
    ax.set(xlabel="z₁", ylabel="z₂", xlim=(-2.2, 8.2), ylim=(-2.1, 3.0), xticks=[], yticks=[])
    return fig


def measured_stability(ax: Axes, w: np.ndarray, c: np.ndarray, distance: np.ndarray) -> None:
    """The stability map, with the border at which a typical particle ends as far out as it began.

    ``distance`` is where one that began at 1 ended, for grids of the inertia w and of c₁ = c₂ = c.
    """
    stability(ax)
    for text in list(ax.texts):
        text.remove()
    ax.contour(w, 2 * c, np.log(distance), [0], colors=plots.INK, linestyles="--", linewidths=1.2)
    ax.text(0.05, 0.5, "the mean square settles", size=9)
    ax.text(0.17, 4.2, "a typical run settles", size=9)
    ax.text(0.62, 5.7, "the mean\nsettles", size=9)
    ax.text(0.05, 7.4, "nothing settles", size=9)


def endings(panels: Mapping[str, Mapping[str, Sequence[float]]]) -> Figure:
    """The best value of each run: a panel for each objective, and a column for each method."""
    fig, axes = plots.figure(1, len(panels), (8.8, 3.1))
    for ax, (title, methods) in zip(axes, panels.items(), strict=True):
        for i, values in enumerate(methods.values()):
            places = i + np.linspace(-0.2, 0.2, len(values))
            ax.plot(places, values, plots.MARKERS[i], color=plots.COLOURS[i], alpha=0.8)
            ax.plot([i - 0.3, i + 0.3], [np.median(values)] * 2, color=plots.INK)
        ax.set_xticks(range(len(methods)), list(methods))
        ax.set(title=title, ylabel="Best J", xlim=(-0.6, len(methods) - 0.4))
    return fig
