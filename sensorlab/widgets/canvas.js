// Paints a Panel's picture and reports the pointer. canvas.py describes the state and the
// messages, and live/scenes.py the shapes. Everything that the picture means is decided in Python.

const REACH = { mouse: 14, pen: 14, touch: 24 }; // how near a grip counts as on it, in CSS pixels
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = {
  drag: "The arrow keys move it, further with Shift.",
  pick: "Enter chooses it.",
  click: "The arrow keys aim, and Enter clicks.",
};
const NO_KERNEL = "This widget has lost its kernel. Run the cell again, after those above it.";

// ---- Painting

function trace(path, codes, xy, dx = 0, dy = 0) {
  const at = (i) => [xy[2 * i] / 10 + dx, xy[2 * i + 1] / 10 + dy];
  for (let i = 0; i < codes.length; i++) {
    if (codes[i] === "M") path.moveTo(...at(i));
    else if (codes[i] === "L") path.lineTo(...at(i));
    else if (codes[i] === "Q") path.quadraticCurveTo(...at(i), ...at(++i));
    else if (codes[i] === "C") path.bezierCurveTo(...at(i), ...at(++i), ...at(++i));
    else path.closePath();
  }
}

// Each stamp of a marker, or each unbroken stretch of a line. Many short strokes are painted
// several times faster than one that crosses itself.
function* pieces({ marker, codes, fill }, xy) {
  if (marker) {
    for (let i = 0; i < xy.length; i += 2)
      yield [marker.codes, marker.xy, xy[i] / 10, xy[i + 1] / 10];
  } else if (fill) {
    yield [codes, xy];
  } else {
    for (const { 0: run, index } of codes.matchAll(/M[^M]*/g))
      yield [run, xy.slice(2 * index, 2 * (index + run.length))];
  }
}

function paintShape(pen, shape, xy) {
  pen.save();
  if (shape.clip) {
    pen.beginPath();
    pen.rect(...shape.clip);
    pen.clip();
  }
  if (shape.bitmap) {
    const [left, bottom, right, top] = xy.map((tenths) => tenths / 10);
    pen.transform(right - left, 0, 0, bottom - top, left, top);
    pen.drawImage(shape.bitmap, 0, 0, 1, 1);
  } else if ("text" in shape) {
    pen.transform(1, 0, 0, -1, xy[0] / 10, xy[1] / 10);
    pen.rotate((-shape.angle * Math.PI) / 180);
    pen.font = `${shape.size}px "DejaVu Sans", Verdana, sans-serif`;
    [pen.fillStyle, pen.textAlign, pen.textBaseline] = [shape.fill, shape.align, shape.baseline];
    pen.fillText(shape.text, 0, 0);
  } else {
    pen.fillStyle = shape.fill;
    pen.strokeStyle = shape.stroke;
    // A tangle of fine lines is painted many times faster at one pixel of the screen.
    const tangle = !shape.marker && shape.width < 1 && xy.length > 200;
    pen.lineWidth = tangle ? Math.min(shape.width, 1 / pen.getTransform().a) : shape.width;
    if (shape.stroke) [pen.lineCap, pen.lineJoin] = [shape.cap, shape.join];
    pen.setLineDash(shape.dash ?? []);
    for (const [codes, points, dx, dy] of pieces(shape, xy)) {
      pen.beginPath();
      trace(pen, codes, points, dx, dy);
      if (shape.fill) pen.fill();
      if (shape.stroke) pen.stroke();
    }
  }
  pen.restore();
}

// A shape's points, some share of the way to where they are in the next scene.
function glided(shape, next, share) {
  const to = share && shape.glide && next?.shapes.find((other) => other.glide === shape.glide);
  if (!to || to.xy.length !== shape.xy.length) return shape.xy;
  return shape.xy.map((from, i) => from + share * (to.xy[i] - from));
}

