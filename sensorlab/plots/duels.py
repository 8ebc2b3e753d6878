"""Figures for lesson 06 that set two tuned models against each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sensorlab import plots

#: The kernel model, and then its rival.
_LOOKS: list[dict[str, Any]] = [
    {"marker": "o", "color": plots.MODEL},
    {"marker": "s", "color": plots.GREY, "markerfacecolor": "white"},
]


def by_split(errors: Mapping[str, np.ndarray]) -> Figure:
    """Two models' mean absolute test errors in Pa, split by split."""
    fig, ax = plots.figure(size=(7.5, 3.2))
    first, second = errors.values()
    splits = np.arange(len(first))
    ax.vlines(splits, first, second, color=plots.GREY, linewidth=0.8)
    for (name, values), look in zip(errors.items(), _LOOKS, strict=True):
        ax.plot(splits, values, linestyle="", label=name, **look)
    ax.set(xlabel="Seed of the split", ylabel="Mean absolute test error (Pa)", xticks=splits)
    ax.set_ylim(bottom=0)
    ax.legend(loc="lower center", ncols=2)
    return fig


def between_soaks(
    T: np.ndarray, softening: Sequence[float], misses: Mapping[str, Sequence[np.ndarray]]
) -> Figure:
    """Two models' misses in Pa, at temperatures T, on each of several simulated sensors."""
    fig, (left, right) = plots.figure(1, 2, width_ratios=[3, 2])
    middle, soaks = len(softening) // 2, np.unique(T)
    left.axhline(0, color=plots.INK, linewidth=0.6)
    for (name, sensors), look in zip(misses.items(), _LOOKS, strict=True):
        left.plot(soaks, [sensors[middle][soak == T].mean() for soak in soaks], label=name, **look)
        right.plot(softening, np.sqrt(np.mean(np.square(sensors), axis=1)), linestyle="", **look)
    left.set(xlabel="Test temperature (°C)", ylabel="Mean miss (Pa)")
    left.set_title(f"A simulated sensor that softens at {softening[middle]} °C")
    right.set(xlabel="Where the glue softens (°C)", ylabel="RMS test error (Pa)", ylim=(0, None))
    right.set(title="All the simulated sensors", xticks=softening)
    fig.legend(loc="outside lower center", ncols=2)
    return fig
