"""Each grip of lessons 02 to 06 and 11, against a computation that shares no code with it."""

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyvander2d
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from sensorlab import load_calibration, widgets

RUN = load_calibration()
TRAIN, _ = RUN.random_third(0)


def scaled(X, seen):
    return np.asarray(2 * (X - seen.min(axis=0)) / np.ptp(seen, axis=0) - 1)


def bordered(K, y, C):
    """b and α."""
    ones = np.ones((len(y), 1))
    b, *alpha = np.linalg.solve(np.block([[0, ones.T], [ones, K + np.eye(len(y)) / C]]), [0, *y])
    return b, np.array(alpha)


def drag(panel, index, by):
    x, y = panel.grips["point"].target.get_xydata()[index]
    panel.touch("point", index, x, y + by)


@pytest.mark.parametrize("temperature", [-20, 27, 70])
@pytest.mark.parametrize(("height", "kilopascals"), [(1.35, 20), (2, 0), (4.5, -40)])
def test_pressing_the_diaphragm_gives_eq_1(height, kilopascals, temperature):
    panel = widgets.diaphragm_explorer()
    panel.set(temperature=temperature)
    panel.touch("diaphragm", 0, 0, height)
    R = 5000 * (1 + 0.001 * (temperature - 27))
    change = R * 7e-10 * (1 - 0.0025 * (temperature - 27)) * 5e5 * kilopascals
    arms = [bar.get_ydata()[1] for bar in panel.bars]
    assert arms == pytest.approx([R - change, R + change, R + change, R - change])
    assert panel.dot.get_xydata()[0] == pytest.approx([kilopascals, change])  # 1 mA times ΔR
    x, y = panel.section.silicon.get_xy().T
    assert y[abs(x) < 1e-9].max() == pytest.approx(panel.middle.get_ydata()[0])


def test_the_polynomial_is_refitted_to_every_dragged_training_point_and_no_test_point():
    panel = widgets.polynomial_explorer()
    for soak, by in [(0, -200), (35, 300), (27, 400)]:  # the last is a test point
        drag(panel, list(RUN.soaks).index(soak), by)
    y = TRAIN.y + (TRAIN.y == 0) * (-200 * (TRAIN.groups == 0) + 300 * (TRAIN.groups == 35))
    design = polyvander2d(*scaled(TRAIN.X, TRAIN.X).T, [3, 2])
    weights = np.linalg.lstsq(design, y)[0]
    misses = polyvander2d(*scaled(RUN.X[RUN.y == 0], TRAIN.X).T, [3, 2]) @ weights
    measured = panel.slips.y
    assert np.interp(RUN.soaks, *panel.fit.get_data()) - measured == pytest.approx(misses)
    assert f"{np.std(y - design @ weights):.1f} Pa on the training" in panel.readout.value


def test_errors_off_the_polynomials_chart_are_marked():
    panel = widgets.polynomial_explorer()
    assert not len(panel.over.get_xdata()) + len(panel.under.get_xdata())
    panel.set(output=7)
    assert list(panel.over.get_xdata()) == list(panel.under.get_xdata()) == [6]


def test_springs_and_multipliers_are_the_residuals_of_ridge_regression():
    panel = widgets.kkt_explorer()
    drag(panel, 3, 1.5)
    y = TRAIN.y + 1500 * ((TRAIN.groups == -20) & (TRAIN.y == 40_000))
    design = polyvander2d(*scaled(TRAIN.X, TRAIN.X).T, [3, 2])[:, 1:]
    e = y - Ridge(1e-4).fit(design, y).predict(design)
    assert panel.stems.get_ydata()[1::3] == pytest.approx(e / abs(e).max(), abs=1e-5)
    shown = np.isin(TRAIN.groups, [-20, 27, 70])
    springs = panel.springs.get_ydata().reshape(shown.sum(), -1)
    assert 1000 * (springs[:, 0] - springs[:, -2]) == pytest.approx(e[shown], abs=0.01)


def test_the_kernel_and_its_fit_follow_the_dragged_point():
    panel = widgets.kernel_explorer()
    drag(panel, 3, 1000)
    zero = RUN.X[RUN.y == 0, 0]
    T, y = RUN.soaks[:9, None], (zero - zero[5] + 1000 * (RUN.soaks == 10))[:9]
    gamma, (dense, fit) = 0.5 / 7**2, panel.fit.get_data()  # a width of 0.2 is 7 °C
    b, alpha = bordered(rbf_kernel(T, gamma=gamma), y, 1000)
    assert fit == pytest.approx(rbf_kernel(dense[:, None], T, gamma=gamma) @ alpha + b)
    assert dense[panel.shapes[0].get_ydata().argmax()] == pytest.approx(10)


@pytest.mark.parametrize("grip", [("map",), ("cross", 0)])
def test_the_chosen_candidate_is_scored_as_refitting_would(grip):
    panel = widgets.validation_explorer()
    panel.touch(*grip, 3.1, 1.05e5)
    assert (panel["sigma"], panel["C"]) == pytest.approx((10**0.5, 1e5))
    K, misses = rbf_kernel(scaled(TRAIN.X, TRAIN.X), gamma=0.05), []
    for i, rest in enumerate(~np.eye(len(K), dtype=bool)):
        b, alpha = bordered(K[rest][:, rest], TRAIN.y[rest], 1e5)
        misses.append(TRAIN.y[i] - K[i, rest] @ alpha - b)
    assert panel.held_out.get_ydata() == pytest.approx(misses, abs=1e-3)


@pytest.mark.parametrize(("C", "epsilon"), [(1e4, 20), (300, 20), (1e4, 60)])
def test_the_tube_and_its_support_vectors_are_libsvms(C, epsilon):
    panel = widgets.tube_explorer()
    panel.set(C=C, epsilon=epsilon)
    drag(panel, 4, -200)
    soak = RUN[RUN.groups == 27]
    X = scaled(soak.X[:, :1], soak.X[:, :1])
    y = soak.y - 40_000 * X[:, 0] + 250 * (soak.y == 15_000) - 200 * (soak.y == -20_000)
    peer = SVR(gamma=0.5, C=C, epsilon=epsilon, tol=1e-6).fit(X, y)
    grid, curve = panel.tube.curve.get_xydata().T
    assert curve == pytest.approx(peer.predict(grid[:, None]), abs=0.1)
    marked = np.concatenate([points.get_xdata() for points in panel.tube.points[1:]])
    assert np.sort(marked) == pytest.approx(X[peer.support_, 0])


@pytest.mark.parametrize("name", ["polynomial", "kkt", "kernel", "tube"])
def test_a_drag_sends_no_background_and_starting_over_undoes_it(name):
    panel = getattr(widgets, f"{name}_explorer")()
    scene, background = panel.canvas.scene, panel.canvas.background
    for index in (0, 2):
        panel.touch("point", index, 0, 1)
    assert panel.canvas.scene["shapes"] != scene["shapes"]
    assert panel.canvas.background is background
    panel.start_over()
    assert panel.canvas.scene == scene


@pytest.mark.parametrize(
    "name", ["drift", "diaphragm", "bridge", "polynomial", "kkt", "kernel", "validation", "tube"]
)
def test_each_control_alone_changes_the_picture(name):
    panel = getattr(widgets, f"{name}_explorer")()
    opening = panel.canvas.scene["shapes"]
    for key, control in panel.controls.items():
        if hasattr(control, "options"):
            control.index = 1
        elif hasattr(control, "base"):
            control.value /= 10
        else:
            control.value = control.value + 2 * control.step if hasattr(control, "step") else True
        assert panel.canvas.scene["shapes"] != opening, key
        panel.start_over()
