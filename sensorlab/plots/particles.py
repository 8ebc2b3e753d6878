"""Figures of a particle swarm: whether it settles, and how its searches end."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.plots.search import stability


def measured_stability(ax: Axes, w: np.ndarray, c: np.ndarray, distance: np.ndarray) -> None:
    """The stability map, with the border at which a typical particle ends as far out as it began.

    ``distance`` is where one that began at 1 ended, for grids of the inertia w and of c₁ = c₂ = c.
    """
    stability(ax)
    ax.contour(w, 2 * c, np.log(distance), [0], colors=plots.INK, linestyles="--", linewidths=1.2)
    ax.text(0.02, 5.6, "dashed: a typical run\nsettles below this", size=8)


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
