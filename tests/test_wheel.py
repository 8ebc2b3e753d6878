"""The wheel holds the whole course, and works far from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_opens_the_course_and_runs_a_lesson(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "assignments/" in name]
        settings = {Path(name).parent.name for name in archive.namelist() if ".data/" in name}
        assert settings == {"jupyter_server_config.d", "overrides.d", "startup"}
        archive.extractall(tmp_path / "site")
    legacy = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C"}  # no UTF-8 by default
    env = os.environ | legacy | {"PYTHONPATH": str(tmp_path / "site")}

    def python(*words):
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=env, text=True)

    where = python("-c", "from sensorlab.resources import shipped; print(shipped('data'))")
    assert Path(where.strip()).is_relative_to(tmp_path)
    python("-m", "sensorlab", "lab", "course", "--copy-only")
    copied, built = (
        {path.name for path in folder.glob("*.ipynb")}
        for folder in (tmp_path / "course", ROOT / "notebooks")
    )
    assert copied == built
    moved = (tmp_path / "course/15_your_own_sensor.ipynb").rename(tmp_path / "moved.ipynb")
    python("-m", "pytest", "--nbval", "--nbval-current-env", moved)
