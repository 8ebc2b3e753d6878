"""The step-by-step widgets show what the optimizers do, wherever their points are dragged."""

import numpy as np
import pytest
from matplotlib.colors import same_color
from matplotlib.patches import FancyArrowPatch

from sensorlab import widgets
from sensorlab.optimize import GSO, IMA, NAPSO, PSO
from sensorlab.widgets import glowworm, ion, jump, particle

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["particle_step", "ion_step", "jump_step", "glowworm_step"]


def scattered(panel, times=12):
    """Drag every point somewhere else, again and again."""
    rng = np.random.default_rng(0)
    low, high = np.transpose([panel.map.get_xlim(), panel.map.get_ylim()])
    for turn in range(times):
        for index in range(len(panel.points)):
            panel.touch("points", index, *rng.uniform(low, high))
        yield turn


def ends(arrow):
    return np.array(arrow._posA_posB)


def test_the_three_arrows_lead_to_where_pso_moves_the_particle():
    panel, walls = widgets.particle_step(w=0.6, c1=1.1, c2=2.0), 0
    for _ in scattered(panel):
        z, p, g, last = panel.points
        swarm = PSO(particle.BOX, 2, start=[z, z], w=0.6, c1=1.1, c2=2.0, max_speed=None)
        swarm.v[:], swarm.p[:], swarm.g = z - last, p, g
        swarm.uniform = iter([panel.r1, panel.r2]).__next__
        moved = swarm.move()[0]
        tails, heads = np.stack([ends(arrow) for arrow in panel.arrows], axis=1)
        terms = [0.6 * (z - last), 1.1 * panel.r1 * (p - z), 2.0 * panel.r2 * (g - z)]
        assert np.allclose(heads - tails, terms) and np.allclose(tails, [z, *heads[:2]])
        assert np.allclose(panel.step.get_xydata(), [z, moved])
        stopped = not np.allclose(heads[-1], moved)
        assert ("wall" in panel.readout.value) == stopped
        walls += stopped
    assert 0 < walls < 12


@pytest.mark.parametrize("scale", [0.1, 1, 100])
def test_the_two_forces_lead_to_where_ima_moves_the_ion(scale):
    panel = widgets.ion_step(scale=scale)
    for _ in scattered(panel, 6):
        z = scale * panel.points
        values = np.linalg.norm(panel.points - ion.LOWEST, axis=1) - 9  # negative: never frozen
        ions = IMA(scale * ion.BOX, 6, start=z)
        ions.anion = ion.ANION
        ions.tell(values)
        moved, a = ions.ask() / scale, z[3 + values[3:].argmin()]
        assert np.allclose(ends(panel.arrows[1])[1], moved[0])
        assert np.allclose(panel.ends.get_xydata(), moved[1:])
        assert np.allclose(panel.F, 1 / (1 + np.exp(-0.1 / abs(a - z[0]))))


def test_a_jump_is_taken_when_napso_takes_it():
    panel, outcomes = widgets.jump_step(temperature=20), set()
    for seed in scattered(panel, 20):
        panel.set(seed=seed)
        z, trial = panel.points[:, 0]
        change = jump.error(trial) - jump.error(z)
        swarm = NAPSO([(0, 2)], 2, seed, start=[[z], [z]], temperature=20)
        swarm.tell(jump.error([z, z]))
        taken = swarm.taken(jump.error([trial, trial]))[0]
        assert taken == (panel.drawn.get_ydata()[0] < panel.chance_dot.get_ydata()[0])
        assert np.isclose(panel.chance, min(1, np.exp(-change / 20)))
        assert panel.stand.get_xdata()[0] == (trial if taken else z)
        assert ("is taken" if taken else "is refused") in panel.readout.value
        outcomes.add((change > 0, taken))
    assert outcomes == {(False, True), (True, True), (True, False)}


def test_the_glowworm_steps_where_gso_moves_it():
    panel, stays = widgets.glowworm_step(reach=0.8, step=0.2), 0
    for seed in scattered(panel):
        panel.set(seed=seed)
        z, values = panel.points, glowworm.two_valleys(panel.points)
        worms = GSO(glowworm.BOX, 6, seed, start=z, step=0.2, reach=0.8)
        worms.tell(values)
        assert np.allclose(ends(panel.step), [z[0], worms.ask()[0]])
        lead = (values[0] - values).clip(0) * (np.linalg.norm(z - z[0], axis=1) < 0.8)
        shown = [float(odds.get_text().rstrip(" %") or 0) for odds in panel.odds]
        assert np.allclose(shown, 100 * lead / (lead.sum() or 1), atol=0.5)
        assert ("stays" in panel.readout.value) == (not lead.any())
        left, right = panel.winner.get_xdata()
        assert left <= panel.pointer.get_xdata()[0] <= right or not lead.any()
        stays += not lead.any()
    assert 0 < stays < 12


@pytest.mark.parametrize("name", NAMES)
def test_each_stage_has_its_own_words_and_lights_its_term_in_its_arrows_colour(name):
    panel = getattr(widgets, name)()
    assert panel["stage"] == len(panel.stages)  # so the still picture is complete
    assert len({frame["text"] for frame in panel.frames()}) == len(panel.stages)
    arrows, seen = [a for a in panel.map.patches if isinstance(a, FancyArrowPatch)], set()
    for stage in range(1, len(panel.stages) + 1):
        panel.set(stage=stage)
        assert panel.highlight.get_center()[1] == stage
        new = {a for a in arrows if a.get_visible() and a.get_linewidth() > 2} - seen
        lit = panel.highlight.get_facecolor()[:3]
        assert len(new) <= 1 and all(same_color(a.get_facecolor(), lit) for a in new)
        seen |= new
    assert seen


@pytest.mark.parametrize("name", NAMES)
def test_points_may_meet_in_a_corner_and_start_over_parts_them(name):
    panel = getattr(widgets, name)()
    opening, background = panel.canvas.scene, panel.canvas.background
    for index in range(len(panel.points)):
        panel.touch("points", index, *panel.grips["points"].place(1e4, 1e4))
    assert panel.canvas.scene != opening and panel.canvas.background is background
    assert not any("nan" in frame["text"] for frame in panel.frames())
    panel.start_over()
    assert panel.canvas.scene == opening
