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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", widgets.__all__)
def test_every_control_moves_to_its_ends(name):
    panel = getattr(widgets, name)()
    data, _ = panel._repr_mimebundle_()
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(data)
    pictures = {bytes(panel.picture.value)}
    for control in panel.controls.values():
        start = control.value
        for value in ends(control):
            control.value = value
            pictures.add(bytes(panel.picture.value))
            assert panel.readout.value.startswith("<div")
        if ends(control):
            control.value = start
    for end in (0, -1):  # then all of them together
        panel.set(**{key: ends(c)[end] for key, c in panel.controls.items() if ends(c)})
        assert panel.readout.value.startswith("<div")
    assert len(pictures) > 2
