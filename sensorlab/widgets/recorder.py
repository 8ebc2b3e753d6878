"""Record what Matplotlib would draw, as shapes that the canvas paints at any resolution."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.transforms import Transform

from sensorlab.live.scenes import Shape, data_url, tenths

#: Matplotlib's path codes, as letters.
_LETTERS = bytes.maketrans(bytes([1, 2, 3, 4, 79]), b"MLQCZ")


class Recorder(RendererBase):
    """A Matplotlib renderer that keeps a list. Text becomes outlines, and hatching is lost."""

    def __init__(self, width: float, height: float, dpi: float) -> None:
        super().__init__()
        self.width, self.height, self.dpi = width, height, dpi
        self._shapes: list[Shape] = []

    def record(self, artists: Iterable[Artist]) -> list[Shape]:
        """The shapes of these artists. Those of one with the gid "glide" share a ``glide`` key."""
        self._shapes = []
        for number, artist in enumerate(artists):
            first = len(self._shapes)
            artist.draw(self)
            if artist.get_gid() == "glide":
                for part, shape in enumerate(self._shapes[first:]):
                    shape["glide"] = f"{number}.{part}"
        return self._shapes

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        if outline := _outline(path, transform):
            self._shapes.append(outline | self._look(gc, rgbFace))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        points = trans.transform(path.vertices)
        xy = tenths(points[np.isfinite(points).all(axis=1)])
        if xy and (marker := _outline(marker_path, marker_trans)):
            self._shapes.append({"marker": marker, "xy": xy} | self._look(gc, rgbFace))

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None
    ) -> None:
        height, width, _ = im.shape
        box = (
            [[0, 0], [width, height]]
            if transform is None
            else transform.transform([[0, 0], [1, 1]])
        )
        self._shapes.append({"image": data_url(im), "xy": tenths(np.add(box, [x, y]))} | _clip(gc))

    def _look(self, gc: GraphicsContextBase, face: Any) -> Shape:
        look = _clip(gc)
        if face is not None:
            alpha = gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3]
            look["fill"] = _colour(*face[:3], alpha)
        if gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0:
            look["stroke"] = _colour(*gc.get_rgb())
            look["width"] = round(self.points_to_pixels(gc.get_linewidth()), 2)
            look["cap"] = gc.get_capstyle().replace("projecting", "square")
            look["join"] = gc.get_joinstyle()
            if (dashes := gc.get_dashes()[1]) is not None:
                look["dash"] = self.points_to_pixels(np.asarray(dashes)).round(2).tolist()
        return look

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.dpi / 72

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def flipy(self) -> bool:
        return False

    def option_scale_image(self) -> bool:
        return True  # so an image with interpolation="none" travels at its own size


def _outline(path: Path, transform: Transform) -> Shape | None:
    cleaned = path.cleaned(transform, remove_nans=True, curves=True)
    codes = np.asarray(cleaned.codes)
    drawn = codes != Path.STOP
    if drawn.sum() < 2:
        return None
    letters = codes[drawn].tobytes().translate(_LETTERS).decode()
    return {"codes": letters, "xy": tenths(np.nan_to_num(np.asarray(cleaned.vertices)[drawn]))}


def _clip(gc: GraphicsContextBase) -> Shape:
    box = gc.get_clip_rectangle()
    return {} if box is None else {"clip": [round(float(length), 1) for length in box.bounds]}


@lru_cache(1024)
def _colour(red: float, green: float, blue: float, alpha: float) -> str:
    return to_hex((red, green, blue, alpha), keep_alpha=True)
