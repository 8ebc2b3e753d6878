"""The course's colours, for ``plots`` and the live widgets alike."""

import numpy as np

INK = "#222222"  # measured values
GREY = "#8a8a8a"  # references, ideals and context
TRAIN = "#0072b2"  # training points and training error
TEST = "#d55e00"  # held-out points and their error
MODEL = "#009e73"  # what a model predicts
MARK = "#cc2f8a"  # the one thing to look at: an optimum, a suspect point
AXIS = "#555555"

#: For any set of methods: the i-th has the i-th colour and marker.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#7b4fb3"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
#: An objective to minimise, from low to high. Markers stay visible on all of it.
LOW_TO_HIGH = ["#fffdf0", "#c9e3d5", "#6f97b8"]


def method_look(i: int) -> tuple[str, str]:
    """The colour and marker of the i-th method. Past the eighth they are paired anew."""
    return COLOURS[i % 8], MARKERS[(i + i // 8) % 8]


def shades(values: np.ndarray) -> np.ndarray:
    """A grid of values as RGBA pixels. The bands follow rank, so they suit any objective."""
    finite = np.isfinite(values)
    ranked = np.sort(values[finite]) if finite.any() else np.zeros(1)
    levels = ranked[(np.linspace(0, 1, 12)[1:-1] ** 1.8 * len(ranked)).astype(int)]
    stops = np.array([[*bytes.fromhex(colour[1:]), 255] for colour in LOW_TO_HIGH])
    bands = [np.interp(np.linspace(0, 2, 11), [0, 1, 2], channel) for channel in stops.T]
    pixels = np.transpose(bands).astype(np.uint8).take(np.searchsorted(levels, values), axis=0)
    pixels[~finite] = [190, 190, 190, 255]
    return pixels
