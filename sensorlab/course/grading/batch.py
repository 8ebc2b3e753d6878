"""Mark a class's submissions in parallel, keeping each result as soon as it is known."""

import hashlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tqdm import tqdm

from sensorlab.course.grading.assignment import Assignment, Question
from sensorlab.course.grading.classroom import Classroom, Enrolled
from sensorlab.course.grading.marking import Marking
from sensorlab.course.grading.owners import attribute, file_stem
from sensorlab.course.grading.packing import pack, pack_record, read_record
from sensorlab.course.grading.sandbox import Sandbox
from sensorlab.course.grading.sheets import Written, update_sheet
from sensorlab.course.grading.submissions import Submission
from sensorlab.files import write_whole

#: Words by which an outcome tells that a notebook ran into a limit.
_LIMITS = ("out of time", "stopped the kernel", "used over", "MemoryError", "too m", "too often")


@dataclass
class Result:
    """All that is known of one student's work. ``notes`` are for the instructor alone."""

    student: Enrolled
    submission: Submission | None
    notes: list[str]
    tests: dict[str, list[tuple[float, str]]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    written: dict[str, Written] = field(default_factory=dict)

    def marks(self, question: Question) -> float | None:
        """The marks for a question, or None if it is not marked."""
        if question.name in self.tests:
            return round(sum(marks for marks, _ in self.tests[question.name]), 2)
        return self.written[question.name].mark if question.name in self.written else None

    def total(self, questions: list[Question]) -> float:
        """The sum over those of the questions that are marked."""
        return round(sum(self.marks(question) or 0 for question in questions), 2)

    def listed(self) -> list[str]:
        """The notes, and a line for each limit that the notebook ran into."""
        tests = [f"A test of {name} {word}." for name, own in self.tests.items() for _, word in own]
        lines = dict.fromkeys(self.errors + tests)
        hit = [line for line in lines if any(s in line.split("`")[-1] for s in _LIMITS)]
        return self.notes + [f"Limit: {line}" for line in hit]


def mark_class(
    room: Classroom, submissions: list[Submission], sandbox: Sandbox, jobs: int
) -> tuple[list[Result], list[str]]:
    """A result for every student, and a line for each file that is nobody's.

    Only work that is new, or whose tests are, is run.
    """
    assignment = room.assignment
    paths = {s.id: room.folder / "graded" / f"{file_stem(s.id)}.json" for s in room.students}
    records = {who: read_record(path) for who, path in paths.items() if path.exists()}
    kept = {who: Submission(**record["submission"]) for who, record in records.items()}
    chosen, notes = attribute(submissions, room.students, assignment.name, kept)
    results = [Result(s, chosen.get(s.id), notes.get(s.id, [])) for s in room.students]

    waiting = []
    for result in results:
        who, student = result.student.id, result.student
        if who not in chosen:
            result.notes = result.notes or ["Missing: no submission."]
            paths[who].unlink(missing_ok=True)  # a file once taken for theirs was another's
            continue
        cells = _with_given_cells(chosen[who].code, assignment)
        conditions = [cells, assignment.text, student.truth, sandbox.seconds, sandbox.megabytes]
        key = hashlib.sha256(pack(conditions).encode()).hexdigest()
        if who in records and records[who]["key"] == key:
            result.tests, result.errors = records[who]["tests"], records[who]["errors"]
            _keep(result, paths[who], key)
        else:
            marking = Marking(assignment, cells, student.data, student.truth)
            waiting.append(partial(_mark, marking, sandbox, result, paths[who], key))
    if waiting:
        _in_parallel(waiting, sandbox, jobs)

    handed_in = [(result, result.submission) for result in results if result.submission]
    for question in assignment.written:
        answers = [(r.student, file.answers.get(question.name, "")) for r, file in handed_in]
        entered = update_sheet(room.folder / "marking" / f"{question.name}.xlsx", question, answers)
        for result, _ in handed_in:
            result.written[question.name] = written = entered[result.student.id]
            result.notes += filter(None, [written.note])
    return results, notes.get("", [])


def _with_given_cells(code: list[str], assignment: Assignment) -> list[str]:
    """A student's cells, after any of the handout's own that they have deleted or edited."""
    parts = [part for part in assignment.parts if not isinstance(part, Question)]
    given = [part.source.strip() for part in parts if part.cell_type == "code"]
    return [assignment.setup, *(cell for cell in given if cell not in code), *code]


def _mark(marking: Marking, sandbox: Sandbox, result: Result, path: Path, key: str) -> None:
    from sensorlab.course.grading.execution import execute  # slow to import

    try:
        execute(marking, sandbox)
    except Exception as error:  # no fault of the student's, so it is no zero and is not kept
        result.notes.append(f"Not graded: {str(error) or repr(error)}. Run the command again.")
        return
    if not sandbox.stop.is_set():
        result.tests, result.errors = marking.results, list(marking.notes.values())
        _keep(result, path, key)


def _keep(result: Result, path: Path, key: str) -> None:
    """Store a result under ``key``, a hash of everything that it depends on."""
    record = {"submission": result.submission, "tests": result.tests, "errors": result.errors}
    write_whole(path, pack_record(key=key, **record))


def _in_parallel(tasks: list[partial], sandbox: Sandbox, jobs: int) -> None:
    with ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(task) for task in tasks]
        try:
            for future in tqdm(as_completed(futures), "Grading", len(futures), unit="notebook"):
                future.result()
        except BaseException:
            sandbox.stop.set()
            pool.shutdown(cancel_futures=True)
            raise
