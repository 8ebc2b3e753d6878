"""Figures of error sequences and their predictions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.datasets.series import ErrorSequence
from sensorlab.metrics import rmse


def mark_test(ax: Axes, case: ErrorSequence) -> None:
    """Shade the samples that are held out, on axes that run over the whole sequence."""
    ax.axvspan(case.split - 0.5, len(case.values), color=plots.TEST, alpha=0.08, linewidth=0)
    ax.set_xlim(0, len(case.values))
    ax.text(case.split + 2, 0.98, "test", transform=ax.get_xaxis_transform(), va="top")


def causes(cases: Sequence[ErrorSequence]) -> Figure:
    """Each simulated sequence, above the causes that add up to it, on one scale."""
    fig, axes = plots.figure(2, len(cases), sharex="col", height_ratios=[2, 3], squeeze=False)
    for case, (top, bottom) in zip(cases, axes.T, strict=True):
        top.plot(case.values, color=plots.INK, linewidth=1)
        top.set(title=case.name, ylabel=f"Error ({case.unit})")
        top.margins(y=0.15)
        mark_test(top, case)
        gap, ceiling = 0.2 * np.ptp(case.values), 0.0
        for name, part in case.parts.items():
            bottom.plot(part - part.max() + ceiling, color=plots.TRAIN, linewidth=1)
            bottom.text(2, ceiling + 0.1 * gap, name, fontsize=9, va="bottom")
            ceiling -= np.ptp(part) + gap
        bottom.set(xlabel="Sample j", ylabel="Causes, on one scale", yticks=[])
        bottom.yaxis.labelpad = 10
        bottom.set_ylim(ceiling + gap / 2, gap)
        _scale_bar(bottom, gap, case.unit)
    return fig


def staircase(rows: int = 6) -> Figure:
    """Which rows each fit learns from and predicts, in leave-one-out and in forward validation."""
    fig, axes = plots.figure(1, 2, size=(7.4, 2.7), sharey=True)
    fit, row = np.indices((rows, rows))
    schemes = {"Leave one out": (row != fit, fit >= 0), "Forward": (row < fit, fit > 0)}
    for ax, (title, (fitted, made)) in zip(axes, schemes.items(), strict=True):
        ax.plot(row[fitted], fit[fitted], "o", color=plots.TRAIN, ms=9, label="fitted")
        predicted = made & (row == fit)
        ax.plot(row[predicted], fit[predicted], "s", color=plots.TEST, ms=9, label="predicted")
        ax.set(title=title, xlabel="Row, in order of time", ylim=(rows - 0.4, -0.6))
    axes[0].set(ylabel="The fit for row", yticks=range(rows))
    fig.legend(handles=axes[0].lines, loc="outside right center")
    return fig


def _scale_bar(ax: Axes, roughly: float, unit: str) -> None:
    """A bar of a round length, to the right of axes on which only differences of height count."""
    ticks = MaxNLocator(1, steps=[1, 2, 5]).tick_values(0, roughly)
    length, middle = ticks[1] - ticks[0], sum(ax.get_ylim()) / 2
    beside: dict = {"transform": ax.get_yaxis_transform(), "color": plots.INK, "clip_on": False}
    ax.plot([1.02, 1.02], middle + length * np.array([-0.5, 0.5]), marker="_", **beside)
    ax.text(1.04, middle, f"{length:g} {unit}", rotation=90, va="center", fontsize=9, **beside)


def predictions(shown: Sequence[tuple[ErrorSequence, str, np.ndarray]]) -> Figure:
    """A row for each (sequence, method's name, estimates): the two curves, and the residuals."""
    size = (8.8, 0.6 + 2.2 * len(shown))
    fig, axes = plots.figure(len(shown), 2, size, width_ratios=[5, 3], squeeze=False)
    for (case, method, estimates), (left, right) in zip(shown, axes, strict=True):
        j = np.arange(len(case.values))[-len(estimates) :]
        left.plot(case.values, color=plots.INK, linewidth=0.9, label="error")
        left.plot(j, estimates, ".", color=plots.MODEL, markersize=3.5, label="prediction")
        left.set(title=f"{case.name}: {method}", ylabel=f"Error ({case.unit})")
        test = rmse(case.values[case.split :], estimates[j >= case.split])
        right.axhline(0, color=plots.GREY, linewidth=0.8)
        right.plot(j, case.values[j] - estimates, color=plots.INK, linewidth=0.8)
        right.set_title(f"Test RMS error {test:#.3g} {case.unit}")
        right.set_ylabel(f"Residual ({case.unit})")
        for ax in (left, right):
            ax.set_xlabel("Sample j")
            ax.margins(y=0.15)
            mark_test(ax, case)
    fig.legend(*left.get_legend_handles_labels(), loc="outside upper left", ncols=2, markerscale=2)
    return fig


def rmse_curves(case: ErrorSequence, x: ArrayLike, errors: Mapping, **axis: str) -> Figure:
    """RMS error against a setting x, on a log scale: a curve for each entry of ``errors``."""
    fig, ax = plots.figure()
    roles = {
        "training": plots.TRAIN,
        "test": plots.TEST,
        "last-value": plots.GREY,
        "AR": plots.INK,
        "auto": plots.MODEL,
        "linear only": plots.INK,
        "free to choose": plots.MODEL,
    }
    for i, (name, values) in enumerate(errors.items()):
        ax.plot(x, values, marker=plots.MARKERS[i], color=roles.get(name), label=name)
    ax.set(title=case.name, ylabel=f"RMS error ({case.unit})", yscale="log", **axis)
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_minor_formatter("")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.grid(axis="y")
    fig.legend(loc="outside right center")
    return fig
