"""Photograph the playground in JupyterLab for the README: `python docs/make_picture.py`.

It needs the test extra, and Chromium on the PATH.
"""

import runpy
from pathlib import Path

CELL = "from sensorlab import widgets\nwidgets.optimizer_playground('pso', 'ackley', shift=0.4)"

showing = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/lab_page.py"))["showing"]
with showing(CELL) as page:
    page.locator(".widget-vbox").screenshot(path=Path(__file__).with_name("playground.png"))
