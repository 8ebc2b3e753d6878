"""A widget in JupyterLab, in headless Chromium, which must be on the PATH. A key's row is the
median time from the press to the new picture. In a drag the mouse sweeps the slider three times
in 120 moves, as fast as the browser takes them. Its row is the time from letting go to the last
picture: with no backlog, that is about two answers, however long the drag. The limit is three.
"""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import nbformat
import numpy as np
from playwright.sync_api import expect, sync_playwright
from timing import Row

CELL = "from sensorlab import widgets\nwidgets.optimizer_playground('gso', population=100)"
WATCH = """image => {
    window.seen = {};
    image.addEventListener('load', () => seen.picture = performance.now());
    for (const kind of ['keydown', 'mouseup'])
        addEventListener(kind, () => seen.input = performance.now(), true);
}"""


@contextmanager
def lab():
    """The address of a notebook that holds the playground."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], token_hex()
    with tempfile.TemporaryDirectory() as folder:
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel
        )
        nbformat.write(notebook, Path(folder, "drag.ipynb"))
        options = f"--no-browser --allow-root --port={port} --IdentityProvider.token={token}"
        options += " --expose-app-in-browser --LabApp.news_url=None --LabApp.workspaces_dir=."
        command = [sys.executable, "-u", "-m", "jupyterlab", *options.split()]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) as server:
            try:
                next(line for line in server.stderr if b"is running at" in line)
                yield f"http://127.0.0.1:{port}/lab/tree/drag.ipynb?token={token}"
            finally:
                server.terminate()
                server.communicate()


def wait(page, seconds):
    """Seconds from the last input to the last picture, once nothing more can be on its way."""
    time.sleep(seconds)
    return max(page.evaluate("seen.picture - seen.input"), 0) / 1000


def run():
    with lab() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 1000})
        page.goto(address)
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        page.wait_for_function(f"{session}?.kernel?.status == 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        expect(picture := page.locator("img.widget-image")).to_be_visible(timeout=60_000)
        picture.evaluate(WATCH)
        for label in ["Iteration", "Move optimum"]:
            slider, presses = page.locator(".widget-slider", has_text=label), []
            for key in ["ArrowRight", "ArrowLeft"] * 5:
                slider.get_by_role("slider").press(key)
                presses.append(wait(page, 0.5))
            yield (press := Row(f"{label}: a key", float(np.median(presses))))
            box = slider.locator(".noUi-base").bounding_box()
            slider.get_by_role("slider").hover()
            page.mouse.down()
            for share in (0.95, 0.05, 0.95):
                page.mouse.move(box["x"] + share * box["width"], box["y"], steps=40)
            page.mouse.up()
            yield Row(f"{label}: a fast drag", wait(page, 5), limit=3 * press.ours)
        browser.close()
