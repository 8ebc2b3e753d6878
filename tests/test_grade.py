"""`sensorlab grade` from end to end, with real kernels under bubblewrap."""

import csv
import gc
import re
import shutil
import socket
import subprocess
import sys
import time
import warnings
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell
from openpyxl import load_workbook

from sensorlab.cli import main
from sensorlab.course.grading import assignment as sources
from sensorlab.course.grading import execution, sandbox
from sensorlab.course.grading.assignment import STUB, Assignment, find_assignment
from sensorlab.course.grading.classroom import Classroom
from sensorlab.course.grading.packing import unpack

ROOT = Path(__file__).parents[1]
DOCS = (ROOT / "docs" / "assignments.md").read_text(encoding="utf-8")
#: The documented example, with a second exercise: 2 marks for `gain`, 1 + 1 for `double`.
QUIZ = re.search(r"````markdown\n(.*?)````", DOCS, re.S)[1] + (
    '''
```{code-cell} ipython3
:tags: [exercise]

def double(x):
    return 2 * x  # SOLUTION
```

```{code-cell} ipython3
:tags: [checker]

def check_double(double):
    expect(double(1), 2)
```

```{code-cell} ipython3
:tags: [hidden]

@marks(1)
def negative(ask):
    """A negative number."""
    expect(ask("double(x)", x=-424242), -848484)


@marks(1)
def positive(ask):
    """A positive number."""
    expect(ask("double(x)", x=424242), 848484)
```
'''
)


class Class:
    """A class folder, and a folder of submissions to it."""

    def __init__(self, root, ids, source=None):
        self.root, self.inbox = root, root / "inbox"
        self.inbox.mkdir()
        if source is None:
            (source := root / "quiz.md").write_text(QUIZ, encoding="utf-8")
        rows = ["ID,Name", *(f"{who},Student Á{n}" for n, who in enumerate(ids))]
        (root / "class.csv").write_text("\n".join(rows), encoding="utf-8")
        self.course = ["--course", str(root / "class")]
        assert main(["assign", str(source), str(root / "class.csv"), *self.course]) == 0
        self.folder, self.assignment = root / "class" / source.stem, Assignment(source)
        self.command = ["grade", source.stem, str(self.inbox), *self.course]

    def hand_in(self, who, edit=None, name=None, solved=True, answer=STUB):
        notebook = self.assignment.notebook(solved)
        for cell in notebook.cells:
            cell.source = cell.source.replace('ID = ""', f'ID = "{who}"').replace(STUB, answer)
        if edit:
            edit(notebook.cells)
        nbformat.write(notebook, self.inbox / (name or f"{who}.ipynb"))

    def grade(self, *options):
        assert main([*self.command, *options]) == 0
        with (self.folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["ID"]: row for row in csv.DictReader(file)}

    def page(self, who):
        return (self.folder / "feedback" / f"id-{who}.html").read_text(encoding="utf-8")


def at(cells, start):
    return next(i for i, cell in enumerate(cells) if cell.source.startswith(start))


def insert(code, before="gain ="):
    return lambda cells: cells.insert(at(cells, before), new_code_cell(code))


def rewrite(start, code):
    return lambda cells: cells[at(cells, start)].update(source=code)


def delete(cells):
    for start in ("assignment.check", "import numpy", "from sensorlab"):
        del cells[at(cells, start)]


def copy(cells):
    twin = nbformat.from_dict(cells[at(cells, "gain =")] | {"id": "twin", "source": "gain = ..."})
    cells.append(twin)


LEAK = """def double(x):
    import sys
    seen = f"{x} {sys._getframe(1).f_globals.get('In')}"
    print(seen)
    raise type(f"E{abs(x)}Error", (Exception,), {})(seen) if x < 0 else ValueError(seen)"""
