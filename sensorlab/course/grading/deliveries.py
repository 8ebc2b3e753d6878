"""What Canvas and Moodle put into the names of the files that they deliver.

Canvas names a file ``lastfirst_[LATE_]USER_UPLOAD_name``, and Moodle puts it in or prefixes it
with ``Full Name_PARTICIPANT_assignsubmission_file_``. A student chooses only what follows.
"""

import hashlib
import re
from dataclasses import dataclass

from sensorlab.course.grading.roster import squashed

_PATTERNS = {
    "Moodle": r"(?P<name>[^/]*?)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_?/|_)",
    "Canvas": r"(?P<name>[^/]*?)_(?:(?:LATE|late)_)?(?P<number>\d+)_(?P<upload>\d{3,})_(?=[^/]*$)",
}
_ANONYMOUS = re.compile(r"(^|/)(LATE_)?anon_(?!\d+_)[0-9A-Za-z]{5}_\d{3,}_[^/]*$")


@dataclass(frozen=True)
class Delivery:
    """The LMS's part of a path. A bulk upload returns a file that begins with ``prefix``."""

    system: str
    number: str  # the LMS's own, for a student or for a group
    name: str
    upload: int  # Canvas counts its uploads
    prefix: str

    @property
    def account(self) -> str:
        return f"{self.system} {self.number}"

    @property
    def sender(self) -> str:
        """The same for all of one student's files. A group may have a student's number."""
        return f"{self.account} {squashed(self.name)}"


def delivery(path: str) -> Delivery | None:
    """The LMS's part comes first, whatever the student's own part imitates.

    >>> delivery("all/kingada_LATE_12_5002_b_3_assignsubmission_file_.ipynb").account
    'Canvas 12'
    """
    found = []
    for system, pattern in _PATTERNS.items():
        if match := re.search(rf"(?:^|/)({pattern})", path):
            upload = int(match.groupdict().get("upload", "0")[:20])
            parts = Delivery(system, match["number"], match["name"], upload, match[1])
            found.append((match.end(), parts))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def refuse_anonymous(paths: list[str]) -> None:
    """Raise ValueError for a download that Canvas has made anonymous."""
    if path := next(filter(_ANONYMOUS.search, paths), None):
        raise ValueError(
            f"{path} comes from Canvas's anonymous grading, which hides whose it is and takes no "
            "imported marks. Turn Anonymous Grading off in the assignment's settings, and download "
            "the submissions again. The marking pages here show no names."
        )


def file_stem(student_id: str) -> str:
    """A name for a student's files that cannot be a path, or another student's.

    >>> file_stem("007"), file_stem("../7")
    ('id-007', 'id-___7-beae2509')
    """
    safe = re.sub(r"[^0-9A-Za-z]", "_", student_id)[:60]
    mark = hashlib.sha256(student_id.encode()).hexdigest()[:8]
    return f"id-{safe}" if safe == student_id else f"id-{safe}-{mark}"
