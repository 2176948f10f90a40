"use strict";
const PAGE = 48;
const FRAME_MS = 40;
const INKS = ["#3b82c4", "#e58a2b", "#3fa26b", "#d1495b", "#8d6bc7", "#8c6d4f", "#d668b5", "#2fb4bd"];
const $ = (id) => document.getElementById(id);
const colours = new Map(corpus.colours);
const searchable = corpus.wordings.map((own) => own.join(" ").toLowerCase());
/* Every pattern comes once before any comes again, so that a page shows some variety. */
const order = [...corpus.episodes.keys()].sort((a, b) => corpus.episodes[a].repeat - corpus.episodes[b].repeat);
const state = { matches: [], page: 0, chosen: null, joints: null, films: [], frame: 0, playing: true };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function swatch(colour, title = "") {
  const made = element("i", { className: "swatch", title });
  made.style.background = colour;
  return made;
}

function filter() {
  const wanted = [...$("filters").querySelectorAll("select")].filter((select) => select.value);
  const words = $("search").value.toLowerCase().split(/\s+/);
  state.matches = order.filter((index) => {
    const episode = corpus.episodes[index];
    return (
      wanted.every((select) => [episode[select.name]].flat().includes(select.value)) &&
      words.every((word) => searchable[episode.wordings].includes(word))
    );
  });
  showPage(0);
  $("episode").hidden = !state.matches.length;
  if (state.matches.length && !state.matches.includes(state.chosen)) choose(state.matches[0]);
}

function showPage(page) {
  state.page = page;
  const shown = state.matches.slice(page * PAGE, (page + 1) * PAGE);
  const total = state.matches.length;
  $("count").textContent = total
    ? `${page * PAGE + 1}–${page * PAGE + shown.length} of ${total.toLocaleString("en")} episodes`
    : "No episode matches";
  $("previous").disabled = page === 0;
  $("next").disabled = (page + 1) * PAGE >= total;
  $("cards").replaceChildren(...shown.map(card));
}

function card(index) {
  const episode = corpus.episodes[index];
  const picture = corpus.cameras.length ? [element("img", { src: `episodes/${index}.png`, alt: "" })] : [];
  const made = element(
    "button",
    { className: "card", value: index, onclick: () => choose(index) },
    ...picture,
    element("span", {}, episode.task),
    element("small", {}, ...episode.table.map((name) => swatch(colours.get(name), name)), `#${index}`),
  );
  made.setAttribute("aria-pressed", index === state.chosen);
  return made;
}

function choose(index) {
  state.chosen = index;
  for (const shown of $("cards").children) shown.setAttribute("aria-pressed", +shown.value === index);
  const script = element("script", { src: `episodes/${index}.js`, onload: () => script.remove() });
  document.head.append(script);
}

/* Called by each episode's script. */
function episodeLoaded(index, joints, films) {
  if (index !== state.chosen) return;
  const episode = corpus.episodes[index];
  Object.assign(state, { joints, films });
  $("about").textContent = [`episode ${index}`, `fold ${episode.fold}`, episode.table.join(", ")]
    .filter(Boolean)
    .join(" · ");
  $("task").textContent = episode.task;
  $("films").replaceChildren(...corpus.cameras.map((name) => element("img", { alt: name, title: name })));
  $("sentences").replaceChildren(...corpus.wordings[episode.wordings].map((text) => element("li", {}, text)));
  $("scrubber").max = joints[0].length - 1;
  drawCurves(joints);
  showFrame(0);
}

const across = (frame) => 38 + (436 * frame) / $("scrubber").max;

function drawCurves(joints) {
  const low = Math.min(...joints.map((angles) => Math.min(...angles)));
  const high = Math.max(...joints.map((angles) => Math.max(...angles)), low + 1e-6);
  const down = (angle) => 160 - (150 * (angle - low)) / (high - low);
  const grid = [low, (low + high) / 2, high].flatMap((angle) => [
    shape("line", { x1: 38, x2: 474, y1: down(angle), y2: down(angle) }),
    shape("text", { x: 32, y: down(angle) + 4 }, angle.toFixed(2)),
  ]);
  const curves = joints.map((angles, joint) =>
    shape("polyline", {
      points: angles.map((angle, frame) => `${across(frame)},${down(angle)}`).join(" "),
      stroke: INKS[joint % INKS.length],
    }),
  );
  $("curves").replaceChildren(...grid, ...curves, shape("line", { id: "cursor", y1: 4, y2: 166 }));
}

function showFrame(frame) {
  state.frame = $("scrubber").value = frame;
  state.films.forEach((film, camera) => {
    $("films").children[camera].src = `data:image/png;base64,${film[frame]}`;
  });
  $("clock").value = `${((frame * FRAME_MS) / 1000).toFixed(2)} s`;
  for (const end of ["x1", "x2"]) $("cursor").setAttribute(end, across(frame));
}

function setPlaying(playing) {
  state.playing = playing;
  $("play").textContent = playing ? "Pause" : "Play";
}

for (const name of ["fold", "speed", "object", "verb"]) {
  const values = [...new Set(corpus.episodes.flatMap((episode) => episode[name]))].filter(Boolean);
  const options = [new Option("all", ""), ...values.sort().map((value) => new Option(value, value))];
  const label = name === "object" ? "colour or object " : `${name} `;
  if (values.length) $("filters").prepend(element("label", {}, label, element("select", { name }, ...options)));
}
$("legend").append(
  ...corpus.joints.map((name, joint) => element("span", {}, swatch(INKS[joint % INKS.length]), name)),
  `(${corpus.unit})`,
);
$("filters").oninput = filter;
$("filters").onsubmit = (event) => event.preventDefault();
$("previous").onclick = () => showPage(state.page - 1);
$("next").onclick = () => showPage(state.page + 1);
$("play").onclick = () => setPlaying(!state.playing);
$("scrubber").oninput = () => {
  setPlaying(false);
  showFrame(+$("scrubber").value);
};
setInterval(() => {
  if (state.playing && state.joints) showFrame((state.frame + 1) % state.joints[0].length);
}, FRAME_MS);
filter();
