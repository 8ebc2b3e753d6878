"""The report on one calibration, and the files that go with it."""

from pathlib import Path

import numpy as np

from sensorlab import plots
from sensorlab.assessment import Assessment, suspects, validation
from sensorlab.assessment.budget import two_digits
from sensorlab.assessment.calibration import soak_label, units_of
from sensorlab.compensation import export
from sensorlab.compensation.compensator import MARGIN
from sensorlab.plots.budget import error_map
from sensorlab.reports.page import Page
from sensorlab.reports.saving import write_all

FILES = ("report.html", "model.json", "model.c")


def save_compensation(
    result: Assessment, folder: str | Path, name: str = "sensor", overwrite: bool = False
) -> list[Path]:
    """Write the report, the model and its C file, in which ``name`` starts every public name."""
    texts = str(compensation_page(result)), result.model.to_json(), export.to_c(result.model, name)
    return write_all({Path(folder, f): t for f, t in zip(FILES, texts, strict=True)}, overwrite)


def summary(result: Assessment) -> list[str]:
    """The findings in a few sentences."""
    run, budget, method = result.run, result.budget, result.model.method
    lines = [f"Recommended model: {result.recommended}. {result.reason}"]
    if method != result.recommended:
        lines.append(f"As asked, the figures and files are for {method}.")
    ignored = [_point(result, i) for i in sorted(getattr(result.model.model_, "outliers_", []))]
    if ignored:
        lines.append(
            f"The saved model was fitted without {len(ignored)} of the {len(run):,} points, which "
            f"it takes for blunders: {'; '.join(ignored)}. They are tested like any other point."
        )
    if budget.expanded is None:
        return lines + [
            f"Too few temperatures to validate: the file has {len(run.soaks)}, and leaving some "
            f"out takes {validation.MIN_SOAKS} or more. So no error after compensation and no "
            "expanded uncertainty is quoted."
        ]
    _, before = _sizes(result, result.before)
    mean, worst = _sizes(result, result.left_out[method])
    if float(worst) < float(before):
        lines.append(
            f"At temperatures left out of the fit, the worst error falls from {before} % to "
            f"{worst} % of full scale, and the mean is {mean} %."
        )
    else:
        lines.append(
            "Compensation does not help: at temperatures left out of the fit, the worst error is "
            f"{before} % of full scale without it and {worst} % with it. Check the file."
        )
    share = two_digits(100 * budget.expanded / run.full_scale)
    total = f"{_amount(result, budget.expanded)}, or {share} % of full scale"
    if budget.missing:
        total = f"at least {total}. Unknown, and not counted: {', '.join(budget.missing)}"
    return lines + [f"Expanded uncertainty (k = 2): {total}."]


def suspect_lines(result: Assessment) -> list[str]:
    """A sentence for each suspect soak and point."""
    lines = []
    for suspect in result.suspects:
        size = f"{_amount(result, abs(suspect.size))} {'high' if suspect.size > 0 else 'low'}"
        if suspect.index is None:
            soak = _soak(result, suspect.soak)
            lines.append(f"The whole soak at {soak} reads {size} against the trend of the others.")
        else:
            point = _point(result, suspect.index)
            lines.append(f"The point at {point} reads {size} against the rest of its soak.")
    return lines


def compensation_page(result: Assessment) -> Page:
    """The one-page report."""
    run, method = result.run, result.model.method
    soaks = f"{len(run.soaks)} soak{'s' * (len(run.soaks) > 1)}"
    about = f"{len(run):,} points in {soaks}; full scale {_number(run.full_scale, run.unit)}"
    page = Page("Temperature compensation", f"{run.source} · {about}")
    page.paragraph(" ".join(summary(result)), "key")
    if result.left_out:
        _errors(page, result)

    page.heading("Error map")
    with plots.style():
        fig, ax = plots.figure(size=(8.6, 3.2))
        error_map(ax, result, result.left_out.get(method, result.residuals))
    caption = (
        f"Errors of the {method} model in each soak when it is left out. Grey dots are the end "
        "soaks, which always stay in."
        if result.left_out
        else "Errors on the fitted points. They say nothing about other temperatures."
    )
    caption += " A ring marks a suspect point, and an arrow a suspect soak." * bool(result.suspects)
    page.figure(fig, "The error at each reference value and soak, in colour.", caption)

    page.heading("Suspect points and soaks")
    page.items(suspect_lines(result) or ["None stands out."])
    if result.suspects:
        page.paragraph("They are tested like any other point. Measure them again.", "note")
    if len(run.soaks) < suspects.MIN_SOAKS:
        page.paragraph(f"Whole soaks are judged only among {suspects.MIN_SOAKS} or more.", "note")
    _budget(page, result)
    _range(page, result)
    if notes := getattr(run, "notes", ()):
        page.heading("How the file was read")
        page.paragraph(" ".join(notes), "note")
    return page


