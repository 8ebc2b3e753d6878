"""What a student's notebook calls: their own sensor's data, and the visible checks."""

import hashlib
import unicodedata
from pathlib import Path
from typing import Any

from sensorlab.course.checks import Lesson, expect, require
from sensorlab.course.grading.packing import read_record, unpack


def plain_id(student_id: object) -> str:
    """An ID without the differences that typing makes. Leading zeros count.

    >>> plain_id(" AB 0012 ")
    'ab0012'
    """
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def locker(student_id: object, salt: str) -> str:
    """The name under which a student's data is kept: a hash that is slow, to hinder guessing."""
    typed = plain_id(student_id).encode()
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()


class Handout(Lesson):
    """One student's view of an assignment: ``data`` is a dictionary, ``check`` as in a lesson."""

    #: While a notebook is marked, this holds its owner's data and the checks, whatever ID it gives.
    marking: tuple[str, str] | None = None

    def __init__(self, name: str, student_id: object) -> None:
        data, checks = self.marking or _look_up(Path(f"{name}.json"), student_id)
        self.data: dict[str, Any] = unpack(data)
        self._checks = {"expect": expect, "require": require}
        exec(checks, self._checks)


def _look_up(path: Path, student_id: object) -> tuple[str, str]:
    if not path.exists():
        raise ValueError(
            f"{path} is missing. Unzip the whole handout, and open the notebook there."
        )
    if not plain_id(student_id):
        raise ValueError("Type your student ID between the quotes, and run this cell again.")
    handout = read_record(path)
    data = handout["sensors"].get(locker(student_id, handout["salt"]))
    if data is None:
        raise ValueError(
            f"This handout has no sensor for the ID {str(student_id)!r}. Check the typing, with "
            "any leading zeros. If you joined the class late, ask for the newest handout."
        )
    return data, handout["checks"]
