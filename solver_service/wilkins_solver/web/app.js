// The three ways to play. api.js holds each game, and the tab remembers its id, so a reload loses nothing.

import { explain, isServed, memory, readNames, readSession, sendTurn, startSession } from "./api.js";
import { $, element, sample, show, sized, whole } from "./dom.js";
import { drawOptions } from "./options.js";
import { picker } from "./picker.js";
import { Refusal } from "./refusal.js";
import { announce, patiently, run } from "./tasks.js";
import { drawAsking, drawCandidates, drawExplanation, drawHistory, drawStage, drawStanding } from "./views.js";

const WATCH_MS = 1600;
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
const actions = {
  answer: (answer) => turn("answers", { answer }),
  name: (item, done) => turn("item", { item }, done),
  whyNot: askWhyNot,
};
let timer;

const attempt = (task, options) => run(task, recover, options);

// The server's own messages are for programmers, and may hold ids and addresses.
async function recover(error) {
  if (!(error instanceof Refusal)) throw error;
  view.paused = true;
  if (error.status === 401) {
    screen("login");
    $("token").select();
    $("token").focus();
    return announce(memory.getItem("token") ? "That is not the token." : "");
  }
  if (error.status === 422 && view.state) {
    drawStage(view, actions);
    return announce(error.code === "unknown_cell" ? "That has no answer. It cost nothing." : error.message);
  }
  try {
    if (!view.state) throw error;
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

function showWaiting({ progress }) {
  const { done, total, eta_seconds: eta } = progress ?? {};
  const toGo = eta ? ` About ${Math.ceil(eta / 60)} min to go.` : "";
  $("waiting-text").textContent = total
    ? `It is building its table: ${whole(done)} of ${whole(total)} cells.${toGo}`
    : "This page will carry on by itself.";
  if (total) $("waiting-bar").value = done / total;
  else $("waiting-bar").removeAttribute("value");
  screen("waiting");
}

async function enterMode() {
  const named = isServed ? location.hash.slice(1) : "think"; // only a server can hide an item
  Object.assign(view, { mode: Object.hasOwn(MODES, named) ? named : "think", state: null, paused: true });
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
  const { items, questions, subject } = view.names;
  const own = (label, kind, names) =>
    picker(label, names, (text, done) => turn("moves", { move: { kind, text } }, done), {
      suggest: true,
      used: (text) => view.state?.history.find((past) => past.kind === kind && past.text === text)?.reply,
    });
  for (const old of document.querySelectorAll(".picker")) old.remove();
  $("own-move").append(own("Ask a question", "ask", questions), own("Make a guess", "guess", items));
  $("naming").append(picker("What was it?", items, actions.name, { anyText: true }));
  $("volunteer").append(picker("to the question", questions, volunteer));
  $("why-not").append(picker(`Name any ${subject}`, items, askWhyNot));
  $("fact-options").replaceChildren();
}

function volunteer(question, done) {
  const tell = (answer) =>
    turn("facts", { question, answer }, () => {
      done();
      $("fact-options").replaceChildren();
      $("volunteer").open = false;
      $("headline").focus(); // so that the answer keys work again
    });
  const trait = view.names.traits.get(question);
  if (!trait) return tell($("fact-answer").value);
  drawOptions($("fact-options"), trait, trait.options, tell);
  $("fact-options").prepend(element("p", "", question));
  $("fact-options").querySelector("button, input").focus();
}

function turn(route, body, done) {
  attempt(async () => {
    if (view.mode === "guess") drawAsking(body?.move);
    await draw(await patiently(() => sendTurn(view.state, route, body)));
    done?.();
  });
}

function askWhyNot(item, done) {
  attempt(async () => {
    drawStanding((await patiently(() => explain(view.state, item))).standing);
    done?.();
    $("headline").focus({ preventScroll: true }); // so that the answer keys work again
    $("standing").scrollIntoView({ block: "nearest" });
  });
}

async function draw(state) {
  const isMissed = state.done && !state.solved && view.names.items.includes(state.item);
  const explanation = await patiently(() => explain(state, isMissed && state.item));
  view.state = state;
  screen("game");
  drawStage(view, actions);
  drawCandidates(view, actions);
  drawExplanation(view, explanation);
  drawStanding(explanation.standing);
  drawHistory(view, explanation.doubts);
  const focused = document.activeElement;
  if (focused === document.body || !focused.checkVisibility({ visibilityProperty: true })) $("headline").focus();
  if (view.mode === "guess") $("headline").scrollIntoView({ block: "nearest" });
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

function pressShortcut(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  for (const target of document.querySelectorAll("[aria-keyshortcuts]")) {
    const keys = target.getAttribute("aria-keyshortcuts").split(" ");
    if (keys.includes(event.key.toLowerCase()) && !target.closest("[hidden]")) return target.click();
  }
}

for (const answer of $("answers").children) answer.onclick = () => actions.answer(answer.dataset.answer);
$("begin").onclick = () => attempt(begin);
$("undo").onclick = () => turn("undo");
$("step").onclick = () => turn("moves");
$("pause").onclick = () => change({ paused: !view.paused });
$("hint").onclick = () => change({ hinted: true });
$("again").onclick = () => {
  const isOpen = view.state && !view.state.done;
  if (!isOpen) attempt(leaveGame);
  else if (confirm("Give up this game, and start another?")) attempt(leaveGame, { replaces: true });
};
$("login").onsubmit = (event) => {
  event.preventDefault();
  memory.setItem("token", $("token").value.trim());
  attempt(enterMode, { replaces: true });
};
addEventListener("keydown", pressShortcut);
addEventListener("hashchange", () => attempt(enterMode, { replaces: true }));
attempt(enterMode);
