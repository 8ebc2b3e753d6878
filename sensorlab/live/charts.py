"""Axes on a sketch: their limits, their ticks, and what answers to the pointer in them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sensorlab.live.palette import AXIS
from sensorlab.live.scenes import Shape, tenths
from sensorlab.live.sketch import LETTER, Sketch

#: Left, bottom, width and height, in pixels.
Box = Sequence[float]
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Chart:
    """Axes on a sketch. It draws as the sketch does, but takes data coordinates.

    ``log`` says which of the two axes are logarithmic.
    """

    def __init__(
        self, sketch: Sketch, box: Box, xlim: Any, ylim: Any,
        log: tuple[bool, bool] = (False, False),
    ) -> None:  # fmt: skip
        self.sketch, self.box, self.log = sketch, [round(float(side), 1) for side in box], log
        self.limits = np.array([xlim, ylim], dtype=float)
        self.low, self.high = self._straight(self.limits.T)
        left, bottom, width, height = self.box
        self._roomy = [left - 6, bottom - 6, width + 12, height + 12]  # a point on a wall is whole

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

    def inside(self, points: ArrayLike) -> np.ndarray:
        """Each point, or the nearest place to it on the chart."""
        return np.clip(np.reshape(points, (-1, 2)), self.limits.min(1), self.limits.max(1))

    def line(self, points: ArrayLike, *look: Any, **more: Any) -> None:
        self.sketch.line(self.pixels(points), *look, clip=self.box, **more)

    def curve(self, x: ArrayLike, y: ArrayLike, colour: str, *look: Any) -> None:
        """A line that breaks off where it leaves the chart. Arrowheads on the edge say so."""
        points = np.column_stack([x, y])
        near = self.inside(points)
        off = near[:, 1] != points[:, 1]
        kept = ~off | np.append(False, ~off[:-1]) | np.append(~off[1:], False)
        self.line(np.where(kept[:, None], near, np.nan), colour, *look)
        self.beyond(points[off][:: max(len(points) // 20, 1)], colour)

    def beyond(self, points: np.ndarray, colour: str) -> None:
        """Put a hollow arrowhead on the edge for each point that lies off the chart."""
        near = self.inside(points)
        for axis, heads in enumerate(["<>", "v^"]):
            way = np.sign(points[:, axis] - near[:, axis])
            for head, off in zip(heads, [way < 0, way > 0], strict=True):
                if off.any():
                    self.marks(near[off], head, 3.5, "#ffffff", colour)

    def arrow(self, ends: ArrayLike, *look: Any) -> None:
        self.sketch.arrow(self.pixels(ends), *look, clip=self.box)

    def fill(self, points: ArrayLike, colour: str) -> None:
        self.sketch.fill(self.pixels(points), colour, clip=self.box)

    def marks(self, points: ArrayLike, *look: Any, **more: Any) -> None:
        self.sketch.marks(self.pixels(points), *look, clip=self._roomy, **more)

    def styled(self, points: ArrayLike, style: Mapping[str, Any], **more: Any) -> None:
        clip = self._roomy if "marker" in style else self.box
        self.sketch.styled(self.pixels(points), style, clip=clip, **more)

    def text(self, point: ArrayLike, *words: Any, shift: Any = (0, 0), **more: Any) -> None:
        self.sketch.text(self.pixels(point)[0] + shift, *words, **more)

    def image(self, url: str, corners: ArrayLike, to: ArrayLike | None = None) -> None:
        """Stretch a picture from ``data_url`` between its bottom left and top right corners."""
        self.sketch.add({"image": url, "clip": self.box}, self.pixels(corners), to)

    def frame(self, title: str = "", xlabel: str = "", ylabel: str = "", ticks: str = "xy") -> None:
        """Draw the two axes, with their labels, and ticks on those that ``ticks`` names."""
        ends = zip(self.low.tolist(), self.high.tolist(), self.log, strict=True)
        self.sketch.shapes += _frame(tuple(self.box), tuple(ends), title, (xlabel, ylabel), ticks)

    def grip(
        self, name: str, kind: str, label: str, act: Callable, points: ArrayLike | None = None
    ) -> None:
        """Let the pointer work on these points, or on the whole chart."""
        self.sketch.grips[name] = Handle(kind, label, act, self, points)

    def _straight(self, points: ArrayLike) -> np.ndarray:
        points = np.array(points, dtype=float).reshape(-1, 2)
        for axis in (0, 1):
            if self.log[axis]:
                points[:, axis] = np.log10(np.maximum(points[:, axis], 1e-300))
        return points


@dataclass(frozen=True)
class Handle:
    """What a ``widgets.grips.Grip`` is to Matplotlib's axes, this is to a chart."""

    kind: str
    label: str
    act: Callable[..., None]
    chart: Chart
    points: ArrayLike | None

    def describe(self) -> dict[str, Any]:
        where = {} if self.points is None else {"xy": tenths(self.chart.pixels(self.points))}
        return {"kind": self.kind, "label": self.label, "box": self.chart.box} | where

    def place(self, x: float, y: float) -> tuple[float, float]:
        return self.chart.place(x, y)


