"""Give this process about ten times the course's data, for the lessons and widgets to work on."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from sensorlab import bridge, lssvm, resources
from sensorlab.datasets import series


def enlarge(folder):
    """Call this before anything else is imported from sensorlab. The new data are simulated.

    Table 1 gets 161 pressures a soak for its 17. The bench file and the two error sequences are
    repeated ten times.
    """
    shipped, data = resources.shipped, Path(folder, "tenfold")
    shutil.copytree(shipped("data"), data)
    sensor = bridge.Sensor(soak_offset=20)
    run = bridge.simulate(sensor, pressures=np.linspace(*sensor.limits, 161))
    table = np.column_stack([run.groups, run.X[:, 1], run.y, run.X[:, 0]])
    np.savetxt(data / "li2016_table1.csv", table, "%d", ",", header="T,TAD,P,UAD", comments="")
    lines = (data / "simulated_bench.csv").read_bytes().splitlines(keepends=True)
    (data / "simulated_bench.csv").write_bytes(b"".join(lines[:6] + 10 * lines[6:-1]))
    resources.shipped = lambda name: data if name == "data" else shipped(name)
    lssvm.cv_mse.__defaults__ = (None, 10 * lssvm.MAX_CONDITION)  # so that C may go as high
    series.angular_instrument = _repeated(series.angular_instrument)
    series.length_grating = _repeated(series.length_grating)


def _repeated(simulation):
    def simulate(seed=0):
        cases = [simulation(10 * seed + i) for i in range(10)]
        parts = {name: np.hstack([case.parts[name] for case in cases]) for name in cases[0].parts}
        values, windows = sum(parts.values()), 10 * cases[0].training_windows
        return replace(cases[0], values=values, parts=parts, training_windows=windows)

    return simulate
