"""Figures for lesson 13."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.calibration import Calibration
from sensorlab.physics import PhysicsModel
from sensorlab.plots.sensor import between_soaks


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
    shade = {"color": plots.MODEL, "alpha": 0.25, "label": "95 % interval"}
    ax.fill_between(temperatures, -1.96 * std, 1.96 * std, **shade)
    ax.plot(run.soaks[trained], misses[trained], "o", color=plots.TRAIN, label="training soaks")
    ax.plot(run.soaks[~trained], misses[~trained], "s", color=plots.TEST, label="test soaks")
    ax.set(xlabel="Temperature (°C)", ylabel="Residual at 0 Pa (Pa)")
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def contest(errors: Mapping[str, np.ndarray], models: Sequence[str]) -> Figure:
    """A panel for each test, with a bar for each model's mean absolute error in Pa."""
    fig, axes = plots.figure(1, len(errors), size=(8.8, 2.4), sharex=True, sharey=True)
    for ax, (test, values) in zip(axes, errors.items(), strict=True):
        bars = ax.barh(models, values, color=[plots.GREY, plots.MODEL, plots.MODEL])
        bars[-1].set(facecolor="white", edgecolor=plots.MODEL, hatch="///")
        ax.bar_label(bars, fmt="%.1f", padding=3)
        ax.set(title=test, xlabel="Mean absolute test error (Pa)")
        ax.margins(x=0.2)
    axes[0].invert_yaxis()
    return fig
