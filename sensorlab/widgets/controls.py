"""Sliders and menus with the course's layout. All of them work from the keyboard."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import ipywidgets as w
from traitlets import TraitError


def _look(label: str, width: str = "280px") -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "max_width": "100%", "margin": "2px 10px 2px 2px"},
    }


def slider(
    label: str, value: float, low: float, high: float, step: float = 1, **options: Any
) -> w.ValueWidget:
    """A linear slider; it gives whole numbers if ``step`` is an ``int``."""
    kind = w.IntSlider if isinstance(step, int) else w.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label) | options)


def log_slider(label: str, value: float, low: float, high: float, **options: Any) -> w.ValueWidget:
    """A slider with ten steps to a decade."""
    scale = {"min": math.log10(low), "max": math.log10(high), "step": 0.1, "readout_format": ".3g"}
    return w.FloatLogSlider(value=value, **_look(label) | scale | options)


def menu(label: str, choices: Sequence | Mapping, value: Any = None) -> w.ValueWidget:
    """A drop-down list. A mapping gives each value a label."""
    control = w.Dropdown(options=choices, **_look(label, "auto"))
    if value is not None:
        control.value = value
    return control


def switch(label: str, value: bool = False) -> w.ValueWidget:
    """A check box."""
    return w.Checkbox(value=value, indent=False, **_look(label, "auto"))


def row(items: Sequence[w.Widget]) -> w.Box:
    """Controls side by side, on as many lines as they need."""
    return w.Box(items, layout={"flex_flow": "row wrap", "overflow": "hidden"})


def check_names(controls: Mapping[str, Any], names: Iterable[str]) -> None:
    """Refuse a name that no control has."""
    for name in names:
        if name not in controls:
            raise ValueError(f"There is no control {name!r}. Choose from {', '.join(controls)}.")


def preselect(controls: dict[str, Any], settings: dict[str, Any]) -> None:
    """Give controls their first values. A slider would clip a wrong one in silence."""
    check_names(controls, settings)
    for name, value in settings.items():
        control = controls[name]
        with suppress(TraitError):
            control.value = value
        if control.value != value:
            raise ValueError(f"The control {name!r} does not offer {value!r}.")
