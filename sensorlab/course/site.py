"""The web edition: the built lessons and the package's docstrings, through Sphinx."""

import base64
import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from sensorlab.course.build import execute, is_fresh
from sensorlab.course.source import Source
from sensorlab.widgets.panel import Panel

#: The cells that mean nothing without a student's own answers.
_LIVE = {"check", "progress"}
#: Runs before a lesson, so that its kernel shows each widget through ``recording``.
_RECORD = """
from sensorlab.course import site as _site
get_ipython().display_formatter.mimebundle_formatter.for_type(_site.Panel, _site.recording)
"""


def recording(panel: Panel) -> tuple[dict, dict]:
    """A widget's output as a GIF that runs through its timeline; without one, as it is."""
    if panel.timeline is None:
        return panel._repr_mimebundle_()
    time, frames = panel.controls[panel.timeline], []
    start = time.value
    for step in np.unique(np.linspace(time.min, time.max, 40, dtype=int)):
        time.value = int(step)
        frames.append(Image.open(io.BytesIO(panel.picture.value)).convert("RGB"))
    time.value = start
    gif, milliseconds = io.BytesIO(), [200] * (len(frames) - 1) + [2000]
    frames[0].save(
        gif, "gif", save_all=True, append_images=frames[1:], duration=milliseconds, loop=0
    )
    data = {"image/gif": base64.b64encode(gif.getvalue()).decode()}
    return data, {"image/gif": {"alt": panel.alt}}


def page(path: Path) -> nbformat.NotebookNode:
    """A lesson as the web shows it. It is run again only if it is stale or has a widget to film."""
    source, built = Source(path), path.resolve().parents[1] / "notebooks"
    notebook = nbformat.read(built / f"{path.stem}.ipynb", 4) if is_fresh(source, built) else None
    if notebook is None or '"moves": true' in nbformat.writes(notebook):
        notebook = execute(source, first=_RECORD)
    notebook.cells = [c for c in notebook.cells if not _LIVE & {*c.metadata.get("tags", [])}]
    for cell in notebook.cells:
        if "draws" in cell.metadata.get("tags", []):
            cell.metadata.tags = ["hide-input"]
        if "build" in cell.metadata.get("tags", []):
            cell.outputs = []
        if "outputs" in cell:  # on the web a picture carries its own alt text
            cell.outputs = [out for out in cell.outputs if "figure-description" not in str(out)]
            notes = [note for out in cell.outputs for note in out.get("metadata", {}).values()]
            if alts := [note["alt"] for note in notes if isinstance(note, dict) and "alt" in note]:
                cell.metadata.mystnb = {"image": {"alt": " ".join(alts)}}
    return notebook


def build_site(sources: list[Path], folder: Path) -> None:
    """Write the site into a new folder. Any warning is an error, and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as scratch:
        stage, html = Path(scratch, "source"), Path(scratch, "html")
        shutil.copytree(sources[0].parent / "web", stage)
        for path, notebook in zip(sources, Parallel(-1)(map(delayed(page), sources)), strict=True):
            nbformat.write(notebook, stage / f"{path.stem}.ipynb")
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{scratch}/doctrees"]
        if subprocess.call([sys.executable, "-m", "sphinx", *options, stage, html]):
            raise ValueError("Sphinx found the faults above, so no site was written.")
        shutil.copytree(html, folder, dirs_exist_ok=True)
