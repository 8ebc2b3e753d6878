"""The widgets of lessons 12 to 15: every control shows, and the planner answers to clicks."""

import numpy as np
import pytest

from sensorlab import load_calibration, widgets
from sensorlab.widgets.planner import only


def shown(panel):
    return panel.canvas.background, panel.canvas.scene["shapes"]


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("error_map_explorer", {"run": 1, "test": "random", "method": "polynomial"}),
        ("soak_planner", {key: not on for key, on in only(10, 20, 27, 35).items()}),
        ("forecast_explorer", {"window": 17, "noise": 30, "method": "last-value"}),
        ("forecast_explorer", {"case": "length grating"}),
        ("calibration_inspector", {"certificate": "60", "model": "polynomial"}),
    ],
)
def test_each_control_alone_changes_the_picture(name, moves):
    panel = getattr(widgets, name)()
    for control, value in moves.items():
        before = shown(panel)
        panel.set(**{control: value})
        assert shown(panel) != before, control


def test_the_run_can_be_moved_only_where_it_matters():
    panel = widgets.error_map_explorer()
    for method, test in [("polynomial", "fixed"), ("SVM", "fixed"), ("polynomial", "random")]:
        panel.set(method=method, test=test, run=0)
        before = shown(panel)
        panel.set(run=1)
        assert panel.controls["run"].disabled == (shown(panel) == before)


def test_a_click_on_a_box_or_a_marker_takes_that_soak_in_or_out():
    panel = widgets.soak_planner()
    background, soaks = panel.canvas.background, load_calibration().soaks
    box, marker = np.flatnonzero(panel.targets.get_xdata() == 70)
    panel.touch("soak", box)
    assert list(panel.trained.get_xdata()) == list(panel.ticks.get_xdata()) == [10, 20, 27, 35, 70]
    assert panel.targets.get_ydata()[marker] == panel.trained.get_ydata()[-1]
    panel.touch("soak", marker)
    assert not panel["at_70"] and 70 in panel.held_out.get_xdata()

    panel.start_over(**only())  # with nothing to fit, the boxes still answer
    assert list(panel.targets.get_xdata()) == list(soaks)
    panel.touch("soak", 0)
    assert list(panel.ticks.get_xdata()) == [-20] and "at least two" in panel.readout.value
    assert panel.canvas.background is background
