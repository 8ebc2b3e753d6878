"""Points and soaks that disagree with the rest of a calibration.

The points are those that the physics model leaves out. A soak is only named: it stays in the fit,
because the next soak may stray as far.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.linalg import orth
from scipy.special import stdtr

from sensorlab.assessment.budget import cells, means
from sensorlab.calibration import Calibration
from sensorlab.physics import Faults, PhysicsModel

#: The chance that a sound calibration with Gaussian errors gets a suspect soak.
SOAK_RISK = 0.02
#: The fewest soaks among which one can stand out, and the most that are named.
MIN_SOAKS, MAX_SUSPECTS = 6, 10


@dataclass(frozen=True)
class Suspect:
    """A soak, or with ``index`` one point, that reads ``size`` too high, in ``run.unit``.

    A point that is not ``clipped`` is an outlier.
    """

    soak: float
    size: float
    index: int | None = None
    clipped: bool = False


def outliers(design: np.ndarray, values: np.ndarray, risk: float, floor: float) -> dict[int, float]:
    """How far each outlier lies from a least-squares fit to the others.

    The worst residual is compared with the scatter of the others, which is at least ``floor``. If
    chance would give one so large less often than ``risk``, it is set aside, and we look again.

    >>> found = outliers(np.ones((6, 1)), np.array([1, 2, 1, 2, 1.5, 30]), 0.01, floor=0)
    >>> {row: round(size, 1) for row, size in found.items()}
    {5: 28.5}
    """
    basis = orth(design, 1e-9)
    found: list[int] = []
    while True:
        residuals = values - basis @ (basis.T @ values)
        freedom = len(values) - basis.shape[1]
        slack = 1 - np.sum(basis**2, axis=1)  # 1 minus the leverage
        shares = residuals**2 / np.where(slack > 1e-6, slack, np.inf)
        worst, total = int(shares.argmax()), residuals @ residuals
        others = max((total - shares[worst]) / max(freedom - 1, 1), floor**2, 1e-300)
        chance = 2 * len(values) * stdtr(freedom - 1, -np.sqrt(shares[worst] / others))
        if not chance < risk or len(found) == MAX_SUSPECTS:
            break
        found.append(worst)
        own = (np.arange(len(values)) == worst) - basis @ basis[worst]  # a column to absorb it
        basis = np.column_stack([basis, own / np.linalg.norm(own)])
    kept = np.delete(np.arange(len(values)), found)
    fit = design @ np.linalg.lstsq(design[kept], values[kept], 1e-9)[0]
    return {row: float(values[row] - fit[row]) for row in found}


def find_suspects(run: Calibration, model: PhysicsModel | None = None) -> list[Suspect]:
    """The suspect soaks, then the points, worst first. ``model`` is the run's, if it is fitted.

    >>> from sensorlab import load_calibration
    >>> [(s.soak, s.index is None) for s in find_suspects(load_calibration())]
    [(-10.0, True), (35.0, False)]
    """
    model = model or PhysicsModel().fit(run.X, run.y, run.groups)
    errors = model.predict(run.X, groups=run.groups if len(model.soaks_) else None) - run.y
    found = [
        Suspect(float(run.groups[i]), float(errors[i]), i, clipped)
        for clipped, rows in [(False, model.outliers_), (True, model.clipped_)]
        for i in rows.tolist()
    ]
    found += _odd_soaks(run[Faults(model.outliers_, model.clipped_).sound(len(run))], model)
    return sorted(found, key=lambda suspect: (suspect.index is not None, -abs(suspect.size)))


def _odd_soaks(run: Calibration, model: PhysicsModel) -> list[Suspect]:
    """The soaks whose offset departs from a smooth trend in temperature."""
    if len(run.soaks) < MIN_SOAKS:
        return []
    soak, errors = cells(run.groups), model.predict(run.X) - run.y
    offsets = means(errors, soak)
    t = means(model.reading_bend_(model.x_scale_(run.X)[:, 1]), soak)
    trend = legvander(t, 2 if len(t) < 13 else 3)
    odd = outliers(trend, offsets, SOAK_RISK, floor=float(np.std(errors - offsets[soak])))
    return [Suspect(float(run.soaks[i]), size) for i, size in odd.items()]
