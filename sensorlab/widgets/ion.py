"""Lesson 08: one ion's liquid move, an axis at a time."""

from typing import Any

import numpy as np

from sensorlab import plots
from sensorlab.live.marks import OPTIMUM
from sensorlab.optimize.ima import IMA, liquid
from sensorlab.widgets.controls import log_slider
from sensorlab.widgets.walkthrough import Stage, Walkthrough, pair, strokes

BOX = np.array([(-0.15, 0.6), (-0.15, 0.255)])
LOWEST = np.array([-0.08, 0.06])
#: The first ion is the one that the stages follow.
ANION = np.array([True, True, True, False, False, False])


class IonStep(Walkthrough):
    alt = (
        "An anion moves towards the best cation. One arrow covers just over half of the wide gap "
        "along z₁, and another covers most of the narrow gap along z₂."
    )
    stages = (
        Stage("Score every ion", r"$J(\mathbf{z})$", plots.INK),
        Stage("Find the attractor", r"$\mathbf{a}$ = the best cation", plots.TEST),
        Stage("The force along z₁", r"$F_1 = 1\,/\,(1 + e^{-0.1/|a_1 - z_1|})$", plots.MODEL),
        Stage("The force along z₂", r"$F_2 = 1\,/\,(1 + e^{-0.1/|a_2 - z_2|})$", plots.MARK),
        Stage("Move", r"$z_j \leftarrow z_j + F_j\,(a_j - z_j)$", plots.TRAIN),
    )
    start = ((0.5, 0.1), (0.1, 0.2), (0.4, -0.11), (0, 0), (0.36, 0.22), (0.13, -0.11))
    invitation = "Drag any ion"

    def draw(self) -> None:
        ax = self.map
        z1, z2 = np.meshgrid(*(np.linspace(low, high, 80) for low, high in BOX))
        ax.contour(z1, z2, np.hypot(z1 - LOWEST[0], z2 - LOWEST[1]), 8, colors="#e4e4e4")
        ax.plot(*LOWEST, **OPTIMUM)
        ax.set(xlim=BOX[0], ylim=BOX[1], xlabel="z₁", ylabel="z₂", yticks=[-0.1, 0, 0.1, 0.2])
        self.rings = self.line(1, "o", ms=22, mfc="none", mew=1.3)
        self.sight = self.line(2, ":", lw=1.2)
        self.arrows = [self.arrow(3), self.arrow(4)]
        self.forces = [self.label(3), self.label(4, shift=(-8, 0), ha="right")]
        self.others = self.line(5, "-", color=plots.GREY, lw=0.8)
        self.ends = self.line(5, "o", color=plots.GREY, mfc="white", ms=5)
        self.step = self.line(5, "--o", markevery=[1], ms=10, mfc="white", mew=2)
        self.anions = self.line(1, "o", color=plots.TRAIN, ms=9, zorder=5, label="anion")
        self.cations = self.line(1, "P", color=plots.TEST, ms=10, zorder=5, label="cation")
        self.names = [self.label(n, name, (0, 19), weight="bold") for n, name in enumerate("za", 1)]
        ax.legend(loc="upper right", handletextpad=0.2, markerscale=0.8)

    def update(self, changed: set[str]) -> str:
        if "scale" in changed:  # the picture stays, and the numbers on its axes change
            for axis in (self.map.xaxis, self.map.yaxis):
                axis.set_major_formatter(
                    lambda z, _: plots.signed(round(z, 6) * self["scale"], "z.2g")
                )
            self.figure.stale = True
        return super().update(changed)

    def narrate(self) -> list[str]:
        scale, z = self["scale"], self.points[0]
        ions = IMA(scale * BOX, len(ANION), start=scale * self.points.clip(*BOX.T))
        ions.anion = ANION
        ions.tell(((self.points - LOWEST) ** 2).sum(axis=1))
        ions.frozen = False  # show the liquid phase, even if the scores are alike
        self.landings = landings = ions.ask() / scale
        a, landing = ions.best_cation / scale, landings[0]
        gaps = np.maximum(scale * abs(a - z), 1e-12)
        self.F = F = liquid(np.zeros(2), gaps) / gaps

        self.anions.set_data(self.points[ANION].T)
        self.cations.set_data(self.points[~ANION].T)
        self.rings.set_data(np.transpose([ions.best_anion / scale, a]))
        self.sight.set_data(strokes(z, [a]))
        corners = np.array([z, (landing[0], z[1]), landing])
        for j, (arrow, force) in enumerate(zip(self.arrows, self.forces, strict=True)):
            arrow.set_positions(*corners[j : j + 2])
            force.set_text(f"F{'₁₂'[j]} = {F[j]:.2f}")
            force.xy = corners[j : j + 2].mean(axis=0)
        self.others.set_data(strokes(self.points[1:], landings[1:]))
        self.ends.set_data(landings[1:].T)
        self.step.set_data(np.transpose([z, landing]))
        self.names[0].xy, self.names[1].xy = z, a

        here, there, end = (pair((scale * point).round(9), ".3g") for point in (z, a, landing))
        return [
            "On this bowl, the nearer an ion is to the star, the better it scores. "
            "The best anion and the best cation have large rings.",
            f"Our ion, at z = {here}, is an anion. So its attractor is the best cation, "
            f"at a = {there}.",
            *(
                f"Along z{j} the gap is {round(gap, 9):.3g}, so F{j} = {force:.3f}: "
                f"the ion covers {100 * force:.0f} % of that gap."
                for j, gap, force in zip("₁₂", gaps, F, strict=True)
            ),
            f"The ion lands at {end}, and has not passed its attractor. The thin lines are the "
            "other ions' moves, each towards the best of the opposite charge.",
        ]


def ion_step(**settings: Any) -> IonStep:
    """Take one liquid move of an ion apart. Keywords give the controls their first values.

    Examples
    --------
    >>> ion_step().F.round(2), ion_step(scale=100).F.round(2)
    (array([0.55, 0.73]), array([0.5, 0.5]))
    """
    return IonStep(settings, scale=log_slider("All lengths ×", 1, 0.1, 100))
