"""Simulated sensors that owe nothing to ``sensorlab.bridge``, each calibrated and then used.

The second run has soaks of its own, at the calibration's temperatures and between them, and loads
between the stops. Loads run from 0 to 100. The rival is the polynomial, up to degrees (5, 4), that
turns out best on that second run.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander2d

from sensorlab import Calibration, Compensator, Scale
from sensorlab.assessment import assess


def diode(T):
    return 40_000 - 40 * T


def ntc_divider(T):
    return 65_535 / (1 + np.exp(3950 / 298.15 - 3950 / (T + 273.15)))


def ntc_ohms(T):
    return 10_000 * np.exp(3400 / (T + 273.15) - 3400 / 298.15)


def drifting(shape, span=-2e-3, curve=4e-6, zero=3e-4):
    """A response of this shape, from about 0 to 1, whose span and zero drift from 25 °C."""
    return lambda p, T: shape(p) * np.polyval([curve, span, 1], T - 25) + zero * (T - 25)


def bowed(p):
    return p + 0.004 * (2 * p - 1) ** 2 + 0.002 * (2 * p - 1) ** 3


def eddy(p, T):
    return np.exp(-2.5 * p) * (1 - 4e-4 * (T - 40)) + 6e-4 * (T - 40)


BRIDGE = drifting(bowed)
CAPACITOR = drifting(lambda p: p / (2.6 - 1.1 * p), 4e-4, 0, 1e-4)


@dataclass(frozen=True)
class Bench:
    """A kind of sensor, and a plan for calibrating it. Errors are fractions of its range."""

    response: Callable = BRIDGE
    stops: int = 6
    soaks: tuple = (-20, 0, 25, 45, 65, 85)
    repeats: int = 1
    noise: float = 3e-5
    soak_error: float = 5e-5
    thermometer: Callable = diode
    jitter: float = 0  # of the reading, in counts

    def measure(self, loads, temperatures, rng):
        """A soak for each temperature, at its row of loads."""
        T = np.broadcast_to(np.array(temperatures, float)[:, None], loads.shape)
        own = rng.normal(0, self.soak_error, (len(T), 1))
        output = 1e5 + 8e5 * (self.response(loads, T) + own + rng.normal(0, self.noise, T.shape))
        X = np.column_stack([output.ravel(), rng.normal(self.thermometer(T), self.jitter).ravel()])
        return Calibration(X.round(), 100 * loads.ravel(), T.ravel(), 100, "", "simulated")

    def runs(self, seed):
        """The calibration, and the second run."""
        rng, soaks = np.random.default_rng(seed), self.soaks
        later = [*soaks, *rng.uniform(min(soaks), max(soaks), 2 * len(soaks))]
        anywhere = rng.uniform(0, 1, (len(later), 8))
        stops = np.tile(np.linspace(0, 1, self.stops), (len(soaks), self.repeats))
        return self.measure(stops, soaks, rng), self.measure(anywhere, later, rng)


_WARM, _FOUR = (30, 38, 46, 54, 62, 70), (-20, 10, 40, 70)
BENCHES = {
    "precise bridge": Bench(stops=11, soaks=tuple(range(-20, 71, 10))),
    "four soaks": Bench(stops=11, soaks=_FOUR, soak_error=2e-4),
    "three soaks": Bench(stops=5, soaks=(0, 25, 50)),
    "zero and span": Bench(drifting(lambda p: p), stops=2, repeats=6),
    "three stops": Bench(stops=3, repeats=4),
    "cheap scale": Bench(
        drifting(bowed, -8e-3, -1.4e-4), 5, tuple(range(-5, 56, 10)), 1, 1e-2, 5e-3, jitter=25
    ),
    "noisy, little drift": Bench(
        drifting(bowed, -2e-4, zero=2e-5), repeats=2, noise=5e-3, soak_error=1e-3
    ),
    "thermistor, four soaks": Bench(soaks=(-40, 0, 25, 125), thermometer=ntc_divider),
    "thermistor, uneven soaks": Bench(soaks=(-40, 20, 25, 30, 125), thermometer=ntc_divider),
    "eddy probe, four stops": Bench(eddy, 4, _WARM, repeats=3),
    "eddy probe, nine stops": Bench(eddy, 9, _WARM),
    "capacitive": Bench(CAPACITOR, 7, (0, 20, 40, 60, 80)),
}
#: Shapes that suit a polynomial in the output, or nothing in particular, and thin plans.
HARDER = {
    "square root": Bench(drifting(lambda p: np.sqrt(p + 0.15))),
    "saturating at both ends": Bench(drifting(lambda p: np.tanh(2 * p - 1) / 1.5), 5),
    "magnet and Hall probe": Bench(drifting(lambda p: 0.3 / (p + 0.6) ** 3), 5),
    "leakage when hot": Bench(lambda p, T: BRIDGE(p, T) + 0.01 * np.exp((T - 85) / 15)),
    "thermistor read in ohms": Bench(thermometer=ntc_ohms),
    "thermistor, three soaks": Bench(stops=5, soaks=(-10, 25, 70), thermometer=ntc_divider),
    "unsteady soaks": Bench(soak_error=3e-3),
    "capacitive, three stops": Bench(CAPACITOR, 3, repeats=2),
    "two soaks": Bench(stops=5, soaks=(0, 50)),
}


def rms(values):
    return np.sqrt(np.mean(values**2))


def polynomial_error(first, second, degrees):
    A, B = (polyvander2d(*Scale.of(first.X)(run.X).T, degrees) for run in (first, second))
    return rms(B @ np.linalg.lstsq(A, first.y)[0] - second.y)


def score(bench, seeds):
    """By seed: our RMS error over the rival's, the share within 2 std, and RMS std over error."""
    rows = []
    for seed in seeds:
        first, second = bench.runs(seed)
        model = Compensator(extrapolate=True).fit(first.X, first.y, first.groups)
        value, std = model.predict(second.X, return_std=True)
        error = value - second.y
        rival = min(polynomial_error(first, second, np.add(d, 1)) for d in np.ndindex(5, 4))
        rows.append([rms(error) / rival, np.mean(abs(error) <= 2 * std), rms(std) / rms(error)])
    return np.transpose(rows)


def budget_coverage(bench, seeds, method=None):
    """The share of the second run that lies within the budget's expanded uncertainty."""
    inside = []
    for seed in seeds:
        first, second = bench.runs(seed)
        result = assess(first, method)
        error = result.model.set_params(extrapolate=True).predict(second.X) - second.y
        inside.append(np.mean(abs(error) <= result.budget.expanded))
    return np.mean(inside)
