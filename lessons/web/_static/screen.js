// Shows canvas.js outside Jupyter, with a stand-in for anywidget's model.

import canvas from "./canvas.js";

export const NOTHING = new Uint8Array();

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status} ${response.statusText}`);
  return response;
}

// A recorded take, as the canvas's state.
export async function recorded({ scene, timeline, background, frames }) {
  const bytes = async (address) =>
    address ? new Uint8Array(await (await download(address)).arrayBuffer()) : NOTHING;
  const files = await Promise.all([background, frames].map(bytes));
  return { scene, timeline, background: files[0], frames: files[1], problem: "" };
}

// It is also the one control that the canvas watches.
export class Screen {
  listeners = [];
  comm = true;
  comm_live = true;
  widget_manager = { get_model: async () => this };
  element = element("div");

  // answer(message) does what the canvas asks.
  constructor(answer) {
    this.answer = answer;
    this.state = { ratio: Infinity, revision: 0, watched: ["controls"] };
  }

  get(name) {
    return this.state[name];
  }

  on(events, action) {
    for (const event of events.split(" ")) this.listeners.push({ event, action });
  }

  off(_, action) {
    this.listeners = this.listeners.filter((listener) => listener.action !== action);
  }

  emit(name, ...details) {
    for (const { event, action } of this.listeners) if (event === name) action(...details);
  }

  async send(message) {
    if (message.want === "touch" && this.state.timeline.label) {
      this.state.timeline = { ...this.state.timeline, value: message.frame };
      this.emit("change:frames");
    }
    await this.answer(message);
    this.emit("msg:custom", "answered");
  }

  // Veil the picture until the next show.
  wait() {
    this.emit("change:value");
  }

  async show(changes) {
    const another = changes.size && `${changes.size}${changes.alt}` !== this.drawn;
    Object.assign(this.state, changes, { revision: this.state.revision + 1 });
    if (!another) return this.emit("change:revision");
    this.drawn = `${changes.size}${changes.alt}`;
    this.close?.();
    const el = element("div");
    this.element.replaceChildren(el);
    this.close = await canvas.render({ model: this, el });
  }
}
