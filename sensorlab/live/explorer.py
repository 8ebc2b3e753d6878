"""A widget as plain Python: its controls, its state, and the scene that they give."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from sensorlab.live.charts import Handle
from sensorlab.live.scenes import Scene, Shape
from sensorlab.live.sketch import Sketch


@dataclass
class Control:
    """One setting. ``update`` may change its ``value``, ``shown`` and ``enabled``.

    A "slider" runs from ``low`` to ``high`` by ``step``, in whole numbers if that is an ``int``.
    A "log" slider has ten steps to a decade. A "menu" holds one of the values of ``choices``, whose
    keys are their labels. A "switch" is True or False. A ``slow`` slider acts when it is let go.
    """

    kind: Literal["slider", "log", "menu", "switch"]
    label: str
    value: Any
    low: float = 0
    high: float = 1
    step: float = 1
    choices: dict[str, Any] = field(default_factory=dict)
    shown: bool = True
    enabled: bool = True
    slow: bool = False

    @property
    def whole(self) -> bool:
        return self.kind == "slider" and isinstance(self.step, int)

    def offers(self, value: Any) -> bool:
        if self.kind == "menu":
            return value in self.choices.values()
        if self.kind == "switch":
            return value in (False, True)
        if not isinstance(value, Real) or (self.whole and float(value) % 1):
            return False
        return self.low <= float(value) <= self.high

    def slide(self, value: float) -> None:
        """Move a slider to its nearest step."""
        nearest = round(round(value / self.step) * self.step, 10)
        self.value = min(max(nearest, self.low), self.high)


class Explorer:
    """A subclass computes in ``update``, and draws the whole picture afresh in ``draw``.

    Attributes
    ----------
    controls : dict of Control
        ``explorer["name"]`` is a control's value, and can be assigned.
    grips : dict of Handle
        What answers to the pointer in the last ``scene``.
    """

    #: These four mean what they do in a ``Panel``, but ``size`` is in pixels.
    alt = ""
    size = (880, 340)
    timeline: str | None = None
    rate = 6.0
    #: Assign this to ``size`` on a phone, and the charts are drawn one below another.
    upright_size = (400, 640)
    #: The controls to show at first. The others are folded away.
    plain: tuple[str, ...] = ()

    def __init__(self, controls: dict[str, Control], settings: Mapping[str, Any]) -> None:
        self.controls = controls
        self.grips: dict[str, Handle] = {}
        for name, value in settings.items():
            if name not in controls:
                raise ValueError(
                    f"There is no control {name!r}. Choose from {', '.join(controls)}."
                )
            if not controls[name].offers(value):
                raise ValueError(f"The control {name!r} does not offer {value!r}.")
            self[name] = int(value) if controls[name].whole else value

    def update(self, changed: set[str]) -> None:
        """Compute what the named controls and grips have outdated. The first call names all."""

    def draw(self, sketch: Sketch, time: Any) -> str:
        """Draw the picture at this value of the timeline, and return its line of text."""
        raise NotImplementedError

    def let_go(self) -> None:
        """Forget whatever the grips have changed, other than controls."""

    def implied(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """These settings, and any others that they stand for."""
        return dict(settings)

    def __getitem__(self, name: str) -> Any:
        return self.controls[name].value

    def __setitem__(self, name: str, value: Any) -> None:
        self.controls[name].value = value

    def scene(self) -> Scene:
        """The picture as the controls now stand."""
        times = [None]
        if self.timeline:  # a frame holds the places that the one before it glides to
            now = self[self.timeline]
            times = [now - 1, now] if now > self.controls[self.timeline].low else [now]
        scenes, self.grips = self._scenes(times)
        return scenes[-1]

    def frames(self) -> list[Scene]:
        """The scene at each value of the timeline."""
        time = self.controls[str(self.timeline)]
        return self._scenes(range(int(time.low), int(time.high) + 1))[0]

    def touched(self, message: dict[str, Any]) -> set[str]:
        """Act on the canvas's message, and return the names of the grip and of what it moved."""
        before = {name: control.value for name, control in self.controls.items()}
        if grip := self.grips.get(message["grip"]):
            index = [] if grip.kind == "click" else [message["index"]]
            place = () if grip.kind == "pick" else grip.place(message["x"], message["y"])
            grip.act(*index, *place)
        return {message["grip"]} | {name for name, old in before.items() if self[name] != old}

    def _scenes(self, times: Iterable[int | None]) -> tuple[list[Scene], dict[str, Handle]]:
        """Scenes that follow one another, and the grips of the last."""
        scenes: list[Scene] = []
        targets: list[Shape] = []
        for time in times:
            sketch = Sketch(*self.size)
            text = self.draw(sketch, time)
            gliding = [shape for shape in sketch.shapes if "to" in shape]
            sketch.shapes += targets
            # A shape glides to an unseen one in the next scene, which may show it elsewhere.
            for number, shape in enumerate(gliding):
                shape["glide"] = f"{time}.{number}"
            targets = [{"codes": "", "xy": s.pop("to"), "glide": s["glide"]} for s in gliding]
            scenes.append(sketch.scene(text))
        return scenes, sketch.grips
