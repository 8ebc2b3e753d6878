"""Figures of anions and cations on a landscape."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.live.marks import STYLES
from sensorlab.optimize import Landscape
from sensorlab.plots.search import key, terrain

_ANION, _CATION = "anion (−)", "cation (+)"


def tracks(ground: Landscape, path: np.ndarray, anion: np.ndarray) -> Figure:
    """Where each ion went. ``path`` has shape (iterations, N, 2), and ``anion`` is a mask."""
    fig, ax = plots.figure(size=(6.2, 4))
    terrain(ax, ground)
    for name, group in [(_ANION, anion), (_CATION, ~anion)]:
        ax.plot(path[:, group, 0], path[:, group, 1], color=STYLES[name]["mfc"], linewidth=0.8)
    _ions(ax, path[0], anion)
    end = ax.plot(*path[-1].T, "X", color=plots.INK, markersize=10, label="all, at the end")
    fig.legend(handles=key([_ANION, _CATION]) + end, loc="outside right upper")
    return fig


def stages(ground: Landscape, moments: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """A panel for each title and its (positions, mask of anions). The last ion has a ring."""
    fig, axes = plots.figure(1, len(moments), (8.8, 2.9), sharey=True)
    values = ground.grid(200)
    for ax, (title, (z, anion)) in zip(axes, moments.items(), strict=True):
        terrain(ax, ground, values)
        _ions(ax, z, anion)
        ring = ax.plot(*z[-1], "o", ms=13, mfc="none", mec=plots.INK, clip_on=False)
        ax.set_title(title)
        ax.label_outer()
    ring[0].set_label("the last ion")
    fig.legend(handles=key([_ANION, _CATION]) + ring, loc="outside lower center", ncols=3)
    return fig


def _ions(ax: Axes, z: np.ndarray, anion: np.ndarray) -> None:
    ax.plot(*z[anion].T, clip_on=False, **STYLES[_ANION])
    ax.plot(*z[~anion].T, clip_on=False, **STYLES[_CATION])
