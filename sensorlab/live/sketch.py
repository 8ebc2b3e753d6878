"""Draw charts straight into a scene's shapes, with NumPy alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sensorlab.live.scenes import Scene, Shape, data_url, tenths

INK, AXIS = "#222222", "#555555"
DASHES = {"-": [], "--": [5, 3], ":": [1.5, 2.5]}


def _polygon(corners: int, turn: float = 0, inner: float = 1) -> tuple[str, np.ndarray]:
    angles = 2 * np.pi * (np.arange(corners) + turn) / corners
    radii = np.where(np.arange(corners) % 2, inner, 1)[:, None]
    points = radii * np.column_stack([np.sin(angles), np.cos(angles)])
    return "M" + "L" * (corners - 1) + "Z", np.vstack([points, points[0]])


_CROSS = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])
#: Each marker's codes and points, for a radius of 1. The names are Matplotlib's.
MARKERS = {
    "o": _polygon(16),
    "s": _polygon(4, 0.5),
    "D": _polygon(4),
    "^": _polygon(3),
    "v": _polygon(3, 0.5),
    "<": _polygon(3, 0.25),
    ">": _polygon(3, 0.75),
    "*": _polygon(10, inner=0.4),
    "+": ("MLML", _CROSS),
    "x": ("MLML", _CROSS @ np.array([[0.7, 0.7], [-0.7, 0.7]])),
}


class Sketch:
    """One scene in the making. Places are in pixels, from the bottom left corner.

    Later shapes cover earlier ones. ``more`` adds keys to a shape, such as ``glide="swarm"``.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.shapes: list[Shape] = []
        self.grips: dict[str, dict[str, Any]] = {}
        self.acts: dict[str, Callable[[dict[str, Any]], None]] = {}

    def scene(self, text: str) -> Scene:
        return {"shapes": self.shapes, "grips": self.grips, "text": text}

    def line(
        self, points: ArrayLike, colour: str, width: float = 2, style: str = "-", **more: Any
    ) -> None:
        """Join the points, with a gap at each row that holds NaN."""
        points = np.reshape(points, (-1, 2))
        real = np.isfinite(points).all(axis=1)
        codes = "".join(np.where(np.append(False, real[:-1]), "L", "M")[real])
        look = _stroke(colour, width) | {"dash": DASHES[style]}
        self.shapes.append({"codes": codes, "xy": tenths(points[real])} | look | more)

    def fill(self, points: ArrayLike, colour: str, **more: Any) -> None:
        """Fill a polygon."""
        xy = tenths(points)
        self.shapes.append({"codes": "M".ljust(len(xy) // 2, "L"), "xy": xy, "fill": colour} | more)

    def marks(
        self,
        points: ArrayLike,
        marker: str = "o",
        radius: float = 4,
        face: str | None = None,
        edge: str | None = None,
        width: float = 1,
        **more: Any,
    ) -> None:
        """Stamp a marker at each point."""
        codes, outline = MARKERS[marker]
        shape: Shape = {"marker": {"codes": codes, "xy": tenths(radius * outline)}}
        shape |= ({"fill": face} if face else {}) | (_stroke(edge, width) if edge else {})
        self.shapes.append(shape | {"xy": tenths(points)} | more)

    def text(self, point: ArrayLike, text: str, colour: str = INK, **more: Any) -> None:
        """Write one line. ``more`` may set its size, align, baseline and angle in degrees."""
        look = {"size": 12, "align": "left", "baseline": "middle", "angle": 0, "fill": colour}
        self.shapes.append({"text": text, "xy": tenths(point)} | look | more)


class Chart:
    """Axes on a sketch. Its ``line``, ``fill``, ``marks`` and ``text`` take data coordinates.

    ``box`` is its left, bottom, width and height. ``log`` says which axes are logarithmic.
    """

    def __init__(
        self,
        sketch: Sketch,
        box: Sequence[float],
        xlim: Sequence[float],
        ylim: Sequence[float],
        log: tuple[bool, bool] = (False, False),
    ) -> None:
        self.sketch, self.box, self.log = sketch, [float(length) for length in box], log
        self.low, self.high = self._straight(np.transpose([xlim, ylim]))

    def pixels(self, points: ArrayLike) -> np.ndarray:
        """Where these points lie on the sketch."""
        share = (self._straight(points) - self.low) / (self.high - self.low)
        return self.box[:2] + share * self.box[2:]

    def place(self, x: float, y: float) -> tuple[float, float]:
        """The data coordinates of a pixel, or of the nearest one inside the chart."""
        share = np.clip(np.subtract([x, y], self.box[:2]) / self.box[2:], 0, 1)
        point = self.low + share * (self.high - self.low)
        x, y = (10**v if log else v for v, log in zip(point.tolist(), self.log, strict=True))
        return x, y

    def line(self, points: ArrayLike, *look: Any, **more: Any) -> None:
        self.sketch.line(self.pixels(points), *look, clip=self.box, **more)

    def fill(self, points: ArrayLike, colour: str) -> None:
        self.sketch.fill(self.pixels(points), colour, clip=self.box)

    def marks(self, points: ArrayLike, *look: Any, **more: Any) -> None:
        left, bottom, width, height = self.box
        roomy = [left - 5, bottom - 5, width + 10, height + 10]  # a point on a wall stays whole
        self.sketch.marks(self.pixels(points), *look, clip=roomy, **more)

    def text(self, point: ArrayLike, *words: Any, **more: Any) -> None:
        self.sketch.text(self.pixels(point), *words, **more)

    def image(self, rgba: np.ndarray, low: ArrayLike, high: ArrayLike) -> None:
        """Stretch pixels, bottom row first, between two corners."""
        corners = tenths(self.pixels(np.array([low, high])))
        self.sketch.shapes.append({"image": data_url(rgba), "xy": corners, "clip": self.box})

    def frame(self, title: str = "", xlabel: str = "", ylabel: str = "") -> None:
        """Draw the two axes, with their ticks and labels."""
        left, bottom, width, height = self.box
        sketch = self.sketch
        spines = [[left, bottom + height], [left, bottom], [left + width, bottom]]
        sketch.line(spines, AXIS, 1)
        for share, label in self._ticks(0):
            x = left + share * width
            sketch.line([[x, bottom], [x, bottom - 4]], AXIS, 1)
            sketch.text([x, bottom - 13], label, align="center")
        ticks = self._ticks(1)
        for share, label in ticks:
            y = bottom + share * height
            sketch.line([[left, y], [left - 4, y]], AXIS, 1)
            sketch.text([left - 7, y], label, align="right")
        margin = 18 + 7.5 * max((len(label) for _, label in ticks), default=0)
        sketch.text([left, bottom + height + 13], title, size=13.5)
        sketch.text([left + width / 2, bottom - 30], xlabel, size=13, align="center")
        sketch.text([left - margin, bottom + height / 2], ylabel, size=13, align="center", angle=90)

    def grip(
        self, name: str, kind: str, label: str, act: Callable, points: ArrayLike | None = None
    ) -> None:
        """Let the pointer work on these points, or on the whole chart. See ``widgets.grips``."""
        where = {} if points is None else {"xy": tenths(self.pixels(points))}
        self.sketch.grips[name] = {"kind": kind, "label": label, "box": self.box} | where

        def answer(message: dict[str, Any]) -> None:
            index = [] if kind == "click" else [message["index"]]
            act(*index, *(() if kind == "pick" else self.place(message["x"], message["y"])))

        self.sketch.acts[name] = answer

    def _straight(self, points: ArrayLike) -> np.ndarray:
        points = np.array(points, dtype=float).reshape(-1, 2)
        for axis in np.flatnonzero(self.log):
            points[:, axis] = np.log10(np.maximum(points[:, axis], 1e-300))
        return points

    def _ticks(self, axis: int) -> list[tuple[float, str]]:
        """Round values along an axis: how far along each lies, and its label."""
        low, high = self.low[axis], self.high[axis]
        rough = (high - low) / max(2, self.box[2 + axis] / (70, 42)[axis])
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
        step = steps[steps >= 0.8 * rough][0]
        if self.log[axis] and high - low > 1.5:
            step = max(step, 1)
        values = (
            step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) + 0.0
        )
        labels = [f"{10**v:.2g}" if self.log[axis] else f"{v:.10g}" for v in values]
        shares = ((values - low) / (high - low)).tolist()
        return [(s, label.replace("-", "−")) for s, label in zip(shares, labels, strict=True)]


def _stroke(colour: str, width: float) -> Shape:
    return {"stroke": colour, "width": width, "cap": "butt", "join": "round"}
