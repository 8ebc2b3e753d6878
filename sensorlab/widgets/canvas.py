"""The widget that shows a panel's picture. ``canvas.js`` paints it and reports the pointer."""

from pathlib import Path
from typing import Any

import traitlets as t
from anywidget import AnyWidget


class Canvas(AnyWidget):
    """A background, the shapes that move over it, and a timeline's frames.

    The browser sends messages of three kinds, and no other until it has had an answer to the last.

    - ``{"want": "frames"}``
    - ``{"want": "resolution", "ratio": 2}``
    - ``{"want": "touch", "frame": 5}``, with the ``grip``, ``index``, ``x`` and ``y`` if the
      pointer has acted, in the figure's pixels.
    """

    _esm = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")

    #: The figure's width and height in its own pixels, and a description of it.
    size: Any = t.List().tag(sync=True)
    alt = t.Unicode().tag(sync=True)
    #: A PNG, with ``ratio`` of its pixels to one of the figure's. Without one it is white.
    background = t.Bytes().tag(sync=True)
    ratio = t.Float(1).tag(sync=True)
    scene: Any = t.Dict().tag(sync=True)
    #: The ``label``, ``min``, ``max``, ``value`` and ``rate`` of the timeline; empty without one.
    timeline: Any = t.Dict().tag(sync=True)
    #: A scene for each of its values, from ``scenes.pack``; empty while they are out of date.
    frames = t.Bytes().tag(sync=True)
    #: Counts the scenes, so that the browser knows when a control's change has been answered.
    revision = t.Int().tag(sync=True)
    #: The model ids of those controls.
    watched: Any = t.List().tag(sync=True)
    #: Why there is no picture for the present settings.
    problem = t.Unicode().tag(sync=True)
