"""The default compensator's error and coverage: `python benchmarks/accuracy_physics.py [SEEDS]`.

Every sensor but Table 1's is simulated. The rival is the best polynomial in hindsight.
"""

import runpy
import sys
from pathlib import Path

import numpy as np

from sensorlab import Compensator, load_calibration

TESTS = Path(__file__).parents[1] / "tests"


def table_1() -> None:
    run = load_calibration()
    thirds = [run.random_third(seed) for seed in range(50)]
    unseen = [run.split(np.setdiff1d(run.soaks, soak)) for soak in run.soaks[1:-1]]
    print("Table 1: mean absolute error over full scale, and the share within 2 std")
    for name, splits, told in [
        ("random third", thirds, False),
        ("random third, told the soaks", thirds, True),
        ("fixed partition", [run.split([-20, 10, 40, 70])], False),
        ("unseen temperatures", unseen, False),
    ]:
        errors, inside = [], []
        for train, test in splits:
            model = Compensator(extrapolate=True).fit(train.X, train.y, train.groups)
            value, std = model.predict(test.X, True, test.groups if told else None)
            errors.append(np.mean(abs(value - test.y)) / run.full_scale)
            inside.append(np.mean(abs(value - test.y) <= 2 * std))
        print(f"{name:36}{np.mean(errors):10.3e}{np.mean(inside):6.0%}")


def typical(ratios: np.ndarray) -> float:
    return float(np.exp(np.log(ratios).mean()))


def other_sensors(seeds: range) -> None:
    others = runpy.run_path(str(TESTS / "other_sensors.py"))
    print("\nSimulated: error over the rival's (typical, worst), within 2 std, std/error, within U")
    for name, bench in (others["BENCHES"] | others["HARDER"]).items():
        ratio, covered, width = others["score"](bench, seeds)
        budget = others["budget_coverage"](bench, seeds[:10])  # each is a dozen fits
        figures = f"{typical(ratio):6.2f}{ratio.max():6.2f}{covered.mean():6.0%}"
        print(f"{name:36}{figures}{np.median(width):8.1f}{budget:7.1%}", flush=True)


def bridges(seeds: range) -> None:
    zoo = runpy.run_path(str(TESTS / "sensor_zoo.py"))
    print("\nSimulated from the bridge model: error over the rival's, and within 1.96 std")
    for name, case in zoo["CASES"].items():
        ratio, covered = zoo["score"](case, seeds)
        print(f"{name:36}{typical(ratio):6.2f}{ratio.max():6.2f}{covered.mean():6.0%}", flush=True)


if __name__ == "__main__":
    fresh = range(5000, 5000 + int(sys.argv[1] if sys.argv[1:] else 40))  # not used in development
    table_1()
    other_sensors(fresh)
    bridges(fresh)
