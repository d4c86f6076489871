// The three ways to play. The server holds each game; the tab holds only its id, so a reload loses nothing.

import { Refusal, call, explain, readSession, sendTurn, setToken, sleep, startSession } from "./api.js";
import { $, element, picker, sample, show, sized, whole } from "./dom.js";
import { drawCandidates, drawExplanation, drawHistory, drawStage, drawStanding } from "./views.js";

const WATCH_MS = 1600;
const POLL_MS = 1000;
const SAMPLES = 36;
const MODES = {
  think: {
    request: { person: true },
    intro: (one) => [`Think of ${one}.`, "Wilkins will find it. Hedge if you like: it even forgives mistakes."],
  },
  guess: {
    request: { hidden: true },
    intro: (one) => [`Find ${one} in hiding.`, "You ask the questions. Beside each, see what Wilkins would ask."],
  },
  watch: {
    request: { hidden: true },
    intro: (one) => [`Watch Wilkins find ${one}.`, "One is hidden at random, and the field narrows move by move."],
  },
};

const view = { mode: "think", names: null, state: null, paused: true, hinted: false };
let queue = Promise.resolve();
let waiting = 0;
let timer;

// Tasks run one at a time, so that no reply is drawn over a later one.
function run(task) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(() => show({ problem: false }))
    .then(task)
    .catch(recover)
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

async function recover(error) {
  if (!(error instanceof Refusal)) return reportError(error);
  view.paused = true;
  if (error.status === 401) {
    screen("login");
    $("token").focus();
    if (!sessionStorage.getItem("token")) return;
  } else if (error.status === 404) {
    sessionStorage.removeItem(view.mode);
    if (view.names) showIntro();
  } else if (error.status === 409 && view.state) {
    await readSession(view.state.id).then(draw).catch(() => {});
  } else if (view.state) {
    drawStage(view);
  }
  $("problem").textContent = error.status === 401 ? "That is not the token." : error.message;
  show({ problem: true });
}

function screen(name) {
  show(Object.fromEntries(["waiting", "login", "intro", "game"].map((id) => [id, id === name])));
}

async function connect() {
  while (!(await isReady())) await sleep(POLL_MS);
  view.names = await call("table/names");
  const { items, questions, subject } = view.names;
  $("size").textContent = `${whole(items.length)} ${subject}s × ${whole(questions.length)} questions`;
  const move = (kind) => (text) => turn("moves", { move: { kind, text } });
  const fact = (question) => turn("facts", { question, answer: $("fact-answer").value });
  for (const old of document.querySelectorAll(".picker")) old.remove();
  $("own-move").append(
    picker("Ask a question", questions, move("ask"), { suggest: true }),
    picker("Make a guess", items, move("guess"), { suggest: true }),
  );
  $("naming").append(picker("What was it?", items, (item) => turn("item", { item }), { anyText: true }));
  $("volunteer").append(picker("to the question", questions, fact));
  $("why-not").append(picker(`Name any ${subject}`, items, askWhyNot));
  await enterMode();
}

async function isReady() {
  try {
    return await call("readyz");
  } catch ({ message, progress }) {
    const eta = progress?.eta_seconds ? ` About ${Math.ceil(progress.eta_seconds / 60)} min to go.` : "";
    $("waiting-text").textContent = message + eta;
    if (progress?.total) $("waiting-bar").value = progress.done / progress.total;
    screen("waiting");
    return false;
  }
}

async function enterMode() {
  const named = location.hash.slice(1);
  Object.assign(view, { mode: Object.hasOwn(MODES, named) ? named : "think", state: null, paused: true });
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view.mode}` ? "page" : null;
  }
  if (!view.names) return;
  const id = sessionStorage.getItem(view.mode);
  return id ? draw(await readSession(id)) : showIntro();
}

function showIntro() {
  view.state = null;
  const one = view.names.subject === "animal" ? "an animal" : "a thing";
  [$("intro-title").textContent, $("intro-text").textContent] = MODES[view.mode].intro(one);
  const word = (name) => sized(element("span", "", name), Math.random() ** 2);
  $("samples").replaceChildren(...sample(view.names.items, SAMPLES).map(word));
  screen("intro");
  $("begin").focus();
}

async function begin() {
  const state = await startSession(MODES[view.mode].request);
  sessionStorage.setItem(view.mode, state.id);
  Object.assign(view, { paused: false, hinted: false });
  await draw(state);
  $("headline").focus();
}

// A second click, made before the reply, is meant for the move that was showing: it is dropped.
function turn(route, body) {
  const shown = view.state;
  run(async () => view.state === shown && draw(await sendTurn(shown, route, body)));
}

function askWhyNot(item) {
  run(async () => drawStanding((await explain(view.state, item)).standing));
}

async function draw(state) {
  const isMissed = state.done && !state.solved && view.names.items.includes(state.item);
  const explanation = await explain(state, isMissed && state.item);
  view.state = state;
  screen("game");
  drawStage(view);
  drawCandidates(view, askWhyNot);
  drawExplanation(view, explanation);
  drawStanding(explanation.standing);
  drawHistory(view, explanation.doubts);
  if (!document.activeElement.checkVisibility?.()) $("headline").focus();
  if (view.mode === "guess") $("headline").scrollIntoView({ block: "nearest" });
  keepWatching();
}

function keepWatching() {
  clearTimeout(timer);
  const isPlaying = () => view.mode === "watch" && !view.paused && view.state?.move;
  if (isPlaying()) timer = setTimeout(() => isPlaying() && turn("moves"), WATCH_MS);
}

function change(settings) {
  Object.assign(view, settings);
  drawStage(view);
  keepWatching();
}

function pressShortcut(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  for (const target of document.querySelectorAll("[aria-keyshortcuts]")) {
    const keys = target.getAttribute("aria-keyshortcuts").split(" ");
    if (keys.includes(event.key.toLowerCase()) && !target.closest("[hidden]")) target.click();
  }
}

for (const answer of $("answers").children) answer.onclick = () => turn("answers", { ...answer.dataset });
$("begin").onclick = () => waiting || run(begin);
$("undo").onclick = () => turn("undo");
$("step").onclick = () => turn("moves");
$("pause").onclick = () => change({ paused: !view.paused });
$("hint").onclick = () => change({ hinted: true });
$("again").onclick = () =>
  run(() => {
    sessionStorage.removeItem(view.mode);
    showIntro();
  });
$("login").onsubmit = (event) => {
  event.preventDefault();
  setToken($("token").value.trim());
  run(connect);
};
addEventListener("keydown", pressShortcut);
addEventListener("hashchange", () => run(enterMode));
run(enterMode);
run(connect);