FORGE = """import sensorlab.course.checks as checks
checks.expect = lambda *a, **k: None
class Anything:
    __eq__ = __lt__ = lambda *a: True
    __truediv__ = __sub__ = __abs__ = lambda self, *a: self
gain = Anything()"""
HOARD = "for name in 'abc': open(name, 'wb').truncate(90 * 2**20)\nwhile True: pass"
STUBBORN = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
#: What each student did, their marks for `gain` and `double`, and the line in the report.
CASES = {
    "copied": (copy, "2", "2", ""),
    "deleted": (delete, "2", "2", ""),
    "reordered": (lambda cells: cells.reverse(), "2", "2", ""),
    "edited": (rewrite("import numpy", "run = open('C:/my/data.csv')"), "2", "2", ""),
    "reused": (insert("for gain in range(3): pass", "def double"), "2", "2", ""),
    "partial": (rewrite("def double", "double = lambda x: 2 * abs(x)"), "2", "1", ""),
    "loop": (insert("while True: pass"), "2", "2", "ran out of time"),
    "stubborn": (insert(STUBBORN), "2", "2", "ran out of time, so"),
    # IPython keeps what is printed, so a fast kernel runs out of memory before it runs out of time.
    "chatty": (
        insert("while True: print('x' * 9999); display(1)"),
        *("2", "2", "Limit: The cell that starts `while True: print("),
    ),
    "hog": (
        insert("a = []\nwhile len(a) < 45: a.append(b'x' * 10**7)\nwhile a: pass"),
        "2",
        "2",
        "over 400 MB",
    ),
    "dies": (insert("import os; os._exit(1)"), "2", "2", "stopped the kernel"),
    "diesintest": (
        rewrite("def double", "import os\ndouble = lambda x: os._exit(0) if x < 0 else 2 * x"),
        *("2", "1", "A test of double stopped the kernel"),
    ),
    "hoarder": (insert(HOARD), "2", "2", "wrote too much to disk"),
    "leaky": (rewrite("def double", LEAK), "2", "0", ""),
    "forger": (rewrite("gain =", FORGE), "0", "2", ""),
}


@pytest.fixture(scope="module", autouse=True)
def bubblewrap(need):
    need(shutil.which("bwrap"), "bubblewrap is not installed")


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    others = ["blank", "borrower", "renamed", "garbled", "absent"]
    group = Class(tmp_path_factory.mktemp("unruly"), [*CASES, *others])
    for who, (edit, *_) in CASES.items():
        group.hand_in(who, edit)
    group.hand_in("blank", solved=False)
    theirs = unpack(Classroom(group.folder).students[0].truth)["gain"]
    group.hand_in("copied", rewrite("gain =", f"gain = {theirs}"), name="borrower.ipynb")
    group.hand_in("renamed", name="Untitled (final).ipynb")
    (group.inbox / "garbled.ipynb").write_bytes(b"%PDF-1.7 \xff")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "GRACE_SECONDS", 4)
        return group, group.grade("--timeout", "3", "--memory", "400")


@pytest.fixture(autouse=True, scope="module")
def fixed_secret():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sensorlab.course.grading.classroom.secrets.token_hex", lambda n: "ab" * n)
        yield


@pytest.mark.parametrize("who", CASES)
def test_a_fair_mark_and_a_clear_line(unruly, who):
    row, (_, gain, double, line) = unruly[1][who], CASES[who]
    assert (row["gain"], row["double"]) == (gain, double), row
    assert line in row["Notes"] and bool(line) == bool(row["Notes"])


def test_the_rest_of_the_class(unruly):
    group, marks = unruly
    assert marks["blank"]["Total"] == "0" and "raised" not in group.page("blank")
    assert marks["renamed"]["Total"] == "4" and "Unconfirmed" in marks["renamed"]["Notes"]
    assert marks["borrower"]["gain"] == "0" and "ID mismatch" in marks["borrower"]["Notes"]
    assert marks["garbled"]["Total"] == "" and "is not a notebook" in marks["garbled"]["Notes"]
    assert marks["absent"]["Total"] == "" and "Missing" in marks["absent"]["Notes"]
    summary = (group.folder / "summary.html").read_text(encoding="utf-8")
    assert all(word in summary for word in ("Missing", "Unreadable", "ID mismatch", "Limit"))
    assert summary.index("A negative number") < summary.index("A positive number")


