"""Tell whose each file is from its name, and name the feedback so that it finds its way back.

Canvas names a file ``lastfirst_[LATE_]USER_ATTACHMENT_name``, and Moodle puts it in or prefixes it
with ``Full Name_PARTICIPANT_assignsubmission_file_``. A student chooses only what follows.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sensorlab.course.grading.handout import plain_id
from sensorlab.course.grading.roster import Student, squashed
from sensorlab.course.grading.submissions import Submission

_MOODLE = re.compile(r"(?:^|/)(([^/]*?)_(\d+)_assignsubmission_[a-z]+(?:_?/|_))")
_CANVAS = re.compile(r"(?:^|/)(([^/]*?)_(?:(?:LATE|late)_)?(\d+)_(\d{3,})_)[^/]*$")


def _delivered(path: str) -> re.Match[str] | None:
    """The LMS's part of a path. It comes first, whatever the student's own part imitates."""
    found = filter(None, [_MOODLE.search(path), _CANVAS.search(path)])
    return min(found, key=lambda match: match.end(1), default=None)


def _spellings(words: list[str]) -> Iterator[str]:
    """A name with its family name first or last, and its accented letters plain or dropped."""
    for first in range(len(words)):
        name = "".join(words[first:] + words[:first])
        yield from (squashed(name), squashed(name.encode("ascii", "ignore").decode()))


def _without_middle_names(name: str) -> list[str]:
    """A registrar lists middle names, and an LMS usually does not.

    >>> _without_middle_names("Van Dyke, Ada M."), _without_middle_names("Ada M. King")
    (['Van', 'Dyke', 'Ada'], ['Ada', 'King'])
    """
    family, _, given = name.partition(",")
    words = family.split()
    return words + given.split()[:1] if given else words[:1] + words[1:][-1:]


class Directory:
    """Looks up students' IDs by whatever they are called."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.ids, self.aliases, self.names, short = (
            defaultdict[str, set[str]](set) for _ in range(4)
        )
        for student in students:
            for index, keys in [
                (self.ids, [squashed(student.id)]),
                (self.aliases, map(squashed, student.aliases)),
                (self.names, _spellings(student.name.replace(",", " ").split())),
                (short, _spellings(_without_middle_names(student.name))),
            ]:
                for key in filter(None, keys):
                    index[key].add(student.id)
        self.names = short | self.names  # a whole name outranks another's shortened one

    def of_path(self, path: str) -> set[str]:
        """The students that a file's name could mean."""
        found = _delivered(path)
        if found and found.re is _MOODLE:
            return self.aliases[f"participant{found[3]}"] or self.names[squashed(found[2])]
        if found:
            return self.aliases[found[3]] or self.names[squashed(found[2])] or self.ids[found[3]]
        for part in path.split("/"):  # a folder says more than the file in it
            words = [squashed(word) for word in re.split(r"[-\s_.,()]+", part)][:30]
            runs = ["".join(words[i:j]) for j in range(len(words) + 1) for i in range(j)]
            for index in (self.ids, self.names, self.aliases):
                if named := {who for run in runs for who in index.get(run, ())}:
                    return named
        return set()


def attribute(
    submissions: list[Submission],
    students: Sequence[Student],
    name: str,
    kept: dict[str, Submission],
) -> tuple[dict[str, Submission], dict[str, list[str]]]:
    """The file to mark for each ID, and notes by ID; those about nobody are under "".

    The file's name decides. The ID in the notebook counts only where the name leaves a doubt,
    and then cannot displace a file that bears that student's name. ``kept`` holds the files that
    earlier runs marked, by ID.
    """
    directory, by_id = Directory(students), {plain_id(s.id): s for s in students}
    files: dict[str, list[Submission]] = defaultdict(list)
    notes: dict[str, list[str]] = defaultdict(list)

    paths = {file.path for file in [*submissions, *kept.values()]}
    named = {path: directory.of_path(path.replace(name, "")) for path in paths}
    certain = {who for s in submissions if len(named[s.path]) == 1 for who in named[s.path]}
    certain |= {who for who, earlier in kept.items() if named[earlier.path] == {who}}
    for submission in sorted(submissions, key=lambda s: s.path):
        owners, claimant = named[submission.path], by_id.get(plain_id(submission.claimed))
        path = submission.path if submission.path.isprintable() else ascii(submission.path)
        if len(owners) == 1:
            (owner,) = owners
            if claimant and claimant.id != owner:
                notes[owner].append(
                    f"ID mismatch: {path} gives the ID of {claimant}. It was marked on the "
                    "sensor of the student whom the file's name points to."
                )
        elif claimant and claimant.id not in certain and claimant.id in (owners or {claimant.id}):
            owner = claimant.id
            notes[owner].append(f"Unconfirmed: only the ID typed in {path} says whose it is.")
        else:
            gives = f"It gives the ID of {claimant}. " if claimant else ""
            advice = f"{gives}Rename it ID.ipynb, or try --gradebook."
            about = f"It {submission.problem}." if submission.problem else advice
            notes[""].append(f"Unmatched: {path} names no one student, and is not marked. {about}")
            continue
        if submission.problem:
            notes[owner].append(f"Unreadable: {path} {submission.problem}.")
        else:
            files[owner].append(submission)

    chosen = {owner: _latest(own[::-1]) for owner, own in files.items()}
    for owner, own in files.items():
        if others := [s.path for s in own if s is not chosen[owner]]:
            notes[owner].append(
                f"Duplicate: {chosen[owner].path} is the latest, and was marked in place of "
                f"{', '.join(others)}."
            )
    downloaded = {s.identity() for own in files.values() for s in own}
    for owner, earlier in kept.items():
        if earlier.identity() in downloaded:
            continue  # it has just been judged afresh, and may have turned out to be another's
        new = chosen.get(owner)
        outranked = new and named[new.path] == {owner} != named[earlier.path]
        if new and (outranked or _latest([new, earlier]) is new):
            notes[owner].append(f"Replaced: {new.path} was marked in place of earlier work.")
        else:
            chosen[owner], newer = earlier, f", being newer than {new.path}" if new else ""
            notes[owner].append(f"Earlier: {earlier.path} is kept from an earlier run{newer}.")
    return chosen, notes


def _latest(files: list[Submission]) -> Submission:
    """By Canvas's rising numbers if all have one, or else by the clock. The first wins a tie."""
    found = [_delivered(file.path) for file in files]
    uploads = {f.string: int(f[4]) for f in found if f and f.re is _CANVAS}
    numbered = all(file.path in uploads for file in files)
    return max(files, key=lambda s: (uploads[s.path] if numbered else 0, s.saved))


def file_stem(student_id: str) -> str:
    """A name for a student's files that cannot be a path, or another student's.

    >>> file_stem("007"), file_stem("../7")
    ('id-007', 'id-___7-beae2509')
    """
    safe = re.sub(r"[^0-9A-Za-z]", "_", student_id)[:60]
    mark = hashlib.sha256(student_id.encode()).hexdigest()[:8]
    return f"id-{safe}" if safe == student_id else f"id-{safe}-{mark}"


def feedback_name(student_id: str, path: str) -> str:
    """The name under which a bulk upload returns a page to whoever handed in ``path``."""
    found = _delivered(path)
    return f"{found[1]}feedback.html" if found else f"{file_stem(student_id)}.html"
