"""Write results so that nothing is left half written, and text stays text."""

import os
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file, text as UTF-8. If that is interrupted, what was there before remains."""
    path = path.expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def inert(cell: object) -> object:
    """A cell for a CSV file, with an apostrophe before text that a spreadsheet would run.

    >>> inert("=1+1"), inert("-3.5"), inert(-3.5)
    ("'=1+1", '-3.5', -3.5)
    """
    if not isinstance(cell, str) or not cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return "'" + cell
    return cell
