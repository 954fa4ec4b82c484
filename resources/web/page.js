// Plays back what pinnscope's own renderer drew. ui/export/web_page.h describes the data.
"use strict";

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const dark = matchMedia("(prefers-color-scheme: dark)");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// ---- Drawings

const painters = {
  line(context, [stroke, width, dashes, cap, fill], closed, moves) {
    context.beginPath();
    for (let at = 0, x = 0, y = 0; at < moves.length; at += 2) {
      context.lineTo((x += moves[at]) / page.grain, (y += moves[at + 1]) / page.grain);
    }
    if (closed) context.closePath();
    if (fill) Object.assign(context, { fillStyle: fill }).fill("evenodd");
    if (!stroke) return;
    context.setLineDash(dashes);
    Object.assign(context, { strokeStyle: stroke, lineWidth: width, lineCap: cap, lineJoin: "round" }).stroke();
  },

  // The letters may differ from those that it was laid out with, so it is kept to their width.
  text(context, [colour, font], text, x, y, width, angle) {
    Object.assign(context, { fillStyle: colour, font: `${font} "DejaVu Sans", Verdana, sans-serif` });
    context.translate(x, y);
    context.rotate(angle);
    context.fillText(text, 0, 0, width);
  },

  image(context, [smooth], columns, colours, moves, place) {
    const pixels = new ImageData(columns, moves.length / columns);
    const view = new DataView(pixels.data.buffer);
    let colour = 0;
    moves.forEach((move, at) => view.setUint32(4 * at, colours[(colour += move)]));
    const cells = element("canvas", { width: pixels.width, height: pixels.height });
    cells.getContext("2d").putImageData(pixels, 0, 0);
    context.imageSmoothingEnabled = smooth;
    context.drawImage(cells, ...place);
  },
};

// A curve against the step is drawn whole, and is covered beyond `until` by its empty axes.
function draw(canvas, run, { drawing, axes, until }) {
  const { width, height, title } = run.drawings[drawing];
  canvas.style.aspectRatio = `${width} / ${height}`;
  if (title) canvas.setAttribute("aria-label", title);
  const scale = (canvas.clientWidth * devicePixelRatio) / width;
  Object.assign(canvas, { width: Math.round(scale * width), height: Math.round(scale * height) });
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  const paint = (index) => {
    const strokes = run.drawings[index][dark.matches ? "dark" : "light"];
    for (let at = 0; at < strokes.length; at += 2) {
      const [kind, ...shape] = run.shapes[strokes[at + 1]];
      context.save();
      painters[kind](context, run.styles[strokes[at]], ...shape);
      context.restore();
    }
  };
  paint(drawing);
  if (until === undefined) return;
  const edge = Math.ceil(until * scale) / scale;
  context.beginPath();
  context.rect(edge, 0, width, height);
  context.clip();
  context.clearRect(0, 0, width, height);
  paint(axes);
}

// ---- The stage: one run, at one of its frames

const stage = {
  run: null,
  frame: 0,
  timer: 0,
  explained: -1, // the badge whose sentence is on show
  requests: 0,
  ended() {},

  // False if another run was asked for in the meantime.
  async load(packed) {
    const request = ++this.requests;
    const run = await unpack(packed);
    if (request !== this.requests) return false;
    const last = this.run && this.frame === this.run.frames.length - 1;
    const step = last ? Infinity : (this.run?.frames[this.frame].step ?? 0);
    this.run = run;
    this.frame = run.frames.findLastIndex((frame) => frame.step <= step);
    return true;
  },

  // The widest that was drawn for no more room than there is.
  slider() {
    const fits = ({ drawing }) => this.run.drawings[drawing].width <= 1.15 * byId("slider").clientWidth;
    return Math.max(this.run.sliders.findLastIndex(fits), 0);
  },

  show(frame = this.frame) {
    if (!this.run) return;
    const { frames, sliders } = this.run;
    const { step, caption, plots, badges } = frames[(this.frame = frame)];
    draw(byId("slider"), this.run, sliders[this.slider()]);
    resize(byId("plots"), plots.length, () => element("canvas", { role: "img" }));
    plots.forEach((plot, index) => draw(byId("plots").children[index], this.run, plot));
    this.showBadges(badges);
    Object.assign(byId("timeline"), { max: frames.length - 1, value: frame });
    byId("position").textContent = `step ${step} of ${frames.at(-1).step}`;
    byId("timeline").setAttribute("aria-valuetext", byId("position").textContent);
    byId("caption").textContent = caption;
  },

  showBadges(badges) {
    resize(byId("badges"), badges.length, (index) => {
      const onclick = () => {
        this.explained = this.explained === index ? -1 : index;
        this.show();
      };
      return element("button", { onclick }, element("b"), element("span"));
    });
    badges.forEach(({ method, colours, word, tone, sentence }, index) => {
      const button = byId("badges").children[index];
      const [name, outcome] = button.children;
      Object.assign(name, { textContent: method }).style.color = colours[Number(dark.matches)];
      Object.assign(outcome, { textContent: word }).style.color = `var(--${tone})`;
      Object.assign(button, { title: sentence }).setAttribute("aria-expanded", index === this.explained);
    });
    const sentence = badges[this.explained]?.sentence ?? "";
    Object.assign(byId("sentence"), { textContent: sentence, hidden: !sentence });
  },

  play() {
    this.pause();
    if (this.frame === this.run.frames.length - 1) this.show(0);
    byId("play").textContent = "Pause";
    this.timer = setInterval(() => this.goTo(this.frame + 1), this.run.pause);
  },

  pause() {
    this.timer = clearInterval(this.timer);
    byId("play").textContent = "Play";
  },

  goTo(frame) {
    const last = this.run.frames.length - 1;
    this.show(Math.min(frame, last));
    if (frame < last) return;
    this.pause();
    this.ended();
  },
};