def fitted(*series: ArrayLike) -> tuple[tuple[float, float], bool]:
    """Limits that hold these values, and whether a log scale suits them. It cannot hold a zero."""
    values = np.concatenate([[], *map(np.ravel, series)])
    values = values[abs(values) < 1e300]
    if not values.size:
        return (0, 1), False
    low, high, positive = values.min(), values.max(), values[values > 1e-250]
    if low >= 0 and positive.size and high > 30 * positive.min():
        first, last = np.log10([positive.min(), high])
        room = last - first
        foot = first - room * (0.05 if low > 0 else 0.15)
        return (10**foot, 10 ** min(last + 0.05 * room, 300)), True
    margin = max(0.06 * (high - low), 1e-12 * abs(high)) or 1
    return (low - margin, high + margin), False


def widened(limits: tuple[float, float], log: bool, share: float) -> tuple[float, float]:
    """Limits with this share of their length added at the top."""
    low, high = limits
    if log:
        return low, 10 ** min(math.log10(high) + share * (math.log10(high) - math.log10(low)), 305)
    return low, high + share * (high - low)


def cells(area: Box, columns: Sequence[int]) -> list[Box]:
    """Boxes for charts with room for their labels: so many in each column, from the top down."""
    left, bottom, width, height = area
    width /= max(len(columns), 1)
    return [
        (left + i * width + 58, bottom + (n - 1 - j) * height / n + 38, width - 70, height / n - 62)
        for i, n in enumerate(columns)
        for j in range(n)
    ]


def number(value: float, digits: int = 3) -> str:
    """A number for a label or a sentence, with a true minus sign."""
    text = f"{value:.{digits}g}"
    if "e+" in text and abs(value) < 1e5:
        text = f"{float(text):.0f}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("-", "−").replace("inf", "∞")


@lru_cache(64)
def _frame(box: Box, ends: tuple, title: str, labels: tuple, ticked: str) -> list[Shape]:
    left, bottom, width, height = box
    sketch, names, margin = Sketch(0, 0), list(labels), 12.0
    strokes = [[left, bottom + height], [left, bottom], [left + width, bottom]]
    for axis in map("xy".index, ticked):
        low, high, log = ends[axis]
        ticks, offset = _ticks(low, high, log, box[2 + axis] / (62, 34)[axis])
        if offset:
            names[axis] += f" {'−' if offset > 0 else '+'} {number(abs(offset), 14)}"
        for share, label in ticks:
            x, y = (left, bottom + share * height) if axis else (left + share * width, bottom)
            strokes += [[np.nan, np.nan], [x, y], [x - 4, y] if axis else [x, y - 4]]
            place, align = ([x - 6, y], "right") if axis else ([x, y - 12], "center")
            sketch.text(place, label, align=align, size=11.5)
            margin = max(margin, axis * (16 + 7 * len(label)))
    sketch.line(strokes, AXIS, 1)
    size = min(13.5, (width + 14) / LETTER / max(len(title), 1))
    sketch.text([left, bottom + height + 12], title, size=round(size, 1))
    sketch.text([left + width / 2, bottom - (27 if ticked else 12)], names[0], align="center")
    sketch.text([max(left - margin, 7), bottom + height / 2], names[1], align="center", angle=90)
    return sketch.shapes


def _ticks(low: float, high: float, log: bool, room: float) -> tuple[list, float]:
    """How far along an axis each round value lies, and its label; and what was taken off all."""
    rough = (high - low) / max(room, 2.5)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(k * power for k in (1, 2, 5, 10) if k * power >= 0.85 * rough)
    values, offset = _multiples(max(step, 1) if log else step, low, high), 0.0
    if log and step < 1:  # there is room between the powers of ten
        values = np.add.outer(_multiples(1, low - 1, high), np.log10([1, 3])).ravel()
        values = values[(low <= values) & (values <= high)]
        labels = [number(10**value, 4) for value in values]
    elif log:
        labels = [_power(round(value)) for value in values]
    else:
        if high - low < 2e-3 * abs(high):  # the labels would need many digits
            offset = float(values[len(values) // 2])
        labels = [number(round((value - offset) / step) * step, 5) for value in values]
    return list(zip(((values - low) / (high - low)).tolist(), labels, strict=True)), offset


def _multiples(step: float, low: float, high: float) -> np.ndarray:
    return step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


def _power(exponent: int) -> str:
    return f"{10.0**exponent:g}" if abs(exponent) < 3 else "10" + str(exponent).translate(_RAISED)
