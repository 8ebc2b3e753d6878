"""Sketches of the sensor and of the rig that calibrated it. None is to scale."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, Polygon, Rectangle
from matplotlib.text import Annotation

from sensorlab import plots

Point = tuple[float, float]

_SILICON, _GLASS, _AIR = "#c3c9d2", "#d9eef7", "#fdf3df"
GROWS, SHRINKS = plots.COLOURS[7], plots.COLOURS[4]
_RIM, _TOP, _THICKNESS, _SAG = 2.6, 2.0, 0.22, 0.6  # of the diaphragm, in the units of the section


def sensor_section() -> Figure:
    """A cut through a typical piezoresistive sensor, with the higher pressure on top."""
    fig, ax = plots.figure(size=(7.6, 3.7))
    _sheet(ax, (-7.4, 7.6), (-2.7, 4.2))
    Section(ax)
    _text(ax, (0, 3.8), "Higher pressure", plots.TRAIN)
    _text(ax, (0, -2.3), "Lower pressure", plots.TRAIN)
    _arrow(ax, (0, -1.9), (0, -1.1), plots.TRAIN)
    for text, place, target in [
        ("Resistors, made\nin the surface", (-5.8, 3.3), (-2.45, _TOP)),
        ("Silicon chip", (-6.0, 1.2), (-4.2, 1.2)),
        ("Glass base", (-6.0, -0.7), (-4.2, -0.7)),
        ("Diaphragm, etched thin", (0.9, 0.55), (1.4, 1.55)),
        ("Bond between\nsilicon and glass", (6.0, 0), (4.4, 0)),
    ]:
        line = {"arrowstyle": "-", "color": plots.INK, "linewidth": 0.8, "shrinkB": 0}
        ax.annotate(text, target, place, ha="center", va="center", arrowprops=line)
    return fig


def calibration_rig() -> Figure:
    """Li's experiment as a block diagram, with the part of ``run`` that each block supplies."""
    fig, ax = plots.figure(size=(8.8, 3.9))
    _sheet(ax, (0, 17.6), (0, 7.6))
    for left, width, title in [
        (0.3, 3.8, "Pressure calibrator"),
        (5.6, 6.0, "Temperature chamber"),
        (13.5, 3.8, "A/D converter"),
    ]:
        _text(ax, (left + width / 2, 7.2), title, weight="bold")

    _box(ax, (0.3, 2.6), 3.8, 3.4, "#eeeeee")
    _box(ax, (0.8, 4.9), 2.8, 0.7, "white", "−40.000 kPa")
    steps = np.arange(18)
    ax.step(0.9 + 2.6 * steps / 17, 2.95 + 1.55 * steps / 17, color=plots.TRAIN, linewidth=1.2)
    _text(ax, (2.95, 3.0), "17 pressures", size=9)

    _box(ax, (5.6, 2.0), 6.0, 4.7, "#dddddd")
    _box(ax, (5.9, 2.3), 5.4, 3.4, _AIR)
    _box(ax, (6.9, 5.92), 3.4, 0.56, "white", "set to −20 °C")
    _box(ax, (7.0, 2.7), 3.4, 2.6, "white")
    _text(ax, (8.7, 4.95), "The sensor")
    _draw_chip(ax, centre=(8.5, 4.0), zoom=0.24)
    ax.plot([4.1, 7.0], [4.1, 4.1], color=plots.TRAIN, linewidth=5, solid_capstyle="butt")
    _text(ax, (4.85, 4.5), "tube", size=9)
    ax.add_patch(Circle((7.45, 3.1), 0.14, color=plots.MARK))
    ax.plot([7.45, 7.45], [3.1, 3.5], color=plots.MARK, linewidth=2.5)
    _text(ax, (8.85, 3.1), "thermometer", size=9)

    _box(ax, (13.5, 2.6), 3.8, 3.4, "#eeeeee")
    _text(ax, (15.4, 5.4), "volts to counts", size=9)
    for start, height, shown in [(9.6, 4.3, "$u$ = 225,163"), (10.1, 3.2, "$τ$ = 46,113")]:
        _arrow(ax, (start, height), (13.5, height))
        _box(ax, (13.9, height - 0.35), 3.0, 0.7, "white", shown)

    for x, top, name, meaning in [
        (2.2, 2.6, "run.y", "the pressure $P$"),
        (8.6, 2.0, "run.groups", "the set point $T$"),
        (15.4, 2.6, "run.X", "the readings $u$ and $τ$"),
    ]:
        _arrow(ax, (x, top - 0.1), (x, 1.2), plots.GREY)
        _text(ax, (x, 0.9), name, family="monospace", weight="bold")
        _text(ax, (x, 0.35), meaning)
    return fig


