"""Hand out assignments and mark them. See docs/assignments.md and docs/grading.md.

A student needs only ``handout``. The rest needs the instructor's extra.
"""

from importlib.util import find_spec


def need_instructors_extra() -> None:
    """Say how to install the instructor's extra, if any of it is missing."""
    libraries = ["filelock", "latex2mathml", "nbgrader", "nh3", "psutil"]
    if missing := [name for name in libraries if not find_spec(name)]:
        raise ValueError(
            f"This needs {', '.join(missing)}. In a clone of sensorlab, run: "
            'python -m pip install -e ".[instructor]" -c constraints.txt'
        )
