"""The playground's kernel time for each algorithm, beside `ipywidgets.interact`.

The peer is what a notebook would usually hold: a function under `interact` that makes a pyplot
figure of the same size for a run and a grid computed beforehand, and shows it through the inline
backend. It draws the same three charts and the same marks, with `contourf` for the map. Both sides
are timed in one IPython shell, from setting the slider to having what the browser is sent.
Ours also reruns the whole search when a parameter changes. Each figure is the best of several
turns.
"""

import contextlib
import io
from functools import partial
from itertools import cycle

import ipywidgets as w
import matplotlib.pyplot as plt
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from timing import Row, best_times

from sensorlab import widgets
from sensorlab.live.marks import STYLES, marks

PARAMETERS = {
    "random": ("seed", [1, 2]),
    "pso": ("w", [0.5, 0.8]),
    "ima": ("rebirth", [0.1, 0.2]),
    "cima": ("mu", [3.9, 4.0]),
    "napso": ("temperature", [10, 100]),
    "gso": ("step", [0.05, 0.1]),
}


def mover(control, values):
    values = cycle(values)
    return lambda: setattr(control, "value", next(values))


def with_interact(playground):
    """The slider of a plain `interact` that shows the playground's run."""
    result, heights = playground.result, playground.explorer.ground.grid(100)
    axis = np.linspace(*playground.explorer.ground.bounds[0], 100)
    best, diversity = [step.fun for step in result.history], result.diversity

    def draw(iteration):
        _, axes = plt.subplot_mosaic("mmvd;mmkk", figsize=playground.size, dpi=100)
        axes["m"].contourf(axis, axis, heights, 11)
        for name, points in marks(result, iteration).items():
            axes["m"].plot(*points.T, label=name, **STYLES[name])
        axes["v"].semilogy(best)
        axes["d"].semilogy(diversity)
        for key in "vd":
            axes[key].axvline(iteration)
        axes["k"].legend(*axes["m"].get_legend_handles_labels())
        axes["k"].axis("off")
        plt.show()

    return w.interactive(draw, iteration=(1, 60)).children[0]


def run():
    plt.switch_backend("module://matplotlib_inline.backend_inline")
    select_figure_formats(InteractiveShell.instance(), {"png"})
    for method, (name, values) in PARAMETERS.items():
        playground = widgets.optimizer_playground(method, "rastrigin", diversity=True)
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = mover(with_interact(playground), [10, 11])
            scrub, change, shift, interact = best_times(
                mover(playground.controls["iteration"], [10, 11]),
                mover(playground.controls[name], values),
                mover(playground.controls["shift"], [0.1, 0.0]),
                theirs,
                repeats=6,
            )
        row = partial(Row, peer="interact", theirs=interact)
        yield row(f"Playground, {method}: scrub", scrub, at_least=8, limit=0.025)
        yield row(f"Playground, {method}: new {name}", change, at_least=1, limit=0.1)
        yield row(f"Playground, {method}: move the optimum", shift, at_least=1, limit=0.1)
    (seconds,) = best_times(mover(widgets.logistic_explorer().controls["mu"], [3.9, 4.0]))
    yield Row("Logistic explorer: new μ", seconds, limit=0.1)
    (seconds,) = best_times(mover(widgets.optimizer_race().controls["seeds"], range(12, 17)))
    yield Row("Race widget: three entrants rerun, 12 seeds", seconds)
