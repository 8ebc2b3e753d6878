"""The playground with 100 particles in JupyterLab, in headless Chromium at double resolution.

Chromium must be on the PATH. Playing is timed over three seconds. A scrub is timed with the kernel
asleep, from the key to the painted picture. A step of a drag is the median time from a move of the
mouse to the picture that answers it. In a fast drag the mouse makes 120 moves as fast as the
browser takes them, and the row is the time from the last move to the last picture.
"""

import numpy as np
from lab_page import showing
from timing import Row

CELL = "from sensorlab import widgets\nwidgets.optimizer_playground('pso', population=100)"
WATCH = """() => {
    window.seen = { count: 0 };
    addEventListener('painted', () => {
        seen.picture = performance.now();
        seen.first ??= seen.picture;
        seen.count++;
    });
    for (const kind of ['keydown', 'pointermove', 'pointerup'])
        addEventListener(kind, () => [seen.input, seen.first] = [performance.now(), null], true);
}"""
KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"


def answered(page):
    """Seconds from the last input to the first picture after it."""
    page.wait_for_function("seen.first")
    return page.evaluate("seen.first - seen.input") / 1000


def run():
    with showing(CELL, device_scale_factor=2) as page:
        page.evaluate(WATCH)
        page.wait_for_timeout(2000)
        page.get_by_role("button", name="Play").click()
        first = page.evaluate("[seen.count, performance.now()]")
        page.wait_for_timeout(3000)
        count, milliseconds = np.subtract(page.evaluate("[seen.count, performance.now()]"), first)
        what = f"A frame while playing ({1000 * count / milliseconds:.0f} a second)"
        yield Row(what, milliseconds / count / 1000, limit=1 / 55)
        page.get_by_role("button", name="Pause").click()

        page.evaluate(f"void {KERNEL}.requestExecute({{code: 'import time; time.sleep(3)'}})")
        scrubs = []
        for _ in range(10):
            page.get_by_role("slider", name="Iteration").press("ArrowRight")
            scrubs.append(answered(page))
        yield Row("A scrub, with the kernel busy", float(np.median(scrubs)), limit=1 / 60)
        page.wait_for_timeout(4000)

        box = page.locator("[data-grip=optimum]").bounding_box()
        x, y, steps = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, []
        page.mouse.move(x, y)
        page.mouse.down()
        for step in range(1, 11):
            page.mouse.move(x + 10 * step, y - 10 * step)
            steps.append(answered(page))
        yield Row("A step in dragging the optimum", float(np.median(steps)), limit=0.08)
        for way in (-100, 100, -100):
            page.mouse.move(x + way, y - way, steps=40)
        page.wait_for_timeout(1000)
        late = page.evaluate("seen.picture - seen.input") / 1000
        page.mouse.up()
        yield Row("The last picture of a fast drag", late, limit=2 * 0.08)
