"""An explorer in a visitor's browser: the Python that the web edition's worker calls."""

import ast
import base64
import json
import linecache
from collections.abc import Mapping
from typing import Any

from sensorlab.live import mishaps
from sensorlab.live.explorer import Control, Explorer
from sensorlab.live.scenes import pack

FILENAME = "<your code>"


def run(program: str) -> Explorer:
    """The explorer that a program's last line makes."""
    linecache.cache[FILENAME] = (len(program), None, program.splitlines(True), FILENAME)
    tree, namespace, made = ast.parse(program, FILENAME), {"__name__": "__main__"}, None
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, FILENAME, "exec"), namespace)
    if isinstance(last, ast.Expr):
        made = eval(compile(ast.Expression(last.value), FILENAME, "eval"), namespace)
    if not isinstance(made, Explorer):
        raise ValueError(
            "The last line must make the widget, as in Playground(landscape=f, bounds=...)."
        )
    return made


def written(control: Control, value: Any) -> Any:
    """A value as the page and its address hold it. A choice goes by its label."""
    if control.kind == "several":
        return [label for label, choice in control.choices.items() if choice in value]
    if control.kind == "menu":
        return next(label for label, choice in control.choices.items() if choice == value)
    return json.loads(json.dumps(value, default=lambda number: number.item()))


def read(control: Control, value: Any) -> Any:
    """The value that ``written`` wrote. An address may hold anything, so it is checked."""
    if control.kind in ("menu", "several"):
        labels = value if control.kind == "several" and isinstance(value, list) else [value]
        if all(str(label) in control.choices for label in labels):
            chosen = tuple(control.choices[str(label)] for label in labels)
            return chosen if control.kind == "several" else chosen[0]
    elif control.kind == "switch":
        if isinstance(value, bool):
            return value
    elif isinstance(value, int | float) and control.low <= value <= control.high:
        whole = control.kind == "slider" and isinstance(control.step, int)
        return round(value) if whole else float(value)
    raise ValueError(f"{control.label} does not offer {value!r}.")


def describe(explorer: Explorer) -> dict[str, Any]:
    """All that the page needs to show an explorer, but for its picture."""
    controls = {
        name: vars(c) | {"value": written(c, c.value), "choices": list(c.choices)}
        for name, c in explorer.controls.items()
    }
    timeline = {}
    if explorer.timeline:
        time = explorer.controls[explorer.timeline]
        timeline = {"name": explorer.timeline, "label": time.label, "rate": explorer.rate}
        timeline |= {"min": time.low, "max": time.high, "value": time.value}
    return {"size": explorer.size, "alt": explorer.alt, "controls": controls, "timeline": timeline}


class Visit:
    """One widget on a page. ``answer`` takes and returns JSON. A request's ``want`` is one of:

    - "open", with a ``program`` and its ``settings``;
    - "set", with ``settings``; or "start over", which first goes back to how it opened;
    - "touch" or "frames", as the canvas sends them.

    Any may have the ``frame`` that is on show.
    """

    def __init__(self) -> None:
        self._changed: set[str] = set()

    def answer(self, request: str) -> str:
        reply: dict[str, Any] = {"problem": ""}
        try:
            self._act(asked := json.loads(request), reply)
            if self._changed:
                self.explorer.update(set(self._changed))
            reply["scene"] = self.explorer.scene()
            self._changed.clear()
            if asked["want"] == "frames":
                reply["frames"] = base64.b64encode(pack(self.explorer.frames())).decode()
        except BaseException as error:  # a visitor's exit() must not end the worker
            if isinstance(error, ModuleNotFoundError):
                error = ModuleNotFoundError(f"No module named {error.name!r}").with_traceback(
                    error.__traceback__
                )
                error.add_note("This page has NumPy and Python's standard library, and no more.")
            reply["problem"] = mishaps.explain(error)
        if hasattr(self, "explorer"):
            reply |= describe(self.explorer)
            now = {name: control["value"] for name, control in reply["controls"].items()}
            reply["settings"] = {k: v for k, v in now.items() if v != self._opening[k]}
        return json.dumps(reply)

    def _act(self, request: dict[str, Any], reply: dict[str, Any]) -> None:
        if request["want"] == "open":
            opened = run(request["program"])
            opened.update(set(opened.controls))
            self._opening = {name: written(c, c.value) for name, c in opened.controls.items()}
            self.explorer, self._changed, reply["opened"] = opened, set(), True
        explorer = self.explorer
        if explorer.timeline and "frame" in request:
            explorer[explorer.timeline] = request["frame"]
        if request["want"] == "start over":
            explorer.let_go()
            self._set(self._opening)
        elif request["want"] == "touch":
            explorer.scene()  # the grips of the frame on show
            self._changed |= explorer.touched(request)
        self._set(request.get("settings", {}))

    def _set(self, settings: Mapping[str, Any]) -> None:
        controls = self.explorer.controls
        for name, value in settings.items():
            if name not in controls:
                raise ValueError(f"There is no setting {name!r}.")
            controls[name].value = read(controls[name], value)
            self._changed.add(name)
