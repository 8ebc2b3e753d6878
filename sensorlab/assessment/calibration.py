"""Everything that a report says about one calibration."""

import re
from dataclasses import dataclass

import numpy as np

from sensorlab.assessment import budget, validation
from sensorlab.assessment.suspects import Suspect, find_suspects
from sensorlab.calibration import Calibration
from sensorlab.compensation import METHODS, Compensator
from sensorlab.threads import threads_for

MAX_POINTS, MAX_SOAKS = 30_000, 130
#: Room temperature on each scale.
ROOM = {"c": 26, "f": 79, "k": 299}


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fitted model, and the evidence on it. An error is an estimate minus the reference.

    Attributes
    ----------
    run : Calibration
    model : Compensator
        The recommended model, or the one asked for, fitted to all the soaks.
    residuals : ndarray of shape (n,)
        Its errors at every point.
    before : ndarray of shape (n,)
        The errors of a straight line fitted in the soak ``home``.
    left_out : dict of ndarray
        Each method's errors in soaks left out of its fit, with NaN in the two end soaks.
        Empty if there are too few soaks.
    recommended, reason : str
    suspects : list of Suspect
    budget : Budget
    """

    run: Calibration
    model: Compensator
    residuals: np.ndarray
    home: float
    before: np.ndarray
    left_out: dict[str, np.ndarray]
    recommended: str
    reason: str
    suspects: list[Suspect]
    budget: budget.Budget


def units_of(run: Calibration) -> dict[str, str]:
    """The unit of each role that a run has. One that was not read from a file is like Table 1."""
    table1 = {"output": "counts", "reading": "counts", "temperature": "°C"}
    return getattr(run, "units", table1) | {"reference": run.unit}


def soak_label(run: Calibration) -> tuple[str, str]:
    """What ``run.groups`` holds, and its unit."""
    units = units_of(run)
    if "temperature" in units:
        return "soak", units["temperature"]
    return "soak's reading", units["reading"]


def assess(
    run: Calibration,
    method: str | None = None,
    reference_uncertainty: float | None = None,
    adc_step: float | None = None,
    seed: int = 0,
) -> Assessment:
    """Validate the physics model and the polynomial, choose one, and draw up its budget.

    Parameters
    ----------
    run : Calibration
    method : str, optional
        A method of ``Compensator`` to validate and use in place of the recommended one.
    reference_uncertainty : float, optional
        The reference's expanded uncertainty (k = 2), in ``run.unit``.
    adc_step : float, optional
        The converter's step in the output's unit, if the outputs do not show it.
    seed : int
        Seeds the search of Li's methods.

    Examples
    --------
    >>> from sensorlab import load_calibration
    >>> result = assess(load_calibration(), reference_uncertainty=8)
    >>> result.recommended, result.budget.missing
    ('polynomial', ['repeatability', 'hysteresis'])
    """
    _check(run, method, {"reference uncertainty": reference_uncertainty, "ADC step": adc_step})
    units, home, left_out = units_of(run), _home(run), {}
    if len(run.soaks) >= validation.MIN_SOAKS:
        for name in dict.fromkeys([method or "physics", "physics", "polynomial"]):
            left_out[name] = validation.left_out_errors(run, name, seed)
    recommended, reason = validation.recommend(left_out, run.groups)
    model = Compensator(method or recommended, seed).fit(run.X, run.y, run.groups)
    second = "reading" if "reading" in units else "temperature"
    model.notes_ = {"source": run.source, "unit": run.unit, "second input": second}
    model.notes_ |= {"output unit": units["output"], "second input unit": units[second]}
    residuals = model.predict(run.X) - run.y

    steps = [adc_step or budget.step_of(run.X[:, 0])]
    steps.append(budget.step_of(run.X[:, 1]) if second == "reading" else None)
    terms = (
        budget.reference_term(reference_uncertainty),
        budget.adc_term(steps, model, run.X),
        budget.repeatability_term(run, residuals),
        budget.hysteresis_term(run, residuals),
        budget.model_term(run, left_out.get(model.method)),
    )
    with threads_for(1):
        suspects = find_suspects(run)
    return Assessment(
        run=run,
        model=model,
        residuals=residuals,
        home=home,
        before=validation.uncompensated_errors(run, home),
        left_out=left_out,
        recommended=recommended,
        reason=reason,
        suspects=suspects,
        budget=budget.Budget(terms, run.unit),
    )


def _check(run: Calibration, method: str | None, sizes: dict[str, float | None]) -> None:
    if method not in (None, *METHODS):
        raise ValueError(f'There is no method "{method}". Choose from {", ".join(METHODS)}.')
    for name, value in sizes.items():
        if value is not None and not 0 <= value < np.inf:
            raise ValueError(f"The {name} must be a number of 0 or more, not {value}.")
    if len(run) > MAX_POINTS or len(run.soaks) > MAX_SOAKS:
        raise ValueError(
            f"{len(run):,} points in {len(run.soaks):,} soaks are over the limit of {MAX_POINTS:,} "
            f"in {MAX_SOAKS}. Keep a few readings at each stop, or average them."
        )


def _home(run: Calibration) -> float:
    """The swept soak nearest room temperature, or the middle one if the unit is not known."""
    soaks = {soak: run[run.groups == soak] for soak in run.soaks.tolist()}
    swept = [
        t for t, s in soaks.items() if np.ptp(s.y) > run.full_scale / 4 and np.ptp(s.X[:, 0]) > 0
    ]
    if not swept:
        raise ValueError(
            "In no soak do the reference and the output move across their range. "
            "Check for a mistyped reference value, and that the right columns were read."
        )
    scale = re.sub(r"[°o ]|deg\.?|elsius", "", soak_label(run)[1].lower())
    room = ROOM.get(scale, np.median(swept))
    return min(swept, key=lambda soak: abs(soak - room - 0.1))  # of two as near, the warmer