def stressed_arms() -> Figure:
    """Why pressure makes two resistors grow and two shrink: a section, and the view from above."""
    fig, (side, above) = plots.figure(1, 2, size=(8.8, 4.1), width_ratios=[1.05, 1])
    _sheet(side, (-4.8, 4.8), (-3.3, 5.9), "From the side: the rim is stretched")
    Section(side)
    _text(side, (0, 3.8), "pressure", plots.TRAIN)
    for x, name in [(-2.35, "$R_2$"), (2.35, "$R_3$")]:
        _pull(side, (x, 2.35), (0.65, 0))
        _text(side, (1.2 * x, 2.85), "stretched", plots.TEST)
        _text(side, (0.95 * x, 1.25), name)

    _draw_plan(above, "From above: along two resistors, across two")
    for x, number in [(-2.15, 2), (2.15, 3)]:
        _arm(above, (x, 0), GROWS, f"$R_{number}$ grows", (0.85 * x, -0.6))
        _pull(above, (x, 0), (1.15, 0))
    for y, number in [(2.3, 1), (-2.3, 4)]:
        _arm(above, (0, y), SHRINKS, f"$R_{number}$ shrinks", (1.3, 0.76 * y))
        _pull(above, (0, y), (0, 1.0))
    return fig


def bonded_arms() -> Figure:
    """The stress of the bond seen from above: the same along each resistor as across it."""
    fig, ax = plots.figure(size=(3.5, 3.1))
    _draw_plan(ax, "The bond pulls equally all round")
    for number, place, shift in [
        (1, (0, 2.3), (0.55, -0.55)),
        (2, (-2.15, 0), (0.55, 0.55)),
        (3, (2.15, 0), (-0.55, 0.55)),
        (4, (0, -2.3), (0.55, 0.55)),
    ]:
        _pull(ax, place, (0.95, 0))
        _pull(ax, place, (0, 0.95))
        _arm(ax, place, plots.GREY, f"$R_{number}$", (place[0] + shift[0], place[1] + shift[1]))
    _text(ax, (0, 0), "along\n= across")
    return fig


class Section:
    """The chip with its two visible resistors, and arrows for the pressure. ``bend`` moves them."""

    #: The height of the diaphragm's top when nothing presses on it.
    REST = _TOP

    def __init__(self, ax: Axes, animated: bool = False) -> None:
        self.silicon = _draw_chip(ax)
        look: dict = {"color": GROWS, "linewidth": 4.5, "solid_capstyle": "butt"}
        self.resistors = [ax.plot([], [], **look)[0] for _ in range(2)]
        self.arrows = [_arrow(ax, (0, 0), (0, 1), plots.TRAIN) for _ in range(3)]
        for artist in [self.silicon, *self.resistors, *self.arrows]:
            artist.set_animated(animated)
        self.bend(_SAG)

    def bend(self, sag: float) -> None:
        """Push the middle down by this much. The arrows grow with it, and turn if it is below 0."""
        self.silicon.set_xy(_silicon(sag))
        for resistor, x in zip(self.resistors, (-2.35, 2.35), strict=True):
            along = x + np.array([-0.3, 0.3])
            resistor.set_data(along, _surface(along, sag) - 0.04)
        for arrow, x in zip(self.arrows, (-1.2, 0, 1.2), strict=True):
            height, length = _surface(np.array(x), sag), 1.5 * abs(sag) ** 0.5
            tip = height + 0.2 if sag > 0 else height - _THICKNESS - 0.1
            arrow.xy, arrow.xyann = (x, tip), (x, tip + np.sign(sag) * length)
            arrow.set_visible(sag != 0)


