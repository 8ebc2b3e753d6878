"""Kernel time from setting a control to having the PNG. Each control of each widget is moved to
values across its range, and scores the median. A row gives the widget's slowest control of a kind:
those that must answer at once, the timeline, and those that show "Working…" meanwhile.

At ten times the size, a widget has the simulated data of `benchmarks/tenfold.py`, ten times its
population and evaluations, or ten times its orbit. The ratio is of each kind's slowest control.
"""

import multiprocessing
import tempfile
import time
from importlib import import_module

import ipywidgets as w
import numpy as np
from tenfold import enlarge
from timing import TENFOLD, Row

from sensorlab import widgets

LIMITS, SIZES = {"": 0.1, "scrub": 0.025}, {"evaluations", "population"}


def values(control):
    if hasattr(control, "max"):
        steps = np.linspace(control.min, control.max, 6)
        return control.base**steps if isinstance(control, w.FloatLogSlider) else steps
    if isinstance(control, w.SelectMultiple):
        return [control._options_values[:i] for i in (2, 3, 4)]
    if hasattr(control, "options"):
        return control._options_values
    return [not control.value, control.value] * 2 if isinstance(control.value, bool) else []


def response(control):
    first, times = control.value, []
    for value in [*values(control), first]:
        if value != control.value:
            start = time.perf_counter()
            control.value = value
            times.append(time.perf_counter() - start)
    return float(np.median(times or [0]))


def measure(times):
    """For each widget and kind of control, the slowest control and its time."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        if times == 10:
            enlarge(folder)
            import_module("sensorlab.live.logistic").STEPS *= 10
        for name in widgets.__all__:
            panel = getattr(widgets, name)()
            sizes = {key: times * panel[key] for key in SIZES & panel.controls.keys()}
            for key in sizes:
                panel.controls[key].max *= times
            for key, control in panel.controls.items():
                panel.set(**sizes)  # a preset may have changed them
                kind = "scrub" if key == panel.timeline else "Working…" * (key in panel.slow)
                found[name, kind] = max(found.get((name, kind), (0, "")), (response(control), key))
    return found


def run():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        usual, large = pool.imap(measure, [1, 10])
    for (name, kind), (seconds, key) in usual.items():
        what, limit = f"{name}: {key}" + f" ({kind})" * bool(kind), LIMITS.get(kind)
        yield Row(what, seconds, TENFOLD, large[name, kind][0], limit=limit)
