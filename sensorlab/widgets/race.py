"""Race optimizers at an equal number of evaluations, over many seeds."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sensorlab.optimize import Race, differential_evolution, nelder_mead, race
from sensorlab.optimize.landscapes import TEST_FUNCTIONS
from sensorlab.optimize.racing import named
from sensorlab.plots.search import draw_race
from sensorlab.widgets.controls import menu, preselect, slider, switch
from sensorlab.widgets.grounds import Grounds
from sensorlab.widgets.panel import Panel

#: In the order, and so in the colours, of lesson 10's figures.
FIELD: dict[str, Any] = {name: name for name in ("pso", "ima", "cima", "napso", "gso")}
FIELD |= {"de": differential_evolution, "random": "random"}
LOCAL: dict[str, Any] = {"gradient": "gradient", "simplex": nelder_mead}
LABELS = {"de": "SciPy's DE", "random": "Random", "gradient": "Gradient", "simplex": "Simplex"}
COURSE = ["landscape", "shift", "dimensions", "evaluations", "seeds", "population"]


def optimizer_race(
    entrants: Sequence[Any] | Mapping[str, Any] = ("pso", "ima", "random"),
    landscape: str | Callable = "rastrigin",
    bounds: ArrayLike | None = None,
    **settings: Any,
) -> "RacePanel":
    """Median and band for each optimizer that is ticked, and where each of its seeds ended.

    Parameters
    ----------
    entrants : list or dict
        Those ticked at first, in any form that ``race`` takes, your own class included. The
        methods of ``minimize`` are always on offer, as are SciPy's differential evolution, "de",
        and its Nelder–Mead, "simplex".
    landscape, bounds
        As for ``optimizer_playground``, but your function may have any number of dimensions.
    **settings
        The first value of "shift", "dimensions", "evaluations", "seeds" or "population".

    Examples
    --------
    >>> plain = {"method": "napso", "annealing": False}
    >>> panel = optimizer_race({"napso": "napso", "no annealing": plain}, "sphere", seeds=5)
    >>> panel.result.curves["no annealing"].shape
    (5, 900)
    """
    return RacePanel(named(entrants), Grounds(landscape, bounds), settings)


class RacePanel(Panel):
    """Runs are remembered, so ticking one more entrant runs only that one."""

    alt = (
        "Left: each optimizer's best value against evaluations, as a median with a band. "
        "Right: the final value of every seed, in one row for each optimizer."
    )

    def __init__(self, chosen: dict[str, Any], grounds: Grounds, settings: dict[str, Any]) -> None:
        known = FIELD | LOCAL
        chosen = {name: known.get(e, e) if isinstance(e, str) else e for name, e in chosen.items()}
        if clashes := chosen.keys() & set(COURSE):
            raise ValueError(f"An entrant cannot be named {clashes.pop()!r}, as a control is.")
        self.field, self.grounds = FIELD | chosen, grounds  # a user's entrant gets the free colour
        self.field |= {name: LOCAL[name] for name in LOCAL if name not in chosen}
        ours = {name: LABELS.get(name, name.upper()) for name in known}
        own = {name: f"Your {name}" if name in ours.values() else name for name in chosen}
        self.labels = {name: ours[name] if name in ours else own[name] for name in self.field}
        on_release = {"continuous_update": False}
        controls = {
            "shift": slider("Move optimum", 0.0, -0.9, 0.9, 0.1, **on_release),
            "dimensions": slider("Dimensions", 2, 2, 30, **on_release),
            "population": slider("Population", 30, 10, 100, 5, **on_release),
            "evaluations": slider("Evaluations", 900, 100, 6000, 100, **on_release),
            "seeds": slider("Seeds", 11, 3, 31, **on_release),
            "landscape": menu("Landscape", grounds.menu, grounds.first),
        } | {name: switch(label, name in chosen) for name, label in self.labels.items()}
        controls["landscape"].layout.width = "280px"  # fills the row, so the ticks share the next
        preselect(controls, settings)
        self.slow, self._curves = frozenset(controls), lru_cache(32)(self._run)
        super().__init__(**controls)

    def build(self) -> None:
        self.figure.set_layout_engine("none")
        self.left = self.figure.add_axes((0.085, 0.14, 0.42, 0.78))
        self.right = self.figure.add_axes((0.66, 0.14, 0.32, 0.78))

    def _run(
        self, name: str, landscape: str, shift: float, dimensions: int, *effort: Any
    ) -> np.ndarray:
        ground = self.grounds.get(landscape, shift, dimensions)
        return race(ground, ground.bounds, {name: self.field[name]}, *effort).curves[name]

    def update(self, changed: set[str]) -> str:
        for name in ("shift", "dimensions"):
            self.controls[name].disabled = self["landscape"] not in TEST_FUNCTIONS
        course = [self[name] for name in COURSE]
        self.result = Race({name: self._curves(name, *course) for name in self.field if self[name]})
        shown = Race({self.labels[name]: curves for name, curves in self.result.curves.items()})
        for ax in (self.left, self.right):
            ax.clear()
        ground = self.grounds.get(self["landscape"], 0)
        draw_race(self.left, self.right, shown, ground.labels[2], list(self.labels.values()))
        self.left.set_title(f"Median and middle half on {ground.name}", parse_math=False)
        ranked = sorted(shown.finals.items(), key=lambda item: np.median(item[1]))
        if len(ranked) < 2:
            return "Tick two or more optimizers."
        medians = ", ".join(f"{name} {np.median(finals):.4g}" for name, finals in ranked)
        (first, a), (second, b) = ranked[:2]
        return f"Medians: {medians}. {first} beat {second} on {(a < b).sum()} of {len(a)} seeds."