def _errors(page: Page, result: Assessment) -> None:
    run = result.run
    page.heading("Error at temperatures left out of the fit")
    line = f"None: a straight line fitted at {_soak(result, result.home)}"
    rows = [[line, *_sizes(result, result.before)]]
    rows += [
        [name + " (the default)" * (name == "physics"), *_sizes(result, errors)]
        for name, errors in result.left_out.items()
    ]
    page.table(["Compensation", "Mean (% of full scale)", "Worst (%)"], rows, numeric=[1, 2])
    worst = two_digits(100 * np.abs(result.before).max() / run.full_scale)
    page.paragraph(
        f"Each of the {len(run.soaks) - 2} inner soaks was predicted by a model tuned and fitted "
        f"without it. With the two end soaks, the straight line's worst error is {worst} %. "
        "Two models are level unless one's RMS error is lower by a tenth, and by more than its "
        "standard error from soak to soak.",
        "note",
    )


def _budget(page: Page, result: Assessment) -> None:
    budget = result.budget
    page.heading("Uncertainty budget")
    rows = []
    for term in budget.terms:
        if term.value is None:
            rows.append([term.name, "unknown", "", term.basis])
        else:
            share = f"{100 * (term.value / budget.combined) ** 2:.0f} %" if budget.combined else ""
            rows.append([term.name, _amount(result, term.value), share, term.basis])
    if budget.combined is not None and budget.expanded is not None:
        bound = "≥ " * bool(budget.missing)
        rows += [
            ["combined", bound + _amount(result, budget.combined), "", "The root sum of squares."],
            ["expanded", bound + _amount(result, budget.expanded), "", "k = 2, for about 95 %."],
        ]
    page.table(["Term", "Uncertainty", "Share", "Basis"], rows, numeric=[1, 2])
    page.paragraph(
        "Each term is a standard uncertainty, and its share is of the variance. One calibration "
        "cannot show ageing, or temperatures that change quickly.",
        "note",
    )


def _range(page: Page, result: Assessment) -> None:
    run, model, units = result.run, result.model, units_of(result.run)
    page.heading("Valid range")

    def span(values: np.ndarray, unit: str) -> str:
        return f"{_number(values.min())} to {_number(values.max(), unit)}"

    rows = [["reference", span(run.y, run.unit), ""]]
    if {"temperature", "reading"} <= set(units):
        rows.append(["temperature", span(run.groups, units["temperature"]), ""])
    for j, role in enumerate(["output", model.notes_["second input"]]):
        unit = units[role]
        rows.append([role, span(run.X[:, j], unit), span(model.valid_range_[j], unit)])
    page.table(["Quantity", "Calibrated", "Accepted by the model"], rows)
    page.paragraph(
        f"The budget holds in the calibrated range. The model answers up to {100 * MARGIN:g} % of "
        f"that range beyond it, and refuses other input. In C it takes {export.cost(model)}.",
        "note",
    )


def _sizes(result: Assessment, errors: np.ndarray) -> tuple[str, str]:
    """The mean and worst error in the inner soaks, in per cent of full scale."""
    run = result.run
    sizes = 100 * np.abs(errors[np.isin(run.groups, run.soaks[1:-1])]) / run.full_scale
    return two_digits(sizes.mean()), two_digits(sizes.max())


def _number(value: float, unit: str = "") -> str:
    return f"{value:.8g}".replace("-", "−") + f" {unit}".rstrip()


def _amount(result: Assessment, value: float) -> str:
    return f"{two_digits(value)} {result.run.unit}".strip()


def _point(result: Assessment, i: int) -> str:
    run = result.run
    soak = _soak(result, run.groups[i])
    reference = "a reference of " * (not run.unit) + _number(run.y[i], run.unit)
    return f"{soak} and {reference} (output {_number(run.X[i, 0])})"


def _soak(result: Assessment, soak: float) -> str:
    name, unit = soak_label(result.run)
    start = "a reading of " if name != "soak" else "" if unit else "a temperature of "
    return start + _number(soak, unit)
