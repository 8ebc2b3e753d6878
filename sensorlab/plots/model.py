"""Figures for the LSSVM, its kernels and its validation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.calibration import Calibration


def tangent_contours() -> Figure:
    """The contours of ½(w₁² + w₂²), the line w₁ + 2w₂ = 10, and both gradients at two points."""
    fig, ax = plots.figure(size=(6.4, 4.3))
    w1, w2 = np.meshgrid(np.linspace(-2, 10, 99), np.linspace(-1, 7, 99))
    cost = ax.contour(w1, w2, (w1**2 + w2**2) / 2, [2, 10, 20], colors=plots.GREY, linewidths=1)
    ax.clabel(cost, fmt="cost %g", manual=[(1.4, 1.4), (4, 2), (6.3, 0.3)])
    ax.axline((0, 5), (10, 0), color=plots.INK, label="the constraint, $w_1 + 2w_2 = 10$")
    points, arrow = np.array([[2, 4], [6, 2]]), {"angles": "xy", "scale_units": "xy", "scale": 2}
    ax.quiver(*points.T, *points.T, color=plots.GREY, width=0.005, **arrow)
    ax.quiver(*points.T, [1, 1], [2, 2], color=plots.INK, width=0.01, **arrow)
    ax.text(8.3, 3.3, "gradient of\nthe cost", color=plots.INK)
    ax.text(5.7, 3.2, "gradient of\nthe constraint", color=plots.INK)
    ax.plot(6, 2, "o", color=plots.INK)
    ax.plot(2, 4, "*", color=plots.MARK, markersize=14, label="the cheapest point on it")
    ax.set(xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    ax.legend(loc="upper right")
    return fig


def matrices(tables: Mapping[str, np.ndarray]) -> Figure:
    """Square matrices drawn to one scale, each under its title and with colours of its own."""
    fig, axes = plots.figure(1, len(tables), (1.6 + 2.4 * len(tables), 2.5))
    edge = max(map(len, tables.values())) - 0.5
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        top = np.percentile(np.abs(table), 98)  # or a few large entries would bleach the rest
        image = _draw_matrix(ax, title, table, cmap=plots.SIGNED, vmin=-top, vmax=top)
        ax.set(xlim=(-0.5, edge), ylim=(edge, -0.5))
        fig.colorbar(image, shrink=0.8, extend="both")
    return fig


def likenesses(grams: Mapping[str, np.ndarray]) -> Figure:
    """Gram matrices with entries from 0 to 1, each under its title, on one colour scale."""
    fig, axes = plots.figure(1, len(grams), (1.6 + 2.4 * len(grams), 3.15), sharey=True)
    for ax, (title, gram) in zip(axes, grams.items(), strict=True):
        image = _draw_matrix(ax, title, gram, cmap="Purples", vmin=0, vmax=1)
        ax.label_outer()
    fig.colorbar(image, ax=axes, shrink=0.9, label="Kernel k")
    return fig


def _draw_matrix(ax: Axes, title: str, table: np.ndarray, **colours: Any) -> AxesImage:
    image = ax.imshow(table, **colours)
    ax.set(title=title, xlabel="Column", ylabel="Row")
    ax.locator_params(integer=True, nbins=4)
    return image


def point_axis(ax: Axes, run: Calibration) -> np.ndarray:
    """Lay out the points of a run from left to right, in a band for each soak; return their x."""
    starts = np.searchsorted(run.groups, run.soaks) - 0.5
    ends = np.append(starts[1:], len(run) - 0.5)
    for start, end in zip(starts[::2], ends[::2], strict=True):
        ax.axvspan(start, end, color="#f0f0f0", linewidth=0, zorder=0)
    ax.axhline(0, color=plots.GREY, linewidth=0.8)
    ax.set_xticks((starts + ends) / 2, [plots.signed(T) for T in run.soaks])
    ax.set(xlabel="Training points, by soak (°C)", xlim=(-1, len(run)))
    return np.arange(len(run))


def stems(run: Calibration, values: ArrayLike, label: str) -> Figure:
    """One stem for each point of a run that is sorted by soak."""
    fig, ax = plots.figure(size=(8.0, 3.2))
    ax.stem(point_axis(ax, run), values, basefmt=" ")
    ax.set_ylabel(label)
    return fig


def draw_zeros(ax: Axes, T: np.ndarray, zero: np.ndarray, seen: np.ndarray) -> list[Line2D]:
    """The sensor's zero against temperature, with the ``seen`` soaks marked as training points."""
    points = ax.plot(T[seen], zero[seen], "o", color=plots.TRAIN, label="training", zorder=3)
    points += ax.plot(T[~seen], zero[~seen], "s", color=plots.TEST, mfc="w", label="test", zorder=3)
    margin = 0.35 * np.ptp(zero)
    ax.set(xlim=(-30, 80), ylim=(zero.min() - margin, zero.max() + margin))
    ax.set(xlabel="Temperature (°C)", ylabel="Shift of the zero (counts)")
    return points


