"""Try an assignment before a class does: its model solution, a blank, and copied numbers.

The author's own code runs here, in this process, which is far quicker than a kernel.
"""

import contextlib
import inspect
import io
import pickle
import statistics
from collections import defaultdict
from typing import Any
from unittest.mock import patch

from sensorlab.course import proof
from sensorlab.course.grading.assignment import Assignment
from sensorlab.course.grading.handout import Handout
from sensorlab.course.grading.kernel import evaluate
from sensorlab.course.grading.marking import Failed, Marking
from sensorlab.course.grading.packing import unpack
from sensorlab.course.source import prose


class _Here:
    """A session for ``Marking`` in this very process."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.errors: list[str] = []

    def run(self, code: str) -> None:
        try:
            exec(code, self.names)
        except Exception as error:
            self.errors.append(f"{error!r} in:\n{code[:300]}")
            raise Failed.by(type(error).__name__) from error

    def ask(self, code: str, /, **inputs: Any) -> Any:
        try:
            return unpack(evaluate(self.names, pickle.dumps((code, inputs))))
        except Exception as error:
            raise Failed.by(type(error).__name__) from error


def _sit(
    assignment: Assignment, solved: bool, seen: str, owned: tuple[str, str]
) -> tuple[Marking, _Here]:
    """Run the notebook on the data ``seen``, and mark it against the sensor ``owned``."""
    from sensorlab import plots

    cells = [c.source for c in assignment.notebook(solved).cells if c.cell_type == "code"]
    marking, here = Marking(assignment, cells, *owned), _Here()
    with (
        patch.object(Handout, "marking", (seen, assignment.checks)),
        patch.object(plots, "show"),
        plots.style(),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        marking.proceed(here)
    if here.errors:
        raise ValueError(f"The {'solved' if solved else 'blank'} notebook raises {here.errors[0]}")
    return marking, here


def prove(assignment: Assignment, sensor: tuple[str, str], examples: bool = True) -> None:
    """Raise ValueError unless the model solution earns every automatic mark on this sensor.

    With ``examples``, a blank must also earn none, and the claims and known answers must hold.
    """
    marking, here = _sit(assignment, True, sensor[0], sensor)
    for question in assignment.exercises:
        for test, (_, outcome) in zip(question.tests, marking.results[question.name], strict=True):
            if outcome != "right":
                reason = marking.reasons.get(test.__name__, outcome)
                raise ValueError(f"The model solution fails {test.__name__}: {reason}")
        verdict = here.names["assignment"].check(question.name, here.names[question.name])
        if not verdict:
            raise ValueError(f"The model solution fails check_{question.name}: {verdict}")
    if not examples:
        return
    for name, results in _sit(assignment, False, sensor[0], sensor)[0].results.items():
        if any(marks for marks, _ in results):
            raise ValueError(f"A blank notebook earns marks for {name}.")
    names = here.names | {"lesson": here.names["assignment"]}
    text = prose(assignment.notebook().cells)
    try:
        for question in assignment.exercises:
            proof.exercise(names, question.name, **question.examples)
        for claim in assignment.claims:
            proof.claim(names, claim, text)
    except AssertionError as error:
        raise ValueError(f"A claim or a known answer does not hold. {error}") from error


def rehearse(assignment: Assignment, sensors: list[tuple[str, str]]) -> dict[str, float]:
    """Prove an assignment on each sensor, then mark each with its neighbour's numbers.

    Returns the share of the sensor's marks that copying earns, on average, in each question
    that has any.
    """
    shares = defaultdict(list)
    for index, sensor in enumerate(sensors):
        prove(assignment, sensor, examples=index == 0)
        results = _sit(assignment, True, sensors[index - 1][0], sensor)[0].results
        for question in assignment.exercises:
            pairs = zip(question.tests, results[question.name], strict=True)
            if own := [(marks, test.marks) for test, (marks, _) in pairs if _is_personal(test)]:
                earned, offered = map(sum, zip(*own, strict=True))
                shares[question.name].append(earned / offered)
    return {name: statistics.mean(earned) for name, earned in shares.items()}


def _is_personal(test: Any) -> bool:
    """Whether a hidden test depends on the student's own sensor."""
    return bool({"data", "truth"} & set(inspect.signature(test).parameters))
