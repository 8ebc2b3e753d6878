"""A written question's marking sheet: a workbook that regrading adds to and never clears."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font

from sensorlab.course.grading.assignment import Question
from sensorlab.course.grading.classroom import Enrolled
from sensorlab.course.grading.packing import unpack
from sensorlab.files import write_whole

_WIDTHS = {"ID": 12, "Answer": 75, "Mark": 8, "Comment": 30, "Check": 16, "Truth": 24, "Rubric": 75}
CHANGED = "The answer has changed since it was marked. Check the mark, then clear this cell."


@dataclass
class Written:
    """What the marker entered. ``mark`` is None until there is one; ``note`` is for the marker."""

    mark: float | None
    comment: str = ""
    note: str = ""


def update_sheet(
    path: Path, question: Question, answers: list[tuple[Enrolled, str]]
) -> dict[str, Written]:
    """Bring the answers on a sheet up to date, and return what is entered there, by ID."""
    book = _open(path)
    sheet, changed = book.worksheets[0], not path.exists()
    column = {cell.value: cell.column for cell in sheet[1]}
    if lost := [title for title in _WIDTHS if title not in column]:
        raise ValueError(f"{path} has lost the heading {lost[0]!r} from its first row.")
    rows = {str(sheet.cell(r, column["ID"]).value): r for r in range(2, sheet.max_row + 1)}
    rubric = f"Out of {question.marks:g}.\n\n{question.rubric}\n\nThe question:\n{question.text}"
    entered = {}
    for student, answer in answers:
        row = rows.get(student.id) or sheet.max_row + 1
        cells = {title: sheet.cell(row, column[title]) for title in _WIDTHS}
        for title, text in {
            "ID": student.id,
            "Answer": answer,
            "Truth": _facts(student.truth),
            "Rubric": rubric,
        }.items():
            if _put(cells[title], text):
                changed = True
                if title == "Answer" and cells["Mark"].value is not None:
                    _put(cells["Check"], CHANGED)
        mark, comment, check = (_text(cells[title]) for title in ("Mark", "Comment", "Check"))
        entered[student.id] = result = Written(_number(mark, question.marks), comment)
        if mark and result.mark is None:
            result.note = f"Bad mark: {mark!r} in {path.name} is not from 0 to {question.marks:g}."
        elif check == CHANGED:
            result.note = f"Changed: the answer in {path.name} is newer than its mark."
        elif not mark and not answer:
            result.mark, result.comment = 0.0, comment or "No answer."
    if changed:
        book.save(content := io.BytesIO())
        try:
            write_whole(path, content.getvalue())
        except PermissionError:
            raise ValueError(f"Close {path} in your spreadsheet, and run this again.") from None
    return entered


def _open(path: Path) -> Workbook:
    if path.exists():
        try:
            return load_workbook(path)
        except Exception as error:  # a damaged archive can raise nearly anything
            raise ValueError(f"{path} cannot be read. Save it as .xlsx again.") from error
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.append(list(_WIDTHS))
    sheet.freeze_panes = "B2"
    for cell, width in zip(sheet[1], _WIDTHS.values(), strict=True):
        cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
    return book


def _text(cell: Any) -> str:
    return "" if cell.value is None else str(cell.value).strip()


def _put(cell: Any, text: str) -> bool:
    """Write text that stays text, and say whether it is new."""
    text = ILLEGAL_CHARACTERS_RE.sub("", text.translate({0xFFFE: "", 0xFFFF: ""}))[:32_000].strip()
    if text.split() == _text(cell).split():
        return False
    cell.value, cell.data_type, cell.quotePrefix = text, "s", True
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    return True


def _number(text: str, most: float) -> float | None:
    try:
        mark = float(text.replace(",", "."))
    except ValueError:
        return None
    return mark if 0 <= mark <= most else None


def _facts(truth: str) -> str:
    """The single numbers and words in a sensor's truth, for a marker to check an answer by."""
    return "\n".join(
        f"{name}: {value:.5g}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in unpack(truth).items()
        if isinstance(value, str | int | float)
    )
