"""What grading has to say about a submission, beside its marks."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The kinds of note. docs/grading.md says what to do about each."""

    MISSING = "Missing"
    UNMATCHED = "Unmatched"
    UNREADABLE = "Unreadable"
    DUPLICATE = "Duplicate"
    ID_MISMATCH = "ID mismatch"
    MISTYPED_ID = "Mistyped ID"
    ERROR = "Error"
    LIMIT = "Limit"
    NOT_GRADED = "Not graded"
    TO_MARK = "To mark"
    CHANGED = "Changed"
    BAD_MARK = "Bad mark"
    NOT_ENTERED = "Not entered"


@dataclass(frozen=True)
class Note:
    """One remark. ``question`` names the question that it belongs to, if there is one."""

    kind: Kind
    text: str
    question: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"
