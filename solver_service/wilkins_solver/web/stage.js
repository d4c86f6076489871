// The move in hand or the ending, and the buttons that go with it.

import { isServed } from "./api.js";
import { $, button, capitalised, element, show } from "./dom.js";
import { isAnswering } from "./modes.js";
import { drawOptions } from "./options.js";
import { moveText, toneOf } from "./phrases.js";
import { drawPortrait, noteOf } from "./portrait.js";
import { conclusion } from "./result.js";

const MOST_PIPS = 40;

const moves = (count) => `${count} ${count === 1 ? "move" : "moves"}`;
const scored = (state) => `scored ${state.score.toFixed(2)}`;

export function drawStage(view, actions) {
  const { mode, state, names } = view;
  const [headline, verdict] = state.done ? ending(view) : prompt(view);
  $("headline").replaceChildren(...[headline].flat());
  $("verdict").textContent = verdict;
  drawCount(view);
  for (const answer of $("answers").children) {
    answer.hidden = state.move?.kind === "guess" && !["yes", "no"].includes(answer.dataset.answer);
  }
  $("pause").textContent = view.paused ? "Play" : "Pause";
  $("step").textContent = mode === "watch" ? "Next move" : "Let Wilkins move";
  $("again").textContent = mode === "identify" ? "Start again" : "New game";
  $("again").className = state.done ? "primary" : "";
  const [playing, answering] = [!state.done, isAnswering(mode)];
  const options = answering && state.move?.options;
  if (options) drawOptions($("options"), names.traits.get(state.move.text), options, actions.answer, { isMove: true });
  else $("options").replaceChildren();
  $("likeliest").replaceChildren(...state.candidates.map(({ item }) => button(item, () => actions.name(item))));
  const guessed = mode === "think" && state.move?.kind === "guess" ? state.move.text : null;
  drawPortrait(names, state.item ?? guessed);
  $("stage").classList.toggle("over", state.done);
  const isOpen = mode !== "guess" || view.hinted || state.done;
  show({
    verdict,
    answers: answering && playing && !options,
    options,
    volunteer: answering && (playing || mode === "identify"),
    naming: mode === "think" && state.done && !state.item,
    undo: answering && state.history.length,
    "own-move": mode === "guess" && playing,
    step: !answering,
    pause: mode === "watch",
    hint: !isOpen,
    "give-up": !answering && playing,
    again: answering || !playing,
    notes: isOpen,
    split: isOpen && playing,
  });
}

// An identification is no game, and is not played against a budget.
function drawCount({ mode, state }) {
  const spent = Math.round(state.budget - state.remaining_budget);
  const asked = state.history.filter(({ volunteered }) => !volunteered).length;
  const [during, after] =
    mode === "identify"
      ? [`Question ${asked + 1}`, "Result"]
      : [`Move ${mode === "watch" ? spent : spent + 1} of ${state.budget}`, "Game over"];
  $("count").textContent = state.done ? after : during;
  const length = mode === "identify" || state.budget > MOST_PIPS ? 0 : state.budget;
  $("pips").replaceChildren(...Array.from({ length }, (_, index) => element("i", index < spent ? "used" : "")));
}

// The last answer must not stand as if it were the answer to this.
export function drawAsking(move) {
  $("headline").textContent = "…";
  $("verdict").textContent = move ? moveText(move) : "Wilkins is asking.";
}

function prompt({ mode, state, names }) {
  const { move, history } = state;
  if (isAnswering(mode)) return [moveText(move), move.kind === "ask" ? noteOf(names.help, move.text) : ""];
  const last = history.at(-1);
  if (!last) return [`Which ${names.subject} is hidden?`, mode === "guess" ? "Ask a question or make a guess. Each costs a move." : ""];
  const reply = `${capitalised(last.reply)}.`;
  if (mode === "guess") return [reply, moveText(last)];
  return [element("span", "", `${moveText(last)} `, element("em", toneOf(last.reply), reply)), ""];
}

function ending({ mode, state, names, interruption }) {
  if (mode === "identify") return conclusion(state);
  const finder = mode === "guess" ? "You" : "Wilkins";
  if (state.solved) {
    const score = mode === "think" ? "" : `, and ${scored(state)}`;
    return [`It is “${state.item}”.`, `${finder} found it in ${moves(state.queries_used)}${score}.`];
  }
  const lost = `${finder} did not find it in ${moves(state.queries_used)}, and ${scored(state)}.`;
  const gaveUp = state.outcome === "given_up" && `You gave up after ${moves(state.queries_used)}.`;
  if (mode !== "think") return [state.item ? `It was “${state.item}”.` : "It got away.", interruption || gaveUp || lost];
  if (!state.item) return ["You win.", `${lost}${state.candidates.length ? " Was it one of these?" : ""}`];
  const isKnown = names.items.includes(state.item);
  const remarks = [!isKnown && "That is not in the table.", isServed && "Wilkins has made a note."];
  return [`So it was “${state.item}”.`, remarks.filter(Boolean).join(" ")];
}
