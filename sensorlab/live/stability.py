"""Where in the plane of w and c₁ + c₂ a free particle settles."""

import numpy as np

from sensorlab.optimize.pso import stability_limit

LIMITS = (0, 1.25), (0, 8.4)
#: What settles in each region, and a place for those words.
WORDS = [
    ((0.04, 0.6), "the mean square settles"),
    ((0.3, 4.6), "the mean settles"),
    ((0.04, 7.7), "nothing settles"),
]


def regions(c1: float = 1, c2: float = 1) -> list[tuple[np.ndarray, str]]:
    """The outline and colour of where the mean settles, and then the mean square, for c₁ : c₂."""
    w = np.linspace(0, 1, 60)
    borders = [(4 * (1 + w), "#f6e8c8"), (stability_limit(w, c1, c2), "#bfe3d3")]
    return [(np.vstack([[0, 0], np.column_stack([w, c]), [1, 0]]), shade) for c, shade in borders]


def verdict(w: float, c1: float, c2: float) -> str:
    """What becomes of a particle with no clamp and no walls."""
    if c1 + c2 == 0:
        return "nothing pulls it"
    if w >= 1 or c1 + c2 >= 4 * (1 + w):
        return "not even the mean settles"
    if c1 + c2 < stability_limit(w, c1, c2):
        return "the mean square settles"
    return "the mean settles, but not the mean square"