function resize(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
}

byId("play").onclick = () => (stage.timer ? stage.pause() : stage.play());
byId("timeline").oninput = ({ target }) => {
  stage.pause();
  stage.goTo(Number(target.value));
};
addEventListener("resize", () => stage.show());
dark.addEventListener("change", () => stage.show());

// ---- An experiment: a run for each start and step size

async function showExperiment() {
  const slider = byId("slider");
  let start = page.starts[0];
  let chosen = -1;

  async function choose(index, other = start) {
    index = Math.max(0, Math.min(index, other.runs.length - 1));
    if (index === chosen && other === start) return;
    [chosen, start] = [index, other];
    const { setting, packed } = start.runs[chosen];
    if (!(await stage.load(packed))) return;
    stage.show();
    byId("setting").textContent = setting;
    const state = { valuemin: 0, valuemax: start.runs.length - 1, valuenow: chosen, valuetext: setting };
    for (const [name, value] of Object.entries(state)) slider.setAttribute(`aria-${name}`, value);
    page.starts.forEach((each, at) => buttons[at].setAttribute("aria-pressed", each === start));
  }

  function nearest(runs, distance) {
    const distances = runs.map((run) => Math.abs(distance(run)));
    return distances.indexOf(Math.min(...distances));
  }

  // Another minimizer keeps the ratio to GD's limit, as in the window.
  const buttons = page.starts.map((other) => {
    const onclick = () => choose(nearest(other.runs, (run) => Math.log(run.ratio / start.runs[chosen].ratio)), other);
    return element("button", { onclick }, other.name);
  });
  byId("starts").append("Minimizer", ...buttons);
  byId("starts").hidden = buttons.length < 2;

  const drag = ({ clientX }) => {
    const { left, width } = slider.getBoundingClientRect();
    choose(nearest(start.runs, (run) => run.places[stage.slider()] - (clientX - left) / width));
  };
  Object.assign(slider, { tabIndex: 0, role: "slider" });
  slider.onpointerdown = (event) => {
    slider.setPointerCapture(event.pointerId);
    drag(event);
  };
  slider.onpointermove = (event) => slider.hasPointerCapture(event.pointerId) && drag(event);
  slider.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    choose(chosen + move);
  };

  await choose(start.first);
  matchMedia("(prefers-reduced-motion: reduce)").matches ? stage.goTo(Infinity) : stage.play();
}

// ---- A lesson: predict, run and reveal

// Laid out as an answer file is. A browser may refuse a local file any storage.
const answers = {
  file: { format: page.answers_format, student: "", answers: [] },
  place: `pinnscope answers to ${page.lesson}`,

  to(step) {
    return this.file.answers.find((answer) => answer.step === step.key);
  },

  // The prediction that was made before the first run stands.
  predict(step, prediction) {
    if (!this.to(step)) this.file.answers.push({ lesson: page.lesson, step: step.key, revealed: false });
    if (!this.to(step).revealed) this.to(step).prediction = prediction;
    this.keep();
  },

  keep() {
    try {
      localStorage.setItem(this.place, JSON.stringify(this.file));
    } catch {
      // They last until the page is closed.
    }
  },

  recall() {
    try {
      const { student, answers } = JSON.parse(localStorage.getItem(this.place));
      Object.assign(this.file, { student: String(student), answers: [...answers] });
    } catch {
      // There are none.
    }
  },

  save() {
    const name = `answers ${this.file.student.trim().slice(0, 60)}`.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-");
    const blob = new Blob([JSON.stringify(this.file, null, 4)], { type: "application/json" });
    element("a", { href: URL.createObjectURL(blob), download: `${name}.json` }).click();
  },
};