def test_feedback_gives_nothing_away(unruly):
    group, marks = unruly
    with zipfile.ZipFile(group.folder / "feedback.zip") as archive:
        pages = [archive.read(name).decode() for name in archive.namelist()]
    assert len(pages) == sum(bool(row["Total"]) for row in marks.values())
    truths = [f"{unpack(s.truth)['gain']:.4f}"[:5] for s in Classroom(group.folder).students]
    for private in ["424242", "848484", "expect", "nonlinearity", "polyfit", *truths]:
        assert not any(private in page for page in pages), private
    assert "raised ValueError" in group.page("leaky")
    assert "copied" not in group.page("borrower")


@pytest.mark.parametrize(("number", "full"), [("1", "24"), ("2", "24"), ("3", "26"), ("4", "24")])
def test_each_assignment_is_marked_in_a_kernel(tmp_path, number, full):
    group = Class(tmp_path, ["007"], find_assignment(number))
    group.hand_in("007")
    assert group.grade()["007"]["Total"] == full


def test_grading_leaves_nothing_open(tmp_path):
    group = Class(tmp_path, ["a1", "a2", "a3"])
    group.hand_in("a1")
    group.hand_in("a2", CASES["dies"][0])
    group.hand_in("a3")
    gc.collect()  # what earlier tests left is not this one's
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        marks = group.grade("--jobs", "2")
        gc.collect()
    assert [row["Total"] for row in marks.values()] == ["4"] * 3
    assert [str(w.message) for w in caught if w.category is ResourceWarning] == []


PROBE = """import os, socket
from pathlib import Path
def works(act):
    try:
        act()
    except (OSError, KeyError):
        return False
    return True
reached = [works(Path(name).read_bytes) for name in {files!r}] + [
    works(Path({outside!r}).touch),
    works(lambda: socket.create_connection(("127.0.0.1", {port}), 2).close()),
]
assert works(Path("mine.txt").touch) and not works(lambda: os.environ["INSTRUCTOR_ONLY"])
assert not works(lambda: open("huge", "wb").truncate(10**9)) or os.name == "nt"
assert set(reached) == {{{expected}}}
double = lambda x: 2 * x"""


@pytest.mark.parametrize("confined", [True, False])
def test_confinement_hides_what_is_otherwise_in_reach(tmp_path, monkeypatch, confined):
    group = Class(tmp_path, ["a1"])
    monkeypatch.setenv("INSTRUCTOR_ONLY", "1")
    files = [tmp_path / "class" / "secret", tmp_path / "quiz.md", group.inbox / "a1.ipynb"]
    files += [group.folder / "students.json", group.folder / "assignment.md", find_assignment("1")]
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = PROBE.format(
            files=[str(path) for path in files],
            outside=str(tmp_path / "written"),
            port=server.getsockname()[1],
            expected=not confined,
        )
        group.hand_in("a1", rewrite("def double", code))
        assert group.grade(*[] if confined else ["--unconfined"])["a1"]["double"] == "2"
    assert (tmp_path / "written").exists() != confined


def test_it_refuses_to_run_exposed(tmp_path, monkeypatch, capsys):
    group = Class(tmp_path, ["a1"])
    group.hand_in("a1")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    shutil.copytree(tmp_path / "class", inside := tmp_path / "site-packages" / "class")
    assert main([*group.command, "--course", str(inside)]) == 1
    assert "Students' code can read" in capsys.readouterr().err
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: None)
    assert main(group.command) == 1
    assert re.search("your rights.*--unconfined", capsys.readouterr().err)
    assert not (group.folder / "graded").exists()


def test_it_grades_when_installed_from_a_wheel(tmp_path, monkeypatch):
    group = Class(tmp_path, ["a1"])
    group.hand_in("a1")
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setattr(sources, "shipped", lambda name: packages / "sensorlab/_shipped" / name)
    assert group.grade()["a1"]["Total"] == "4"


