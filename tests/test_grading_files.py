"""The files that grading reads and writes: downloads, marking sheets and gradebooks."""

import csv
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from openpyxl import load_workbook

from sensorlab.course.grading import submissions
from sensorlab.course.grading.assignment import STUB, Assignment, find_assignment
from sensorlab.course.grading.batch import Result
from sensorlab.course.grading.classroom import Enrolled
from sensorlab.course.grading.feedback import write_reports
from sensorlab.course.grading.gradebook import Gradebook
from sensorlab.course.grading.owners import attribute, feedback_name, file_stem
from sensorlab.course.grading.roster import Roster, Student
from sensorlab.course.grading.sheets import Written, update_sheet
from sensorlab.course.grading.submissions import Submission, read_submissions


@pytest.fixture(scope="module")
def bridge():
    return Assignment(find_assignment("1"))


@pytest.fixture
def students():
    return [
        Student("007", "Student Á", ["11", "a@example.org"]),
        Student("008", "Student Van B"),
        Student("009", "Student Twin"),
        Student("010", "Student Twin"),
    ]


def sort_out(students, *files, kept=None):
    chosen, notes = attribute(list(files), students, "1_unknown_bridge", kept or {})
    return {who: file.path for who, file in chosen.items()}, notes


@pytest.mark.parametrize(
    ("path", "owner", "feedback"),
    [
        ("nickname_11_5001_1_unknown_bridge-2.ipynb", "007", "nickname_11_5001_feedback.html"),
        ("all/vanbstudent_LATE_12_5002_007.ipynb", "008", "vanbstudent_LATE_12_5002_feedback.html"),
        (
            "astudent_13_5003_x_4_assignsubmission_file_.ipynb",
            "007",
            "astudent_13_5003_feedback.html",
        ),
        *[
            (f"Student A_31_assignsubmission_file{end}b_12_5002_008.ipynb", "007", name)
            for end in ("/", "_/", "_")
            for name in [f"Student A_31_assignsubmission_file{end}feedback.html"]
        ],
        ("008/007.ipynb", "008", "id-008.html"),
        ("1_unknown_bridge (student-á).ipynb", "007", "id-007.html"),
    ],
)
def test_the_name_of_a_file_decides_whose_it_is(students, path, owner, feedback):
    chosen, notes = sort_out(students, Submission(path, claimed="009"))
    assert chosen == {owner: path}
    assert notes[owner][0].startswith("ID mismatch")
    assert feedback_name(owner, path) == feedback


def test_the_typed_id_settles_only_a_doubt(students):
    chosen, notes = sort_out(
        students,
        Submission("twinstudent_21_5001_a.ipynb", claimed="010"),
        Submission("twinstudent_22_5002_a.ipynb", claimed="008"),
        Submission("007.ipynb"),
        Submission("Untitled.ipynb", saved=9, claimed="007"),
    )
    assert chosen == {"010": "twinstudent_21_5001_a.ipynb", "007": "007.ipynb"}
    assert [note[:9] for note in notes[""]] == ["Unmatched"] * 2


def test_the_latest_readable_duplicate_is_marked(students):
    chosen, notes = sort_out(
        students,
        Submission("a_11_10000_a.ipynb"),
        Submission("a_11_9999_z.ipynb"),
        Submission("a_11_10001_a.pdf", problem="is not a notebook"),
    )
    assert chosen == {"007": "a_11_10000_a.ipynb"}
    assert [note.split(":")[0] for note in notes["007"]] == ["Unreadable", "Duplicate"]


def test_a_file_sent_by_email_can_be_the_latest(students):
    files = Submission("a_11_5001_a.ipynb", saved=1), Submission("007.ipynb", saved=2)
    assert sort_out(students, *files)[0] == {"007": "007.ipynb"}


ON_TIME, LATE = Submission("a_11_5001_a.ipynb", saved=2), Submission("a_LATE_11_5002_a.ipynb")
FIRST, SECOND = Submission("007.ipynb"), Submission("007-1.ipynb")
UNNAMED = Submission("Untitled.ipynb", saved=9, claimed="007")


