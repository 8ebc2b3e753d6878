"""Draw straight into a scene's shapes, with NumPy alone."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sensorlab.live.palette import INK
from sensorlab.live.scenes import Scene, Shape, tenths

DASHES = {"-": [], "--": [5, 3], ":": [1.5, 2.5]}
#: Pixels to a typographic point, in which Matplotlib measures lines and markers.
POINT = 100 / 72
#: About how wide a letter is, as a share of the size of its type.
LETTER = 0.56
#: Specks are drawn this many to a shape, so that frames can share those that stay.
SPECKS = 500


def _closed(points: np.ndarray) -> tuple[str, np.ndarray]:
    return "M" + "L" * (len(points) - 1) + "Z", np.vstack([points, points[0]])


def _polygon(corners: int, turn: float = 0, outer: float = 1, inner: float = 1) -> np.ndarray:
    angles = 2 * np.pi * (np.arange(corners) + turn) / corners
    radii = outer * np.where(np.arange(corners) % 2, inner, 1)[:, None]
    return radii * np.column_stack([np.sin(angles), np.cos(angles)])


_CROSS, _TILT = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]]), np.array([[1, 1], [-1, 1]]) * 0.75
_ARMS = np.outer([1, 1j, -1, -1j], [3 - 1j, 3 + 1j, 1 + 1j]).ravel() / 3
_PLUS = np.column_stack([_ARMS.real, _ARMS.imag])
#: Each marker's codes and points, for a radius of 1. The names are Matplotlib's.
OUTLINES = {
    "o": _closed(_polygon(16)),
    "s": _closed(_polygon(4, 0.5, 1.3)),
    "D": _closed(_polygon(4, 0, 1.35)),
    "^": _closed(_polygon(3, 0, 1.3)),
    "v": _closed(_polygon(3, 0.5, 1.3)),
    "<": _closed(_polygon(3, 0.25, 1.3)),
    ">": _closed(_polygon(3, 0.75, 1.3)),
    "*": _closed(_polygon(10, 0, 1.2, 0.4)),
    "P": _closed(_PLUS),
    "X": _closed(_PLUS @ _TILT),
    "+": ("MLML", _CROSS),
    "x": ("MLML", _CROSS @ _TILT),
}


class Sketch:
    """One scene in the making. Places are in pixels, from the bottom left corner.

    Later shapes cover earlier ones. ``to`` says where a shape's points glide on the way to the
    next frame, and ``more`` adds keys to a shape, such as ``clip``.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.shapes: list[Shape] = []
        self.grips: dict[str, Any] = {}

    @property
    def upright(self) -> bool:
        """Whether this is a phone's picture, with its charts one below another."""
        return self.height > self.width

    def scene(self, text: str) -> Scene:
        grips = {name: grip.describe() for name, grip in self.grips.items()}
        return {"shapes": self.shapes, "grips": grips, "text": text}

    def add(self, shape: Shape, points: ArrayLike, to: ArrayLike | None = None) -> None:
        shape["xy"] = tenths(points)
        if to is not None and (ahead := tenths(to)) != shape["xy"]:
            shape["to"] = ahead
        if shape["xy"]:
            self.shapes.append(shape)

    def line(
        self, points: ArrayLike, colour: str, width: float = 2, style: str = "-",
        to: np.ndarray | None = None, **more: Any,
    ) -> None:  # fmt: skip
        """Join the points, with a gap at each row that holds NaN."""
        points = np.reshape(points, (-1, 2))
        real = np.isfinite(points).all(axis=1)
        codes = np.where(np.append(False, real)[:-1], b"L", b"M")[real].tobytes().decode()
        look = _stroke(colour, width) | {"dash": DASHES[style]} | more
        self.add({"codes": codes} | look, points[real], None if to is None else to[real])

    def arrow(
        self, ends: np.ndarray, colour: str, width: float = 2, style: str = "-", **more: Any
    ) -> None:
        """An arrow from the first of two points to the second."""
        tail, tip = ends
        if (length := np.hypot(*(tip - tail))) > 1:
            back = (tail - tip) / length * min(5 + 2 * width, length)
            side = 0.4 * back[::-1] * [1, -1]
            self.line([tail, tip + back], colour, width, style, **more)
            self.fill([tip, tip + back + side, tip + back - side], colour, **more)

    def fill(self, points: ArrayLike, colour: str, **more: Any) -> None:
        """Fill a polygon."""
        codes = "M".ljust(np.size(points) // 2, "L")
        self.add({"codes": codes, "fill": colour} | more, points)

    def marks(
        self, points: ArrayLike, marker: str = "o", radius: float = 4, face: str | None = None,
        edge: str | None = None, width: float = 1, to: np.ndarray | None = None, **more: Any,
    ) -> None:  # fmt: skip
        """Stamp a marker at each point. The marker "." is a speck, and thousands paint quickly."""
        if marker == ".":
            specks = np.reshape(points, (-1, 1, 2)) + np.array([[-0.5, 0], [0.5, 0]]) * radius
            for first in range(0, len(specks), SPECKS):
                some = specks[first : first + SPECKS]
                self.add({"codes": "ML" * len(some)} | _stroke(str(face), radius) | more, some)
            return
        look = ({"fill": face} if face else {}) | (_stroke(edge, width) if edge else {})
        self.add({"marker": _marker(marker, radius)} | look | more, points, to)

    def styled(self, points: ArrayLike, style: Mapping[str, Any], **more: Any) -> None:
        """A line or markers, in a style that is given as Matplotlib's keywords."""
        if "marker" not in style:
            self.line(points, style["color"], POINT * style["lw"], style.get("ls", "-"), **more)
            return
        face, edge = (None if style[part] == "none" else style[part] for part in ("mfc", "mec"))
        radius = POINT * style["ms"] / 2
        self.marks(points, style["marker"], radius, face, edge, POINT * style["mew"], **more)

    def text(self, point: Any, text: str, colour: str = INK, **more: Any) -> None:
        """Write one line. ``more`` may set its size, align, baseline and angle in degrees."""
        look = {"size": 12, "align": "left", "baseline": "middle", "angle": 0, "fill": colour}
        if text:
            xy = [round(10 * float(length)) for length in point]
            self.shapes.append({"text": text, "xy": xy} | look | more)

    def key(self, styles: Mapping[str, Mapping[str, Any]], left: float = 4) -> float:
        """Say what each style means, along the foot of the picture. Returns the height it takes."""
        x, row, places = left, 0, []
        for name in styles:
            width = 32 + 11.5 * LETTER * len(name)
            if x + width > self.width + 10:
                x, row = left, row + 1
            places.append((x, row))
            x += width
        for (name, style), (x, down) in zip(styles.items(), places, strict=True):
            y = 10 + 17 * (row - down)
            self.styled([[x + 9, y]] if "marker" in style else [[x, y], [x + 18, y]], style)
            self.text([x + 22, y], name, size=11.5)
        return 17 * row + 20


@lru_cache(64)
def _marker(name: str, radius: float) -> Shape:
    codes, outline = OUTLINES[name]
    return {"codes": codes, "xy": tenths(radius * outline)}


def _stroke(colour: str, width: float) -> Shape:
    return {"stroke": colour, "width": round(width, 2), "cap": "butt", "join": "round"}
