"""The playground's map, as pixels that can change without a redraw of the background."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image


class Backdrop(Artist):
    """A map that is copied to the screen as it is. Changing an ``imshow`` would redraw it all."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.set_animated(True)
        self.ax = ax
        ax.add_artist(self)

    def show(self, pixels: np.ndarray, box: np.ndarray) -> None:
        self.corner, far = self.ax.transData.transform(box.T).round().astype(int)
        picture = Image.fromarray(pixels).resize(tuple(far - self.corner), Image.Resampling.NEAREST)
        self.pixels = np.array(picture)

    def draw(self, renderer: Any) -> None:
        renderer.draw_image(renderer.new_gc(), *self.corner, self.pixels)