def draw_landscape(
    ax: Axes, sigmas: np.ndarray, prices: np.ndarray, rms: np.ndarray, label: str = ""
) -> QuadMesh:
    """An error in Pa over σ (columns) and C (rows), with ``label`` on its colour bar.

    Grey is where there is no score.
    """
    rms = np.ma.masked_invalid(rms)
    ax.set_facecolor("#c8c8c8")
    ax.set(xscale="log", yscale="log", xlabel="Width σ", ylabel="Price of error C")
    colours: dict = {"cmap": plots.LANDSCAPE, "norm": LogNorm(20, 3000), "shading": "gouraud"}
    mesh = ax.pcolormesh(sigmas, prices, rms, **colours)
    key: dict = {"ticks": [20, 50, 100, 300, 1000, 3000], "format": "%g", "extend": "max"}
    ax.figure.colorbar(mesh, label=label, **key)
    return mesh


def landscape(sigmas: np.ndarray, prices: np.ndarray, rms: np.ndarray) -> Figure:
    """The leave-one-out error over σ and C, with contours and its lowest point."""
    fig, ax = plots.figure(size=(7.0, 4.0))
    draw_landscape(ax, sigmas, prices, rms, "Held-out RMS error (Pa)")
    lines = ax.contour(sigmas, prices, rms, [30, 100, 1000], colors=plots.INK, linewidths=0.7)
    ax.clabel(lines, fmt="%g Pa", fontsize=8)
    row, column = np.unravel_index(rms.argmin(), rms.shape)
    ax.plot(sigmas[column], prices[row], "*", color=plots.MARK, markersize=14, clip_on=False)
    return fig


def partitions(splits: Mapping[str, tuple[Calibration, Calibration]]) -> Figure:
    """Which points each named pair of runs trains on, and which it tests on."""
    fig, axes = plots.figure(1, len(splits), (8.8, 3.2), sharey=True)
    for ax, (title, (train, test)) in zip(axes, splits.items(), strict=True):
        ax.plot(train.groups, train.y / 1000, "o", color=plots.TRAIN, ms=4, label="training")
        ax.plot(test.groups, test.y / 1000, "x", color=plots.TEST, ms=4, label="test")
        ax.set(title=title, xlabel="Temperature (°C)")
    axes[0].set_ylabel("Pressure (kPa)")
    fig.legend(handles=axes[0].lines, loc="outside lower center", ncols=2)
    return fig


def promises(results: Mapping[str, Mapping[str, tuple[float, float]]]) -> Figure:
    """For each test and method, a line from its cross-validation score to its test error."""
    fig, axes = plots.figure(1, len(results), (8.8, 2.9), sharex=True, sharey=True)
    for ax, (title, methods) in zip(axes, results.items(), strict=True):
        promised, delivered = np.transpose(list(methods.values()))
        ax.hlines(list(methods), promised, delivered, color=plots.GREY)
        ax.plot(promised, list(methods), "o", color=plots.TRAIN, mfc="w", ms=7, label="promised")
        ax.plot(delivered, list(methods), "s", color=plots.TEST, label="delivered on the test")
        ax.set(title=title, xscale="log", xlabel="RMS error (Pa)", ylim=(len(methods) - 0.5, -0.5))
        ax.set_xticks([1, 3, 10, 30, 100, 300], ["1", "3", "10", "30", "100", "300"])
        ax.grid(axis="x")
    fig.legend(handles=axes[0].lines, loc="outside lower center", ncols=2)
    return fig
