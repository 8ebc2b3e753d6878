"""Film the playground in JupyterLab for the README: `python docs/make_picture.py`.

It needs the test extra, and Chromium on the PATH.
"""

import io
import runpy
from pathlib import Path

from PIL import Image

CELL = (
    "from sensorlab import widgets\n"
    "widgets.optimizer_playground('pso', 'ackley', shift=0.4, iteration=1)"
)
ITERATIONS = 30

showing = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/lab_page.py"))["showing"]
with showing(CELL) as page:
    frames = []
    for _ in range(ITERATIONS):
        frames.append(Image.open(io.BytesIO(page.locator(".sensorlab-panel").screenshot())))
        page.get_by_role("slider", name="Iteration").press("ArrowRight")
        page.evaluate("document.activeElement.blur()")
first, *rest = (frame.convert("RGB") for frame in frames)
palette = first.quantize(128)
first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in (first, *rest))
film = Path(__file__).with_name("playground.gif")
first.save(film, save_all=True, append_images=rest, duration=170, loop=0)
