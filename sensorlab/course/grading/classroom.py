"""The instructor's private record of one assignment: who has which sensor, and the handouts."""

import hmac
import io
import secrets
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import nbformat

from sensorlab.course.folder import MANIFEST
from sensorlab.course.grading.assignment import Assignment, is_called
from sensorlab.course.grading.handout import locker, plain_id
from sensorlab.course.grading.packing import pack_record, read_record
from sensorlab.course.grading.rehearsal import prove
from sensorlab.course.grading.roster import Student
from sensorlab.files import write_whole

SOURCE, RECORD = "assignment.md", "students.json"


@dataclass
class Enrolled(Student):
    """A student with a sensor. ``data`` and ``truth`` stay packed, exactly as first made."""

    locker: str = ""
    data: str = ""
    truth: str = ""


class Classroom:
    """One assignment's folder, inside a class folder."""

    def __init__(self, folder: Path, source: Path | None = None) -> None:
        """``source`` is used only if the assignment has not been handed out yet."""
        self.folder, self.salt = folder, secrets.token_hex(16)
        self.students: list[Enrolled] = []
        if (folder / RECORD).exists():
            record = read_record(folder / RECORD)
            self.salt, self.students = record["salt"], [Enrolled(**s) for s in record["students"]]
            source = None
        self.assignment = Assignment(source or folder / SOURCE, folder.name)

    @classmethod
    def find(cls, course: Path, name: str) -> "Classroom":
        """The assignment that ``name`` means, among those handed out from a class folder."""
        folders = [record.parent for record in sorted(course.glob(f"*/{RECORD}"))]
        stem = Path(name).name.removesuffix(".md")
        found = [f for f in folders if f.name == stem] or [
            f for f in folders if is_called(f.name, stem)
        ]
        if len(found) != 1:
            held = ", ".join(folder.name for folder in folders) or "none"
            raise ValueError(
                f"Which assignment is {name}? Of those handed out, {course} holds: {held}. "
                "--course names the folder that `sensorlab assign` wrote."
            )
        return cls(found[0])

    def enrol(self, students: list[Student]) -> int:
        """Give a sensor to each student who has none, and return how many they are."""
        known = {plain_id(student.id): student for student in self.students}
        for student in students:
            if earlier := known.get(plain_id(student.id)):
                earlier.name = student.name or earlier.name
                earlier.aliases = list(dict.fromkeys(earlier.aliases + student.aliases))
        new = [student for student in students if plain_id(student.id) not in known]
        self._refuse_second_ids(new)
        secret = self._secret()

        def sensor(student: Student) -> tuple[str, str]:
            message = f"{self.assignment.name}/{plain_id(student.id)}".encode()
            return self.assignment.sensor(int.from_bytes(hmac.digest(secret, message, "sha256")))

        if new:
            prove(self.assignment, sensor(new[0]))
        with ThreadPoolExecutor(4) as pool:
            lockers = pool.map(lambda student: locker(student.id, self.salt), new)
            for student, key in zip(new, lockers, strict=True):
                self.students.append(
                    Enrolled(student.id, student.name, student.aliases, key, *sensor(student))
                )
        if not (self.folder / RECORD).exists():
            write_whole(self.folder / SOURCE, self.assignment.text)
        write_whole(self.folder / RECORD, pack_record(salt=self.salt, students=self.students))
        return len(new)

    def _refuse_second_ids(self, new: list[Student]) -> None:
        """A list that goes by another column, or has lost its zeros, would double the class."""
        by_name = {student.name: student for student in self.students if student.name}
        for student in new:
            if (known := by_name.get(student.name)) and (
                known.id in student.aliases
                or student.id in known.aliases
                or student.id.lstrip("0") == known.id.lstrip("0")
            ):
                raise ValueError(
                    f"{student} already has a sensor, under the ID {known.id}. Give the same IDs "
                    f"as before or, if nothing is posted yet, delete {self.folder} and start again."
                )

    def _secret(self) -> bytes:
        course = self.folder.parent
        for above in [course.resolve(), *course.resolve().parents]:
            if (above / MANIFEST).exists():
                raise ValueError(f"{above} is a student's course folder. Give another --course.")
        path = course / "secret"
        if not path.exists():
            if not course.exists():
                course.mkdir(mode=0o700, parents=True)
                write_whole(course / ".gitignore", "*\n")
            path.touch(mode=0o600, exist_ok=False)
            path.write_text(secrets.token_hex(32), encoding="utf-8")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        if len(secret := path.read_bytes().strip()) < 16:
            raise ValueError(f"{path} is too short to be a secret. Restore it, or delete it.")
        return secret

    def publish(self) -> Path:
        """The handout for all who are enrolled: an earlier one if it is the same, or a new one."""
        from nbgrader.preprocessors import CheckCellMetadata, ComputeChecksums, LockCells

        notebook, name = self.assignment.notebook(), self.assignment.name
        for step in (LockCells, ComputeChecksums, CheckCellMetadata):
            notebook, _ = step().preprocess(notebook, {})
        sensors = dict(sorted((student.locker, student.data) for student in self.students))
        data = pack_record(salt=self.salt, checks=self.assignment.checks, sensors=sensors)
        files = {f"{name}/{name}.ipynb": nbformat.writes(notebook), f"{name}/{name}.json": data}
        content = zipped(files)
        path, number = self.folder / "handout.zip", 1
        while path.exists() and path.read_bytes() != content:
            number += 1
            path = self.folder / f"handout-{number}.zip"
        if not path.exists():
            write_whole(path, content)
        return path


def zipped(files: dict[str, str]) -> bytes:
    """A zip archive, whose bytes depend on the files alone and not on the time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # an ordinary file, which its owner may edit
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