// A halo says that a point can be dragged. A crowd gets small ones.
function paintHalos(pen, grip) {
  const points = pointsOf(grip);
  pen.fillStyle = "#e69f0033";
  pen.strokeStyle = "#b87f00";
  pen.lineWidth = points.length > 4 ? 0.5 : 1.2;
  for (const { x, y } of points) {
    pen.beginPath();
    pen.arc(x, y, points.length > 4 ? 6.5 : 11, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
}

function inBox([left, bottom, width, height], x, y, slack = 0) {
  const [dx, dy] = [x - left, y - bottom];
  return dx >= -slack && dx <= width + slack && dy >= -slack && dy <= height + slack;
}

function pointsOf({ xy = [], box }) {
  const point = (_, index) => ({ index, x: xy[2 * index] / 10, y: xy[2 * index + 1] / 10 });
  return Array.from({ length: xy.length / 2 }, point).filter(({ x, y }) => inBox(box, x, y, 1));
}

async function loadImages(shapes) {
  const load = async (shape) => {
    const image = Object.assign(new Image(), { src: shape.image });
    await image.decode();
    shape.bitmap = image;
  };
  await Promise.all(shapes.filter((shape) => shape.image && !shape.bitmap).map(load));
}

async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const { shapes, frames } = await new Response(stream).json();
  await loadImages(shapes);
  return frames.map((frame) => ({ ...frame, shapes: frame.shapes.map((i) => shapes[i]) }));
}

// ---- One view of a canvas

class View {
  constructor(model, el) {
    Object.assign(this, { model, el, frames: null, time: 0, playing: false, wanted: new Map() });
    el.classList.add("sensorlab-canvas");
    el.innerHTML = `
      <div class="stage"><canvas role="img"></canvas><div class="notice" role="status"></div></div>
      <div class="timeline" hidden>
        <button type="button">Play</button><span></span><input type="range"><output></output>
      </div>
      <div class="hint"></div><div class="text"></div>`;
    for (const name of ["stage", "notice", "timeline", "hint", "text"])
      this[name] = el.querySelector(`.${name}`);
    for (const tag of ["canvas", "button", "input", "output"]) this[tag] = el.querySelector(tag);
    [this.width, this.height] = model.get("size");
    this.stage.style.maxWidth = this.timeline.style.maxWidth = `${this.width}px`;
    this.canvas.style.aspectRatio = `${this.width} / ${this.height}`;
    this.canvas.setAttribute("aria-label", model.get("alt"));
    this.keyboard = new Map(); // each grip's focusable element

    this.button.onclick = () => this.play(!this.playing);
    this.input.oninput = () => this.scrub(Number(this.input.value));
    this.input.onchange = () => this.ask("touch");
    this.listenToPointer();
    this.resizes = new ResizeObserver(() => this.resize());
    this.resizes.observe(this.stage);
    this.loading = Promise.resolve();
  }

  // Take in the model's state. Decoding takes a moment, so the picture changes all at once after it.
  load() {
    this.loading = this.loading.then(async () => {
      const names = ["background", "scene", "frames", "timeline", "revision", "problem"];
      const now = Object.fromEntries(names.map((name) => [name, this.model.get(name)]));
      const old = this.loaded ?? {};
      let { background, frames } = this;
      if (now.background !== old.background && now.background.byteLength)
        background = await createImageBitmap(new Blob([now.background]));
      if (now.frames !== old.frames) frames = now.frames.byteLength ? await unpack(now.frames) : null;
      const scene = now.scene === old.scene ? this.scene : structuredClone(now.scene);
      await loadImages(scene.shapes);
      Object.assign(this, { background, frames, scene, loaded: now });
      if (now.revision !== old.revision) this.waiting = false;
      this.setTimeline(now.timeline, old.timeline);
      this.paint();
    }).catch(console.error);
  }

  setTimeline(timeline, old) {
    this.timeline.hidden = !timeline.label;
    if (!timeline.label) return;
    Object.assign(this.input, { min: timeline.min, max: timeline.max, ariaLabel: timeline.label });
    this.timeline.querySelector("span").textContent = timeline.label;
    const echo = timeline.value === this.reported;
    if (timeline.value !== old?.value && !echo) [this.time, this.reported] = [timeline.value, null];
    this.time = Math.min(Math.max(this.time, timeline.min), timeline.max);
    clearTimeout(this.settling); // a run of changes needs only its last frames
    if (!this.frames && !this.loaded.problem)
      this.settling = setTimeout(() => this.held || this.ask("frames"), 200);
  }

  // The scene on show, the one after it, and how far we are on the way there.
  current() {
    if (!this.frames) return [this.scene];
    const place = this.time - this.loaded.timeline.min;
    const index = Math.floor(place);
    return [this.frames[index], this.frames[index + 1], place - index];
  }

  paint() {
    if (!this.scene) return;
    const [scene, next, share] = this.current();
    const eased = share * share * (3 - 2 * share);
    const places = scene.shapes.map((shape) => glided(shape, next, eased));
    const firstMoving = places.findIndex((xy, i) => xy !== scene.shapes[i].xy);
    const still = scene.shapes.slice(0, Math.max(firstMoving, 0));
    const pen = this.penOver(this.canvas, this.underlay(still));
    for (let i = still.length; i < places.length; i++) paintShape(pen, scene.shapes[i], places[i]);
    for (const grip of Object.values(scene.grips)) if (grip.kind === "drag") paintHalos(pen, grip);

    const frame = this.frames ? Math.floor(this.time) : this.loaded.timeline.value;
    this.input.value = Math.floor(this.time);
    if (scene !== this.described) {
      this.described = scene;
      this.output.textContent = frame ?? "";
      this.text.ariaLive = this.playing ? "off" : "polite";
      this.text.textContent = scene.text;
      this.placeKeyboard(scene.grips);
    }
    this.showState();
    this.el.dispatchEvent(new CustomEvent("painted", { bubbles: true }));
  }

  // Covers a canvas with a picture, or with white, and returns a pen in the figure's pixels.
  penOver(canvas, picture) {
    const pen = canvas.getContext("2d", { alpha: false });
    const scale = canvas.width / this.width;
    pen.setTransform(1, 0, 0, 1, 0, 0);
    pen.fillStyle = "white";
    if (picture) pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    else pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(scale, 0, 0, -scale, 0, canvas.height);
    return pen;
  }

  // The background with these shapes on it. It is kept while they and the canvas stay the same.
  underlay(shapes) {
    const { width, height } = this.canvas;
    const key = [width, this.background, ...shapes];
    if (key.length !== this.under?.key.length || key.some((part, i) => part !== this.under.key[i])) {
      const canvas = this.under?.canvas ?? document.createElement("canvas");
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      const pen = this.penOver(canvas, this.background);
      for (const shape of shapes) paintShape(pen, shape, shape.xy);
      this.under = { key, canvas };
    }
    return this.under.canvas;
  }

  showState() {
    const stopped = this.dead ? NO_KERNEL : this.waiting ? "" : this.loaded?.problem;
    const scrubbed = !this.frames && Math.floor(this.time) !== (this.loaded?.timeline.value ?? 0);
    const working = this.waiting || this.asked?.grip || scrubbed;
    this.el.dataset.state = stopped ? "stopped" : working ? "working" : "ready";
    const words = stopped || (working ? "Working…" : "");
    if (this.notice.textContent !== words) this.notice.textContent = words;
  }

  resize() {
    const pixels = Math.round(this.stage.clientWidth * devicePixelRatio);
    if (!pixels) return;
    this.canvas.width = pixels;
    this.canvas.height = Math.round((pixels * this.height) / this.width);
    const ratio = Math.min(Math.ceil((4 * pixels) / this.width - 0.05) / 4, 3);
    if (this.model.get("background").byteLength && ratio > this.model.get("ratio"))
      this.ask("resolution", { ratio });
    this.paint();
  }

  // ---- Talking to Python: one question at a time, and of each kind only the newest

  ask(want, details = {}) {
    this.wanted.set(details.grip ?? want, { want, ...details });
    if (!this.asked) this.askNext();
  }

  askNext() {
    const [key] = this.wanted.keys();
    this.asked = this.wanted.get(key);
    this.wanted.delete(key);
    if (this.asked?.want === "touch") this.asked.frame = this.reported = Math.floor(this.time);
    if (this.asked && !this.dead) this.model.send(this.asked);
    this.showState();
  }

  // ---- The timeline

  scrub(time) {
    this.play(false);
    this.time = time;
    this.paint();
  }

  play(on) {
    if (on === this.playing) return;
    this.playing = on;
    this.button.textContent = on ? "Pause" : "Play";
    cancelAnimationFrame(this.animation);
    if (!on) {
      this.time = Math.floor(this.time);
      this.paint();
      return this.ask("touch");
    }
    if (this.time >= this.loaded.timeline.max) this.time = this.loaded.timeline.min;
    let last;
    const step = (now) => {
      const { rate, max } = this.loaded.timeline;
      const seconds = Math.min((now - (last ?? now)) / 1000, 0.1);
      last = now;
      if (this.frames) this.time = Math.min(this.time + rate * seconds, max);
      if (this.time === max) return this.play(false);
      this.paint();
      this.animation = requestAnimationFrame(step);
    };
    this.animation = requestAnimationFrame(step);
  }

  // ---- The pointer

  locate({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const scale = this.width / box.width;
    return { x: (clientX - box.left) * scale, y: (box.bottom - clientY) * scale, scale };
  }

  // What lies under the pointer: a point to drag first, then one to pick, then an area.
  hit(event, pointerType) {
    const { x, y, scale } = this.locate(event);
    const away = (point) => Math.hypot(point.x - x, point.y - y);
    const grips = Object.entries(this.described?.grips ?? {});
    for (const kind of ["drag", "pick"]) {
      const [nearest] = grips
        .filter(([, grip]) => grip.kind === kind)
        .flatMap(([name, grip]) => pointsOf(grip).map((point) => ({ grip: name, kind, ...point })))
        .filter((point) => away(point) <= (REACH[pointerType] ?? REACH.mouse) * scale)
        .sort((a, b) => away(a) - away(b));
      if (nearest) return { ...nearest, dx: nearest.x - x, dy: nearest.y - y };
    }
    const area = grips.find(([, grip]) => grip.kind === "click" && inBox(grip.box, x, y));
    return area && { grip: area[0], kind: "click", x, y };
  }

  listenToPointer() {
    const canvas = this.canvas;
    const touch = ({ grip, index, x, y }) => this.ask("touch", { grip, index, x, y });
    const holdPage = (event) => {
      if (this.hit(event.touches[0], "touch")?.kind === "drag") event.preventDefault();
    };
    canvas.addEventListener("touchstart", holdPage, { passive: false });
    canvas.onpointerdown = (event) => {
      const found = event.button === 0 && this.hit(event, event.pointerType);
      this.pressed = found?.kind === "drag" ? null : found;
      if (found?.kind !== "drag") return;
      event.preventDefault();
      this.play(false);
      this.held = found;
      canvas.setPointerCapture(event.pointerId);
      canvas.style.cursor = "grabbing";
    };
    canvas.onpointermove = (event) => {
      if (this.held) {
        const { x, y } = this.locate(event);
        return touch({ ...this.held, x: x + this.held.dx, y: y + this.held.dy });
      }
      const cursors = { drag: "grab", pick: "pointer", click: "crosshair" };
      canvas.style.cursor = cursors[this.hit(event, event.pointerType)?.kind] ?? "";
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (this.pressed && event.type === "pointerup") touch(this.pressed);
      this.held = this.pressed = null;
      canvas.style.cursor = "";
      this.load(); // which asks for the frames that the drag outdated
    };
  }

  // ---- The keyboard: each grip is one stop of the Tab key

  placeKeyboard(grips) {
    for (const [name, element] of this.keyboard) element.hidden = !grips[name];
    for (const [name, grip] of Object.entries(grips)) {
      if (!this.keyboard.has(name)) this.keyboard.set(name, this.keyboardStop(name));
      const element = this.keyboard.get(name);
      const { x, y } = this.keyboardPlace(grip, element);
      element.ariaLabel = `${grip.label}. ${this.keyHelp(grip)}`;
      element.style.left = `${(100 * x) / this.width}%`;
      element.style.top = `${100 - (100 * y) / this.height}%`;
    }
    const focused = [...this.keyboard].find(([, element]) => element === document.activeElement);
    const labels = Object.values(grips).map((grip) => `${grip.label}.`);
    this.hint.textContent = focused ? focused[1].ariaLabel : labels.join(" ");
  }

  keyHelp(grip) {
    return KEYS[grip.kind] + (grip.xy?.length > 2 ? " N and P go to the next and previous one." : "");
  }

  keyboardPlace(grip, element) {
    const [left, bottom, width, height] = grip.box;
    const middle = { x: left + width / 2, y: bottom + height / 2 };
    if (grip.kind === "click") return element.aim ?? middle;
    const points = pointsOf(grip);
    return points.find(({ index }) => index === element.index) ?? points[0] ?? middle;
  }

  keyboardStop(name) {
    const element = Object.assign(document.createElement("div"), { className: "grip", tabIndex: 0 });
    element.role = "application";
    element.dataset.grip = name;
    element.onfocus = element.onblur = () => {
      element.aim = null;
      this.placeKeyboard(this.described.grips);
    };
    element.onkeydown = (event) => {
      const grip = this.described.grips[name];
      const here = this.keyboardPlace(grip, element);
      const turn = { n: 1, p: -1 }[event.key.toLowerCase()];
      if (ARROWS[event.key] && grip.kind !== "pick") {
        // The aim is kept, so that small steps add up even where the point snaps to a grid.
        const [dx, dy] = ARROWS[event.key].map((way) => way * (event.shiftKey ? 25 : 5));
        const { x, y } = element.aim ?? here;
        if (inBox(grip.box, x + dx, y + dy, 5)) element.aim = { x: x + dx, y: y + dy };
        if (grip.kind === "drag") this.ask("touch", { grip: name, ...here, ...element.aim });
      } else if (turn && grip.xy) {
        const indices = pointsOf(grip).map(({ index }) => index);
        element.index = indices.at((indices.indexOf(here.index) + turn) % indices.length);
        element.aim = null;
      } else if (["Enter", " "].includes(event.key) && grip.kind !== "drag") {
        this.ask("touch", { grip: name, ...here });
      } else return;
      event.preventDefault();
      event.stopPropagation();
      this.placeKeyboard(this.described.grips);
    };
    this.stage.append(element);
    return element;
  }
}

// ---- Living inside JupyterLab

function suitJupyter(panel) {
  // Keys pressed on a control are the control's. A bare R would turn the cell into raw text.
  panel.dataset.suited = "true";
  panel.addEventListener("focusin", ({ target }) => (target.dataset.lmSuppressShortcuts = "true"));
  // A slider writes its number with a typeset minus, and then cannot read that back.
  const plainMinus = ({ target }) => {
    if (target.matches(".widget-readout")) target.textContent = target.textContent.replaceAll("−", "-");
  };
  panel.addEventListener("blur", plainMinus, true);
  panel.addEventListener("keydown", (event) => event.key === "Enter" && plainMinus(event), true);
}

async function render({ model, el }) {
  const view = new View(model, el);
  const listening = [];
  const listen = (source, event, action) => {
    source.on(event, action);
    listening.push(() => source.off(event, action));
  };
  for (const name of ["revision", "background", "frames"])
    listen(model, `change:${name}`, () => view.load());
  listen(model, "msg:custom", () => view.loading.then(() => view.askNext()));
  view.load();

  // Until Python has answered a control, the picture belongs to the old settings.
  const wait = () => {
    view.waiting = true;
    view.showState();
  };
  const manager = model.widget_manager;
  for (const control of await Promise.all(model.get("watched").map((id) => manager.get_model(id)))) {
    listen(control, "change:value change:index", wait);
    listen(control, "comm_live_update comm:close", () => {
      view.dead = !control.comm_live || !control.comm;
      view.showState();
    });
  }
  const inPanel = new ResizeObserver(() => {
    const panel = el.closest(".sensorlab-panel");
    if (panel && !panel.dataset.suited) suitJupyter(panel);
  });
  inPanel.observe(el);
  return () => {
    cancelAnimationFrame(view.animation);
    for (const observer of [view.resizes, inPanel]) observer.disconnect();
    for (const stop of listening) stop();
  };
}

export default { render };
