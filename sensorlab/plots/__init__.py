"""The look of the course's figures. The modules beside this one draw the longer ones.

A colour keeps its meaning from lesson to lesson, and is never the only cue.
"""

import html
import io
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox
from PIL import Image

from sensorlab.live import palette

INK, GREY, TRAIN, TEST = palette.INK, palette.GREY, palette.TRAIN, palette.TEST
MODEL, MARK, COLOURS, MARKERS = palette.MODEL, palette.MARK, palette.COLOURS, palette.MARKERS

#: Cold to hot.
TEMPERATURE = LinearSegmentedColormap.from_list(
    "temperature", ["#1f4fa8", "#4aa3c9", "#9a9a9a", "#e69f00", "#b2182b"]
)
#: An objective to minimise: pale is low, and markers stay visible on all of it.
LANDSCAPE = LinearSegmentedColormap.from_list("landscape", palette.LOW_TO_HIGH)
#: A signed error. Centre it on zero.
SIGNED = "RdBu_r"

_STYLE: dict[Any, Any] = {
    "figure.figsize": (7.0, 3.6),
    "figure.facecolor": "white",  # opaque, so that it reads in a dark theme too
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": palette.AXIS,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
}


def use_style() -> None:
    """Give every later figure in this session the course's look."""
    mpl.rcParams.update(_STYLE)


def style() -> AbstractContextManager:
    """The course's look, inside a ``with`` block only."""
    return mpl.rc_context(_STYLE)


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, like ``plt.subplots``, at a size that suits a notebook."""
    fig = Figure(figsize=size or (7.0 if columns == 1 else 8.8, 1.2 + 2.3 * rows))
    return fig, fig.subplots(rows, columns, **options)


def temperature_colours(low: float = -20, high: float = 70) -> ScalarMappable:
    """Colours for soaks: ``.to_rgba(27)`` gives one, and ``fig.colorbar`` takes the whole."""
    return ScalarMappable(Normalize(low, high), TEMPERATURE)


def signed(value: float, spec: str = "g") -> str:
    """A number for a label, with a true minus sign.

    >>> signed(-20.0)
    '−20'
    """
    return format(value, spec).replace("-", "−")


def png(fig: Figure, footnote: str = "") -> bytes:
    """The figure as a small PNG, with 150 pixels to the inch, and any footnote in a strip below."""
    full, small = io.BytesIO(), io.BytesIO()
    note = fig.text(0.99, -0.01, footnote, ha="right", va="top", color="#666666", size=8.5)
    box = Bbox.from_extents(0, -0.25, *fig.get_size_inches()) if footnote else None
    note.set_in_layout(False)
    fig.savefig(full, format="png", dpi=150, bbox_inches=box, pil_kwargs={"compress_level": 0})
    note.remove()
    picture = Image.open(full).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(small, "png")
    return small.getvalue()


def show(fig: Figure, alt: str) -> None:
    """Show a figure in a notebook. ``alt`` describes it to someone who cannot see it."""
    from IPython.display import display

    size = {"width": round(100 * fig.get_figwidth()), "alt": alt}
    display({"image/png": png(fig), "text/plain": alt}, metadata={"image/png": size}, raw=True)
    # JupyterLab drops an image's alt text, so screen readers get it from a hidden paragraph.
    hidden = '<p class="figure-description" style="height:1px;margin:0;overflow:hidden">{}</p>'
    display({"text/html": hidden.format(html.escape(alt))}, raw=True)
    if fig.canvas.manager:  # it came from pyplot, which would show it a second time
        import matplotlib.pyplot as plt

        plt.close(fig)
