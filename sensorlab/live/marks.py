"""What to draw of each optimizer's record, so that its mechanism shows.

A mark is one line: markers, or strokes with gaps between them. Its style is in Matplotlib's words,
and serves the lessons' figures and the playground alike.
"""

from typing import Any

import numpy as np

from sensorlab.live.palette import GREY, INK, MARK, MODEL, TEST, TRAIN
from sensorlab.optimize import Result, Step


def _dots(marker: str, size: float, face: str, edge: str = "white", **more: Any) -> dict[str, Any]:
    return {"ls": "", "marker": marker, "ms": size, "mfc": face, "mec": edge, "mew": 0.7} | more


#: The look of each mark, from the bottom layer to the top.
STYLES: dict[str, dict[str, Any]] = {
    "trail": {"color": "#5555558c", "lw": 0.6},
    "three sample ranges": {"color": TRAIN, "lw": 0.9, "ls": "--"},
    "refused jump": {"color": "#555555", "lw": 0.8, "ls": ":"},
    "downhill jump": {"color": MODEL, "lw": 1.3},
    "uphill jump": {"color": TEST, "lw": 1.0, "ls": "--"},
    "follows": {"color": TRAIN, "lw": 1.0},
    "own best, p": _dots("+", 5, "none", INK, mew=0.9),
    "one particle's pull to g": {"color": TEST, "lw": 1.8, "ls": "--"},
    "its pull to p": {"color": MODEL, "lw": 2, "ls": ":"},
    "replaced": _dots("x", 5, "none", INK, mew=1.1),
    "earlier points": _dots(".", 3, GREY, "none"),
    "point": _dots("o", 6, TRAIN),
    "particle": _dots("o", 6, TRAIN),
    "parent and copy": _dots("o", 9.5, "none", TRAIN, mew=1.0),
    "anion (−)": _dots("o", 6, TRAIN),
    "cation (+)": _dots("P", 7.5, TEST),
    "reborn": _dots("s", 11, "none", MODEL, mew=1.5),
    "best of each charge": _dots("o", 13, "none", INK, mew=1.3),
    "dim": _dots("o", 3.5, "#555555", INK),
    "brighter": _dots("o", 5.5, "#c98a00", INK),
    "brightest third": _dots("o", 8, "#ffe14d", INK),
    "best so far": _dots("D", 8, "none", MARK, mew=1.8),
}
OPTIMUM = _dots("*", 11, "white", INK, mew=0.8)
#: The two marks of one particle alone. The playground draws that of the user's choice instead.
PULLS = ("one particle's pull to g", "its pull to p")
#: What the record of each family of methods holds.
_RECORDS = [
    ("parents", "temperature", "moved", "trials", "accepted", "uphill", "replaced"),
    ("g", "improved", "w", "c1", "c2"),
    ("charges", "phase", "reborn", "best_anion", "best_cation"),
    ("luciferin", "radii", "leaders"),
]


def kind(step: Step) -> str:
    """A key that tells the method's family. It goes by the record, so a subclass has one too."""
    return next((keys[0] for keys in _RECORDS if step.details.keys() >= set(keys)), "")


def marks(
    result: Result, iteration: int, ahead: bool = False, jumps: float = np.inf
) -> dict[str, np.ndarray]:
    """The points of each mark, of shape (n, 2), after an iteration. The first is number 1.

    With ``ahead``, those that belong to the population have travelled on to its ``destinations``.
    ``jumps`` is how many of NAPSO's particles have their jump drawn.
    """
    step, past = result.history[iteration - 1], result.history[:iteration]
    z, record = destinations(result, iteration) if ahead else step.positions, step.details
    path = [s.positions for s in past[-4:] if s.positions.shape == z.shape]
    match kind(step):
        case "parents":  # selection moves particles without a path, so only one move is drawn
            moved, trials, up = record["moved"], record["trials"], record["uphill"]
            refused = ~record["accepted"] & jumped(step)
            few = np.arange(len(z)) < jumps
            ends = {"refused": refused, "downhill": record["accepted"] & ~up, "uphill": up}
            drawn = {
                f"{k} jump": _strokes(moved[i & few], trials[i & few]) for k, i in ends.items()
            }
            if not any(map(jumped, result.history[:2])):
                drawn = {"trail": _strokes(*path[-2:-1], moved)}
            drawn |= {
                "particle": z,
                "replaced": settled(step)[record["replaced"]],
                "parent and copy": step.positions[record["replaced"]],
            }
        case "g":
            p = own_bests(result, iteration)
            drawn = {
                "trail": _strokes(*path, z),
                "particle": z,
                "own best, p": p,
                PULLS[0]: np.array([z[0], record["g"] if record["c2"] else z[0]]),
                PULLS[1]: np.array([z[0], p[0] if record["c1"] else z[0]]),
            }
        case "charges":
            drawn = {
                "trail": _strokes(*(corner[~record["reborn"]] for corner in [*path[-2:], z])),
                "anion (−)": z[record["charges"] < 0],
                "cation (+)": z[record["charges"] > 0],
                "reborn": z[record["reborn"]],
                "best of each charge": np.array([record["best_anion"], record["best_cation"]]),
            }
        case "luciferin":
            ranges = z[:3] + ring(result.box)[:, None] * record["radii"][:3, None]
            dim, brighter, brightest = np.array_split(z[np.argsort(record["luciferin"])], 3)
            drawn = {
                "trail": _strokes(*path, z),
                "dim": dim,
                "brighter": brighter,
                "brightest third": brightest,
                "follows": _strokes(z, z[record["leaders"]]),
                "three sample ranges": _strokes(*ranges),
            }
        case _:
            drawn = {"point": z, "earlier points": np.concatenate([s.positions for s in past])}
    return drawn | {"best so far": step.x[None]}


def destinations(result: Result, iteration: int) -> np.ndarray:
    """Where each member travels next. To be reborn, copied or drawn afresh is not to travel."""
    step = result.history[iteration - 1]
    after = result.history[min(iteration, len(result.history) - 1)]
    if after is step or not kind(after):
        return step.positions
    if kind(after) == "charges":
        return np.where(after.details["reborn"][:, None], step.positions, after.positions)
    return settled(after) if kind(after) == "parents" else after.positions


def own_bests(result: Result, iteration: int) -> np.ndarray:
    """Each particle's best position p, after an iteration of a plain swarm."""
    past = result.history[iteration - 1 :: -1]
    improved = np.array([step.details["improved"] for step in past])
    improved[-1] = True  # even where the first value failed
    positions = np.array([step.positions for step in past])
    return positions[improved.argmax(axis=0), np.arange(improved.shape[1])]


def jumped(step: Step) -> bool:
    """Whether NAPSO tried jumps in this iteration. Each is a second evaluation."""
    return len(step.values) > len(step.positions)


def settled(step: Step) -> np.ndarray:
    """Where NAPSO's particles stood after their jumps, and before selection."""
    record = step.details
    return np.where(record["accepted"][:, None], record["trials"], record["moved"])


def ring(box: np.ndarray) -> np.ndarray:
    """The outline of a glowworm's range of 1, about the origin."""
    angle = np.linspace(0, 2 * np.pi, 40)
    return np.column_stack([np.cos(angle), np.sin(angle)]) * np.ptp(box, axis=1) / 2


def _strokes(*corners: np.ndarray) -> np.ndarray:
    """Join row i of each array to row i of the next, and lift the pen between rows."""
    return np.stack([*corners, np.full_like(corners[0], np.nan)], axis=1).reshape(-1, 2)