// The lesson's own words were escaped when the page was made.
function showRich(parent, html) {
  parent.innerHTML = html;
  for (const image of parent.querySelectorAll("img")) image.src = page.pictures[image.dataset.picture];
  return parent;
}

async function showLesson() {
  let position = 0;
  let predicted = -1;
  const step = () => page.steps[position];

  function showProgress() {
    const questions = page.steps.filter((each) => each.choices.length > 0);
    const made = questions.filter((each) => answers.to(each)).length;
    byId("hand-in").hidden = questions.length === 0;
    byId("progress").textContent = `${made} of ${questions.length} predicted. The first prediction that you run counts.`;
    byId("save").disabled = byId("forget").disabled = made === 0;
    page.steps.forEach((each, at) => {
      const button = byId("steps").children[at];
      button.textContent = `${at + 1}${answers.to(each) ? " ✓" : ""}`;
      button.setAttribute("aria-current", at === position ? "step" : "false");
    });
  }

  function choiceRow({ key, html }, index) {
    const onchange = () => {
      predicted = index;
      answers.predict(step(), key);
      showProgress();
    };
    const radio = element("input", { type: "radio", name: "choice", checked: index === predicted, onchange });
    return element("label", {}, radio, showRich(element("span"), html));
  }

  async function goTo(wanted) {
    position = wanted;
    stage.pause();
    const { title, text, question, choices, exercise, start } = step();
    predicted = choices.findIndex(({ key }) => key === answers.to(step())?.prediction);
    showRich(byId("heading"), title);
    showRich(byId("text"), text);
    showRich(byId("question").firstElementChild, question);
    byId("choices").replaceChildren(...choices.map(choiceRow));
    Object.assign(byId("question"), { hidden: choices.length === 0, disabled: false });
    Object.assign(byId("run"), { hidden: exercise, textContent: "Run", className: "strong" });
    Object.assign(byId("next"), { disabled: position === page.steps.length - 1, className: "" });
    byId("back").disabled = position === 0;
    byId("exercise").hidden = !exercise;
    byId("transport").hidden = true;
    byId("review").replaceChildren();
    showProgress();
    if (await stage.load(start)) stage.show(0);
  }

  async function turnTo(wanted) {
    await goTo(wanted);
    byId("heading").focus({ preventScroll: true });
    byId("step").scrollIntoView({ block: "nearest" });
  }

  byId("run").onclick = async () => {
    byId("question").disabled = true;
    if (answers.to(step())) answers.to(step()).revealed = true;
    answers.keep();
    if (!(await stage.load(step().run))) return;
    byId("transport").hidden = false;
    stage.show(0);
    stage.play();
    byId("plots").scrollIntoView({ block: "nearest" });
  };
  stage.ended = () => {
    showRich(byId("review"), step().reviews[predicted + 1]);
    Object.assign(byId("run"), { textContent: "Run again", className: "" });
    byId("next").className = "strong";
  };
  byId("back").onclick = () => turnTo(position - 1);
  byId("next").onclick = () => turnTo(position + 1);
  byId("steps").append(...page.steps.map((_, at) => element("button", { onclick: () => turnTo(at) })));

  answers.recall();
  byId("student").value = answers.file.student;
  byId("hand-in").onsubmit = (event) => {
    event.preventDefault();
    answers.file.student = byId("student").value;
    answers.keep();
    answers.save();
  };
  byId("forget").onclick = () => {
    if (!confirm("Forget your name and your predictions?")) return;
    Object.assign(answers.file, { student: (byId("student").value = ""), answers: [] });
    answers.keep();
    goTo(position);
  };
  await goTo(0);
}

if ("DecompressionStream" in window) {
  showRich(byId("summary"), page.summary);
  document.body.className = page.steps ? "is-lesson" : "is-experiment";
  document.querySelector("main").hidden = false;
  page.steps ? showLesson() : showExperiment();
}
