"""One estimator for every way that the course knows to compensate a sensor."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sensorlab.calibration import check_points
from sensorlab.compensation import published, saving
from sensorlab.compensation.degrees import choose_degrees
from sensorlab.physics import MAX_POINTS, PhysicsModel
from sensorlab.polynomial import Surface
from sensorlab.scaling import Scale

METHODS = ("physics", "polynomial", *published.LI_METHODS)
#: How far past its calibrated range an input may lie, as a fraction of that range.
MARGIN = 0.1
#: The most points for Li's methods, which hold matrices with a row and a column for each.
MAX_POINTS_LI = 6_000


class Compensator(RegressorMixin, BaseEstimator):
    """Turn a sensor's raw output and temperature reading into the value it should show.

    Parameters
    ----------
    method : str, default "physics"
        "physics", the kernel built from the bridge model; "polynomial", a surface whose degrees
        are chosen by leaving temperatures out; or one of Li's six: "SVM", "PSO-RBF-SVM",
        "PSO-RBF-LSSVM", "PSO-Hybrid-LSSVM", "IMA-Hybrid-LSSVM" and "CIMA-Hybrid-LSSVM".
        ``sensorlab.compensation.published`` lists what we chose where the paper is silent.
    seed : int, default 0
        Seeds the search. "physics" and "polynomial" draw no random numbers.
    extrapolate : bool, default False
        Whether to answer for inputs outside ``valid_range_``, which are otherwise refused.
    population, iterations : int, default 50 and 30
        The budget of Li's searches.
    search_scale : "log" or "linear", default "log"
        The scale on which they search C, σ, t and ε. The paper's Eq 23 is linear.

    Attributes
    ----------
    valid_range_ : ndarray of shape (2, 2)
        The lowest and highest output, then reading: the calibrated range and 10 % each way.
    model_ : estimator
        The fitted model. It maps ``x_scale_(X)`` to ``y_scale_(y)``.
    best_params_ : dict
        The degrees or hyper-parameters that were chosen; empty for "physics".
    search_ : Result or None
        The search and its history, if the method has one. It is not saved.
    notes_ : dict
        Text that was saved with a loaded model, such as its unit.

    Notes
    -----
    "physics" and "polynomial" take up to 50,000 points, and Li's methods up to 6,000. The LSSVMs
    are tuned on a random 250 of them and fitted to all; the SVMs are tuned on 80 and fitted to
    1,000. A random partition can leave test points out of range, so it needs ``extrapolate``.

    Examples
    --------
    >>> from sensorlab import load_calibration
    >>> train, test = load_calibration().split([-20, 10, 40, 70])
    >>> model = Compensator("polynomial").fit(train.X, train.y, train.groups)
    >>> round(float(np.abs(model.predict(test.X) - test.y).mean()))  # in Pa
    24
    >>> model.in_range([[500_000, 44_000], [500_000, 30_000]])
    array([ True, False])
    """

    def __init__(
        self,
        method: str = "physics",
        seed: int | None = 0,
        extrapolate: bool = False,
        population: int = 50,
        iterations: int = 30,
        search_scale: str = "log",
    ) -> None:
        self.method = method
        self.seed = seed
        self.extrapolate = extrapolate
        self.population = population
        self.iterations = iterations
        self.search_scale = search_scale

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit rows of (output, reading), of shape (n, 2), to reference values, of shape (n,).

        ``groups`` labels each point's soak; without it the soaks are found from the readings.
        Li's methods make no use of it.
        """
        if self.method not in METHODS:
            raise ValueError(f"Unknown method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if self.search_scale not in ("log", "linear"):
            raise ValueError(f'search_scale must be "log" or "linear", not {self.search_scale!r}.')
        points, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        limit = MAX_POINTS_LI if self.method in published.LI_METHODS else MAX_POINTS
        check_points(points, targets, groups, limit)
        x_scale, y_scale = Scale.of(points), Scale.of(targets)
        reach = (1 + 2 * MARGIN) * np.ptp(points, axis=0) / 2
        valid_range = np.column_stack([x_scale.middle - reach, x_scale.middle + reach])
        if self.method in ("physics", "SVM"):  # the one scales for itself, the other not at all
            x_scale = Scale(np.zeros(2), np.ones(2))
        if self.method == "physics":
            y_scale = Scale.of([-1, 1])
        self.model_, self.best_params_, self.search_ = self._tune_and_fit(
            x_scale(points), y_scale(targets), groups
        )
        self.x_scale_, self.y_scale_, self.valid_range_ = x_scale, y_scale, valid_range
        self.notes_: dict[str, str] = {}
        return self

    def _tune_and_fit(
        self, X: np.ndarray, y: np.ndarray, groups: ArrayLike | None
    ) -> tuple[Any, dict[str, Any], Any]:
        if self.method == "physics":
            return PhysicsModel().fit(X, y, groups), {}, None
        if self.method == "polynomial":
            degrees = choose_degrees(X, y, groups)
            return Surface(degrees).fit(X, y), {"degrees": list(degrees)}, None
        settings, search = dict(published.UNTUNED), None
        if self.method != "SVM":
            budget = {"population": self.population, "iterations": self.iterations}
            log = self.search_scale == "log"
            settings, search = published.search(self.method, X, y, log, self.seed, **budget)
        model = published.fit(settings, X, y, self.seed)
        return model, settings | {"C": model.C}, search

    def in_range(self, X: ArrayLike) -> np.ndarray:
        """Which rows of X lie within ``valid_range_``. A row with NaN does not."""
        check_is_fitted(self, "model_")
        points = validate_data(self, X, dtype=float, reset=False, ensure_all_finite=False)
        low, high = self.valid_range_.T
        return ((low <= points) & (points <= high)).all(axis=1)

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The compensated value for each row of X.

        With ``return_std``, which only "physics" offers, also each value's standard deviation.
        """
        inside = self.in_range(X)
        points = validate_data(self, X, dtype=float, reset=False)
        if not (self.extrapolate or inside.all()):
            row, (outputs, readings) = inside.argmin(), self.valid_range_
            raise ValueError(
                f"{np.sum(~inside):,} of {len(inside):,} rows lie outside the calibrated range by "
                f"more than {MARGIN:.0%} of it. The first is row {row}, with output "
                f"{points[row, 0]:.7g} (valid: {outputs[0]:.7g} to {outputs[1]:.7g}) and reading "
                f"{points[row, 1]:.7g} (valid: {readings[0]:.7g} to {readings[1]:.7g}). "
                "Select rows with in_range(X), or set extrapolate=True."
            )
        if not return_std:
            return self.y_scale_.undo(self.model_.predict(self.x_scale_(points)))
        if not isinstance(self.model_, PhysicsModel):
            raise ValueError('Only the method "physics" gives a standard deviation.')
        return self.model_.predict(points, return_std=True)

    def to_json(self, notes: Mapping[str, str] | None = None) -> str:
        """The fitted model as text. ``notes``, such as ``{"unit": "Pa"}``, travel with it."""
        check_is_fitted(self, "model_")
        return saving.dumps(self, self.notes_ if notes is None else notes)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The model that ``to_json`` described. Nothing is refitted, and no code is run."""
        return saving.loads(text, cls)

    def save(
        self, path: str | Path, notes: Mapping[str, str] | None = None, overwrite: bool = False
    ) -> None:
        """Write ``to_json`` to a file, which must not exist unless ``overwrite`` is set."""
        saving.write(path, self.to_json(notes), overwrite)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file that ``save`` wrote."""
        try:
            return cls.from_json(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"Cannot load {path}. {error}") from None
