// An explorer's controls as HTML. sensorlab/live/explorer.py says what each kind holds.

import { element } from "./screen.js";

function slider({ kind, low, high, step, slow }, change) {
  const log = kind === "log";
  const scale = log ? { min: Math.log10(low), max: Math.log10(high), step: 0.1 } : { min: low, max: high, step };
  const input = element("input", { type: "range", ...scale });
  const output = element("output", { ariaHidden: "true" });
  const write = (value) => {
    const far = value !== 0 && Math.abs(Math.log10(Math.abs(value))) > 4;
    const text = far ? value.toExponential(1) : String(Number(value.toPrecision(log ? 3 : 5)));
    output.textContent = input.ariaValueText = text;
  };
  const read = () => (log ? Math.min(Math.max(10 ** input.value, low), high) : Number(input.value));
  input.oninput = () => write(read());
  input.addEventListener(slow ? "change" : "input", () => change(read()));
  const set = (value) => {
    input.value = log ? Math.log10(value) : value;
    write(value);
  };
  return { parts: [input, output], set };
}

function menu({ choices }, change) {
  const select = element("select", {}, ...choices.map((label) => new Option(label, label)));
  select.onchange = () => change(select.value);
  return { parts: [select], set: (value) => (select.value = value) };
}

function checkbox(_, change) {
  const input = element("input", { type: "checkbox", onchange: () => change(input.checked) });
  return { parts: [input], set: (value) => (input.checked = value) };
}

const KINDS = { slider, log: slider, menu, switch: checkbox };

// The element for a control, whose show(control) brings it up to date.
export function controlElement(name, control, change) {
  const { parts, set } = KINDS[control.kind](control, change);
  const inOrder = control.kind === "switch" ? [...parts, control.label] : [control.label, ...parts];
  const made = element("label", {}, ...inOrder);
  made.dataset.control = name;
  made.show = ({ value, shown, enabled }) => {
    set(value);
    made.hidden = !shown;
    parts[0].disabled = !enabled;
  };
  return made;
}
