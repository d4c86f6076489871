// What happens when. api.js holds each game, and the tab remembers its id, so a reload loses nothing.

import { explain, isServed, memory, readNames, readSession, sendTurn, startSession } from "./api.js";
import { $, element, sample, show, sized, whole } from "./dom.js";
import { dropFact, offerFact } from "./facts.js";
import { pressKey } from "./keys.js";
import { MODES } from "./modes.js";
import { picker } from "./picker.js";
import { noteOf } from "./portrait.js";
import { Refusal } from "./refusal.js";
import { drawResult } from "./result.js";
import { drawAsking, drawStage } from "./stage.js";
import { announce, patiently, run } from "./tasks.js";
import { LASTING, REFUSED, drawWaiting } from "./trouble.js";
import { drawCandidates, drawExplanation, drawHistory, drawStanding } from "./views.js";

const WATCH_MS = 1600;
const SAMPLES = 36;
const ORACLE_CHANGED = "The oracle has changed since this game began, so the game cannot go on.";

const view = { mode: "think", names: null, state: null, paused: true, hinted: false, interruption: "" };
const actions = {
  answer: (answer) => turn("answers", { answer }),
  name: (item, done) => turn("item", { item }, done),
  whyNot: askWhyNot,
  askFact,
};
let timer;

const attempt = (task, options) => run(task, recover, options);

async function recover(error) {
  if (!(error instanceof Refusal)) throw error;
  view.paused = true;
  if (error.status === 401) {
    screen("login");
    $("token").select();
    $("token").focus();
    return announce(memory.getItem("token") ? "That is not the token." : "");
  }
  const reason = LASTING[error.cause] ?? (error.status === 422 && (REFUSED[error.code] ?? error.message));
  if (reason) {
    if (view.state) drawStage(view, actions);
    else screen("intro");
    return announce(reason);
  }
  try {
    if (!view.state) throw error;
    if (error.cause === "oracle_changed") return await giveUp(ORACLE_CHANGED);
    await draw(await patiently(() => readSession(view.state.id)));
    announce("That did not go through. This is how the game stands.");
  } catch (again) {
    if (!(again instanceof Refusal)) throw again;
    const hadGame = memory.getItem(view.mode);
    await leaveGame();
    announce(hadGame ? "That game has expired. Begin a new one." : "No game could be started.");
  }
}

function screen(name) {
  show(Object.fromEntries(["waiting", "login", "intro", "game"].map((id) => [id, id === name])));
}

function showWaiting(refusal) {
  drawWaiting(refusal);
  screen("waiting");
}

// An exported page has one task. A table of past cases is there to identify with.
async function chosenMode() {
  const named = location.hash.slice(1);
  if (isServed && Object.hasOwn(MODES, named)) return named;
  const names = await patiently(() => readNames(), showWaiting);
  const mode = (isServed ? names.cases : names.identify) ? "identify" : "think";
  if (isServed) history.replaceState(null, "", `#${mode}`);
  return mode;
}

