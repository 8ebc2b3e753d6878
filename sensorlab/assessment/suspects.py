"""Points and soaks that disagree with the rest of a calibration. Nothing is removed from it.

One rule serves both. Fit something smooth by least squares, and compare the worst residual with
the scatter of the others. If chance would seldom give one so large, set it aside and look again.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.linalg import orth
from scipy.special import stdtr

from sensorlab.assessment.budget import levels, means, step_of
from sensorlab.calibration import Calibration
from sensorlab.scaling import Scale

#: The chance that a sound calibration with Gaussian errors gets a suspect point, or soak.
POINT_RISK, SOAK_RISK = 0.001, 0.02
#: The fewest soaks among which one can stand out, and the most suspects of each kind.
MIN_SOAKS, MAX_SUSPECTS = 6, 10


@dataclass(frozen=True)
class Suspect:
    """A soak, or with ``index`` one point, that reads ``size`` too high, in ``run.unit``."""

    soak: float
    size: float
    index: int | None = None


def outliers(
    design: np.ndarray, values: np.ndarray, risk: float, floor: float
) -> tuple[dict[int, float], np.ndarray, float]:
    """How far each outlier lies from the fit to the others, that fit, and their scatter.

    ``floor`` is the least scatter that is believable.

    >>> found, _, _ = outliers(np.ones((6, 1)), np.array([1, 2, 1, 2, 1.5, 30]), 0.01, floor=0)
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
    fit = values - residuals
    if found:
        kept = np.delete(np.arange(len(values)), found)
        fit = design @ np.linalg.lstsq(design[kept], values[kept], 1e-9)[0]
    sizes = {row: float(values[row] - fit[row]) for row in found}
    return sizes, fit, float(np.sqrt(max(total / max(freedom, 1), floor**2)))


def find_suspects(run: Calibration) -> list[Suspect]:
    """The suspect soaks, then the suspect points.

    >>> from sensorlab import load_calibration
    >>> [(s.soak, s.index is None) for s in find_suspects(load_calibration())][:2]
    [(-10.0, True), (35.0, False)]
    """
    # A slipped digit lies so far out that a supple curve would bend to it. A plane will not.
    output, x, t = _scaled(run)
    usual = float(np.ptp(np.quantile(output, [0.05, 0.95])))
    plane = np.column_stack([np.ones(len(run)), x, t])
    gross, fit, _ = outliers(plane, output, POINT_RISK, usual / 20)
    slope = np.linalg.lstsq(plane, fit)[0][1] / (np.ptp(run.y) / 2)
    rest = np.setdiff1d(np.arange(len(run)), list(gross))
    found = _subtle(replace(run[rest], full_scale=float(np.ptp(run.y[rest]))))
    found = [s if s.index is None else replace(s, index=int(rest[s.index])) for s in found]
    found += [Suspect(float(run.groups[i]), float(size / slope), i) for i, size in gross.items()]
    return sorted(found, key=lambda suspect: (suspect.index is not None, -abs(suspect.size)))


def _scaled(run: Calibration) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The output as it is, and the reference and the reading on [-1, 1]."""
    return run.X[:, 0], Scale.of(run.y)(run.y), Scale.of(run.X[:, 1])(run.X[:, 1])


def _subtle(run: Calibration) -> list[Suspect]:
    """The suspects of a run that holds no gross error."""
    output, x, t = _scaled(run)
    soak, stop = np.unique(run.groups, return_inverse=True)[1], levels(run)
    soaks, stops = soak.max() + 1, stop.max() + 1
    member, powers = np.eye(soaks)[soak], legvander(x, 7)

    def product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return (A[:, :, None] * B[:, None, :]).reshape(len(run), -1)

    # Each soak has its own offset and gain. The curve's shape changes smoothly with temperature.
    design = [product(member, powers[:, :2]), product(powers[:, :4], legvander(t, 2))]
    common = np.bincount(stop) > 2
    if soaks > 3 and common.sum() > 1 and stops <= 200:
        # An error that every soak shares belongs to the stop. Only its rough part gets columns,
        # so that a point between the usual stops must still follow the curve.
        curve, usual = powers[:, : common.sum()], common[stop, None]
        own = np.eye(stops)[stop] * usual
        rough = own - (curve * usual) @ np.linalg.lstsq(curve * usual, own)[0]
        directions, sizes, _ = np.linalg.svd(rough, full_matrices=False)
        design += [curve, directions[:, sizes > 0.5]]
    else:
        design.append(powers)
    if run.direction is not None:
        design.append(run.direction[:, None] * powers[:, :3])
    floor = max((step_of(output) or 0) / np.sqrt(12), 1e-7 * np.ptp(output))
    points, smooth, scatter = outliers(np.hstack(design), output, POINT_RISK, floor)
    lines = np.linalg.lstsq(design[0], smooth)[0].reshape(soaks, 2)
    gain = float(np.median(lines[:, 1]) / (np.ptp(run.y) / 2))
    suspects = [Suspect(float(run.groups[i]), size / gain, i) for i, size in points.items()]
    if soaks < MIN_SOAKS:
        return suspects

    # With one curvature for all soaks, each one's offset should be smooth in temperature.
    wander = (t - means(t, soak)[soak])[:, None] * powers[:, :2]
    shared = np.hstack([design[0], product(powers[:, 2:4], legvander(t, 1)), wander])
    offsets = np.linalg.lstsq(shared, smooth, 1e-9)[0][: 2 * soaks : 2]
    trend = legvander(means(t, soak), 2 if soaks < 13 else 3)
    odd, _, _ = outliers(trend, offsets, SOAK_RISK, scatter)
    return [Suspect(float(run.soaks[i]), size / gain) for i, size in odd.items()] + suspects
