"""What is particular to the widgets of lessons 12 to 14."""

import numpy as np

from sensorlab import load_calibration, widgets
from sensorlab.widgets.planner import only


def shown(panel):
    return panel.canvas.background, panel.canvas.scene["shapes"]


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


def test_the_planner_marks_where_its_curve_leaves_the_chart():
    panel = widgets.soak_planner()
    assert not len(panel.beyond.get_xdata())
    panel.set(**only(-20, -10))
    assert 70 in panel.beyond.get_xdata() and -20 not in panel.beyond.get_xdata()


def test_the_window_on_show_ends_just_before_the_test():
    panel = widgets.forecast_explorer()
    panel.set(window=3)
    assert list(panel.window.get_xdata()) == [137, 138, 139]
