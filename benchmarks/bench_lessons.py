"""Run All of each shipped notebook, once, in a new kernel with the exercises blank. The time is the
wall time of its cells, imports included. The row's name gives the slowest cell, whose limit is
5 s, and the kernel's peak resident memory, whose limit is 500 MB.

Each runs again on ten times the data, simulated by `benchmarks/tenfold.py`. That run is
stopped after 100 s: a search over LSSVMs costs the cube of the number of points. Searches on test
functions stay as they are; Widgets and Functions give them ten times the population.
"""

import math
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError
from timing import TENFOLD, Row, memory

from sensorlab.resources import shipped

SCRIPT = str(Path(__file__).with_name("tenfold.py"))
ENLARGE, PATIENCE = f"import runpy; runpy.run_path({SCRIPT!r})['enlarge']('.')", 100
#: Lessons 01 and 15 spell out the size of their data.
SHAPES = {"(11, 17)": "(11, 161)", " 17, axis": " 161, axis", "(8, 2, 2, 9)": "(8, 20, 2, 9)"}


def measure(path, enlarged=False):
    notebook, cells = nbformat.read(path, 4), []
    if enlarged:
        for cell, shapes in product(notebook.cells, SHAPES.items()):
            cell.source = cell.source.replace(*shapes)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(ENLARGE))
    client = NotebookClient(
        notebook, extra_arguments=["--log-level=ERROR"], shutdown_kernel="immediate"
    )
    client.timeout_func = lambda cell: max(1, math.ceil(PATIENCE - sum(cells)))
    with (
        tempfile.TemporaryDirectory() as folder,
        client.setup_kernel(cwd=folder),
        memory(client.km.provisioner.pid) as peak,
        suppress(CellTimeoutError),
    ):
        for index, cell in enumerate(notebook.cells):
            start = time.perf_counter()
            try:
                client.execute_cell(cell, index)
            finally:
                cells.append(time.perf_counter() - start)
    return sum(cells), max(cells), peak.megabytes


def run():
    for path in sorted(shipped("notebooks").glob("[0-9]*.ipynb")):
        (total, slowest, megabytes), (larger, _, _) = measure(path), measure(path, True)
        what = f"Lesson {path.stem[:2]} ({slowest:.1f} s, {megabytes:.0f} MB)"
        met = slowest <= 5 and megabytes <= 500
        yield Row(
            what, total, TENFOLD, larger, limit=20, otherwise_met=met, stopped=larger >= PATIENCE
        )
