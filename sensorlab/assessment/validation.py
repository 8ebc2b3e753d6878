"""Errors at temperatures that a model has not seen, and the choice between two models."""

import numpy as np

from sensorlab.calibration import Calibration
from sensorlab.compensation import Compensator
from sensorlab.soaks import inner_folds

#: The two end soaks always stay in the fit, and one left-out soak would show no scatter.
MIN_SOAKS = 4
#: With more inner soaks than this, several that lie far apart are left out together.
MAX_FOLDS = 12


def left_out_errors(run: Calibration, method: str, seed: int = 0) -> np.ndarray:
    """Each point's estimate minus its reference, from a model tuned and fitted without its soak.

    The coldest and the hottest soak get NaN: predicting them would be extrapolation.

    >>> from sensorlab import load_calibration
    >>> int(np.isfinite(left_out_errors(load_calibration(), "polynomial")).sum())
    153
    """
    errors = np.full(len(run), np.nan)
    for out in inner_folds(run.groups, MAX_FOLDS):
        train = run[np.delete(np.arange(len(run)), out)]
        model = Compensator(method, seed, extrapolate=True).fit(train.X, train.y, train.groups)
        errors[out] = model.predict(run.X[out]) - run.y[out]
    return errors


def uncompensated_errors(run: Calibration, soak: float) -> np.ndarray:
    """The errors of a straight line, fitted in one soak and used in all."""
    there = run[run.groups == soak]
    return np.polynomial.Polynomial.fit(there.X[:, 0], there.y, 1)(run.X[:, 0]) - run.y


def clearly_better(errors: np.ndarray, rival: np.ndarray, groups: np.ndarray) -> bool:
    """Whether ``errors`` beat ``rival`` by a tenth, and by more than one standard error.

    The points of a soak err together, so each soak counts once, with its RMS error.
    """
    soaks = np.unique(groups[np.isfinite(errors)])
    ours, theirs = (
        np.sqrt([np.mean(e[groups == soak] ** 2) for soak in soaks]) for e in (errors, rival)
    )
    gain = theirs - ours
    return bool(gain.mean() > max(0.1 * theirs.mean(), gain.std(ddof=1) / np.sqrt(len(gain))))


def recommend(left_out: dict[str, np.ndarray], groups: np.ndarray) -> tuple[str, str]:
    """The method to use, and why. The physics model has to earn its place."""
    if not left_out:
        return "polynomial", "The two models cannot be compared, and it is the simpler."
    physics, polynomial = left_out["physics"], left_out["polynomial"]
    if clearly_better(physics, polynomial, groups):
        return "physics", "It is clearly better at temperatures left out of the fit."
    if clearly_better(polynomial, physics, groups):
        return "polynomial", "It is the simpler, and better at temperatures left out of the fit."
    return "polynomial", "The two models are level, and it is the simpler."
