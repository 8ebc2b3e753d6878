"""What to draw of each optimizer's record, so that its mechanism shows.

A mark is one Matplotlib line: markers, or strokes with gaps between them. That draws fast.
"""

from typing import Any

import numpy as np

from sensorlab.optimize import Result
from sensorlab.plots import GREY, INK, MARK, MODEL, TEST, TRAIN


def _dots(marker: str, size: float, face: str, edge: str = "white", **more: Any) -> dict[str, Any]:
    return {"ls": "", "marker": marker, "ms": size, "mfc": face, "mec": edge, "mew": 0.7} | more


#: The look of each mark, from the bottom layer to the top.
STYLES: dict[str, dict[str, Any]] = {
    "trail": {"color": "#555555", "lw": 0.6, "alpha": 0.55},
    "range (of three)": {"color": TRAIN, "lw": 0.9, "ls": "--"},
    "downhill jump": {"color": MODEL, "lw": 1.6},
    "uphill jump, taken": {"color": TEST, "lw": 1.0, "ls": "--"},
    "follows": {"color": TRAIN, "lw": 1.0},
    "own best, p": _dots("+", 5, "none", INK, mew=0.9),
    "one particle's pull to g": {"color": TEST, "lw": 1.8, "ls": "--"},
    "its pull to p": {"color": MODEL, "lw": 2, "ls": ":"},
    "replaced": _dots("x", 5, "none", INK, mew=1.1),
    "earlier points": _dots(".", 3, GREY, "none"),
    "point": _dots("o", 6, TRAIN),
    "particle": _dots("o", 6, TRAIN),
    "anion (−)": _dots("o", 6, TRAIN),
    "cation (+)": _dots("P", 7.5, TEST),
    "reborn": _dots("s", 11, "none", MODEL, mew=1.5),
    "best of each charge": _dots("o", 13, "none", INK, mew=1.3),
    "dim": _dots("o", 3.5, "#555555", INK),
    "brighter": _dots("o", 5.5, "#c98a00", INK),
    "brightest third": _dots("o", 8, "#ffe14d", INK),
    "best so far": _dots("D", 8, "none", MARK, mew=1.8),
}


def marks(result: Result, iteration: int, trail: int = 3) -> dict[str, np.ndarray]:
    """The points of each mark, of shape (n, 2), after an iteration. The first is number 1."""
    step, past = result.history[iteration - 1], result.history[:iteration]
    z, record = step.positions, step.details
    path = [s.positions for s in past[-1 - trail :] if s.positions.shape == z.shape]
    drawn = {"trail": _strokes(*path), "best so far": step.x[None]}
    if "parents" in record:  # selection moves particles without a path, so only one move is drawn
        moved, trials, up = record["moved"], record["trials"], record["uphill"]
        down = record["accepted"] & ~up
        return drawn | {
            "trail": _strokes(*path[-2:-1], moved),
            "downhill jump": _strokes(moved[down], trials[down]),
            "uphill jump, taken": _strokes(moved[up], trials[up]),
            "replaced": np.where((up | down)[:, None], trials, moved)[record["replaced"]],
            "particle": z,
        }
    if "g" in record:
        p = past[0].positions
        for earlier_step in past:
            p = np.where(earlier_step.details["improved"][:, None], earlier_step.positions, p)
        return drawn | {
            "own best, p": p,
            "one particle's pull to g": np.array([z[0], record["g"] if record["c2"] else z[0]]),
            "its pull to p": np.array([z[0], p[0] if record["c1"] else z[0]]),
            "particle": z,
        }
    if "charges" in record:
        return drawn | {
            "trail": _strokes(*path[-2:]),
            "anion (−)": z[record["charges"] < 0],
            "cation (+)": z[record["charges"] > 0],
            "reborn": z[record["reborn"]],
            "best of each charge": np.array([record["best_anion"], record["best_cation"]]),
        }
    if "luciferin" in record:
        angle = np.linspace(0, 2 * np.pi, 40)
        ring = np.column_stack([np.cos(angle), np.sin(angle)]) * np.ptp(result.box, axis=1) / 2
        dim, brighter, brightest = np.array_split(z[np.argsort(record["luciferin"])], 3)
        return drawn | {
            "range (of three)": _strokes(*(z[:3] + ring[:, None] * record["radii"][:3, None])),
            "follows": _strokes(z, z[record["leaders"]]),
            "dim": dim,
            "brighter": brighter,
            "brightest third": brightest,
        }
    earlier = np.concatenate([s.positions for s in past])
    return {"earlier points": earlier, "point": z, "best so far": step.x[None]}


def _strokes(*corners: np.ndarray) -> np.ndarray:
    """Join row i of each array to row i of the next, and lift the pen between rows."""
    return np.stack([*corners, np.full_like(corners[0], np.nan)], axis=1).reshape(-1, 2)
