"""What the step-by-step widgets share: a map with points to drag, beside an update's equations."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import ipywidgets as w
import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.text import Annotation
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.widgets.controls import preselect, slider
from sensorlab.widgets.grips import Grip
from sensorlab.widgets.panel import Panel, moving

Mark = TypeVar("Mark", bound=Artist)


class Stage(NamedTuple):
    """One part of an update: its name, its term of the equation, and the colour of its marks."""

    name: str
    term: str
    colour: str


class Walkthrough(Panel):
    """One update of an optimizer, with its stages for a timeline. It opens on the last.

    A subclass makes its marks in ``draw``, each with the stage at which it appears, and places
    them all in ``narrate``. Stages are numbered from 1.

    Attributes
    ----------
    points : ndarray of shape (n, 2)
        Where the points to drag are. ``touch("points", index, x, y)`` moves one.
    """

    size = (8.8, 3.3)
    timeline = "stage"
    rate = 0.25  # time to read the line of text
    stages: Sequence[Stage]
    #: Where the points begin, and the words that invite a drag.
    start: ArrayLike
    invitation: str

    def __init__(self, settings: dict[str, Any], **controls: w.ValueWidget) -> None:
        controls["stage"] = slider("Stage", len(self.stages), 1, len(self.stages))
        preselect(controls, settings)
        super().__init__(**controls)

    def draw(self) -> None:
        """Set up the axes ``self.map``, and make the marks."""
        raise NotImplementedError

    def narrate(self) -> list[str]:
        """Run the update from ``self.points``, place the marks, and say what each stage does."""
        raise NotImplementedError

    def build(self) -> None:
        self.figure.set_layout_engine("none")
        self.map = self.figure.add_axes((0.075, 0.14, 0.585, 0.84))
        self._cues: list[tuple[Artist, int, int]] = []
        self._write_equations()
        self.let_go()
        self.draw()
        self._handles = moving(self.map, linestyle="none")
        self.grips["points"] = Grip("drag", self._handles, self.invitation, self._drag)

    def update(self, changed: set[str]) -> str:
        now, lines = self["stage"], self.narrate()
        self._handles.set_data(*self.points.T)
        for mark, first, last in self._cues:
            mark.set_visible(first <= now <= last)
        self.highlight.set(y=now - 0.5, color=self.stages[now - 1].colour)
        self._veil.set_y(now + 0.5)
        return lines[now - 1]

    def let_go(self) -> None:
        self.points = np.array(self.start, dtype=float)

    def cue(self, mark: Mark, first: int, last: int | None = None) -> Mark:
        """Show a mark from its first stage to its last, or to the end."""
        mark.set_animated(True)
        self._cues.append((mark, first, last or len(self.stages)))
        return mark

    def line(self, first: int, style: str, last: int | None = None, **look: Any) -> Line2D:
        """A line or some markers on the map, in their stage's colour unless ``look`` gives one."""
        return self.cue(moving(self.map, style, self.stages[first - 1].colour, **look), first, last)

    def arrow(self, first: int) -> FancyArrowPatch:
        """A large arrow on the map, in its stage's colour."""
        arrow = FancyArrowPatch((0, 0), (0, 0), arrowstyle="-|>", shrinkA=0, shrinkB=0)
        arrow.set(color=self.stages[first - 1].colour, linewidth=3, mutation_scale=20, zorder=4)
        self.map.add_artist(arrow)
        return self.cue(arrow, first)

    def label(self, first: int, words: str = "", shift: tuple = (0, 12), **look: Any) -> Annotation:
        """Words that stand ``shift`` typographic points from the place in their ``xy``."""
        note = self.map.annotate(words, (0, 0), shift, textcoords="offset points", zorder=6)
        backing = {"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.5}
        note.set(ha="center", va="center", color=plots.INK, bbox=backing)
        note.set(**look)
        return self.cue(note, first)

    def _drag(self, index: int, x: float, y: float) -> None:
        self.points[index] = x, y

    def _write_equations(self) -> None:
        ax, count = self.figure.add_axes((0.685, 0.02, 0.31, 0.96)), len(self.stages)
        ax.set(xlim=(0, 1), ylim=(count + 0.5, 0.5))
        ax.set_axis_off()
        for row, (name, term, colour) in enumerate(self.stages, 1):
            ax.add_artist(Rectangle((0, row - 0.44), 0.02, 0.88, color=colour, lw=0))
            ax.text(0.06, row - 0.26, f"{row}. {name}", size=9, va="center", color="#444444")
            ax.text(0.06, row + 0.16, term, size=12, va="center", color=plots.INK)
        self.highlight = Rectangle((0, 0), 1, 1, alpha=0.2, lw=0, animated=True)
        self._veil = Rectangle((0, 0), 1, count, color="white", alpha=0.7, animated=True, zorder=5)
        ax.add_artist(self.highlight)
        ax.add_artist(self._veil)


def pair(vector: np.ndarray, spec: str = ".1f") -> str:
    """Two numbers for the line of text.

    >>> pair(np.array([1.24, -3.0]))
    '(1.2, −3.0)'
    """
    return "({}, {})".format(*(plots.signed(entry, "z" + spec) for entry in vector))


def strokes(starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """The x and y of one line that joins each start to its end, and lifts the pen between them."""
    starts, ends = np.broadcast_arrays(starts, ends)
    return np.stack([starts, ends, np.full(ends.shape, np.nan)], axis=1).reshape(-1, 2).T
