"""What grading hands back: a table of marks, a page for each student, and one for the class."""

import statistics
from collections import Counter
from pathlib import Path

from sensorlab.course.grading.assignment import Assignment
from sensorlab.course.grading.batch import Result
from sensorlab.course.grading.classroom import zipped
from sensorlab.course.grading.gradebook import csv_text
from sensorlab.course.grading.owners import feedback_name, file_stem
from sensorlab.files import write_whole
from sensorlab.reports.page import Page


def write_reports(
    folder: Path, assignment: Assignment, results: list[Result], lines: list[str]
) -> None:
    """Write marks.csv, feedback/, feedback.zip and summary.html, which ends with ``lines``."""
    questions = assignment.questions
    rows: list[list] = [["ID", "Name", *(q.name for q in questions), "Total", "Out of", "Notes"]]
    pages = {}
    for result in results:
        student, marks = result.student, [_shown(result.marks(q)) for q in questions]
        total = _shown(result.total(questions)) if result.tests else ""
        unmarked = [f"To mark: {name}." for name, w in result.written.items() if w.mark is None]
        notes = " ".join(result.listed() + unmarked)
        rows.append([student.id, student.name, *marks, total, _shown(assignment.marks), notes])
        path = folder / "feedback" / f"{file_stem(student.id)}.html"
        if result.submission and result.tests:
            page = str(_feedback(assignment, result))
            pages[feedback_name(student.id, result.submission.path)] = page
            write_whole(path, page)
        else:
            path.unlink(missing_ok=True)
    write_whole(folder / "marks.csv", "\ufeff" + csv_text(rows))  # the mark tells Excel it is UTF-8
    write_whole(folder / "feedback.zip", zipped(pages))
    _summary(assignment, results, lines).save(folder / "summary.html")


def _shown(marks: float | None) -> str:
    return "" if marks is None else f"{marks:g}"


def _about(test: object) -> str:
    return " ".join((test.__doc__ or "").split())


def _feedback(assignment: Assignment, result: Result) -> Page:
    page = Page(assignment.title, f"Feedback for {result.student}, on a simulated sensor")
    so_far = " so far" if any(w.mark is None for w in result.written.values()) else ""
    total = result.total(assignment.questions)
    page.paragraph(f"{total:g} of {assignment.marks:g} marks{so_far}.", "key")
    if any(note.startswith("ID mismatch") for note in result.notes):
        page.paragraph("Your notebook gives another's ID. It was marked on your own sensor.")
    rows = []
    for question in assignment.exercises:
        for index, test in enumerate(question.tests):
            marks, outcome = result.tests[question.name][index]
            name = "" if index else question.name
            rows.append([name, _about(test), outcome, f"{marks:g} of {test.marks:g}"])
    page.table(["Answer", "What was tested", "Result", "Marks"], rows, numeric=[3])
    if result.errors:
        page.heading("When your notebook was run from the top")
        page.items(result.errors[:20])
    for question in assignment.written:
        written = result.written[question.name]
        mark = (
            "not marked yet" if written.mark is None else f"{written.mark:g} of {question.marks:g}"
        )
        page.heading(f"Written answer ({question.name}): {mark}")
        for line in filter(None, written.comment.splitlines()):
            page.paragraph(line)
    return page


def _summary(assignment: Assignment, results: list[Result], lines: list[str]) -> Page:
    graded = [result for result in results if result.tests]
    page = Page(assignment.title, "The class's results. This page names students: keep it private.")
    page.paragraph(f"{len(graded)} of {len(results)} students are graded.", "key")
    if graded:
        totals = [result.total(assignment.questions) for result in graded]
        page.paragraph(
            f"Totals so far run from {min(totals):g} to {max(totals):g} of {assignment.marks:g}, "
            f"with a median of {statistics.median(totals):g}."
        )
        rows = []
        for question in assignment.exercises:
            for index, test in enumerate(question.tests):
                marks, outcomes = zip(*(r.tests[question.name][index] for r in graded), strict=True)
                counts = ", ".join(f"{n} {word}" for word, n in Counter(outcomes).most_common())
                share = statistics.mean(marks) / test.marks
                rows.append((share, question.name, _about(test), counts))
        for question in assignment.written:
            if given := [mark for r in graded if (mark := r.marks(question)) is not None]:
                share = statistics.mean(given) / question.marks
                rows.append((share, question.name, "Written.", f"{len(given)} marked or blank"))
        page.heading("What went wrong, worst first")
        header = ["Marks earned", "Question", "What was tested", "Students"]
        page.table(header, [(f"{share:.0%}", *rest) for share, *rest in sorted(rows)], numeric=[0])
    if lines:
        page.heading("To look into")
        page.items(lines)
    return page