async function enterMode() {
  Object.assign(view, { state: null, paused: true });
  view.mode = await chosenMode();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view.mode}` ? "page" : null;
  }
  const id = memory.getItem(view.mode);
  await (id ? enterGame(await patiently(() => readSession(id), showWaiting)) : leaveGame());
}

async function leaveGame() {
  memory.removeItem(view.mode);
  view.state = null;
  useNames(await patiently(() => readNames(), showWaiting));
  const one = view.names.subject === "animal" ? "an animal" : "a thing";
  [$("intro-title").textContent, $("intro-text").textContent] = MODES[view.mode].intro(one);
  const word = (name) => sized(element("span", "", name), Math.random() ** 2);
  $("samples").replaceChildren(...sample(view.names.items, SAMPLES).map(word));
  show({ "other-task": view.mode === "think" });
  screen("intro");
  $("begin").focus();
}

async function begin() {
  const state = await patiently(() => startSession({ ...MODES[view.mode].request, choices: true }), showWaiting);
  memory.setItem(view.mode, state.id);
  Object.assign(view, { paused: false, hinted: false });
  await enterGame(state);
  $("headline").focus();
}

// A game keeps the table that it began on, whatever the service has loaded since.
async function enterGame(state) {
  view.interruption = "";
  useNames(await patiently(() => readNames(state.id)));
  await draw(state);
  offerPickers();
}

function useNames(names) {
  const covered = new Set(names.traits.flatMap((trait) => trait.questions));
  const traits = new Map(names.traits.map((trait) => [trait.text, trait]));
  const questions = [...traits.keys(), ...names.questions.filter((question) => !covered.has(question))];
  view.names = { ...names, traits, questions };
  $("size").textContent = `${whole(names.items.length)} ${names.subject}s × ${whole(questions.length)} questions`;
}

function offerPickers() {
  const { items, questions, subject, second_names: secondNames } = view.names;
  const alias = (item) => noteOf(secondNames, item);
  const own = (label, kind, names, options) =>
    picker(label, names, (text, done) => turn("moves", { move: { kind, text } }, done), {
      ...options,
      suggest: true,
      used: (text) => view.state?.history.find((past) => past.kind === kind && past.text === text)?.reply,
    });
  for (const old of document.querySelectorAll(".picker")) old.remove();
  $("own-move").append(own("Ask a question", "ask", questions), own("Make a guess", "guess", items, { alias }));
  $("naming").append(picker("What was it?", items, actions.name, { alias, anyText: true }));
  $("fact").before(Object.assign(picker("Find the question", questions, askFact), { oninput: dropFact }));
  $("why-not").append(picker(`Name any ${subject}`, items, askWhyNot, { alias }));
}

// A task, so that the second half of a double click does not land on an answer.
function askFact(question, done) {
  const tell = (answer) =>
    turn("facts", { question, answer }, () => {
      done?.();
      $("volunteer").open = false;
      $("headline").focus(); // so that the answer keys work again
    });
  attempt(async () => offerFact(question, view.names.traits.get(question), tell));
}

function turn(route, body, done) {
  attempt(async () => {
    if (view.mode === "guess") drawAsking(body?.move);
    await draw(await patiently(() => sendTurn(view.state, route, body)));
    done?.();
  });
}

// A move may be on its way, so the turn to give up at is read afresh.
async function giveUp(interruption = "") {
  const state = await patiently(() => readSession(view.state.id));
  view.interruption = interruption;
  await draw(state.done ? state : await patiently(() => sendTurn(state, "give-up")));
}

function askWhyNot(item, done) {
  attempt(async () => {
    drawStanding((await patiently(() => explain(view.state, item))).standing);
    done?.();
    $("standing").scrollIntoView({ block: "nearest" });
  });
}

async function draw(state) {
  const isMissed = state.done && !state.solved && view.names.items.includes(state.item);
  const explanation = await patiently(() => explain(state, isMissed && state.item));
  view.state = state;
  screen("game");
  drawStage(view, actions);
  drawResult(view, explanation, actions);
  drawCandidates(view, actions);
  drawExplanation(view, explanation);
  drawStanding(explanation.standing);
  drawHistory(view, explanation.doubts);
  dropFact();
  if (view.mode === "guess") for (const form of $("own-move").children) form.refresh();
  const focused = document.activeElement;
  if (focused === document.body || !focused.checkVisibility({ visibilityProperty: true })) $("headline").focus();
  if (view.mode !== "watch") $("headline").scrollIntoView({ block: "nearest" });
  keepWatching();
}

function keepWatching() {
  clearTimeout(timer);
  if (view.mode !== "watch" || view.paused || !view.state?.move) return;
  timer = setTimeout(() => {
    if (view.mode === "watch" && view.state?.move) turn("moves");
    keepWatching();
  }, WATCH_MS);
}

function change(settings) {
  Object.assign(view, settings);
  drawStage(view, actions);
  keepWatching();
}

for (const answer of $("answers").children) answer.onclick = () => actions.answer(answer.dataset.answer);
$("begin").onclick = () => attempt(begin);
$("undo").onclick = () => turn("undo");
$("step").onclick = () => turn("moves");
$("pause").onclick = () => change({ paused: !view.paused });
$("hint").onclick = () => change({ hinted: true });
$("give-up").onclick = () => confirm("Give up, and see what it was?") && attempt(giveUp, { replaces: true });
$("again").onclick = () => {
  const isOpen = view.state && !view.state.done;
  const warning = view.mode === "identify" ? "Drop these answers, and start again?" : "Give up this game, and start another?";
  if (!isOpen) attempt(leaveGame);
  else if (confirm(warning)) attempt(leaveGame, { replaces: true });
};
for (const panel of document.querySelectorAll("details")) {
  panel.ontoggle = () => panel.open && !panel.querySelector(":focus:not(summary)") && panel.querySelector("input").focus();
}
$("login").onsubmit = (event) => {
  event.preventDefault();
  memory.setItem("token", $("token").value.trim());
  attempt(enterMode, { replaces: true });
};
addEventListener("keydown", pressKey);
addEventListener("hashchange", () => attempt(enterMode, { replaces: true }));
attempt(enterMode);
