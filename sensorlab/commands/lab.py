"""Copy the course to a working folder and open it in JupyterLab.

Notebooks that you have changed are never overwritten. Other options, such as --port 8890 or
--no-browser, go to JupyterLab.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Container
from pathlib import Path

DEFAULT = "~/sensorlab-course"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help=f"default: {DEFAULT}")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")


def split_folder(words: list[str], flags: Container[str]) -> tuple[str, list[str]]:
    """The folder and JupyterLab's options. A word after an option is its value, unless a flag."""
    for i, (before, word) in enumerate(zip(["", *words], words, strict=False)):
        takes_value = before[:1] == "-" and "=" not in before and before.lstrip("-") not in flags
        if not word.startswith("-") and not takes_value:
            return word, words[:i] + words[i + 1 :]
    return DEFAULT, words


def _flags() -> set[str]:
    """JupyterLab's options that take no value."""
    from jupyter_server.serverapp import flags
    from jupyterlab.labapp import LabApp

    return {*flags, *LabApp().flags}


def run(args: Namespace) -> None:
    from sensorlab.course.folder import update_folder
    from sensorlab.course.standing import refresh_contents
    from sensorlab.resources import shipped

    words = [word for word in args.words if word != "--copy-only"]
    # JupyterLab is slow to import, and only its own options need it this early.
    name, options = split_folder(words, _flags() if any(w[:1] == "-" for w in words) else ())
    folder = Path(name).expanduser().resolve()
    edited = update_folder(shipped("notebooks"), folder)
    refresh_contents(folder)
    print(f"Your course is in {folder}", flush=True)
    if edited:
        print(
            f"Kept as you left them: {', '.join(edited)}.\n"
            "For a fresh copy of one, rename it and run this command again.",
            flush=True,
        )
    if not args.copy_only:
        from jupyterlab.labapp import LabApp

        start = [f"--ServerApp.root_dir={folder}", "--LabApp.default_url=/lab/tree/contents.ipynb"]
        LabApp.launch_instance(start + options)