def _surface(x: np.ndarray, sag: float) -> np.ndarray:
    """The height of the chip's top: a plate that is clamped at its rim, under even pressure."""
    return _TOP - sag * (1 - np.clip(x / _RIM, -1, 1) ** 2) ** 2


def _silicon(sag: float) -> np.ndarray:
    """The corners of the silicon's outline, one to a row."""
    x = np.linspace(-_RIM, _RIM, 61)
    upper = _surface(x, sag)
    xs = [-4.4, -4.4, *x, 4.4, 4.4, 3.6, *x[::-1], -3.6]
    ys = [0, _TOP, *upper, _TOP, 0, 0, *(upper - _THICKNESS), 0]
    return np.column_stack([xs, ys])


def _draw_chip(ax: Axes, centre: Point = (0, 0), zoom: float = 1) -> Polygon:
    """Draw the silicon on its glass, and return the silicon."""

    def fill(corners: np.ndarray, colour: str) -> Polygon:
        x, y = (centre + zoom * corners).T
        return ax.fill(x, y, facecolor=colour, edgecolor=plots.INK, linewidth=1)[0]

    glass = np.array([[0.5, 0], [4.4, 0], [4.4, -1.4], [0.5, -1.4]])
    for side in (-1, 1):
        fill(glass * [side, 1], _GLASS)
    return fill(_silicon(_SAG), _SILICON)


def _draw_plan(ax: Axes, title: str) -> None:
    _sheet(ax, (-4.0, 4.0), (-4.0, 4.0), title)
    ax.add_patch(Rectangle((-3.9, -3.9), 7.8, 7.8, facecolor=_SILICON, edgecolor=plots.INK))
    ax.add_patch(Rectangle((-2.8, -2.8), 5.6, 5.6, facecolor="#f1f3f6", ec=plots.GREY, ls="--"))
    _text(ax, (-3.6, 3.55), "dashed: rim of the diaphragm", size=8.5, ha="left")


def _arm(ax: Axes, place: Point, colour: str, label: str, label_place: Point) -> None:
    """A resistor from above. Its current runs from left to right."""
    corner = place[0] - 0.55, place[1] - 0.14
    ax.add_patch(Rectangle(corner, 1.1, 0.28, facecolor=colour, edgecolor=plots.INK, zorder=4))
    _text(ax, label_place, label)


def _pull(ax: Axes, centre: Point, reach: Point) -> None:
    """A double arrow for a stress that stretches."""
    (x, y), (dx, dy) = centre, reach
    _arrow(ax, (x - dx, y - dy), (x + dx, y + dy), plots.TEST, "<|-|>")


def _sheet(ax: Axes, xlim: Point, ylim: Point, title: str = "") -> None:
    ax.set(xlim=xlim, ylim=ylim, aspect="equal", title=title)
    ax.set_axis_off()


def _box(ax: Axes, corner: Point, width: float, height: float, colour: str, text: str = "") -> None:
    shape = "round,pad=0,rounding_size=0.15"
    ax.add_patch(FancyBboxPatch(corner, width, height, shape, fc=colour, ec=plots.INK, lw=1))
    _text(ax, (corner[0] + width / 2, corner[1] + height / 2), text)


def _arrow(
    ax: Axes, start: Point, end: Point, colour: str = plots.INK, heads: str = "-|>"
) -> Annotation:
    look = {"arrowstyle": heads, "color": colour, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
    return ax.annotate("", end, start, arrowprops=look)


def _text(ax: Axes, place: Point, text: str, colour: str = plots.INK, **look: object) -> None:
    ax.text(*place, text, {"color": colour, "ha": "center", "va": "center", **look})
