"""The flowchart of the chaotic ions motion algorithm, as ``optimize.CIMA`` runs it."""

from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure

from sensorlab import plots

# Each step's place and words. A step that is marked True draws on the logistic map.
_STEPS: dict[str, tuple[float, float, str, bool]] = {
    "start": (0, 7, "Scatter N ions, and divide them\nat random: half anions, half cations", True),
    "score": (0, 6, "Score each ion: cross-validate\nthe LSSVM with its settings", False),
    "spent": (0, 5, "Budget spent?", False),
    "kicked": (0, 4, "Were these ions\njust kicked?", False),
    "liquid": (0, 3, "Liquid move: towards the\nbest ion of the other charge", False),
    "frozen": (0, 2, "Were the scores alike\nin both groups?", False),
    "kick": (1, 2, "Crystal phase:\nkick every ion", True),
    "reborn": (1, 1, "Scatter about 5 %\nof the ions afresh", True),
    "done": (1, 5, "Fit the LSSVM with the\nbest settings seen", False),
    "restart": (1, 4, "Restart: keep the last ion,\nscatter the rest, divide anew", True),
}
_BRANCHES = [("spent", "done"), ("kicked", "restart")]
_ANSWERS = [
    (0.42, 5.1, "yes"),
    (0.04, 4.52, "no"),
    (0.42, 4.1, "yes"),
    (0.04, 3.45, "no"),
    (0.42, 2.1, "yes"),
    (0.04, 1.3, "no"),
    (-0.6, 1.1, "next iteration"),
]


def cima_flowchart() -> Figure:
    """The steps of CIMA. Those that use the logistic map have a heavy outline."""
    fig, ax = plots.figure(size=(7.4, 5.6))
    ax.set(xlim=(-0.7, 1.6), ylim=(0.55, 7.45))
    ax.set_axis_off()
    boxes = {}
    for name, (x, y, words, chaotic) in _STEPS.items():
        shape = "round,pad=0.5,rounding_size=1" if words.endswith("?") else "square,pad=0.5"
        outline: dict[str, Any] = {"boxstyle": shape, "fc": "white", "ec": plots.INK}
        if chaotic:
            outline |= {"fc": "#fbe9f3", "ec": plots.MARK, "lw": 2.5}
        boxes[name] = ax.text(x, y, words, ha="center", va="center", bbox=outline)

    def arrow(start: tuple[float, float], end: str, leaving: str | None = None) -> None:
        look = {"arrowstyle": "-|>", "color": plots.INK, "patchB": boxes[end].get_bbox_patch()}
        look["patchA"] = boxes[leaving].get_bbox_patch() if leaving else None
        ax.annotate("", _STEPS[end][:2], start, arrowprops=look | {"shrinkA": 0}, zorder=4)

    for start, end in [*pairwise(list(_STEPS)[:-2]), *_BRANCHES]:
        arrow(_STEPS[start][:2], end, start)
    ax.plot([0, 0], [2, 1], [1, -0.65, -0.65], [1, 1, 6], color=plots.INK, lw=1)
    arrow((-0.65, 6), "score")
    ax.plot([1, 1.55, 1.55], [4, 4, 6], color=plots.INK, lw=1)
    arrow((1.55, 6), "score")
    for x, y, answer in _ANSWERS:
        ax.text(x, y, answer, style="italic")
    ax.text(1, 7, "Heavy outline: uses numbers\nfrom the logistic map", ha="center", va="center")
    return fig
