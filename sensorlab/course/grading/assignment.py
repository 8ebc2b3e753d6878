"""Read an assignment's source, and make the notebook that is handed out."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from sensorlab.course.checks import expect, require
from sensorlab.course.grading.packing import pack
from sensorlab.course.source import as_notebook, blank, find_check, folded, read_cells, solved
from sensorlab.resources import shipped

#: What stands in the cell for a written answer.
STUB = "*Double-click this cell, and replace this line with your answer.*"
_PRIVATE = re.compile(
    r"SOLUTION|WORKING|HIDDEN TESTS|MARK SCHEME|@marks\(|def make_sensor|:tags:|\+\+\+ *\{"
)
_WORKING = re.compile(r"^### BEGIN WORKING\n(.*?)^### END WORKING\n", re.M | re.S)
_SETUP = """from sensorlab.course.grading.handout import Handout

STUDENT_ID = ""  # type your student ID between the quotes
assignment = Handout({}, STUDENT_ID)"""


@dataclass
class Question:
    """An exercise with its hidden tests, or a written question with its rubric."""

    name: str
    text: str  # the code with its solution, or the written question
    marks: float = 0
    hint: str = ""
    tests: list[Any] = field(default_factory=list)  # functions, each with its ``marks``
    rubric: str = ""
    examples: dict[str, list[str]] = field(default_factory=lambda: {"right": [], "wrong": []})


class Assignment:
    """An assignment, with everything that is private. The format is in docs/assignments.md."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.name, self.text = name or path.stem, path.read_text(encoding="utf-8-sig")
        self.setup = _SETUP.format(json.dumps(self.name, ensure_ascii=False))
        self.parts: list[NotebookNode | Question] = []
        self.exercises: list[Question] = []
        self.written: list[Question] = []
        self.claims: list[str] = []
        self.checks = ""
        self._private: dict[str, Any] = {"expect": expect, "require": require, "marks": self._marks}
        for role, cell in read_cells(self.text):
            try:
                self._read(role, cell)
            except Exception as error:
                raise ValueError(f"{path.name}: {error}\nin:\n{cell.source[:300]}") from error
        self.questions = [part for part in self.parts if isinstance(part, Question)]
        names = [question.name for question in self.questions]
        faults = {
            "it needs a `sensor` cell that defines make_sensor": "make_sensor" not in self._private,
            "it needs an exercise": not self.exercises,
            "each exercise needs a checker and a hidden test": not all(
                q.name and q.tests for q in self.exercises
            ),
            "each written question needs a rubric": not all(q.rubric for q in self.written),
            "two questions have the same name": len(set(names)) < len(names),
        }
        if any(faults.values()):
            raise ValueError(f"{path.name}: {next(f for f in faults if faults[f])}.")
        heading = re.search(r"^# (.+)", self.notebook().cells[0].source, re.M)
        self.title = heading[1] if heading else self.name
        self.marks = sum(question.marks for question in self.questions)

    def _read(self, role: str | None, cell: NotebookNode) -> None:
        text = cell.source
        if role in ("checker", "hidden", "right", "wrong") and not self.exercises:
            raise ValueError(f"a {role} cell comes before any exercise")
        public = {None: text, "exercise": _shown(text, False), "checker": text, "written": text}
        if leak := _PRIVATE.search(public.get(role, "")):
            raise ValueError(f"{leak[0]!r} would reach the handout; check the tag and the markers")
        if role is None:
            self.parts.append(cell)
        elif role == "exercise":
            if _shown(text, False) == _shown(text, True):
                raise ValueError("this exercise has no solution markers")
            self.exercises.append(Question("", text))
            self.parts.append(self.exercises[-1])
        elif role == "checker":
            self.exercises[-1].name, self.exercises[-1].hint = find_check(text)
            self.checks += text + "\n\n\n"
        elif role in ("sensor", "hidden"):
            exec(compile(text, f"<{role} cell>", "exec"), self._private)
        elif role in ("right", "wrong"):
            self.exercises[-1].examples[role].append(text)
        elif role == "claim":
            self.claims.append(text)
        elif role == "written":
            name, marks = cell.metadata.get("name", ""), cell.metadata.get("marks", 0)
            if not (name.isidentifier() and marks > 0):
                raise ValueError('a written question needs a "name" of one word, and "marks"')
            self.written.append(Question(name, text, marks))
            self.parts.append(self.written[-1])
        elif role == "rubric" and self.written:
            self.written[-1].rubric = text
        else:
            raise ValueError(f"the tag {role!r} has no meaning here")

    def _marks(self, marks: float) -> Callable[[Any], Any]:
        def register(test: Any) -> Any:
            if not (test.__doc__ and marks > 0):
                raise ValueError("a hidden test needs marks above 0, and a docstring for feedback")
            test.marks = marks
            self.exercises[-1].tests.append(test)
            self.exercises[-1].marks += marks
            return test

        return register

    def sensor(self, seed: int) -> tuple[str, str]:
        """The data that a student gets and the truth behind it, both packed."""
        try:
            data, truth = self._private["make_sensor"](np.random.default_rng(seed))
            return pack(dict(data)), pack(dict(truth))
        except Exception as error:
            raise ValueError(f"make_sensor must return two dictionaries, but: {error!r}") from error

    def notebook(self, with_solutions: bool = False) -> NotebookNode:
        """The student's notebook, with nbgrader's metadata on the cells that hold answers."""
        cells = []
        for part in self.parts:
            if not isinstance(part, Question):
                new = new_code_cell if part.cell_type == "code" else new_markdown_cell
                cells.append(new(part.source))
            elif part.tests:
                code = _shown(part.text, with_solutions)
                check = new_code_cell(f'assignment.check("{part.name}", {part.name})')
                cells.append(_label(new_code_cell(code), part.name, solution=True))
                cells.append(_label(check, f"check-{part.name}", grade=True, points=part.marks))
                if part.hint:
                    cells.append(new_markdown_cell(folded("Hint", part.hint)))
            else:
                answer = new_markdown_cell(STUB)
                _label(answer, part.name, solution=True, grade=True, points=part.marks)
                cells += [new_markdown_cell(part.text), answer]
        cells.insert(1 if cells[0].cell_type == "markdown" else 0, new_code_cell(self.setup))
        return as_notebook(cells)


