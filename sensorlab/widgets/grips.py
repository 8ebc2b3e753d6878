"""The parts of a picture that answer to the pointer and the keyboard."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from sensorlab.live.scenes import tenths


@dataclass(frozen=True)
class Grip:
    """Something to take hold of. ``label`` says what to do, as in "Drag a point".

    ========  ===================  =======================
    kind      target               act
    ========  ===================  =======================
    "drag"    a line's points      ``act(index, x, y)``
    "pick"    a line's points      ``act(index)``
    "click"   anywhere in an Axes  ``act(x, y)``
    ========  ===================  =======================
    """

    kind: Literal["drag", "pick", "click"]
    target: Line2D | Axes
    label: str
    act: Callable[..., None]

    @property
    def axes(self) -> Any:
        return self.target.axes

    @property
    def shown(self) -> bool:
        return self.target.get_visible() and self.axes.get_visible()

    def describe(self) -> dict[str, Any]:
        """What the canvas must know. A point off the chart is far away, and keeps its index."""
        about = {"kind": self.kind, "label": self.label, "box": list(self.axes.bbox.bounds)}
        if isinstance(self.target, Line2D):
            pixels = self.target.get_transform().transform(self.target.get_xydata())
            about["xy"] = tenths(pixels)
        return about

    def place(self, x: float, y: float) -> tuple[float, float]:
        """The data coordinates of a pixel, or of the nearest one inside the axes."""
        inside = np.clip([x, y], self.axes.bbox.min, self.axes.bbox.max)
        return tuple(self.axes.transData.inverted().transform(inside).tolist())
