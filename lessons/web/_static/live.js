// A widget that runs its own Python. It plays its recording until the visitor changes something.

import { controlElement } from "./controls.js";
import { examples } from "./examples.js";
import { NOTHING, Screen, element, recorded } from "./screen.js";

const STOPPED = "Stopped. Change a setting, or press Run, to start again.";

// The page's one worker. Ending it is the only way to leave an endless loop.
const python = {
  waiting: new Set(),

  start() {
    if (this.worker) return;
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onerror = () => this.stop("Python could not be loaded. Change a setting to try again.");
    this.ready = false;
  },

  async ask(widget, request) {
    this.start();
    const { port1, port2 } = new MessageChannel();
    let settle;
    const reply = await new Promise((resolve) => {
      this.waiting.add((settle = resolve));
      port1.onmessage = ({ data }) => resolve(data);
      this.worker.postMessage({ widget, request }, [port2]);
    });
    this.waiting.delete(settle);
    port1.close();
    if (reply.failure) this.stop(reply.failure);
    else this.ready = true;
    return reply;
  },

  stop(failure) {
    this.worker?.terminate();
    this.worker = null;
    for (const settle of this.waiting) settle({ failure });
  },
};

// The part of the address after the #, which browsers do not send to a server.
export class Address {
  constructor(widget) {
    this.widget = String(widget);
  }

  read() {
    const { widget, code, ...rest } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (widget !== this.widget) return null;
    const parse = (text) => {
      try {
        return JSON.parse(text);
      } catch {
        return text;
      }
    };
    return { code, settings: Object.fromEntries(Object.entries(rest).map(([k, v]) => [k, parse(v)])) };
  }

  write(settings, code) {
    const spell = (value) => (typeof value === "string" ? value : JSON.stringify(value));
    const pairs = Object.entries({ widget: this.widget, ...settings, ...(code && { code }) });
    clearTimeout(Address.soon); // browsers refuse a flood of changes
    const hash = new URLSearchParams(pairs.map(([name, value]) => [name, spell(value)]));
    Address.soon = setTimeout(() => history.replaceState(null, "", `#${hash}`), 150);
  }
}

export class LiveWidget {
  queue = []; // the requests that Python has yet to see
  settings = {}; // those that differ from how the program opens

  constructor(root, film, address) {
    Object.assign(this, { root, film, address, program: film.program });
    this.screen = new Screen((message) => this.answer(message));
    this.upright = root.clientWidth < 560;
  }

  async start() {
    const opening = this.upright ? this.film.upright : this.film.wide;
    const { size, alt, controls } = opening;
    this.timeline = opening.timeline;
    await this.screen.show({ size, alt, ...(await recorded(opening)) });
    this.build();
    this.showControls(controls);
    this.follow();
    addEventListener("hashchange", () => this.follow());
  }

  build() {
    const button = (label, onclick, className = "") => element("button", { onclick, className }, label);
    const tries = Object.entries({ ...this.film.tries, "Start over": {} }).map(([label, settings]) =>
      button(label, () => this.restart(settings)),
    );
    [this.main, this.folded] = [0, 1].map(() => element("div", { className: "row" }));
    this.more = element("details", {}, element("summary", {}, "More settings"), this.folded);
    this.status = element("span", { role: "status" });
    const stop = button("Stop", () => python.stop(STOPPED));
    this.busy = element("div", { className: "row busy", hidden: true }, stop, this.status);

    const typing = { spellcheck: false, autocapitalize: "off", wrap: "off", rows: 12 };
    this.editor = element("textarea", { ...typing, ariaLabel: "Python code", value: this.program });
    this.editor.setAttribute("autocorrect", "off");
    this.editor.onkeydown = (event) => this.edit(event);
    this.output = element("pre", { role: "log" });
    this.stranger = element("p", { className: "warning", hidden: true });
    this.stranger.append("This code came with the address. Read it, and press Run if you trust it.");
    const starts = Object.entries({ ...examples(this.program), "This widget's code": this.program });
    this.own = element(
      "details",
      {},
      element("summary", {}, "Your own Python"),
      element(
        "div",
        { className: "row buttons" },
        "Start from:",
        ...starts.map(([label, code]) => button(label, () => this.offer(code))),
      ),
      this.stranger,
      this.editor,
      element(
        "div",
        { className: "row" },
        button("Run", () => this.run(), "run"),
        element("span", { className: "note" }, "The last line makes the widget. You have NumPy, and print."),
      ),
      this.output,
    );
    const buttons = element("div", { className: "row buttons" }, ...tries);
    this.root.replaceChildren(buttons, this.main, this.screen.element, this.more, this.own, this.busy);
    for (const part of [this.main, this.more, this.own]) part.addEventListener("focusin", () => python.start());
  }

