"""What all widgets share: one figure, a cached background, and a fast way to the browser."""

import base64
import html
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sensorlab import plots


class Panel:
    """Controls, a picture, and a line of text that says what the picture shows.

    A subclass makes its axes and artists once, in ``build``, and changes them in ``update``.
    Lines from ``moving``, and any artist with ``animated=True``, are drawn over a cached
    background in a few milliseconds. Touching anything else, such as an axis limit, redraws the
    background too.

    The browser holds back a control's next value until the kernel has answered the last one,
    and then sends only the newest. So a fast drag leaves no backlog while ``update`` is
    synchronous.

    Attributes
    ----------
    controls : dict
        The sliders and menus by name. ``panel["name"]`` is a control's value.
    picture : ipywidgets.Image
        The current frame.
    """

    #: Describes the picture to someone who cannot see it.
    alt = ""
    #: The figure's width and height in inches, at 100 pixels to the inch.
    size = (8.8, 3.5)
    #: The controls that start a long computation, during which the panel says that it is working.
    slow: frozenset[str] = frozenset()
    #: The slider that runs through time, if any. It gets play and pause buttons.
    timeline: str | None = None

    def __init__(self, **controls: w.ValueWidget) -> None:
        self.controls = controls
        self.picture = w.Image(layout={"width": f"{100 * self.size[0]:.0f}px", "max_width": "100%"})
        self.readout = w.HTML(layout={"min_height": "28px"})
        self._changed, self._holding = set(controls), False
        with plots.style():
            self.figure = Figure(figsize=self.size, dpi=100)
            self._canvas = FigureCanvasAgg(self.figure)
            self.build()
        self.refresh()
        self.figure.set_layout_engine("none")  # axes that never move are faster, and do not jitter
        for name, control in controls.items():
            control.observe(lambda _, name=name: self.refresh(name), "value")
        row = w.Box(self._toolbar(), layout={"flex_flow": "row wrap", "overflow": "hidden"})
        alt = w.HTML(html.escape(self.alt), layout={"height": "1px", "overflow": "hidden"})
        self.view = w.VBox([row, self.picture, alt, self.readout], layout={"max_width": "900px"})

    def build(self) -> None:
        """Add axes and artists to ``self.figure``."""
        raise NotImplementedError

    def update(self, changed: set[str]) -> str:
        """Bring the artists in line with the controls, and return the line of text.

        ``changed`` names the controls that moved; the first call names them all.
        """
        raise NotImplementedError

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def set(self, **values: Any) -> None:
        """Move several controls, and redraw once."""
        with self._hold():
            for name, value in values.items():
                self.controls[name].value = value
        self.refresh()

    def refresh(self, *names: str) -> None:
        """Redraw after the named controls have moved."""
        self._changed.update(names)
        if self._holding or not self._changed:
            return
        if self._changed & self.slow:
            self.readout.value = "<i>Working…</i>"
        try:
            with self._hold(), plots.style():  # update may itself move controls
                text = self.update(set(self._changed))
                self._paint()
        except Exception as error:  # JupyterLab would show it only in its log console
            self.readout.value = f"<b>Cannot draw this:</b> {html.escape(str(error))}"
            raise
        self._changed.clear()
        self.readout.value = f'<div style="line-height:1.5">{html.escape(text)}</div>'

    @contextmanager
    def _hold(self) -> Iterator[None]:
        before, self._holding = self._holding, True
        try:
            yield
        finally:
            self._holding = before

    def _paint(self) -> None:
        if self.figure.stale:
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        else:
            self._canvas.restore_region(self._background)
        for ax in self.figure.axes:
            movers = [a for a in ax.get_children() if a.get_animated() and ax.get_visible()]
            for artist in sorted(movers, key=lambda artist: artist.get_zorder()):
                ax.draw_artist(artist)
        self.figure.stale = False
        self.picture.value = fast_png(np.asarray(self._canvas.buffer_rgba()))

    def _toolbar(self) -> list[w.Widget]:
        """The controls in order, with the timeline last, behind its play button."""
        items = [control for name, control in self.controls.items() if name != self.timeline]
        if self.timeline is None:
            return items
        time = self.controls[self.timeline]
        self.player = w.Play(time.value, min=time.min, max=time.max, interval=150)
        w.dlink((time, "max"), (self.player, "max"))
        w.jslink((time, "value"), (self.player, "value"))
        return [*items, w.HBox([self.player, time], layout={"max_width": "100%"})]

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        """The live widget, and beside it a still picture for a reader who has no kernel."""
        still = {"image/png": base64.b64encode(self.picture.value).decode(), "text/plain": self.alt}
        metadata = {"image/png": {"alt": self.alt}, "sensorlab": {"moves": bool(self.timeline)}}
        return self.view._repr_mimebundle_(**options) | still, metadata


def moving(ax: Axes, style: str = "", colour: Any = None, **look: Any) -> Line2D:
    """An empty line for ``update`` to move, with a style such as "o-"."""
    data: tuple = ([], [], style) if style else ([], [])
    return ax.plot(*data, animated=True, **{"color": colour} | look)[0]


def fast_png(rgba: np.ndarray) -> bytes:
    """Pixels as a PNG with no row filters. Pillow's search for filters would double a frame."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, _ = rgba.shape
    rows = np.pad(rgba.reshape(height, -1), [(0, 0), (1, 0)])  # each starts with filter type 0
    header = struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0)  # 8 bits a channel, RGBA
    parts = [b"IHDR" + header, b"IDAT" + zlib.compress(rows.data, 1), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))
