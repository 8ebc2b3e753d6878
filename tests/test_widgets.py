"""What holds for every widget."""

import ipywidgets as w
import pytest

from sensorlab import widgets


def ends(control):
    """A slider's ends, or every choice of a menu or a check box."""
    if isinstance(control, w.FloatLogSlider):
        return [control.base**control.min, control.base**control.max]
    if hasattr(control, "max"):
        return [control.min, control.max]
    if isinstance(control, w.SelectMultiple):
        return [(), control._options_values[:1], control._options_values]
    if hasattr(control, "options"):
        return control._options_values
    return [False, True] if isinstance(control.value, bool) else []


def picture(panel):
    """All that the browser would paint, without the line of text."""
    assert not panel.canvas.problem
    return panel.canvas.background, panel.canvas.scene["shapes"]


def moves_the_picture(panel, control):
    start, before = control.value, picture(panel)
    moved = False
    for value in ends(control):
        control.value = value
        moved |= picture(panel) != before
    control.value = start
    return moved


def settings_that_may_wake_a_control(panel):
    """The opening ones, then each choice of each menu and switch, late in any timeline."""
    late = {panel.timeline: panel.controls[panel.timeline].max // 2} if panel.timeline else {}
    yield late
    for name, control in panel.controls.items():
        if not hasattr(control, "max") and not isinstance(control, w.SelectMultiple):
            yield from ({name: value} | late for value in ends(control))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", widgets.__all__)
def test_each_single_control_changes_the_picture(name):
    panel = getattr(widgets, name)()
    data, _ = panel._repr_mimebundle_()
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(data)
    idle = {key: control for key, control in panel.controls.items() if ends(control)}
    every = dict(idle)
    for settings in settings_that_may_wake_a_control(panel):
        for key, control in list(idle.items()):
            panel.start_over(**settings)
            offered = control.layout.display != "none" and not control.disabled
            if offered and moves_the_picture(panel, control):
                del idle[key]
    assert not list(idle)
    for end in (0, -1):  # then all of them together
        panel.set(**{key: ends(control)[end] for key, control in every.items()})
        assert picture(panel)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", widgets.__all__)
def test_each_grip_answers_at_the_corners_of_its_chart_and_starting_over_undoes_it(name):
    panel = getattr(widgets, name)()
    opening = picture(panel)[1]
    for key, grip in panel.canvas.scene["grips"].items():
        left, bottom, width, height = grip["box"]
        seen = []
        for x, y in [(left - 9, bottom - 9), (left + width + 9, bottom + height + 9)]:
            frame = panel[panel.timeline] if panel.timeline else 0
            message = {"want": "touch", "grip": key, "index": 0, "x": x, "y": y, "frame": frame}
            panel.canvas._handle_custom_msg(message, [])
            seen.append(picture(panel)[1])
        assert any(shapes != opening for shapes in seen), key
        panel.start_over()
        assert picture(panel)[1] == opening, key


@pytest.mark.parametrize("name", widgets.__all__)
def test_a_timelines_frames_are_what_its_slider_shows(name):
    panel = getattr(widgets, name)()
    if panel.timeline:
        time, background = panel.controls[panel.timeline], panel.canvas.background
        frames = panel.frames()
        assert len(frames) == time.max - time.min + 1
        for value in (time.max, time.min, time.min + 1):
            time.value = value
            assert frames[value - time.min] == panel.canvas.scene
        assert panel.canvas.background is background
