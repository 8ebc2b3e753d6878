"""For each optimizer, the small chart and the sentence that explain what it is doing."""

import numpy as np
from matplotlib.axes import Axes

from sensorlab import plots
from sensorlab.optimize import Step
from sensorlab.plots.search import stability

#: For each kind of record, the chart's title and the names of its solid and its dotted line.
CHARTS = {
    "parents": ("Share of the swarm", "jumps uphill", "downhill"),
    "g": ("Stability",),
    "charges": ("Crystal test (band: frozen)", "best ÷ worst value"),
    "luciferin": ("Mean range; share alone", "range ÷ reach", "alone"),
    "": ("Share of new points", "that beat the best so far"),
}
LINE_STYLES = [("-", plots.TEST), (":", plots.INK)]


def kind(step: Step) -> str:
    """Which chart suits a step. It goes by the record, so a student's subclass gets one too."""
    return next((key for key in CHARTS if key in step.details), "")


def frame(ax: Axes, history: list[Step]) -> None:
    """Draw the parts of the chart that stay."""
    title, *names = CHARTS[kind(history[0])]
    ax.set_title(title, fontsize=9.5)
    ax.legend(ax.lines[: len(names)], names, loc="upper left", ncols=2, fontsize=8, borderpad=0,
              borderaxespad=0.3, handlelength=1, handletextpad=0.4, columnspacing=0.8)  # fmt: skip
    ax.xaxis.label.set_fontsize(9)
    if not names:
        stability(ax)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 4, 8])
        return
    ax.set(xlim=(0, len(history)), xticks=range(0, len(history) + 1, 20), xlabel="Iteration")
    ax.set(ylim=(-0.04, 1.3), yticks=[0, 0.5, 1], ylabel="")
    if kind(history[0]) == "charges":
        ax.axhspan(0.5, 1, color="#e3eef7")


def lines(history: list[Step]) -> np.ndarray:
    """The heights of the chart's two lines at each iteration, of shape (2, iterations)."""
    heights, best = np.full((2, len(history)), np.nan), np.inf
    for m, step in enumerate(history):
        record = step.details
        match kind(step):
            case "parents":
                up = record["uphill"].mean()
                heights[:, m] = up, record["accepted"].mean() - up
            case "charges":  # the trigger needs both groups, so the lower ratio decides
                groups = [step.values[record["charges"] == charge] for charge in (-1, 1)]
                ratios = [v.min() / v.max() if 0 < v.max() < np.inf else 0 for v in groups]
                heights[0, m] = 1 if not step.values.any() else max(min(ratios), 0)
            case "luciferin":
                reach = history[0].details["radii"].max() or 1
                heights[:, m] = record["radii"].mean() / reach, _still(step).mean()
            case "":
                heights[0, m], best = (step.values < best).mean(), step.fun
    return heights


def sentence(step: Step) -> str:
    """What happened in this iteration."""
    record = step.details
    match kind(step):
        case "parents":
            jumps = f"At Θ = {record['temperature']:.3g}, {record['uphill'].sum()} jumped uphill; "
            tried = len(step.values) > len(step.positions)  # a jump is a second evaluation
            return f"{jumps if tried else ''}{record['replaced'].sum()} were replaced."
        case "g":
            return f"w = {record['w']:.2f}, c₁ + c₂ = {record['c1'] + record['c2']:.2f}."
        case "charges":
            return f"Phase: {record['phase']}; {record['reborn'].sum()} reborn."
        case "luciferin":
            return f"{_still(step).sum()} see no brighter neighbour, and stay."
    return ""


def _still(step: Step) -> np.ndarray:
    return step.details["leaders"] == np.arange(len(step.positions))
