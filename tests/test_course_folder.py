import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from sensorlab.cli import main
from sensorlab.commands.lab import DEFAULT, split_folder
from sensorlab.course.folder import MANIFEST, update_folder


def write(path, source, outputs=(), **metadata):
    path.parent.mkdir(exist_ok=True)
    cell = new_code_cell(source, outputs=list(outputs))
    nbformat.write(new_notebook(cells=[cell], metadata=metadata), path)


def read(path):
    return nbformat.read(path, 4).cells[0].source


def test_an_upgrade_updates_only_what_the_student_left_alone(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    names = ["deleted", "edited", "opened", "run", "untouched"]
    for name in names:
        write(ours / f"{name}.ipynb", "old")
    assert update_folder(ours, theirs) == []
    (theirs / "deleted.ipynb").unlink()
    write(theirs / "edited.ipynb", "my work")
    write(theirs / "opened.ipynb", "old", language_info={"name": "python", "version": "3.99"})
    write(theirs / "run.ipynb", "old", [new_output("stream", text="my result")])
    for name in names:
        write(ours / f"{name}.ipynb", "new")
    for _ in range(2):
        assert update_folder(ours, theirs) == ["edited.ipynb", "run.ipynb"]
        sources = [read(theirs / f"{name}.ipynb") for name in names]
        assert sources == ["new", "my work", "new", "old", "new"]


@pytest.mark.parametrize("manifest", [b"", b"[]", b"{}", b"\xff"])
def test_without_its_record_it_overwrites_nothing(tmp_path, manifest):
    write(tmp_path / "ours/a.ipynb", "ours")
    (tmp_path / "a.ipynb").write_bytes(b"half a noteb")
    (tmp_path / MANIFEST).write_bytes(manifest)
    assert update_folder(tmp_path / "ours", tmp_path) == ["a.ipynb"]
    assert (tmp_path / "a.ipynb").read_bytes() == b"half a noteb"


def test_a_folder_of_format_1_is_recognised(tmp_path):
    write(tmp_path / "ours/a.ipynb", "new")
    write(tmp_path / "a.ipynb", "old")
    old = "523875e7d4f91a4c5023cfe9bd7bcf1a273dd8ac25499392bff5f1f4f2d69d64"
    record = f'{{"format": 1, "files": {{"a.ipynb": "{old}"}}}}'
    (tmp_path / MANIFEST).write_text(record, encoding="utf-8")
    assert update_folder(tmp_path / "ours", tmp_path) == []
    assert read(tmp_path / "a.ipynb") == "new"


def test_the_student_is_told_how_to_get_a_fresh_copy(tmp_path, capsys):
    write(tmp_path / "contents.ipynb", "my notes")
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    said = capsys.readouterr().out
    assert "contents.ipynb" in said and "rename it" in said
    assert (tmp_path / "checks/lesson01.py").exists()


@pytest.mark.parametrize(
    ("options", "unneeded"),
    [([], ["jupyter_server", "jupyterlab", "numpy"]), (["--no-browser"], ["rfc3987_syntax."])],
)
def test_starting_imports_nothing_slow_that_it_does_not_need(tmp_path, options, unneeded):
    words = ["-X", "importtime", "-m", "sensorlab", "lab", "--copy-only", *options, tmp_path]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert (tmp_path / "contents.ipynb").exists()
    assert [name for name in unneeded if name in done.stderr] == []


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("", DEFAULT, ""),
        ("here --port 9", "here", "--port 9"),
        ("--port 9", DEFAULT, "--port 9"),
        ("--port 9 here", "here", "--port 9"),
        ("--port=9 here", "here", "--port=9"),
        ("--no-browser here", "here", "--no-browser"),
    ],
)
def test_an_options_value_is_not_taken_for_the_folder(words, folder, options):
    assert split_folder(words.split(), {"no-browser"}) == (folder, options.split())
