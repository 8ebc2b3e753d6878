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


def painted(scene):
    """A scene without the empty shapes that only mark where others glide to."""
    return scene | {"shapes": [shape for shape in scene["shapes"] if shape.get("codes") != ""]}


def moves_the_picture(panel, control):
    start, before = control.value, picture(panel)
    moved = False
    between = range(control.min, control.max, 3)[:5] if isinstance(control, w.IntSlider) else []
    for value in [*ends(control), *between]:
        if moved and value not in ends(control):
            break
        control.value = value
        moved |= picture(panel) != before
    control.value = start
    return moved


def settings_that_may_wake_a_control(panel):
    """The opening ones, mid-way in any timeline and at its end; then each choice of each menu."""
    time = panel.controls.get(panel.timeline)
    moments = [{panel.timeline: value} for value in (time.max // 2, time.max)] if time else [{}]
    yield from moments
    for name, control in panel.controls.items():
        if not hasattr(control, "max"):
            yield from ({name: value} | moments[0] for value in ends(control))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", widgets.__all__)
def test_each_single_control_changes_the_picture(name):
    panel = getattr(widgets, name)()
    data, _ = panel._repr_mimebundle_()
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(data)
    idle = {key: control for key, control in panel.controls.items() if ends(control)}
    every, opening = dict(idle), {key: panel[key] for key in idle}
    for settings in settings_that_may_wake_a_control(panel):
        for key, control in list(idle.items()):
            if any(panel[other] != value for other, value in (opening | settings).items()):
                panel.start_over()
                panel.set(**settings)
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
            assert painted(frames[value - time.min]) == painted(panel.canvas.scene)
        assert panel.canvas.background is background
