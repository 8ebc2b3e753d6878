"""The report on one error sequence, and its table of predictions."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sensorlab import plots
from sensorlab.assessment import SeriesAssessment
from sensorlab.plots.budget import label
from sensorlab.readers.series import Recording
from sensorlab.reports.page import Page
from sensorlab.reports.saving import write_all

FILES = ("report.html", "predictions.csv")


def save_prediction(
    result: SeriesAssessment, recording: Recording, folder: str | Path, overwrite: bool = False
) -> list[Path]:
    """Write the report, and each test sample with its row in the file and its predictions."""
    columns = {"row": recording.rows[result.split :], "measured": result.values[result.split :]}
    columns |= result.estimates
    table, numbers = io.StringIO(), np.column_stack(list(columns.values()))
    np.savetxt(table, numbers, "%.12g", ",", header=",".join(columns), comments="")
    texts = str(prediction_page(result, recording)), table.getvalue()
    return write_all({Path(folder, f): t for f, t in zip(FILES, texts, strict=True)}, overwrite)


def summary(result: SeriesAssessment, unit: str) -> list[str]:
    """The findings in a few sentences."""
    (method, ours), *baselines = result.rmse.items()
    rival, theirs = min(baselines, key=lambda pair: pair[1])
    scores = ", ".join(f"{name} {value:.3g} {unit}".strip() for name, value in result.rmse.items())
    if ours < 0.95 * theirs:
        verdict = f"The RMSE of {method} is {1 - ours / theirs:.0%} below that of {rival}."
    else:
        word = "worse than" if ours > 1.05 * theirs else "level with"
        verdict = f"Here {method} is {word} {rival}."
    following = f"{result.predictor.forecast(result.values)[0]:.6g} {unit}".strip()
    tested = len(result.values) - result.split
    return [
        f"RMSE one step ahead, on the last {tested:,} samples: {scores}.",
        verdict,
        f"Its prediction of the next sample, after the end of the file, is {following}.",
    ]


def prediction_page(result: SeriesAssessment, recording: Recording) -> Page:
    """The one-page report."""
    unit, n = recording.unit, len(result.values)
    page = Page("Error prediction", f"{recording.source} · {recording.name} · {n:,} samples")
    page.paragraph(" ".join(summary(result, unit)), "key")
    about = {"last-value": "last-value (repeat the newest sample)", "AR": "AR (autoregression)"}
    test = result.values[result.split :]
    rows = [
        [about.get(name, name), f"{result.rmse[name]:.3g}", f"{np.abs(estimates - test).max():.3g}"]
        for name, estimates in result.estimates.items()
    ]
    suffix = f" ({unit})" if unit else ""
    page.table(["Method", f"RMSE{suffix}", f"Worst error{suffix}"], rows, numeric=[1, 2])
    page.paragraph(
        f"Every method was tuned and fitted on the first {result.split:,} samples only, and "
        f"predicts each later one from the {result.predictor.window} measured before it.",
        "note",
    )
    alt = "The whole series, its last samples with their predictions, and the residuals."
    with plots.style():
        page.figure(_figure(result, unit), alt)
    if recording.notes:
        page.heading("How the file was read")
        page.paragraph(" ".join(recording.notes), "note")
    return page


def _figure(result: SeriesAssessment, unit: str) -> Figure:
    values, split, method = result.values, result.split, result.predictor.method
    fig, (whole, close, left) = plots.figure(3, size=(8.6, 6.2))
    for start, end, colour in [(0, split, plots.TRAIN), (split, len(values), plots.TEST)]:
        part = values[start:end]
        at = np.arange(0, len(part), 1 + len(part) // 1000)  # draw each stretch's two extremes
        ends = np.column_stack([np.minimum.reduceat(part, at), np.maximum.reduceat(part, at)])
        whole.plot(start + at.repeat(2), ends.ravel(), color=colour, lw=0.9)
    whole.axvline(split, color=plots.GREY, ls="--")
    whole.set(title="The series: training, then test after the dashed line")
    at = np.arange(split, len(values))[-120:]
    estimates = result.estimates[method][-120:]
    close.plot(at, values[at], "o", color=plots.INK, ms=3, label="measured")
    close.plot(at, estimates, color=plots.MODEL, label=method)
    close.set(title=f"The last {len(at)} samples")
    if method != "last-value":
        left.plot(at, values[at] - values[at - 1], ":", color=plots.GREY, label="last-value")
    left.plot(at, values[at] - estimates, color=plots.MODEL, label=method)
    left.set(title="Measured minus predicted", xlabel="sample")
    for ax in (whole, close, left):
        ax.set_ylabel(label("residual" if ax is left else "error", unit))
    for ax in (close, left):
        ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 0.95))
    return fig