@pytest.mark.parametrize(
    ("earlier", "now", "marked", "line"),
    [
        (ON_TIME, ON_TIME, ON_TIME, []),
        (ON_TIME, LATE, LATE, ["Replaced"]),
        (LATE, ON_TIME, LATE, ["Earlier"]),
        (ON_TIME, UNNAMED, ON_TIME, ["Earlier"]),
        (UNNAMED, ON_TIME, ON_TIME, ["Replaced"]),
        (FIRST, SECOND, SECOND, ["Replaced"]),
    ],
    ids=["the same", "resubmitted", "an old download", "a typed ID", "a name at last", "a tie"],
)
def test_a_download_is_weighed_against_earlier_runs(students, earlier, now, marked, line):
    chosen, notes = sort_out(students, now, kept={"007": earlier})
    assert chosen == {"007": marked.path}
    assert [note.split(":")[0] for note in notes["007"]] == line


@pytest.mark.parametrize(
    ("name", "owner"),
    [("Ada Van Dyke", "1"), ("Bo King", "2"), ("Cy Li", "4"), ("Cy Wu Li", "3"), ("Di Ng", None)],
)
def test_a_registrars_middle_names_may_be_missing(tmp_path, bridge, name, owner):
    names = ["Van Dyke, Ada M.", "Bo J. King", "Li, Cy Wu", "Li, Cy", "Ng, Di A.", "Ng, Di B."]
    students = [Student(str(number), name) for number, name in enumerate(names, 1)]
    chosen, _ = sort_out(students, Submission(f"{name}_31_assignsubmission_file/a.ipynb"))
    assert list(chosen) == ([owner] if owner else [])
    export = f"Identifier,Full name\nParticipant 31,{name}\nParticipant 32,Di A. Ng"
    (path := tmp_path / "export.csv").write_text(export, encoding="utf-8")
    assert set(Gradebook(Roster(path), students, bridge, None).rows) == {*chosen, "5"}


def test_odd_members_of_a_zip_are_refused_one_by_one(tmp_path, bridge, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BYTES", 10**6)
    good = nbformat.writes(bridge.notebook())
    members = {
        "good.ipynb": (good, ""),
        "../up.ipynb": (good, "leads out"),
        "/root.ipynb": (good, "leads out"),
        "huge.ipynb": (" " * 2 * 10**6, "larger than 1 MB"),
        "deep.ipynb": ("[" * 10**5, "not a notebook"),
        "list.ipynb": ('{"cells": [1]}', "not a notebook"),
        "lesson.ipynb": ('{"cells": []}', "not a notebook of this assignment"),
        "inner.zip": ("PK\x03\x04", "an archive"),
    }
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("__MACOSX/good.ipynb", "a/.ipynb_checkpoints/good.ipynb"):
            archive.writestr(name, good)
        for name, (text, _) in members.items():
            archive.writestr(name, text)
    problems = {file.path: file.problem for file in read_submissions(path, bridge)}
    assert problems.keys() == members.keys() and not problems["good.ipynb"]
    assert all(members[name][1] in problem for name, problem in problems.items())
    assert list(tmp_path.iterdir()) == [path]
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="sound zip"):
        read_submissions(path, bridge)


@pytest.mark.parametrize("place", ["in its cell", "in a new cell", "without metadata"])
def test_a_written_answer_is_found(tmp_path, bridge, place):
    notebook = bridge.notebook()
    assert notebook.cells[-1].source == STUB
    notebook.cells.insert(1, new_markdown_cell("A note to myself."))
    if place == "in a new cell":
        notebook.cells.append(new_markdown_cell(""))
    if place == "without metadata":
        notebook.cells[-1].metadata.clear()
    notebook.cells[-1].source = "It leaked."
    nbformat.write(notebook, tmp_path / "a.ipynb")
    assert read_submissions(tmp_path, bridge)[0].answers == {"report": "It leaked."}


