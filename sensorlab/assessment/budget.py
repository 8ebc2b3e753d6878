"""An uncertainty budget in the manner of the GUM. Lesson 15 derives each term."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from sensorlab.calibration import Calibration
from sensorlab.compensation import Compensator
from sensorlab.soaks import clusters

#: The coverage factor: for about 95 % of readings, the error is within this many standard
#: uncertainties.
COVERAGE = 2


@dataclass(frozen=True)
class Term:
    """A standard uncertainty in the reference's unit, and how it was found. None if unknown."""

    name: str
    value: float | None
    basis: str


@dataclass(frozen=True, repr=False)
class Budget:
    """The five terms, and their combination. ``budget["model"]`` is one term's value."""

    terms: tuple[Term, ...]
    unit: str

    def __getitem__(self, name: str) -> float | None:
        return {term.name: term.value for term in self.terms}[name]

    @property
    def missing(self) -> list[str]:
        """The names of the terms that are unknown."""
        return [term.name for term in self.terms if term.value is None]

    @property
    def combined(self) -> float | None:
        """The root of the sum of the known terms' squares. Without the model's there is none."""
        known = [term.value for term in self.terms if term.value is not None]
        return None if "model" in self.missing else float(np.linalg.norm(known))

    @property
    def expanded(self) -> float | None:
        """The combined standard uncertainty times k = 2."""
        return None if self.combined is None else COVERAGE * self.combined

    def __repr__(self) -> str:
        rows = [(term.name, term.value) for term in self.terms]
        rows += [("combined", self.combined), ("expanded, k = 2", self.expanded)]
        shown = [
            (name, "unknown" if v is None else f"{two_digits(v)} {self.unit}") for name, v in rows
        ]
        return "\n".join(f"{name:<16}{text:>12}" for name, text in shown)


def two_digits(value: float) -> str:
    """An uncertainty is seldom known to more than two digits.

    >>> two_digits(1234.5), two_digits(0.0300), two_digits(9.97)
    ('1200', '0.030', '10')
    """
    return f"{Decimal(f'{value:.1e}'):f}"


def levels(run: Calibration) -> np.ndarray:
    """Number the stops of the sweep. References that differ by a hair are the same stop."""
    stop = clusters(run.y, run.full_scale / 500)
    values, counts = np.sort(run.y), np.bincount(stop)
    ends = counts.cumsum()
    widths = values[ends - 1] - values[ends - counts]
    return stop if widths.max() < run.full_scale / 100 else clusters(run.y, 0)


def directions(run: Calibration) -> np.ndarray:
    """+1 for a rising point, -1 for a falling one, and 0 where that is not known."""
    return np.zeros(len(run)) if run.direction is None else run.direction


def cells(*labels: np.ndarray) -> np.ndarray:
    """Number the points so that those which agree in every label share a number."""
    return np.unique(np.column_stack(labels), axis=0, return_inverse=True)[1].ravel()


def means(values: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """The mean of the values in each cell."""
    return np.bincount(cell, values) / np.bincount(cell)


def step_of(values: np.ndarray) -> float | None:
    """The step in which values are recorded, or None if they are not visibly rounded.

    >>> step_of(16 * np.arange(50) ** 2), step_of(np.array([1.25, 7.5])), step_of(np.sqrt([2, 3]))
    (16.0, 0.01, None)
    """
    for digits in range(9):
        scaled = np.unique(values) * 10.0**digits
        if np.abs(scaled).max() < 1e11 and np.abs(scaled - scaled.round()).max() < 1e-4:
            gaps = np.diff(scaled.round().astype(np.int64))
            # A few values may share a factor by chance.
            return float(np.gcd.reduce(gaps) if len(gaps) >= 20 else 1) / 10**digits
    return None


def reference_term(expanded: float | None) -> Term:
    """From the expanded uncertainty on the reference's certificate."""
    if expanded is None:
        advice = "Give its certificate's value (k = 2) with --reference-uncertainty."
        return Term("reference", None, f"No calibration can check its own reference. {advice}")
    return Term("reference", expanded / COVERAGE, f"The certificate's {expanded:g}, divided by 2.")


def adc_term(steps: list[float | None], model: Compensator, X: np.ndarray) -> Term:
    """From the steps of the output and the reading, and the model's RMS slope along each."""
    if steps[0] is None:
        return Term("ADC step", None, "The outputs show no step. Give it with --adc-step.")
    slopes = np.zeros(2)  # the GUM's sensitivity coefficients
    for j, shift in enumerate(np.diag(np.ptp(X, axis=0) / 20)):
        change = model.predict(X + shift) - model.predict(X - shift)
        slopes[j] = np.sqrt(np.mean(change**2)) / (2 * shift[j] or 1)
    value = np.linalg.norm(np.array([step or 0 for step in steps]) * slopes) / np.sqrt(12)
    also = f" and {steps[1]:g} in the temperature reading" if steps[1] else ""
    basis = f"A step of {steps[0]:g} in the output{also}, times the model's slope, over √12."
    return Term("ADC step", float(value), basis)


def repeatability_term(run: Calibration, residuals: np.ndarray) -> Term:
    """From the scatter among points with the same soak, stop and direction."""
    cell = cells(run.groups, levels(run), directions(run))
    freedom = len(run) - (cell.max() + 1)
    if freedom < 5:
        return Term("repeatability", None, "Too few points are repeated. Run each sweep twice.")
    value = np.sqrt(np.sum((residuals - means(residuals, cell)[cell]) ** 2) / freedom)
    basis = f"The pooled standard deviation of repeated points ({freedom:,} degrees of freedom)."
    return Term("repeatability", float(value), basis)


def hysteresis_term(run: Calibration, residuals: np.ndarray) -> Term:
    """From the widest gap between falling and rising sweeps, each averaged over the soaks."""
    cell, sweep = cells(run.groups, stop := levels(run)), directions(run)
    with np.errstate(invalid="ignore"):
        down, up = (
            means(residuals * way, cell) / means(way, cell) for way in (sweep < 0, sweep > 0)
        )
    gaps = (down - up)[cell]
    both = np.isfinite(gaps)
    widths = means(gaps[both], np.unique(stop[both], return_inverse=True)[1])
    if len(widths) < 2:
        return Term("hysteresis", None, "The file shows no stops visited both rising and falling.")
    width = np.abs(widths).max()
    basis = f"The widest gap between falling and rising sweeps, {two_digits(width)}, over √12."
    return Term("hysteresis", float(width / np.sqrt(12)), basis)


def model_term(run: Calibration, left_out: np.ndarray | None) -> Term:
    """From the errors in left-out soaks. Averaging each stop's visits avoids counting twice."""
    if left_out is None:
        return Term("model", None, "There are too few temperatures to leave any out.")
    value = np.sqrt(np.nanmean(means(left_out, cells(run.groups, levels(run))) ** 2))
    basis = "The RMS error at left-out temperatures, after averaging the visits to each stop."
    return Term("model", float(value), basis)
