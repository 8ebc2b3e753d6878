"""Figures for lesson 13."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.calibration import Calibration
from sensorlab.compensation import Compensator
from sensorlab.physics import PhysicsModel
from sensorlab.plots.sensor import between_soaks

INTERVAL: dict = {"color": plots.MODEL, "alpha": 0.25, "lw": 0, "label": "95 % interval"}


def pairs(covariances: Mapping[str, np.ndarray], seen: np.ndarray) -> Figure:
    """Pairs of residuals drawn from each 2 × 2 covariance matrix, and the pair that was seen."""
    fig, axes = plots.figure(1, 2, size=(7.4, 3.7), sharex=True, sharey=True)
    white = np.random.default_rng(0).normal(size=(2, 300))
    for ax, (title, A) in zip(axes, covariances.items(), strict=True):
        ax.plot(*np.linalg.cholesky(A) @ white, ".", color=plots.GREY, label="simulated pairs")
        ax.plot(*seen, "*", color=plots.MARK, markersize=15, label="the pair we saw")
        ax.set(title=title, xlabel="First residual (Pa)", aspect=1)
        ax.set(xlim=(-70, 70), ylim=(-70, 70))
    axes[0].set_ylabel("Second residual (Pa)")
    axes[1].legend(loc="upper left")
    return fig


def imagined(tau: np.ndarray, smooth: np.ndarray, own: np.ndarray) -> Figure:
    """Draws from the two parts of the kernel at mid-range, in Pa; each has a column a draw."""
    fig, axes = plots.figure(1, 2)
    parts = [("The smooth part", smooth - smooth.mean(axis=0), "-"), ("The soak part", own, ":")]
    for ax, (title, draws, line) in zip(axes, parts, strict=True):
        for draw, marker in zip(draws.T, plots.MARKERS, strict=False):
            ax.plot(tau, draw, line, marker=marker)
        ax.set(title=f"{title}, simulated", xlabel="Reading τ (scaled)", ylabel="Drift (Pa)")
        ax.set_xticks([-1, -0.5, 0, 0.5, 1])
    return fig


def band(model: PhysicsModel, run: Calibration, train_soaks: Sequence[float]) -> Figure:
    """The 95 % interval at 0 Pa against temperature, and the residuals at that pressure."""
    temperatures = np.arange(run.soaks[0], run.soaks[-1] + 0.1, 0.25)
    middle = run[run.y == 0]
    _, std = model.predict(between_soaks(middle, temperatures)[:, 0], return_std=True)
    misses, trained = middle.y - model.predict(middle.X), np.isin(middle.groups, train_soaks)
    fig, ax = plots.figure()
    ax.fill_between(temperatures, -1.96 * std, 1.96 * std, **INTERVAL)
    ax.plot(run.soaks[trained], misses[trained], "o", color=plots.TRAIN, label="training soaks")
    ax.plot(run.soaks[~trained], misses[~trained], "s", color=plots.TEST, label="test soaks")
    ax.set(xlabel="Temperature (°C)", ylabel="Residual at 0 Pa (Pa)")
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def contest(
    errors: Mapping[str, np.ndarray],
    models: Sequence[str],
    measure: str = "Mean absolute test error (Pa)",
    digits: str = "%.1f",
) -> Figure:
    """A panel for each test, with a bar for each model's error. A name with a comma is hatched."""
    size = (8.8, 1.2 + 0.35 * len(models))
    fig, axes = plots.figure(1, len(errors), size=size, sharex=len(errors) == 2, sharey=True)
    colours = [plots.MODEL if name.startswith("Physics") else plots.GREY for name in models]
    for ax, (test, values) in zip(axes, errors.items(), strict=True):
        bars = ax.barh(models, values, color=colours)
        for bar, name, colour in zip(bars, models, colours, strict=True):
            if "," in name:
                bar.set(facecolor="white", edgecolor=colour, hatch="///")
        ax.bar_label(bars, fmt=digits, padding=3)
        ax.set(title=test, xlabel=measure)
        ax.margins(x=0.1 * len(errors))
    axes[0].invert_yaxis()
    return fig


def both_ways(
    loads: np.ndarray, outputs: np.ndarray, backwards: Callable[[np.ndarray], np.ndarray]
) -> Figure:
    """A straight sensor's points, under a curve from output to load and a line the other way."""
    fig, (left, right) = plots.figure(1, 2)
    span = np.linspace(-6, 106, 200)
    left.plot(span, backwards(span), color=plots.MODEL, label="the fit")
    right.plot(span, np.polyval(np.polyfit(loads, outputs, 1), span), color=plots.MODEL)
    for ax, points in [(left, (outputs, loads)), (right, (loads, outputs))]:
        ax.plot(span, span, "--", color=plots.GREY, label="the truth")
        ax.plot(*points, "o", color=plots.TRAIN, mfc="none", label="simulated points")
        low = np.array(points)[:, loads == loads.min()]
        close = ax.inset_axes(
            (0.68, 0.1, 0.3, 0.38), xticks=[], yticks=[], xlim=(-6, 6), ylim=(-6, 6)
        )
        close.plot(*ax.lines[0].get_data(), color=plots.MODEL)
        close.plot(span, span, "--", color=plots.GREY)
        close.plot(*low, "o", color=plots.TRAIN, mfc="none")
        close.spines[:].set_visible(True)
        close.set_xlabel("close to zero", fontsize=9, labelpad=2)
    left.set(title="The load as a function of the output", xlabel="Output (%)", ylabel="Load (%)")
    right.set(title="The output as a function of the load", xlabel="Load (%)", ylabel="Output (%)")
    left.legend()
    return fig


def two_predictions(test: Calibration, another_day: np.ndarray, same_run: np.ndarray) -> Figure:
    """Test errors in Pa against the soak, without and with each soak's own line."""
    fig, axes = plots.figure(1, 2, sharey=True)
    panels = {"As if on another day": another_day, "Told the soaks": same_run}
    for ax, (title, errors) in zip(axes, panels.items(), strict=True):
        ax.axhline(0, color=plots.GREY, lw=0.8)
        ax.plot(test.groups, errors, "s", color=plots.TEST, alpha=0.5)
        ax.set(title=title, xlabel="Soak (°C)")
    axes[0].set_ylabel("Estimate minus reference (Pa)")
    return fig


def between_stops(
    truth: Calibration, plans: Sequence[Calibration], models: Sequence[Compensator]
) -> Figure:
    """For each simulated calibration, its model's 95 % interval and true error along the load."""
    fig, axes = plots.figure(1, len(plans), size=(8.8, 3.2))
    for ax, plan, model in zip(axes, plans, models, strict=True):
        value, std = model.predict(truth.X, return_std=True)
        stops = np.unique(plan.y)
        ax.fill_between(truth.y, -1.96 * std, 1.96 * std, **INTERVAL)
        ax.plot(truth.y, value - truth.y, color=plots.TEST, label="true error")
        ax.plot(stops, 0 * stops, "o", color=plots.TRAIN, label="stops")
        ax.set(title=f"{len(stops)} stops, simulated", xlabel="Load (%)")
    axes[0].set_ylabel("Error (% of full scale)")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return fig