def test_a_sheet_keeps_what_the_marker_entered(tmp_path, bridge):
    a, b, c = (Enrolled(who, truth='{"kind": "leak"}') for who in ("007", "008", "009"))
    path, question = tmp_path / "report.xlsx", bridge.written[0]
    first = update_sheet(path, question, [(a, "=1+1\x00"), (b, "Before."), (c, "")])
    assert [written.mark for written in first.values()] == [None, None, 0]
    book = load_workbook(path)
    sheet = book.active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("007", "s"), ("=1+1", "s")]
    assert "kind: leak" in sheet["F2"].value and question.rubric in sheet["G2"].value
    sheet["C2"], sheet["C3"], sheet["C4"], sheet["H2"] = "4,5", 3, 60, "the marker's own column"
    book.save(path)
    for _ in range(2):
        again = update_sheet(path, question, [(c, ""), (b, "After."), (a, "=1+1")])
        assert again["007"] == Written(4.5)
        assert again["008"].mark == 3 and again["008"].note.startswith("Changed")
        assert again["009"].mark is None and again["009"].note.startswith("Bad mark")
    sheet = load_workbook(path).active
    assert (sheet["H2"].value, sheet["B2"].data_type) == ("the marker's own column", "s")


@pytest.mark.parametrize(
    ("export", "filled"),
    [
        (
            "Student,ID,SIS User ID,Assignment 10 (8),Assignment 1 (9)\n"
            '    Points Possible,,,5,100.00\n"Á, Student",11,007,1,\nB,12,008,2,7\n',
            [["Points Possible", "", "", "5", "100.00"], ["Á, Student", "11", "007", "1", "50.00"]],
        ),
        (
            "Student,ID,SIS User ID\n    Points Possible,,\nA,11,7\nB,12,008\n",
            [["Points Possible", "", "", "30"], ["A", "11", "7", "15.00"]],
        ),
        (
            'Identifier;"Full name";Grade;"Maximum Grade"\n'
            "Participant 31;Student Á;;10,00\nParticipant 32;Student Van B;7;10,00\n",
            [["Participant 31", "Student Á", "5,00", "10,00"]],
        ),
        (
            '"First name","Last name","ID number","Email address",Quiz,'
            '"Assignment: Unknown bridge (Real)"\n'
            "S,A,,a@example.org,-,-\nS,B,008,b@example.org,-,7\n",
            [["S", "A", "", "a@example.org", "-", "15.00"]],
        ),
    ],
    ids=["Canvas", "Canvas without the column", "Moodle's worksheet", "Moodle's gradebook"],
)
def test_a_gradebook_is_filled_and_otherwise_left_alone(tmp_path, bridge, students, export, filled):
    (path := tmp_path / "export.csv").write_text(export, encoding="utf-8")
    text, _ = Gradebook(Roster(path), students, bridge, None).filled({"007": 15})
    *rows, last = list(csv.reader(text.splitlines()))[1:]
    assert rows == filled
    assert ";".join(last).rstrip(";").replace(",", ";") == export.splitlines()[-1].replace(",", ";")


def test_a_doubtful_column_is_asked_for(tmp_path, bridge, students):
    (path := tmp_path / "export.csv").write_bytes(b"ID,Assignment 1,Assignment 1 resit\n007,,\n")
    with pytest.raises(ValueError, match="--column"):
        Gradebook(Roster(path), students, bridge, None)
    assert Gradebook(Roster(path), students, bridge, "resit").column == 2


def test_a_comment_keeps_its_lines(tmp_path, bridge):
    result = Result(Enrolled("007"), Submission("a.ipynb"), [])
    result.tests = {q.name: [(0, "wrong")] * len(q.tests) for q in bridge.exercises}
    result.written = {"report": Written(1, "1. Good.\n2. Missing.")}
    write_reports(tmp_path, bridge, [result], [])
    assert "1. Good.</p>" in (tmp_path / "feedback/id-007.html").read_text(encoding="utf-8")


def test_names_stay_text_and_an_id_is_no_path(tmp_path, bridge):
    student = Enrolled("../../x", "=cmd()<script>")
    result = Result(student, Submission("a.ipynb"), ["<img>"], errors=["<script>"])
    result.tests = {q.name: [(0, "wrong")] * len(q.tests) for q in bridge.exercises}
    result.written = {"report": Written(1)}
    write_reports(folder := tmp_path / "a" / "b", bridge, [result], [f"{student}: <img>"])
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 4 and all(path.is_relative_to(folder) for path in files)
    assert ",'=cmd()" in (folder / "marks.csv").read_text(encoding="utf-8")
    for page in tmp_path.rglob("*.html"):
        assert b"<script" not in page.read_bytes() and b"<img" not in page.read_bytes()
    assert len({file_stem(who) for who in ("a/b", "a_b", "a.b")}) == 3