def _shown(exercise: str, with_solution: bool) -> str:
    if with_solution:
        return solved(_WORKING.sub(r"\1", exercise))
    return blank(_WORKING.sub("# Your working goes here, or in new cells above.\n\n", exercise))


def _label(cell: NotebookNode, name: str, **roles: Any) -> NotebookNode:
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    cell.metadata["nbgrader"] = plain | roles | {"grade_id": name}
    return cell


def shipped_folders() -> list[Path]:
    """Where a clone keeps the course's assignments: beside the package, or under this folder."""
    folders = [root / "lessons" / "assignments" for root in (shipped("data").parent, Path.cwd())]
    return [folder for folder in folders if folder.is_dir()]


def find_assignment(name: str) -> Path:
    """The source of an assignment, from its path, or a shipped one's number or name."""
    if Path(name).is_file():
        return Path(name)
    sources = [path for folder in shipped_folders() for path in sorted(folder.glob("[0-9]*_*.md"))]
    for path in sources:
        if is_called(path.stem, name):
            return path
    if not sources:
        raise ValueError(
            f"There is no file {name}. The course's own assignments hold their solutions, so they "
            "are not installed: run this in a clone of sensorlab, or give an assignment's path."
        )
    known = ", ".join(dict.fromkeys(path.stem for path in sources))
    raise ValueError(f"There is no assignment {name}. Give a file, or one of: {known}.")


def is_called(stem: str, name: str) -> bool:
    """Whether ``name`` means the assignment ``stem``.

    >>> [is_called("1_unknown_bridge", name) for name in ("01", "unknown_bridge", "11")]
    [True, True, False]
    """
    return name == stem or name.lstrip("0") in stem.split("_", 1)
