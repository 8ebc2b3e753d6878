"""Figures of a calibration run: one curve a soak, and errors on training and test points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.calibration import Calibration

#: The look of points on a rising sweep, a falling one, and one of unknown direction.
SWEEPS: dict[int, dict] = {
    1: {"marker": "^", "color": plots.COLOURS[7], "label": "rising"},
    -1: {"marker": "v", "color": plots.COLOURS[4], "label": "falling"},
    0: {"marker": "o", "color": plots.INK},
}


def draw_soaks(ax: Axes, run: Calibration, values: ArrayLike) -> None:
    """Draw one value for each point of ``run`` against pressure, a curve for each soak.

    The coldest soak has triangles that point down, and the hottest ones that point up.
    """
    colours, values = plots.temperature_colours(), np.ravel(values)
    ends = {run.soaks[0]: "v", run.soaks[-1]: "^"}
    for soak in run.soaks:
        here = run.groups == soak
        ax.plot(
            run.y[here] / 1000,
            values[here],
            color=colours.to_rgba(soak),
            marker=ends.get(soak, "."),
            linewidth=1.1,
            label=f"{plots.signed(soak)} °C" if soak in ends else None,
        )
    ax.set_xlabel("Pressure (kPa)")


def soak_curves(run: Calibration, values: ArrayLike, label: str, title: str = "") -> Figure:
    """``draw_soaks`` as a whole figure, with a key to the temperatures."""
    fig, ax = plots.figure()
    draw_soaks(ax, run, values)
    ax.axhline(0, color=plots.GREY, linewidth=0.8, zorder=0)
    ax.set(ylabel=label, title=title)
    _add_key(fig, ax)
    return fig


def raw_curves(run: Calibration) -> Figure:
    """The output against pressure, and beside it a close-up of the two lowest pressures."""
    fig, (whole, close) = plots.figure(1, 2, width_ratios=[3, 2])
    low = run[run.y <= np.unique(run.y)[1]]
    for ax, part, title in [(whole, run, "The whole range"), (close, low, "Inside the box")]:
        draw_soaks(ax, part, part.X[:, 0] / 1000)
        ax.set(title=title, ylabel="Output (thousands of counts)")
    close.axhline(low.X[low.y == low.y.min(), 0].max() / 1000, color=plots.GREY, linestyle="--")
    (left, right), (bottom, top) = close.get_xlim(), close.get_ylim()
    whole.fill([left, right, right, left], [bottom, bottom, top, top], fill=False, color=plots.INK)
    _add_key(fig, whole)
    return fig


def _add_key(fig: Figure, ax: Axes) -> None:
    fig.colorbar(plots.temperature_colours(), ax=fig.axes, label="Soak temperature (°C)")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def between_soaks(run: Calibration, temperatures: np.ndarray) -> np.ndarray:
    """What the sensor would read at these temperatures, on straight lines between its soaks.

    Every soak must have the same pressures. The shape is (temperatures, pressures, 2).
    """
    table = run.X.reshape(len(run.soaks), -1)
    columns = [np.interp(temperatures, run.soaks, column) for column in table.T]
    return np.column_stack(columns).reshape(len(temperatures), -1, 2)


def zero_and_span(run: Calibration, output: np.ndarray) -> np.ndarray:
    """Each soak's output at 0 Pa, and its rise over the sweep, as two rows. For Table 1."""
    table = output.reshape(len(run.soaks), -1)
    return np.array([output[run.y == 0], table[:, -1] - table[:, 0]])


def draw_zero_and_span(axes: list[Axes], run: Calibration) -> None:
    """Draw the measured zero and span against temperature, on two axes."""
    measured = zero_and_span(run, run.X[:, 0]) / 1000
    for ax, values, name in zip(axes, measured, ["Zero", "Span"], strict=True):
        ax.plot(run.soaks, values, "o", color=plots.INK, label="measured")
        ax.set(title=name, xlabel="Temperature (°C)", ylabel="Thousands of counts")


def drift_curves(run: Calibration, model: np.ndarray | None = None) -> Figure:
    """Zero and span against temperature; ``model`` is a predicted output for each point."""
    fig, axes = plots.figure(1, 2)
    draw_zero_and_span(axes, run)
    if model is not None:
        for ax, values in zip(axes, zero_and_span(run, model) / 1000, strict=True):
            ax.plot(run.soaks, values, color=plots.MODEL, label="model", zorder=1)
            ax.legend()
    return fig


def error_curves(x: ArrayLike, errors: ArrayLike, label: str, log: bool = False) -> Figure:
    """Training and test error against a setting; ``errors`` has shape (len(x), 2), in Pa."""
    fig, ax = plots.figure()
    train, test = np.transpose(errors)
    ax.plot(x, train, "o-", color=plots.TRAIN, label="training points")
    ax.plot(x, test, "s--", color=plots.TEST, label="test points")
    ax.set(xlabel=label, ylabel="RMS error (Pa)", yscale="log", xscale="log" if log else "linear")
    ax.grid(axis="y")
    ax.legend(loc="upper center")
    return fig