  showControls(controls) {
    const names = Object.keys(controls).filter((name) => name !== this.timeline.name);
    const layout = JSON.stringify(names.map((name) => ({ ...controls[name], name, value: 0, shown: 0, enabled: 0 })));
    if (layout !== this.layout) {
      this.layout = layout;
      const make = (name) => controlElement(name, controls[name], (value) => this.set(name, value));
      this.controls = new Map(names.map((name) => [name, make(name)]));
      const chosen = (wanted) => names.filter((name) => this.film.shown.includes(name) === wanted);
      this.main.replaceChildren(...chosen(true).map((name) => this.controls.get(name)));
      this.folded.replaceChildren(...chosen(false).map((name) => this.controls.get(name)));
      this.more.hidden = !this.folded.children.length;
    }
    for (const [name, control] of this.controls) control.show(controls[name]);
  }

  // ---- What the visitor does

  follow() {
    const { code, settings } = this.address.read() ?? {};
    if (!settings) return;
    this.root.scrollIntoView();
    if (!code) return this.change({ want: "open", program: this.film.program, settings });
    this.offer(code);
    this.arrived = { code: this.editor.value, settings };
    [this.own.open, this.stranger.hidden] = [true, false];
  }

  set(name, value) {
    const last = this.queue.at(-1); // of a slider's many moves, only the newest is worth drawing
    if (last?.want === "set" && name in last.settings) last.settings[name] = value;
    else this.change({ want: "set", settings: { [name]: value } });
  }

  // The lesson's settings belong to the lesson's program.
  restart(settings) {
    const same = this.program === this.film.program || !Object.keys(settings).length;
    this.change(same ? { want: "start over", settings } : { want: "open", program: this.film.program, settings });
  }

  // Put code in the editor as if it were typed, so that Undo brings back what was there.
  offer(code) {
    this.own.open = true;
    this.editor.focus({ preventScroll: true });
    this.editor.select();
    document.execCommand("insertText", false, code);
    if (this.editor.value !== code) this.editor.value = code;
    this.editor.setSelectionRange(0, 0);
    this.editor.scrollTop = 0;
  }

  edit(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) return this.run();
    const line = this.editor.value.slice(0, this.editor.selectionStart).split("\n").at(-1);
    const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
    document.execCommand("insertText", false, `\n${indent}`);
  }

  run() {
    const program = this.editor.value;
    const settings = program === this.arrived?.code ? this.arrived.settings : {};
    [this.arrived, this.stranger.hidden, this.output.textContent] = [null, true, ""];
    this.address.write(settings, program); // so that code which fails survives a reload
    this.change({ want: "open", program, settings });
  }

  // The canvas's own requests. Playing the recording needs no Python.
  async answer(message) {
    if (message.want === "touch" && this.timeline.name) this.frame = message.frame;
    if (message.grip || message.want === "frames") return this.request(message);
    if (this.frame === undefined || this.arrived) return;
    this.settings[this.timeline.name] = this.frame;
    this.remember();
  }

  // ---- Talking to Python

  change(request) {
    this.screen.wait();
    this.request(request);
  }

  request(request) {
    this.queue.push(request);
    return (this.working ??= this.work());
  }

  async work() {
    const outdating = ({ want }) => want !== "frames";
    const slow = setInterval(() => {
      this.status.textContent = python.ready ? "Python is still working." : "Loading Python, once…";
      this.busy.hidden = false;
      if (outdating(this.asked) || this.queue.some(outdating)) this.screen.wait();
    }, 700);
    const changes = {};
    for (let request; (request = this.queue.shift()); ) {
      if (request.want !== "open" && (!python.worker || this.opened !== python.worker)) {
        this.queue.unshift(request);
        request = { want: "open", program: this.program, settings: this.settings, unseen: true };
      }
      this.asked = request;
      const fresh = request.want === "start over" || (request.want === "open" && !request.unseen);
      const frame = fresh ? undefined : this.frame; // where the visitor has since played to
      this.frame = undefined;
      const reply = await python.ask(this.address.widget, { ...request, frame, upright: this.upright });
      this.take(request, reply, changes);
      if (reply.failure || (request.unseen && !reply.opened)) this.queue = [];
      if (this.queue.length && request.unseen) continue;
      await this.screen.show(changes);
      if (reply.controls && !this.queue.some(outdating)) this.showControls(reply.controls);
    }
    clearInterval(slow);
    [this.busy.hidden, this.working] = [true, null];
  }

  // Note what a reply changes on the canvas, in the editor and in the address.
  take(request, reply, changes) {
    changes.problem = reply.failure ?? reply.problem;
    if (reply.opened) [this.opened, this.program] = [python.worker, request.program];
    const failed = request.want === "open" && !reply.opened;
    if (request.want !== "frames" || changes.problem)
      this.output.textContent = [reply.printed, changes.problem].filter(Boolean).join("\n");
    if (reply.frames) changes.frames = Uint8Array.from(atob(reply.frames), (c) => c.charCodeAt(0));
    else changes.frames = NOTHING;
    if (reply.failure || failed) return;
    if (this.frame !== undefined) reply.timeline.value = this.frame; // it has moved on meanwhile
    [this.timeline, this.settings] = [reply.timeline, reply.settings];
    if (reply.scene) Object.assign(changes, { size: reply.size, alt: reply.alt, scene: reply.scene });
    changes.timeline = reply.timeline;
    if (!this.arrived) this.remember();
  }

  remember() {
    this.address.write(this.settings, this.program !== this.film.program && this.program);
  }
}
