"""One step of each algorithm, against numbers worked out on paper from its equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sensorlab.optimize import CIMA, GSO, IMA, NAPSO, PSO, RandomSearch, landscape, minimize
from sensorlab.optimize.cima import logistic_orbit
from sensorlab.optimize.pso import stability_limit, velocity


class Dice:
    """Stands in for a generator, and gives out the listed draws in order."""

    def __init__(self, *draws):
        self.draws = list(draws)

    def random(self, shape):
        return np.resize(np.array(self.draws.pop(0), dtype=float), shape)

    standard_normal = random


def started(kind, start, values, bounds=((-10, 10),), **options):
    optimizer = kind(bounds, len(start), start=np.reshape(start, (len(start), -1)), **options)
    optimizer.ask()
    optimizer.tell(values)
    return optimizer


def test_random_search_spreads_its_draws_over_the_box():
    search = started(RandomSearch, [0, 0], [1, 1], [(-2, 6)])
    search.rng = Dice([0.25, 0.875])
    assert_allclose(search.ask().ravel(), [0, 5])


def test_two_pso_steps():
    swarm = started(PSO, [4, 1], [16, 1], w=0.5, c1=1, c2=2, max_speed=None)
    swarm.v, swarm.rng = np.array([[2.0], [4.0]]), Dice(0.3, 0.5, 0.5, 0.25)
    # v = 0.5·2 + 0 + 2·0.5·(1 − 4) = −2, and v = 0.5·4 = 2
    assert_allclose(swarm.ask().ravel(), [2, 3])
    swarm.tell([4, 9])  # so p = (2, 1) and g = 1
    # v = −1 + 0 + 2·0.25·(1 − 2) = −1.5, and v = 1 + 0.5·(1 − 3) + 2·0.25·(1 − 3) = −1
    assert_allclose(swarm.ask().ravel(), [0.5, 2])


def test_the_clamp_is_a_fraction_of_each_side():
    box = [(0, 10), (0, 1000)]
    swarm = started(PSO, [[0, 0], [10, 1000]], [0, 1], box, w=0)
    swarm.rng = Dice(0.5, 0.5)
    assert_allclose(swarm.ask()[1], [9, 900])


@pytest.mark.parametrize("limit", [{"iterations": 7}, {"max_evaluations": 70}])
def test_lis_schedules_span_the_run(limit):
    bowl = landscape("sphere")
    moves = minimize(bowl, bowl.bounds, "pso", 10, c1=(3, 1), c2=(1, 3), **limit).history[1:]
    assert_allclose([step.details["w"] for step in moves], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
    assert_allclose([step.details["c1"] for step in moves], [3, 2.6, 2.2, 1.8, 1.4, 1])
    assert_allclose([step.details["c2"] for step in moves], [1, 1.4, 1.8, 2.2, 2.6, 3])


@pytest.mark.parametrize(("share", "grows"), [(0.8, False), (1.25, True)])
def test_the_stability_limit_against_simulated_particles(share, grows):
    rng, c = np.random.default_rng(0), share * stability_limit(0.9) / 2
    z, v = np.ones(20_000), 0
    for _ in range(100):
        v = velocity(v, z, 0, 0, 0.9, c, c, *rng.random((2, len(z))))
        z = z + v
    assert (z.var() > 1) == grows


def test_a_napso_step():
    swarm = started(NAPSO, [1, 2, 3, 4], [1, 4, 9, 16], w=1, c1=0, c2=0, temperature=10)
    swarm.v = np.array([[0.5], [1.0], [-1.0], [1.0]])
    swarm.rng = Dice(0, 0, [0.25, -0.5, 0.5, -0.25], [0.6, 0.99, 0.31, 0.99])
    moved = swarm.ask().ravel()
    assert_allclose(moved, [1.5, 3, 2, 5])
    swarm.tell(moved**2)
    trials = swarm.ask().ravel()  # v_max − v_min = 4
    assert_allclose(trials, [2.5, 1, 4, 4])
    swarm.tell(trials**2)
    # Uphill by 4 and 12: exp(−0.4) = 0.670 beats 0.6, and exp(−1.2) = 0.301 loses to 0.31.
    assert swarm.details["accepted"].tolist() == [True, True, False, True]
    assert swarm.details["uphill"].tolist() == [True, False, False, False]
    # That leaves 2.5, 1, 2 and 4. The first copies the second, and the fourth the third.
    assert_allclose(swarm.positions.ravel(), [1, 1, 2, 2])
    assert_allclose(swarm.v.ravel(), [1, 1, -1, -1])
    assert_allclose(swarm.p.ravel(), [1, 1, 2, 4])
    assert swarm.details["replaced"].tolist() == [True, False, False, True]
    assert swarm.temperature == 9


def test_napso_cools_to_its_floor_and_pays_twice():
    bowl = landscape("sphere")
    run = minimize(bowl, bowl.bounds, "napso", 10, 5, temperature=4, cooling=0.5)
    assert [step.details["temperature"] for step in run.history[1:]] == [4, 2, 1, 1]
    assert [step.nfev for step in run.history] == [10, 30, 50, 70, 90]


def test_one_sided_jumps_only_go_up():
    bowl = landscape("sphere")
    record = minimize(bowl, bowl.bounds, "napso", one_sided=True).history[3].details
    assert (record["trials"] >= record["moved"]).all()


IONS = [1.0, 2.0, 3.0, 1.1]  # anion, cation, anion, cation; the first two are the best
# 1/(1 + e^−0.1) = 0.5249792 at a distance of 1, and 1/(1 + e^−1) = 0.7310586 at 0.1.
LIQUID = np.array([1.5249792, 1.4750208, 2.4750208, 1.0268941])


def paired(kind, values):
    ions = kind([(-10, 10)], 4, start=np.reshape(IONS, (4, 1)))
    ions.anion, ions.pair = np.array([True, False, True, False]), np.array([0, 0, 1, 1])
    ions.tell(values)
    return ions


@pytest.mark.parametrize("kind", [IMA, CIMA])
def test_the_ions_are_divided_at_random_into_equal_groups(kind):
    divisions = [kind([(0, 1)], 4, seed) for seed in range(60)]
    assert len({tuple(ions.anion) for ions in divisions}) == 6  # every way to choose 2 of 4
    for ions in divisions:
        assert sorted(ions.pair[ions.anion]) == sorted(ions.pair[~ions.anion]) == [0, 1]


def test_a_liquid_ima_step():
    ions = paired(IMA, [1, 4, 9, 5])
    assert_allclose(ions.ask().ravel(), LIQUID, atol=1e-7)
    assert ions.phase == "liquid"


def test_a_crystal_ima_step():
    ions = paired(IMA, [5, 4, 9, 8])
    ions.rng = Dice([0.75, 0.25, 0.5, 0.5], [0.9, 0.1, 0, 0], [0.06, 0.04], [0, 0, 0.1, 0.8])
    # The anion adds 0.5·(2 − 1), the cation adds −0.5·1, and the second pair is reborn.
    assert_allclose(ions.ask().ravel(), [2.0249792, 0.9750208, -8, 6], atol=1e-7)
    assert ions.phase == "crystal"


def test_a_crystal_cima_step():
    ions = paired(CIMA, [5, 4, 9, 8])
    ions.q, ions.rng = np.array([0.1]), Dice(0, 0.1, 0.5, 0)  # all tails, and no rebirth
    phi = np.array([-0.28, 0.8432, -0.42197248, 0.64387845])  # 2q − 1 for q = 0.36, 0.9216, …
    assert_allclose(ions.ask().ravel(), LIQUID + phi * [2, 1, 2, 1], atol=1e-7)


def test_cima_starts_on_the_logistic_map_and_crowds_the_walls():
    q = CIMA([(0, 1)] * 2, 5000).ask()
    assert_allclose(q[1:], 4 * q[:-1] * (1 - q[:-1]), atol=1e-12)
    assert (q < 0.01).mean() == pytest.approx(2 / np.pi * np.arcsin(0.1), abs=0.012)


def test_cima_reseeds_an_orbit_that_has_died():
    ions = CIMA([(0, 1)] * 2, 20)
    ions.q = logistic_orbit([0.5 + 1e-9, 0.25], 3)[-1]
    assert ions.q.tolist() == [0, 0.75]
    assert (ions.uniform().std(axis=0) > 0.1).all()


def test_after_a_kick_cima_starts_again_from_its_last_ion():
    ions = paired(CIMA, [5, 4, 9, 8])
    ions.ask()[-1] = -8  # a tenth of the way across the box
    ions.tell([1, 2, 3, 4])
    assert_allclose(ions.ask().ravel(), [-2.8, 8.432, -4.2197248, -8])  # q = 0.36, 0.9216, …
    assert ions.phase == "restart" and ions.reborn.tolist() == [True, True, True, False]


@pytest.mark.parametrize("wall", [-10, 10])
def test_a_last_ion_on_a_wall_does_not_kill_the_orbit(wall):
    ions = paired(CIMA, [5, 4, 9, 8])
    ions.ask()[-1] = wall
    ions.tell([1, 2, 3, 4])
    assert len(np.unique(ions.ask())) == 4


@pytest.mark.parametrize(("restart", "third"), [(True, "restart"), (False, "crystal")])
def test_cimas_restart_can_be_switched_off(restart, third):
    run = minimize(lambda z: np.ones(len(z)), [(0, 1)], "cima", 10, 3, restart=restart)
    assert [step.details["phase"] for step in run.history] == ["start", "crystal", third]


def test_gradient_descent_probes_steps_doubles_and_halves():
    def bowl(z):
        return (z**2).sum(axis=1)

    box, start = [(-10, 10)] * 2, [[9, 9], [3, 4]]
    run = minimize(bowl, box, "gradient", 2, 8, start=start, step=0.15, h=1e-7)
    assert [step.nfev for step in run.history] == [2, 4, 5, 7, 8, 9, 11, 12]
    # From a distance of 5: a step of 3; one of 6 that overshoots; 3 again; and back by 6.
    steps = [step.points[0] for step in run.history if step.details["phase"] == "step"]
    assert_allclose(steps, np.outer([2, -4, -1, 5], [0.6, 0.8]), atol=1e-4)


def test_gradient_descent_stays_in_its_valley_unless_it_restarts():
    def valleys(z):
        return np.minimum((z[:, 0] + 3) ** 2 + 1, (z[:, 0] - 3) ** 2)

    how = {"method": "gradient", "population": 2, "start": [[-5], [-4]], "step": 0.01}
    for restart, lowest in [(False, 1), (True, 0)]:
        run = minimize(valleys, [(-5, 5)], max_evaluations=500, restart=restart, **how)
        assert run.fun == pytest.approx(lowest, abs=1e-6)


def test_gradient_descent_slides_along_a_wall():
    run = minimize(lambda z: 1e3 * z[:, 0] + z[:, 1] ** 2, [(0, 1), (-1, 2)], "gradient", 5, 100)
    assert run.fun < 1e-8


def test_a_gso_step():
    start = [[0, 0], [3, 4], [0, -5], [-10, 10]]  # in tenths of the half side
    worms = GSO([(-10, 10)] * 2, 4, start=start, reach=0.6, neighbours=1)
    worms.rng = Dice([0.24, 0.5, 0.5, 0.5])
    worms.tell([4, 3, 1, 9])
    assert_allclose(worms.B, [0.6, 1.2, 2.4, -2.4])  # 0.6·5 − 0.6·J
    # Only the first has brighter neighbours, with chances 0.6/2.4 and 1.8/2.4.
    assert worms.details["leaders"].tolist() == [1, 1, 2, 3]
    assert_allclose(worms.radii, [0.52, 0.6, 0.6, 0.6])  # 0.6 + 0.08·(1 − 2), and the cap
    assert_allclose(worms.ask(), [[0.18, 0.24], *start[1:]])  # 0.3 along (0.6, 0.8)


@pytest.mark.parametrize("seed", range(3))
def test_glowworms_end_in_groups_on_several_peaks(seed):
    ground = landscape("peaks")
    worms = minimize(ground, ground.bounds, "gso", 100, 60, seed=seed).history[-1].positions
    near = np.linalg.norm(worms[:, None] - ground.optima, axis=2) < 0.5
    assert (near.sum(axis=0) >= 3).sum() >= 5
    assert near.any(axis=1).mean() > 0.9


def test_imas_origin_bias_is_kept_and_pso_has_none():
    def final(method, shift):
        bowl = landscape("sphere", 10, shift)
        return minimize(bowl, bowl.bounds, method, iterations=200).fun

    assert final("ima", 0) < 1e-15 and final("ima", 0.6) > 1
    assert final("pso", 0) < 0.01 and final("pso", 0.6) < 0.01


@pytest.mark.parametrize(
    ("full", "plain"),
    [
        ({"method": "cima", "chaos": False}, {"method": "ima"}),
        ({"method": "napso", "annealing": False, "selection": False}, {"method": "pso", "w": 0.9}),
    ],
)
def test_switching_the_additions_off_leaves_the_plain_algorithm(full, plain):
    ground = landscape("rastrigin", shift=0.3)
    assert_array_equal(*(minimize(ground, ground.bounds, **how).points for how in (full, plain)))
