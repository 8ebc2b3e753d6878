"""Lesson 09: how one glowworm chooses whom to follow."""

from copy import deepcopy
from typing import Any

import numpy as np
from matplotlib.patches import Circle

from sensorlab import plots
from sensorlab.optimize.gso import GSO, attraction
from sensorlab.widgets.controls import slider
from sensorlab.widgets.walkthrough import Stage, Walkthrough, strokes

#: In this box GSO's lengths are the map's own. The map shows a strip of it.
BOX = np.array([(-1.0, 1.0), (-1.0, 1.0)])
STRIP = 0.54
#: The ends of the bar that the neighbours share out, and its height on the map.
BAR, BAR_HEIGHT = (0.35, 0.95), -0.48


def two_valleys(z: np.ndarray) -> np.ndarray:
    """A shallow valley on the left, and a deep one on the right."""
    left, right = (((z - centre) ** 2).sum(axis=-1) for centre in [(-0.65, 0.1), (0.7, -0.1)])
    return 5 - 3 * np.exp(-left / 0.25) - 5 * np.exp(-right / 0.15)


class GlowwormStep(Walkthrough):
    alt = (
        "A glowworm steps towards one of the brighter glowworms inside a circle around it. "
        "The brightest of all lies outside the circle, and has no say."
    )
    stages = (
        Stage("Everyone glows", r"$B \leftarrow 0.6\,B - 0.6\,J(\mathbf{z})$", plots.COLOURS[4]),
        Stage("Look around", r"$|\mathbf{z}_j - \mathbf{z}| <$ range", plots.COLOURS[7]),
        Stage("Weigh the brighter ones", r"$P_j \propto B_j - B$", plots.MODEL),
        Stage("Choose one", r"$j$, with probability $P_j$", plots.MARK),
        Stage(
            "Step towards it",
            r"$\mathbf{z} \leftarrow \mathbf{z} + s\,(\mathbf{z}_j - \mathbf{z})"
            r"\,/\,|\mathbf{z}_j - \mathbf{z}|$",
            plots.TRAIN,
        ),
    )
    start = ((-0.2, 0), (-0.6, 0.17), (-0.5, -0.27), (0.08, 0.3), (0.7, -0.1), (0.62, 0.3))
    invitation = "Drag any glowworm"

    def draw(self) -> None:
        ax = self.map
        grid = np.stack(np.meshgrid(np.linspace(-1, 1, 80), np.linspace(-STRIP, STRIP, 50)), -1)
        ax.contour(*grid.T, two_valleys(grid).T, 8, colors="#dddddd", linewidths=1)
        ax.set(xlim=(-1, 1), ylim=(-STRIP, STRIP), xlabel="z₁", ylabel="z₂")
        ax.set(xticks=np.linspace(-1, 1, 5), yticks=[-0.5, 0, 0.5])
        self.circle = Circle((0, 0), fill=False, ls="--", lw=1.5, color=self.stages[1].colour)
        ax.add_artist(self.cue(self.circle, 2))
        self.links = self.line(3, "-", lw=1.5)
        self.chosen = self.line(4, "o", ms=27, mfc="none", mew=2.5)
        self.shares = self.line(3, "|-", lw=4, ms=13, mew=1.5, solid_capstyle="butt")
        self.winner = self.line(4, "-", lw=4, solid_capstyle="butt")
        self.pointer = self.line(4, "v", ms=9)
        self.step = self.arrow(5)
        self.worms = [self.line(1, "o", mec=plots.INK, zorder=5) for _ in self.points]
        self.worms[0].set_markeredgewidth(2.5)
        self.glows = [self.label(1, shift=(0, -21), size=9) for _ in self.points]
        self.odds = [
            self.label(3, shift=(0, 22), color="#00694c", weight="bold") for _ in self.points
        ]

    def narrate(self) -> list[str]:
        z, reach = self.points[0], self["reach"]
        start = self.points.clip(*BOX.T)
        worms = GSO(BOX, len(start), self["seed"], start=start, step=self["step"], reach=reach)
        r = deepcopy(worms.rng).random()  # the number that ours is about to draw
        worms.tell(two_valleys(start))
        B, self.leader = worms.B, worms.leaders[0]
        self.chances = chances = attraction(start, B, worms.details["radii"])[0]
        self.landing = worms.ask()[0]

        for j, point in enumerate(self.points):
            self.worms[j].set_data(point[:, None])
            self.worms[j].set_markersize(7 + 4.5 * max(B[j], 0))
            self.glows[j].set_text(f"B = {plots.signed(B[j], 'z.1f')}")
            self.odds[j].set_text(f"{100 * chances[j]:.0f} %" if chances[j] else "")
            self.glows[j].xy = self.odds[j].xy = point
        self.circle.set(center=z, radius=reach)
        self.links.set_data(strokes(z, self.points[chances > 0]))
        self.chosen.set_data(self.points[[self.leader] if self.leader else []].T)
        self.step.set_positions(z, self.landing)
        self._share_out(chances, r)

        seen = np.count_nonzero(np.linalg.norm(start[1:] - z, axis=1) < reach)
        lines = [
            "Each glowworm began with B = 5. The lower its J, the more of that it keeps, and the "
            f"larger it is drawn. Ours, with the heavy outline, has B = {B[0]:.1f}.",
            f"Its range is {reach:g}, so it sees {seen} of the other {len(start) - 1}.",
        ]
        if not self.leader:
            return [
                *lines,
                "Nobody that it sees is brighter, so it has no neighbour.",
                "There is nobody to choose.",
                "With no brighter glowworm in range, it stays where it is.",
            ]
        leads = ", ".join(f"{lead:.2f}" for lead in B[chances > 0] - B[0])
        return [
            *lines,
            f"Its neighbours are the brighter ones among them. They lead it by {leads}, and each "
            "one's probability is its share of the total. The bar is cut into those shares.",
            f"A random number, {r:.2f}, points along the bar. It picks the glowworm in the pink "
            f"ring, whose chance was {100 * chances[self.leader]:.0f} %.",
            f"It steps s = {self['step']:g} towards the chosen neighbour, however far away or "
            "bright that one is.",
        ]

    def _share_out(self, chances: np.ndarray, r: float) -> None:
        """Cut a bar into the neighbours' shares, and point at it with the random number."""
        edges = np.interp([0, *chances.cumsum()], (0, 1), BAR)
        height = BAR_HEIGHT if self.leader else np.nan
        self.shares.set_data(edges, np.full(len(edges), height))
        self.winner.set_data(edges[self.leader : self.leader + 2], [height] * 2)
        self.pointer.set_data([np.interp(r, (0, 1), BAR)], [height + 0.05])


def glowworm_step(**settings: Any) -> GlowwormStep:
    """Take one glowworm's move apart. Keywords give the controls their first values.

    Examples
    --------
    >>> glowworm_step(reach=0.2).landing
    array([-0.2,  0. ])
    """
    return GlowwormStep(
        settings,
        reach=slider("Range", 0.5, 0.1, 1.5, 0.05),
        step=slider("Step s", 0.25, 0.03, 0.4, 0.01),
        seed=slider("Seed", 0, 0, 30),
    )