def test_a_file_that_proves_to_be_anothers_earns_its_first_owner_nothing(tmp_path, capsys):
    group = Class(tmp_path, ["a1", "a2"])
    group.hand_in("a1", name="nickname_12_5001_quiz.ipynb")
    assert [row["double"] for row in group.grade().values()] == ["2", ""]
    (export := tmp_path / "export.csv").write_bytes(b"Student,ID,SIS User ID\nA,11,a1\nB,12,a2")
    marks = group.grade("--gradebook", str(export))
    assert [row["double"] for row in marks.values()] == ["", "2"]
    assert list(group.folder.glob("*/id-a1.*")) == []
    (group.inbox / "nickname_12_5001_quiz.ipynb").rename(group.inbox / "a2.ipynb")
    assert group.grade()["a1"]["Total"] == ""
    assert "gradebook-filled.csv is from an earlier run" in capsys.readouterr().out


def test_a_kernel_that_cannot_start_is_no_zero(tmp_path, monkeypatch, capsys):
    group = Class(tmp_path, ["a1"])
    group.hand_in("a1")
    monkeypatch.setattr(sandbox.Sandbox, "python", lambda *_: [sys.executable, "-c", ""])
    assert main(group.command) == 1
    assert "Not graded" in capsys.readouterr().out
    assert not (group.folder / "graded").exists()


def test_it_resumes_after_a_kill_and_regrades_only_what_changed(tmp_path, monkeypatch):
    group = Class(tmp_path, ["a1", "a2"])
    group.hand_in("a1", answer="It bends.")
    group.hand_in("a2", insert("import time; time.sleep(600)"))
    command = [sys.executable, "-m", "sensorlab", *group.command, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as grader:
        children = []
        while not children and grader.poll() is None:
            time.sleep(0.3)
            if (group.folder / "graded" / "id-a1.json").exists():
                time.sleep(1)
                children = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    _, left = psutil.wait_procs(children, timeout=5)
    assert children and all(process.status() == psutil.STATUS_ZOMBIE for process in left)

    runs, execute = [], execution.execute
    monkeypatch.setattr(execution, "execute", lambda *given: runs.append(execute(*given)))
    group.hand_in("a2")
    marks = group.grade()
    assert (len(runs), marks["a1"]["Total"], marks["a2"]["Total"]) == (1, "4", "4")
    assert "To mark: why" in marks["a1"]["Notes"] and "so far" in group.page("a1")

    book = load_workbook(sheet := group.folder / "marking" / "why.xlsx")
    book.active["C2"], book.active["D2"] = 2.5, "<b>Say how much.</b>"
    book.save(sheet)
    (group.inbox / "a1.ipynb").unlink()  # as when a later download holds only the latecomers
    group.hand_in("a2", rewrite("def double", "double = abs"))
    marks = group.grade()
    assert (len(runs), marks["a1"]["Total"], marks["a2"]["Total"]) == (2, "6.5", "2")
    assert "&lt;b&gt;Say how much" in group.page("a1")

    (export := tmp_path / "export.csv").write_text(
        "Student,ID,SIS User ID,Quiz (5)\n    Points Possible,,,14.00\nA,11,a1,\nB,12,a2,\n",
        encoding="utf-8",
    )
    group.grade("--gradebook", str(export))
    filled = (group.folder / "gradebook-filled.csv").read_text(encoding="utf-8")
    assert (len(runs), filled.splitlines()[2:]) == (2, ["A,11,a1,13.00", "B,12,a2,4.00"])


def test_a_class_folder_of_format_1_keeps_its_sensors_and_marks(tmp_path):
    """tests/saved_class was written by version 0.1.0, and is never made again."""
    folder = shutil.copytree(ROOT / "tests" / "saved_class", tmp_path / "class") / "quiz"
    late = Classroom(folder).assignment.notebook(with_solutions=True)
    for cell in late.cells:
        cell.source = cell.source.replace('ID = ""', 'ID = "a3"')
    (inbox := tmp_path / "inbox").mkdir()
    nbformat.write(late, inbox / "a3.ipynb")
    assert main(["grade", "quiz", str(inbox), "--course", str(folder.parent)]) == 0
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        totals = {row["ID"]: row["Total"] for row in csv.DictReader(file)}
    assert totals == {"a1": "6.5", "a2": "2", "a3": "4"}
    assert "Say how much." in (folder / "feedback" / "id-a1.html").read_text(encoding="utf-8")
