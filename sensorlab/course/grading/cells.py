"""Read a class list or a gradebook into rows of text, with every cell as it was written."""

import csv
import io
from pathlib import Path
from typing import Any

Rows = list[list[str]]
MAX_BYTES = 50 * 10**6


def readings(path: Path) -> dict[str, list[Rows]]:
    """The ways to read each sheet of a file, by its title. Text has one for each separator."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB.")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return _workbook(path.name, content)
    advice = f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8", or as an .xlsx workbook.'
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(advice) from None
    if "\0" in text:
        raise ValueError(advice)
    csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole online text in one cell
    return {"": [_split(text, separator) for separator in ",;\t"]}


def _split(text: str, separator: str) -> Rows:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in reader]


def _workbook(name: str, content: bytes) -> dict[str, list[Rows]]:
    from openpyxl import load_workbook  # slow to import, and text needs none of it

    sheets = {}
    try:
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs declare a wrong size
            sheets[sheet.title] = [[[shown(cell) for cell in row] for row in sheet.rows]]
    except Exception as error:  # a damaged archive can raise nearly anything
        raise ValueError(f"{name} is not a sound .xlsx file. Save it as .xlsx or CSV.") from error
    return sheets


def shown(cell: Any) -> str:
    """A workbook cell's text. A whole number keeps the leading zeros that its format shows."""
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 1
        return f"{int(cell.value):0{digits}}"
    return "" if cell.value is None else str(cell.value).strip()
