// Brings each widget on the page to life. sensorlab/course/authoring/web/filming.py recorded them.

import { Address, LiveWidget } from "./live.js";
import { Screen, download, element, recorded } from "./screen.js";

// A widget that has no Python here: a button for each setting that its lesson names.
async function stepped(root, { size, alt, takes }) {
  const screen = new Screen(() => {});
  const settings = element("p", { className: "note" });
  let wanted;
  const choose = async (take) => {
    wanted = take;
    takes.forEach((other, i) => buttons[i].setAttribute("aria-pressed", other === take));
    screen.wait();
    const state = await recorded(take).catch((error) => ({ problem: `Could not load ${error.message}` }));
    if (wanted !== take) return;
    settings.textContent = take.settings.filter(([, value]) => value).map((pair) => pair.join(": ")).join(" · ");
    await screen.show({ size, alt, ...state });
  };
  const buttons = takes.map((take) => element("button", { onclick: () => choose(take) }, take.label));
  await choose(takes[0]);
  const stage = screen.element.querySelector(".stage");
  const pane = element("div", { className: "window" });
  stage.replaceWith(pane);
  pane.append(stage, element("div", { className: "swipe" }, "Swipe the picture to see the rest."));
  const buttonsDo = takes.length > 1 ? ", with a button for each setting that the text names" : "";
  const link = element("a", { href: "index.html#get-the-course" }, "the notebook");
  root.replaceChildren(
    element("div", { className: "row buttons", hidden: takes.length < 2 }, ...buttons),
    settings,
    screen.element,
    element("p", { className: "note" }, `This widget is a recording${buttonsDo}. To move sliders or drag, use `, link, "."),
  );
}

async function start(root, number) {
  root.dataset.found = "";
  try {
    const film = await (await download(root.dataset.film)).json();
    if (film.program) await new LiveWidget(root, film, new Address(number)).start();
    else await stepped(root, film);
  } catch (error) {
    root.append(element("p", { className: "warning" }, `This widget could not start: ${error.message}`));
  }
}

document.querySelectorAll(".web-widget").forEach((root, index) => start(root, index + 1));
