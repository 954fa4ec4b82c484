// Joins the page's elements to the engine. What they say, and what they do, is all the engine's.
import { StoredAnswers } from "./answers";
import { letterWidths, paint } from "./canvas";
import { Slots } from "./controls";
import { followDrags } from "./drags";
import { Engine } from "./engine";
import { download, savePicture } from "./files";
import type { Command, Pairs, Reply, Screen } from "./protocol";

function part(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no part named ${id}.`);
  return found;
}

const slider = part("slider");
const plots = part("plots");
const track = part("track") as HTMLCanvasElement;
const figure = part("figure") as HTMLCanvasElement;
const night = matchMedia("(prefers-color-scheme: dark)");
let dark = night.matches;

// Measuring at every frame would make the browser lay the page out twice.
let room = { slider: 0, width: 0, height: 0 };
function measure(): void {
  const style = getComputedStyle(plots);
  const height = style.overflowY === "auto" ? plots.clientHeight : parseFloat(style.minHeight);
  room = { slider: slider.clientWidth, width: plots.clientWidth, height };
}

const scale = (): number => Math.min(devicePixelRatio, 3);
const touch = matchMedia("(pointer: coarse)");
const screen = (): Screen => ({ dark, touch: touch.matches, scale: scale(), ...room });

// Of what a fragment may hold, only these would be misread or lost in a message.
function fragmentOf(pairs: Pairs): string {
  const escaped = (text: string): string =>
    encodeURIComponent(text).replace(/%2C/g, ",").replace(/%20/g, "+");
  return `#${pairs.map((pair) => pair.map(escaped).join("=")).join("&")}`;
}
const linkInAddress = (): Pairs => [...new URLSearchParams(location.hash.slice(1))];

const answers = new StoredAnswers();
const slots = new Slots((control, value, streaming) => {
  if (control.kind === "button") slots.commitTyping();
  if (control.look.includes("stop") && !engine.halted) {
    engine.stop();
    return;
  }
  const { name } = control;
  engine.send(
    { do: "set", name, value },
    (last) => streaming === true && last.do === "set" && last.name === name,
  );
  // On a phone the plots are under the lesson's text.
  if (name === "run" || name === "solution") part("stage").scrollIntoView({ block: "start" });
});

const isDrag = (command: Command): boolean => "move" in command && command.move === "drag";
const sendMove = (command: Command): void =>
  engine.send(command, (last) => isDrag(last) && isDrag(command));

function showHandles(places: [number, number][]): void {
  const layer = part("handles");
  while (layer.children.length > places.length) layer.lastElementChild?.remove();
  places.forEach(([left, top], handle) => {
    let ring = layer.children[handle] as HTMLElement | undefined;
    if (!ring) {
      ring = layer.appendChild(document.createElement("div"));
      followDrags(ring, figure, false, (move, x, y) =>
        sendMove({ do: "start", move, handle, x, y }),
      );
    }
    ring.style.translate = `${left}px ${top}px`;
  });
}

function showLesson(fill: () => void): void {
  const text = (selector: string): string | undefined =>
    document.querySelector(selector)?.textContent;
  const shown = (): [string?, string?] => [text("[data-name=lesson-heading]"), text(".fresh")];
  const [heading, review] = shown();
  fill();
  const [nextHeading, nextReview] = shown();
  if (heading !== nextHeading) {
    for (const scrolled of [part("lesson"), document.documentElement]) scrolled.scrollTop = 0;
  } else if (nextReview && review !== nextReview) {
    // Where the lesson has a column of its own, all of the review can be brought up.
    const beside = getComputedStyle(part("lesson")).display !== "contents";
    document
      .querySelector(beside ? ".fresh" : ".fresh p")
      ?.scrollIntoView({ block: beside ? "start" : "nearest" });
  }
  part("spoken").textContent = nextReview ?? "";
}

function draw(reply: Reply): void {
  if (reply.page) {
    const { mode, title, colours } = reply.page;
    document.body.dataset.mode = mode;
    document.title = title ? `${title} – pinnscope` : "pinnscope";
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    for (const [name, colour] of Object.entries(colours))
      document.documentElement.style.setProperty(`--${name}`, colour);
  }
  for (const [id, controls] of Object.entries(reply.slots ?? {})) {
    const fill = (): void => slots.fill(part(id), controls);
    if (id === "lesson") showLesson(fill);
    else fill();
  }
  if (reply.slider) {
    paint(track, reply.slider.drawing, reply.marks, scale());
    slider.setAttribute("aria-valuemax", String(reply.slider.notches));
    slider.setAttribute("aria-valuenow", String(reply.slider.notch));
    slider.setAttribute("aria-valuetext", reply.slider.text);
  }
  if (reply.plots) {
    paint(figure, reply.plots.drawing, reply.marks, scale());
    showHandles(reply.plots.handles);
    figure.setAttribute("aria-label", `${reply.plots.description}. ${reply.plots.caption}`);
    figure.dataset.step = String(reply.plots.step);
  }
  document.body.dataset.awake = String(reply.awake);
  document.body.dataset.memory = String(reply.memory);
}

// These must not wait for a frame, of which a hidden tab gets none.
function received(reply: Reply): void {
  if (reply.answers !== undefined && !answers.store(reply.answers)) engine.refresh();
  if (reply.link) {
    const fragment = fragmentOf(reply.link.pairs);
    if (reply.link.moved) history.pushState(null, "", fragment);
    else history.replaceState(null, "", fragment);
  }
  if (reply.file)
    download(reply.file.name, new Blob([reply.file.text], { type: "application/json" }));
  if (reply.picture)
    savePicture(reply.picture, reply.marks).catch((error: unknown) =>
      engine.send({ do: "say", text: String(error), error: true }),
    );
}

function waiting(text: string, stoppable: boolean): void {
  if (part("waiting-text").textContent === text) return;
  part("waiting-text").textContent = text;
  part("waiting").hidden = text === "";
  part("stop").hidden = !stoppable;
  document.body.classList.toggle("halted", text !== "" && !stoppable);
}

measure();
const engine = new Engine(
  {
    beginning: () => ({
      engine: part("engine").textContent,
      content: part("content").textContent,
      widths: letterWidths(),
    }),
    firstCommands: (fresh) => answers.commands(fresh),
    unsaved: () => slots.editing(),
    screen,
    received,
    draw,
    waiting,
  },
  linkInAddress(),
);

const resized = new ResizeObserver(() => {
  measure();
  engine.refresh();
});
resized.observe(plots);
resized.observe(slider);

followDrags(slider, track, true, (move, x, y) => sendMove({ do: "slider", move, x, y }));
const sliderKeys: Record<string, string> = {
  ArrowRight: "up",
  ArrowUp: "up",
  ArrowLeft: "down",
  ArrowDown: "down",
  PageUp: "next",
  PageDown: "previous",
};
slider.onkeydown = (event) => {
  const move = event.altKey ? undefined : sliderKeys[event.key];
  if (!move) return;
  event.preventDefault();
  engine.send({ do: "slider", move });
};
addEventListener("keydown", (event) => {
  if (event.key !== " " || (event.target !== document.body && event.target !== slider)) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("[data-name=play]")?.click();
});

addEventListener("popstate", () => engine.send({ do: "open", link: linkInAddress() }));
addEventListener("storage", () => engine.refresh());
part("stop").onclick = () => engine.stop();
for (const format of ["png", "svg"])
  part(format).onclick = () => engine.send({ do: "picture", format });
part("theme").onclick = night.onchange = (event: Event) => {
  dark = event.type === "click" ? !dark : night.matches;
  engine.refresh();
};
