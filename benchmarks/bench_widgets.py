"""Kernel time from setting a control to having the scene. Each control of each widget is moved to
values across its range, and scores the median. Each point that can be dragged is moved across its
chart. A row gives a widget's slowest control, its slowest drag, or the making of all its frames.

At ten times the size, a widget has the simulated data of `benchmarks/tenfold.py`, and ten times its
population and evaluations.
"""

import multiprocessing
import tempfile
import time

import ipywidgets as w
import numpy as np
from tenfold import enlarge
from timing import TENFOLD, Row, best_times

from sensorlab import widgets

LIMITS, SIZES = {"drag": 0.05}, {"evaluations", "population"}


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


def drag(panel, key, box):
    times = []
    for share in np.linspace(0.2, 0.8, 7):
        x, y = np.add(box[:2], share * np.array(box[2:]))
        frame = panel[panel.timeline] if panel.timeline else 0
        message = {"want": "touch", "grip": key, "index": 0, "x": x, "y": y, "frame": frame}
        times += best_times(lambda m=message: panel.canvas._handle_custom_msg(m, []), repeats=1)
    return float(np.median(times))


def measure(times):
    """For each widget and kind of control, the slowest control and its time."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        if times == 10:
            enlarge(folder)
        for name in widgets.__all__:
            panel = getattr(widgets, name)()
            sizes = {key: times * panel[key] for key in SIZES & panel.controls.keys()}
            for key in sizes:
                panel.controls[key].max *= times
            panel.set(**sizes)
            if panel.timeline:
                found[name, "frames"] = (*best_times(panel.frames, repeats=1), panel.timeline)
            grips = panel.canvas.scene["grips"].items()
            if drags := [(drag(panel, k, g["box"]), k) for k, g in grips if g["kind"] == "drag"]:
                found[name, "drag"] = max(drags)
            for key, control in panel.controls.items():
                panel.set(**sizes)  # a preset may have changed them
                found[name, ""] = max(found.get((name, ""), (0, "")), (response(control), key))
    return found


def run():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        usual, large = pool.imap(measure, [1, 10])
    for (name, kind), (seconds, key) in usual.items():
        what, limit = f"{name}: {key}" + f" ({kind})" * bool(kind), LIMITS.get(kind)
        yield Row(what, seconds, TENFOLD, large[name, kind][0], limit=limit)
