"""The canvas in JupyterLab, in a real browser: pointer, keys, and a kernel that comes and goes."""

import base64
import io
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

CELL = """
import time
import numpy as np
from sensorlab.widgets.controls import menu, slider
from sensorlab.widgets.grips import Grip
from sensorlab.widgets.panel import Panel, moving

class Toy(Panel):
    alt, size, timeline = "A dot, a curve and a picture", (6, 3), "step"

    def build(self):
        ax = self.figure.subplots()
        ramp = np.add.outer(np.arange(40), np.arange(40) / 3)
        ax.imshow(ramp, extent=(6, 9, 1, 5), aspect="auto", interpolation="none", animated=True)
        ax.set(xlim=(0, 10), ylim=(0, 10))
        self.dot, self.curve = moving(ax, "o", "red", ms=9), moving(ax, "--", "blue", lw=3)
        self.words = ax.text(1, 9, "", size=16, animated=True)
        self.place = 2, 2
        self.grips["dot"] = Grip("drag", self.dot, "Drag the dot", self.move)

    def move(self, index, x, y):
        self.place = x, y

    def update(self, changed):
        if self["mood"] == "slow":
            time.sleep(600)
        if self["mood"] == "broken":
            return 1 / 0
        x = np.linspace(0, 11)
        self.dot.set_data(*np.array(self.place)[:, None])
        self.curve.set_data(x, 6 + self["lift"] + np.sin(x + self["step"]))
        self.words.set_text(f"Step {self['step']}")
        x, y = self.place
        return f"At {x:.1f}, {y:.1f}; lift {self['lift']}; step {self['step']}."

toy = Toy(
    mood=menu("Mood", ["fine", "slow", "broken"]),
    lift=slider("Lift", -1, -3, 3),
    step=slider("Step", 0, 0, 9),
)
toy.trying({"High": {"lift": 3}})
"""
NOTEBOOK = "jupyterapp.shell.currentWidget"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lab(need):
    lab_page = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/lab_page.py"))
    need(lab_page["shutil"].which("chromium"), "Chromium is not on the PATH")
    with lab_page["showing"](CELL, device_scale_factor=2, has_touch=True) as page:
        yield page


@pytest.fixture
def toy(lab):
    """The page, with the widget made anew."""
    lab.evaluate("document.querySelector('.sensorlab-canvas')?.remove()")
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    says(lab, "At 2.0, 2.0; lift -1; step 0.")
    lab.locator(".sensorlab-canvas").scroll_into_view_if_needed()
    return lab


def says(page, text):
    expect(page.locator(".sensorlab-canvas .text")).to_contain_text(text)


def in_kernel(page, code):
    """What ``code`` prints."""
    return page.evaluate(
        f"""async code => {{
            const run = {NOTEBOOK}.sessionContext.session.kernel.requestExecute({{code}});
            let text = "";
            run.onIOPub = message => {{ text += message.content.text ?? ""; }};
            await run.done;
            return text;
        }}""",
        code,
    )


def on_screen(page, x, y):
    code = f"print(*toy.figure.axes[0].transData.transform([{x}, {y}]))"
    across, up = map(float, in_kernel(page, code).split())
    box = page.locator(".sensorlab-canvas canvas").bounding_box()
    return box["x"] + across, box["y"] + box["height"] - up


def test_the_canvas_paints_what_matplotlib_would_at_the_screens_resolution(toy):
    in_kernel(toy, "toy.grips.clear(); toy.set(lift=0)")  # so there is no halo
    says(toy, "lift 0")
    assert in_kernel(toy, "print(toy.canvas.ratio)").strip() == "2.0"
    code = "import io, base64; toy.figure.savefig(png := io.BytesIO(), dpi=200)\n"
    theirs = in_kernel(toy, code + "print(base64.b64encode(png.getvalue()).decode())")
    ours = toy.locator(".sensorlab-canvas canvas").evaluate("c => c.toDataURL().split(',')[1]")
    ours, theirs = (
        np.array(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB").reduce(4), int)
        for png in (ours, theirs)
    )
    assert np.mean(np.abs(ours - theirs).max(axis=2) > 70) < 0.002


def test_a_drag_reports_data_coordinates_by_mouse_finger_and_keyboard(toy):
    toy.mouse.move(*on_screen(toy, 2, 2))
    toy.mouse.down()
    toy.mouse.move(*on_screen(toy, 5, 4), steps=20)
    toy.mouse.up()
    says(toy, "At 5.0, 4.0;")

    finger = toy.context.new_cdp_session(toy)
    for kind, place in [("Start", (5, 4)), ("Move", (4, 5)), ("Move", (3, 7)), ("End", None)]:
        points = [dict(zip("xy", on_screen(toy, *place), strict=True))] if place else []
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    says(toy, "At 3.0, 7.0;")

    toy.get_by_role("application", name="Drag the dot").press("Shift+ArrowLeft")
    says(toy, re.compile(r"At 2\.[56], 7\.0;"))  # 25 pixels are 0.45 here


def test_the_timeline_plays_while_the_kernel_is_busy_and_an_interrupt_says_so(toy):
    notice, session = toy.locator(".sensorlab-canvas .notice"), f"{NOTEBOOK}.sessionContext.session"
    toy.get_by_role("combobox", name="Mood").select_option("slow")
    expect(notice).to_be_visible()
    expect(notice).to_have_text("Working…")
    toy.get_by_role("slider", name="Step").press("ArrowRight")
    says(toy, "step 1.")
    toy.get_by_role("button", name="Play").click()
    says(toy, "step 9.")
    toy.evaluate(f"{session}.kernel.interrupt()")
    expect(notice).to_contain_text("Interrupted")
    toy.get_by_role("combobox", name="Mood").select_option("fine")
    expect(notice).to_be_hidden()


def test_an_error_veils_the_picture_and_names_the_line(toy):
    toy.get_by_role("combobox", name="Mood").select_option("broken")
    notice = toy.locator(".sensorlab-canvas .notice")
    expect(notice).to_contain_text("ZeroDivisionError")
    expect(notice).to_contain_text("In update, line 27: return 1 / 0")
    toy.get_by_role("button", name="High").click()
    says(toy, "lift 3")
    expect(notice).to_be_hidden()


def test_keys_stay_in_the_controls_and_a_typeset_minus_can_be_edited(toy):
    for key in "ra":
        toy.get_by_role("combobox", name="Mood").press(key)
    readout = toy.locator(".widget-readout")
    expect(readout).to_have_text("−1")
    for key in ["End", "Backspace", "2", "Enter"]:
        readout.press(key)
    says(toy, "lift -2")
    assert toy.evaluate(f"{NOTEBOOK}.content.widgets.map(cell => cell.model.type)") == ["code"]


def test_after_a_restart_it_asks_to_be_run_and_after_a_reload_it_is_a_still_picture(toy):
    toy.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
    expect(toy.locator(".sensorlab-canvas .notice")).to_contain_text("Run the cell again")
    toy.evaluate(f"{NOTEBOOK}.context.save()")
    toy.reload()
    expect(toy.locator(".jp-RenderedImage img")).to_be_visible()
    expect(toy.get_by_text("model not found")).to_have_count(0)
    toy.wait_for_function(f"{NOTEBOOK}.sessionContext.session?.kernel?.status == 'idle'")
