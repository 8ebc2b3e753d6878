"""Mark a notebook's code. The hidden tests run here, and only ask the notebook for values.

So a student's code never meets a test or the truth, and no text that it makes reaches feedback.
"""

import builtins
import inspect
import re
from typing import Any, Protocol

from sensorlab.course.grading.assignment import Assignment, Question
from sensorlab.course.grading.packing import unpack

NOT_ATTEMPTED, NOT_RUN = "not attempted", "not run"
_UNDEFINED = "raised NameError"


class Failed(Exception):
    """The student's code gave no result. The message is ours, and is fit for feedback."""

    @classmethod
    def by(cls, error_name: str) -> "Failed":
        """The failure for an exception. Only the names of Python's own are repeated."""
        if error_name == "NotImplementedError":
            return cls(NOT_ATTEMPTED)
        known = error_name.endswith("Error") and hasattr(builtins, error_name)
        return cls(f"raised {error_name if known else 'an error'}")


class Fatal(BaseException):
    """The session is lost. This passes through any ``except Exception`` in a hidden test."""


class Session(Protocol):
    """Somewhere to run a notebook's code. Either method may raise ``Failed`` or ``Fatal``."""

    def run(self, code: str) -> None: ...

    def ask(self, code: str, /, **inputs: Any) -> Any: ...


class Marking:
    """The marking of one notebook. If its session is lost, ``proceed`` in another.

    Attributes
    ----------
    results : dict
        For each exercise, a pair of marks and outcome for each of its tests.
    notes : dict
        A line for each cell that failed.
    reasons : dict
        Why each failed test failed. This gives tests away, and is for their author alone.
    """

    def __init__(self, assignment: Assignment, cells: list[str], data: str, truth: str) -> None:
        self.assignment, self.cells, self.data, self.truth = assignment, cells, data, truth
        self.results = {q.name: [(0.0, NOT_RUN)] * len(q.tests) for q in assignment.exercises}
        self.notes: dict[int, str] = {}
        self.reasons: dict[str, str] = {}
        self._left_out: set[int] = set()

    def proceed(self, session: Session) -> None:
        """Run the cells in order, and test each answer at its last check, as the student saw it.

        Cells and answers that lacked a name, as moved cells do, get another turn at the end.
        """
        checked = {
            name: index
            for index, code in enumerate(self.cells)
            for name in re.findall(r"^assignment\.check\(\s*[\"'](\w+)", code, re.M)
        }
        early = []
        for index in range(len(self.cells)):
            if self._run(session, index) == _UNDEFINED:
                early.append(index)
            for question in self.assignment.exercises:
                if checked.get(question.name) == index:
                    self._test(session, question)
        for index in early:
            self._run(session, index)
        for question in self.assignment.exercises:
            self._test(session, question)

    def _run(self, session: Session, index: int) -> str:
        if index in self._left_out:
            return ""
        code = self.cells[index]
        cell = f"The cell that starts `{code.strip().partition(chr(10))[0][:60]}`"
        self.notes.pop(index, None)
        try:
            session.run(code)
        except Failed as failure:
            if str(failure) != NOT_ATTEMPTED:
                self.notes[index] = f"{cell} {failure}."
            return str(failure)
        except Fatal as loss:
            self.notes[index] = f"{cell} {loss}, so the notebook was marked without it."
            self._left_out.add(index)
            raise
        return ""

    def _test(self, session: Session, question: Question) -> None:
        results = self.results[question.name]
        for index, test in enumerate(question.tests):
            if results[index][1] in (NOT_RUN, NOT_ATTEMPTED, _UNDEFINED):
                try:
                    results[index] = self._outcome(session, test)
                except Fatal as loss:
                    results[index] = 0.0, str(loss)
                    raise

    def _outcome(self, session: Session, test: Any) -> tuple[float, str]:
        offered = {"ask": session.ask, "data": unpack(self.data), "truth": unpack(self.truth)}
        try:
            share = test(**{name: offered[name] for name in inspect.signature(test).parameters})
            share = 1.0 if share is None else float(share)
        except Exception as error:
            self.reasons[test.__name__] = repr(error.__cause__ or error)
            return 0.0, str(error) if isinstance(error, Failed) else "wrong"
        if not share > 0:  # which NaN is not
            return 0.0, "wrong"
        return round(test.marks * min(share, 1), 2), "right" if share >= 1 else "partly right"
