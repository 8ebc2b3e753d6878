"""Turn a lesson's source into notebook cells and a module of checks. See docs/authoring.md."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
_BLOCK = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$\n?", re.M | re.S)
_LINE = re.compile(r"^(.*? = | *return ).*  # SOLUTION$", re.M)


def blank(code: str) -> str:
    """An exercise with its solution taken out."""
    code = _BLOCK.sub(r"\1raise NotImplementedError  # replace this line with your code\n", code)
    return _LINE.sub(r"\1...  # replace the dots", code).rstrip()


def solved(code: str) -> str:
    """An exercise with its solution in, and the markers out."""
    return _BLOCK.sub(r"\2", code).replace("  # SOLUTION", "").rstrip()


def read_cells(text: str) -> Iterator[tuple[str | None, NotebookNode]]:
    """Each cell of a MyST source, after its role: its first tag, if it has one."""
    for cell in jupytext.reads(text, fmt="md:myst").cells:
        cell.source = cell.source.strip("\n")
        yield next(iter(cell.metadata.get("tags", [])), None), cell


def find_check(checker: str) -> tuple[str, str]:
    """The NAME of the one ``check_NAME`` function in some code, and its docstring: the hint."""
    functions = [node for node in ast.parse(checker).body if isinstance(node, ast.FunctionDef)]
    checks = [function for function in functions if function.name.startswith("check_")]
    if len(checks) != 1:
        raise ValueError(f"A checker defines one function check_NAME:\n{checker[:300]}")
    return checks[0].name.removeprefix("check_"), ast.get_docstring(checks[0]) or ""


def folded(title: str, body: str) -> str:
    """Markdown that stays hidden until its title is clicked."""
    return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"


def prose(cells: list[NotebookNode]) -> str:
    """The text of the Markdown cells on one line, as a claim searches it."""
    return " ".join(word for c in cells if c.cell_type == "markdown" for word in c.source.split())


def as_notebook(cells: list[NotebookNode]) -> NotebookNode:
    """A notebook whose cells are numbered in order, so that two builds come out the same."""
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return new_notebook(cells=cells, metadata=metadata)


@dataclass
class Exercise:
    """An exercise cell, and the hidden cells that follow it."""

    code: str
    checker: list[str] = field(default_factory=list)
    right: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)

    def cells(self, with_solution: bool) -> list[NotebookNode]:
        """The exercise, its check, the folded hint and solution, and the proof of the check."""
        name, hint = find_check("\n".join(self.checker)) if self.checker else ("", "")
        if not (hint and self.right and len(self.wrong) >= 2) or "SOLUTION" in blank(self.code):
            raise ValueError(
                "An exercise needs well-formed solution markers, one check_NAME function with "
                f"the hint as its docstring, a right cell and two wrong cells:\n{self.code}"
            )
        solution = solved(self.code)
        helps = [folded("Hint", hint), folded("Solution", f"```python\n{solution}\n```")]
        return [
            _code(solution if with_solution else blank(self.code), "exercise"),
            _code(f'lesson.check("{name}", {name})', "check"),
            new_markdown_cell("\n\n".join(helps)),
            _proof("exercise", name, [solution, *self.right], self.wrong),
        ]


class Source:
    """One page of the course: a lesson, the contents or the glossary."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.parts: list[NotebookNode | Exercise] = []
        exercise = None
        for role, cell in read_cells(path.read_text(encoding="utf-8-sig")):
            if role == "exercise":
                self.parts.append(exercise := Exercise(cell.source))
            elif role in ("checker", "right", "wrong"):
                if exercise is None:
                    raise ValueError(f"{path.name}: a {role} cell comes before any exercise.")
                getattr(exercise, role).append(cell.source)
            else:
                self.parts.append(cell)

    def checks(self) -> dict[str, str]:
        """The lesson's module of checks by its path beside the notebook; empty if it has none."""
        code = [c for p in self.parts if isinstance(p, Exercise) for c in p.checker]
        header = (
            f'"""The checks of {self.path.stem}. Built from its source: edit that instead."""\n\n'
            "from sensorlab.course.checks import expect, require  # noqa: F401, RUF100"
        )
        name = f"checks/lesson{self.path.stem[:2]}.py"
        return {name: "\n\n\n".join([header, *code]) + "\n"} if code else {}

    def notebook(self, with_solutions: bool = False) -> NotebookNode:
        """The notebook before it is run, hidden ``proof`` cells included."""
        text = prose([part for part in self.parts if not isinstance(part, Exercise)])
        cells = []
        for part in self.parts:
            if isinstance(part, Exercise):
                cells += part.cells(with_solutions)
            elif part.cell_type == "markdown":
                cells.append(new_markdown_cell(part.source))
            elif "claim" in (tags := part.metadata.get("tags", [])):
                cells.append(_proof("claim", part.source, text))
            else:
                cells.append(_code(part.source, *tags))
        if self.path.stem != "contents":
            cells.append(new_markdown_cell(self._links()))
        return as_notebook(cells)

    def _links(self) -> str:
        links = ["[Contents](contents.ipynb)", "[Glossary](glossary.ipynb)"]
        lessons = sorted(self.path.parent.glob("[0-9][0-9]_*.md"))
        if self.path in lessons:
            here = lessons.index(self.path)
            links[:0] = [f"[← Lesson {p.stem[:2]}]({p.stem}.ipynb)" for p in lessons[:here][-1:]]
            links += [f"[Lesson {p.stem[:2]} →]({p.stem}.ipynb)" for p in lessons[here + 1 :][:1]]
        return " · ".join(links)


def find_sources(folder: Path) -> list[Path]:
    """The sources in a folder: the lessons in order, then the contents and the glossary."""
    patterns = ["[0-9][0-9]_*.md", "contents.md", "glossary.md"]
    if sources := [path for pattern in patterns for path in sorted(folder.glob(pattern))]:
        return sources
    raise ValueError(f"{folder} holds no lessons. Run this in a clone, or give --lessons.")


def _code(source: str, *tags: str) -> NotebookNode:
    return new_code_cell(source, metadata={"tags": list(tags)} if tags else {})


def _proof(function: str, *arguments: object) -> NotebookNode:
    call = f"_proof.{function}(globals(), *{arguments!r})"
    return _code(f"from sensorlab.course import proof as _proof\n{call}", "proof")
