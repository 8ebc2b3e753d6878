"""Read what students handed in, from a folder or a zip. Nothing is extracted to disk."""

import json
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from sensorlab.course.grading.assignment import STUB, Assignment

MAX_BYTES, MAX_FILES, MAX_CELLS = 50 * 10**6, 20_000, 2000
_CLAIM = re.compile(r"^STUDENT_ID\s*=\s*[\"']?([^\"'#\n]{0,100})", re.M)


@dataclass
class Submission:
    """One file. ``problem`` says why it cannot be marked, if so."""

    path: str
    saved: float = 0.0
    problem: str = ""
    claimed: str = ""  # the ID typed in the notebook
    code: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)

    def identity(self) -> str:
        """What stays the same when a file is downloaded again."""
        return repr([self.path, self.code, self.answers])


def read_submissions(source: Path, assignment: Assignment) -> list[Submission]:
    """Every file but those that systems leave behind, and the handout's own data."""
    found, handout = [], assignment.notebook().cells
    for path, saved, opener in _files(source):
        path = path.encode(errors="replace").decode().replace("\\", "/")
        parts = path.split("/")
        submission = Submission(path, saved)
        if ".." in parts or re.match(r"/|[A-Za-z]:", path) or not path.isprintable():
            submission.problem = "has a path that leads out of its folder, or is not printable"
        elif re.search(r"(^|/)(\.[^/]|__MACOSX/)", path) or parts[-1] == f"{assignment.name}.json":
            continue
        else:
            try:
                _parse(submission, _cells(opener), assignment, handout)
            except ValueError as error:
                submission.problem = str(error)
        found.append(submission)
    if not found:
        raise ValueError(f"{source} holds no submissions.")
    return found


def _files(source: Path) -> Iterator[tuple[str, float, Callable[[], IO] | None]]:
    if source.is_dir() or source.suffix == ".ipynb":
        root = source if source.is_dir() else source.parent
        paths = sorted(source.rglob("*")) if source.is_dir() else [source]
        _refuse_many(source, paths)
        for path in paths:
            if path.is_symlink() or not path.is_dir():
                plain = path.is_file() and not path.is_symlink()
                opener = partial(path.open, "rb") if plain else None
                yield path.relative_to(root).as_posix(), path.lstat().st_mtime, opener
        return
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise ValueError(f"{source} is neither a folder nor a sound zip file.") from None
    with archive:
        _refuse_many(source, archive.infolist())
        for entry in archive.infolist():
            if not entry.is_dir():
                saved = time.mktime((*entry.date_time, 0, 0, -1))
                yield entry.filename, saved, partial(archive.open, entry)


def _refuse_many(source: Path, files: list) -> None:
    if len(files) > MAX_FILES:
        raise ValueError(f"{source} holds more than {MAX_FILES:,} files.")


def _cells(opener: Callable[[], IO] | None) -> list[tuple[str, str, object]]:
    """The type, text and nbgrader name of each cell."""
    if opener is None:
        raise ValueError("is a link or a device, not a file")
    try:
        with opener() as file:
            content = file.read(MAX_BYTES + 1)
    except Exception:  # a damaged or encrypted archive can raise nearly anything
        raise ValueError("cannot be read") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"is larger than {MAX_BYTES // 10**6} MB")
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("is an archive, not a notebook")
    try:
        return [
            (
                cell["cell_type"],
                "".join(cell["source"]).encode(errors="replace").decode().strip(),
                cell.get("metadata", {}).get("nbgrader", {}).get("grade_id"),
            )
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("is not a notebook") from None


def _parse(submission: Submission, cells: list, assignment: Assignment, handout: list) -> None:
    if len(cells) > MAX_CELLS:
        raise ValueError(f"has more than {MAX_CELLS:,} cells")
    code = [text for kind, text, _ in cells if kind == "code" and text]
    whole = "\n".join(code)
    if assignment.name not in whole and not any(
        re.search(rf"^(def |class )?{q.name}\b", whole, re.M) for q in assignment.exercises
    ):
        raise ValueError("is not a notebook of this assignment")
    submission.code, submission.claimed = code, (_CLAIM.findall(whole) or [""])[-1].strip()

    # An answer is its own cell, and any new text between the question and the handout's next.
    given = {cell.source.strip() for cell in handout if cell.cell_type == "markdown"} - {STUB}
    for question in assignment.written:
        texts, under = [], False
        for kind, text, name in cells:
            if text in given:
                under = text == question.text.strip()
            elif name == question.name or (under and kind != "code" and not name):
                texts.append(text.replace(STUB, "").strip())
        submission.answers[question.name] = "\n\n".join(filter(None, dict.fromkeys(texts)))
