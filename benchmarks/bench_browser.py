"""A widget in JupyterLab, in headless Chromium, which must be on the PATH. A key's row is the
median time from the press to the new picture. In a drag the mouse sweeps the slider three times
in 120 moves, as fast as the browser takes them. Its row is the time from letting go to the last
picture: with no backlog, that is about two answers, however long the drag. The limit is three.
"""

import time

import numpy as np
from lab_page import showing
from timing import Row

CELL = "from sensorlab import widgets\nwidgets.optimizer_playground('gso', population=100)"
WATCH = """image => {
    window.seen = {};
    image.addEventListener('load', () => seen.picture = performance.now());
    for (const kind of ['keydown', 'mouseup'])
        addEventListener(kind, () => seen.input = performance.now(), true);
}"""


def wait(page, seconds):
    """Seconds from the last input to the last picture, once nothing more can be on its way."""
    time.sleep(seconds)
    return max(page.evaluate("seen.picture - seen.input"), 0) / 1000


def run():
    with showing(CELL) as page:
        page.locator("img.widget-image").evaluate(WATCH)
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
