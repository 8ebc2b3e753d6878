"""A widget as plain Python: its controls, its state, and the scene that they give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from sensorlab.live.scenes import Scene
from sensorlab.live.sketch import Sketch


@dataclass
class Control:
    """One setting. ``update`` may change its ``value``, ``shown`` and ``enabled``.

    A "slider" runs from ``low`` to ``high`` by ``step``, in whole numbers if that is an ``int``.
    A "log" slider has ten steps to a decade. A "menu" holds one of the values of ``choices``, whose
    keys are their labels, and "several" holds a tuple of them. A "switch" is True or False.
    """

    kind: Literal["slider", "log", "menu", "several", "switch"]
    label: str
    value: Any
    low: float = 0
    high: float = 1
    step: float = 1
    choices: dict[str, Any] = field(default_factory=dict)
    shown: bool = True
    enabled: bool = True


class Explorer:
    """A subclass computes in ``update``, and draws the whole picture afresh in ``draw``.

    Attributes
    ----------
    controls : dict of Control
        ``explorer["name"]`` is a control's value, and can be assigned.
    """

    #: These four mean what they do in a ``Panel``, but ``size`` is in pixels.
    alt = ""
    size = (880, 350)
    timeline: str | None = None
    rate = 6.0

    def __init__(self, **controls: Control) -> None:
        self.controls = controls
        self._acts: dict[str, Callable[[dict[str, Any]], None]] = {}

    def update(self, changed: set[str]) -> None:
        """Compute what the named controls and grips have outdated. The first call names all."""

    def draw(self, sketch: Sketch, time: int | None) -> str:
        """Draw the picture at this value of the timeline, and return its line of text."""
        raise NotImplementedError

    def let_go(self) -> None:
        """Forget whatever the grips have changed, other than controls."""

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def __setitem__(self, name: str, value: Any) -> None:
        self.controls[name].value = value

    def scene(self) -> Scene:
        """The picture as the controls now stand."""
        sketch = Sketch(*self.size)
        text = self.draw(sketch, self[self.timeline] if self.timeline else None)
        self._acts = sketch.acts
        return sketch.scene(text)

    def frames(self) -> list[Scene]:
        """The scene at each value of the timeline."""
        time, scenes = self.controls[str(self.timeline)], []
        for value in range(int(time.low), int(time.high) + 1):
            sketch = Sketch(*self.size)
            scenes.append(sketch.scene(self.draw(sketch, value)))
        return scenes

    def touched(self, message: dict[str, Any]) -> set[str]:
        """Act on the canvas's message, and return the names of the grip and of what it moved."""
        before = {name: control.value for name, control in self.controls.items()}
        self._acts[message["grip"]](message)
        return {message["grip"]} | {name for name, old in before.items() if self[name] != old}
