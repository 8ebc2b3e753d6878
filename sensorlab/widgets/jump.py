"""Lesson 09: one jump, taken or refused by Metropolis's rule."""

from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sensorlab import plots
from sensorlab.datasets.table1 import load_calibration
from sensorlab.optimize.landscapes import lssvm_landscape
from sensorlab.optimize.napso import NAPSO, acceptance
from sensorlab.widgets.controls import log_slider, slider
from sensorlab.widgets.panel import moving
from sensorlab.widgets.walkthrough import Stage, Walkthrough

LOG_WIDTHS = np.linspace(0.2, 1.2, 101)
#: The changes of J, in Pa, that the chart of probabilities spans.
CHANGES = np.linspace(-30, 90, 241)


@cache
def _profile() -> np.ndarray:
    train, _ = load_calibration().random_third(seed=0)
    return lssvm_landscape(train.X, train.y)([(5, z) for z in LOG_WIDTHS])


def error(z: ArrayLike) -> np.ndarray:
    """The sensor's leave-one-out RMS error in Pa, at C = 1e5 and σ = 10**z."""
    return np.interp(np.asarray(z), LOG_WIDTHS, _profile())


class JumpStep(Walkthrough):
    alt = (
        "A jump up the side of a shallow valley. Beside it, the probability of taking a jump "
        "falls with the loss, and a random number is compared with that probability."
    )
    stages = (
        Stage("Try a jump", r"$z \rightarrow z_\mathrm{trial}$", plots.COLOURS[7]),
        Stage("Find the change", r"$\Delta J = J(z_\mathrm{trial}) - J(z)$", plots.TEST),
        Stage("Turn it into a probability", r"$P = \min(1,\ e^{-\Delta J / \Theta})$", plots.MODEL),
        Stage("Draw a number", r"$r$, from 0 to 1", plots.MARK),
        Stage("Take it, or go back", r"$z \leftarrow z_\mathrm{trial}$ if $r < P$", plots.TRAIN),
    )
    start = ((1.06, 0), (0.88, 0))  # z and the trial; their heights come from the curve
    invitation = "Drag either end of the jump"

    def draw(self) -> None:
        self.map.set_position((0.075, 0.14, 0.335, 0.84))
        self.map.plot(LOG_WIDTHS, _profile(), color=plots.GREY)
        self.map.set(xlim=LOG_WIDTHS[[0, -1]], ylim=(15, 135))
        self.map.set(xlabel="z = log₁₀ σ", ylabel="Leave-one-out RMS error J (Pa)")
        self.across, self.up = self.arrow(1), self.arrow(2)
        self.ends = self.line(1, "o", color=plots.INK, ms=5, zorder=5)
        self.stand = self.line(5, "o", ms=20, mfc="none", mew=2.5)
        self.names = [self.label(1, "z", (0, -17)), self.label(1, "trial", (0, 17))]

        ax = self.figure.add_axes((0.475, 0.14, 0.195, 0.84))
        ax.set(xlim=CHANGES[[0, -1]], ylim=(-0.03, 1.12), xlabel="ΔJ (Pa)", ylabel="Probability P")
        self.change = self.cue(moving(ax, "-", plots.TEST, lw=1.2), 2)
        self.curve = self.cue(moving(ax, "-", plots.MODEL, lw=2.5), 3)
        self.chance_dot = self.cue(moving(ax, "o", plots.MODEL, ms=9, clip_on=False), 3)
        self.drawn = self.cue(moving(ax, "--", plots.MARK), 4)
        self.drawn_name = self.cue(ax.text(CHANGES[-1], 0, "r", ha="right", va="bottom"), 4)
        self.heat = self.cue(ax.text(CHANGES[-1], 1.07, "", ha="right", va="center"), 3)
        self.verdict = self.cue(self.map.text(0.3, 127, "", color=plots.TRAIN, weight="bold"), 5)

    def narrate(self) -> list[str]:
        self.points[:, 1] = error(self.points[:, 0])
        (z, before), (trial, after) = self.points
        heat = {"temperature": self["temperature"], "min_temperature": self["temperature"]}
        swarm = NAPSO([(0, 2)], 2, self["seed"], start=[[z]] * 2, selection=False, **heat)
        swarm.learn(np.full(2, before))
        swarm.positions, swarm.jumping = np.full((2, 1), trial), True
        self.r = r = deepcopy(swarm.rng).random()  # the number that the swarm is about to draw
        swarm.learn(np.full(2, after))
        self.taken = taken = bool(swarm.details["accepted"][0])
        change, theta = after - before, swarm.temperature
        self.chance = chance = float(acceptance(change, theta))
        shown = float(f"{theta:.2g}")

        self.across.set_positions((z, before), (trial, before))
        self.up.set_positions((trial, before), (trial, after))
        self.ends.set_data(self.points.T)
        self.stand.set_data(swarm.positions[0], error(swarm.positions[0]))
        self.names[0].xy, self.names[1].xy = self.points
        self.verdict.set_text("Taken" if taken else "Refused")
        on_chart = np.clip(change, *CHANGES[[0, -1]])
        self.change.set_data([change, change], [-1, 1])
        self.curve.set_data(CHANGES, acceptance(CHANGES, theta))
        self.chance_dot.set_data([on_chart], [chance])
        self.chance_dot.set_marker("o" if on_chart == change else "<" if change < 0 else ">")
        self.heat.set_text(f"Θ = {shown:g} Pa")
        self.drawn.set_data(CHANGES[[0, -1]], [r, r])
        self.drawn_name.set_y(r + 0.01)

        odds = f"At Θ = {shown:g} Pa, that loss is accepted with probability P = {chance:.2g}."
        outcome = (
            "below P = {:.2g}, so the jump is taken"
            if taken
            else "not below P = {:.2g}, so the jump is refused"
        )
        return [
            f"The search stands at z = {z:.2f}, where J = {before:.0f} Pa, and tries a jump to "
            f"{trial:.2f}.",
            f"There J = {after:.0f} Pa, so ΔJ = {plots.signed(change, 'z.1f')} Pa.",
            odds if change > 0 else "Nothing is lost, so P = 1 at any temperature.",
            f"It draws a uniform random number, r = {r:.2f}.",
            f"ΔJ = {plots.signed(change, 'z.1f')} Pa at Θ = {shown:g} Pa. The number r = {r:.2f} "
            f"is {outcome.format(chance)}, and J is {after if taken else before:.0f} Pa.",
        ]


def jump_step(**settings: Any) -> JumpStep:
    """Take one annealing jump apart. Keywords give the controls their first values.

    Examples
    --------
    >>> jump_step(temperature=1).taken, jump_step(temperature=1000).taken
    (False, True)
    """
    return JumpStep(
        settings, temperature=log_slider("Θ (Pa)", 10, 1, 1000), seed=slider("Seed", 6, 0, 30)
    )
