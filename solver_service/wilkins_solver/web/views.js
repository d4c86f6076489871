// Draws a session's state and its explanation.

import { $, asQuestion, button, element, percent, show, sized, whole } from "./dom.js";

const LEADERS = 5;
const FAINTEST = 1e-5; // a less likely item is not drawn
const MOST_PIPS = 40;

const moveText = (move) => (move.kind === "ask" ? asQuestion(move.text) : `Is it “${move.text}”?`);
const moves = (count) => `${count} ${count === 1 ? "move" : "moves"}`;
const itemsOf = (candidates) => candidates.map(({ item }) => item).join(", ") || "nothing";
const toneOf = (reply) => (/^(yes|probably|correct)$/.test(reply) ? "yes" : reply === "don't know" ? "" : "no");

export function drawStage(view) {
  const { mode, state } = view;
  const [headline, verdict] = state.done ? ending(view) : prompt(view);
  $("headline").textContent = headline;
  $("verdict").textContent = verdict;
  const spent = Math.round(state.budget - state.remaining_budget);
  $("count").textContent = state.done ? "Game over" : `Move ${spent + 1} of ${state.budget}`;
  const pips = Array.from({ length: state.budget > MOST_PIPS ? 0 : state.budget }, (_, index) => index < spent);
  $("pips").replaceChildren(...pips.map((used) => element("i", used ? "used" : "")));
  for (const answer of $("answers").children) {
    answer.hidden = state.move?.kind === "guess" && !["yes", "no"].includes(answer.dataset.answer);
  }
  $("pause").textContent = view.paused ? "Play" : "Pause";
  $("step").textContent = mode === "watch" ? "Next move" : "Let Wilkins move";
  $("again").className = state.done ? "primary" : "";
  const playing = !state.done;
  const isOpen = mode !== "guess" || view.hinted || state.done;
  show({
    verdict,
    answers: mode === "think" && playing,
    volunteer: mode === "think" && playing,
    naming: mode === "think" && state.done && !state.item,
    undo: mode === "think" && state.history.length && !state.item,
    "own-move": mode === "guess" && playing,
    step: mode !== "think" && playing,
    pause: mode === "watch" && playing,
    hint: !isOpen,
    notes: isOpen,
    split: isOpen && playing,
  });
}

function prompt({ mode, state, names }) {
  if (mode !== "guess") return [moveText(state.move), ""];
  const last = state.history.at(-1);
  if (!last) return [`Which ${names.subject} is hidden?`, "Ask a question or make a guess. Each costs a move."];
  return [`${asQuestion(last.reply).slice(0, -1)}.`, moveText(last)];
}

function ending({ mode, state, names }) {
  if (state.solved) {
    const finder = mode === "guess" ? "You" : "Wilkins";
    const score = mode === "think" ? "" : `, and scored ${state.score.toFixed(2)}`;
    return [`It is “${state.item}”.`, `${finder} found it in ${moves(state.queries_used)}${score}.`];
  }
  if (mode !== "think") return [state.item ? `It was “${state.item}”.` : "It got away.", "No move is left."];
  if (state.item) {
    const isKnown = names.items.includes(state.item);
    return [`So it was “${state.item}”.`, `${isKnown ? "" : "That is not in the table. "}Wilkins has made a note.`];
  }
  return state.outcome === "none_of_these"
    ? ["None of these.", `Your answers fit no ${names.subject} in the table.`]
    : ["You win.", "Wilkins is out of moves."];
}

export function drawCandidates({ state, names }, onPick) {
  const [number, words] = $("in-play").children;
  number.textContent = whole(state.in_play);
  words.textContent = `of ${whole(names.items.length)} ${names.subject}s in play`;
  const row = ({ item, probability }) =>
    sized(element("li", "", button(item, () => onPick(item)), element("span", "", percent(probability))), probability);
  $("leaders").replaceChildren(...state.candidates.map(row));
  $("absent").textContent = `None of these: ${percent(state.none_of_these)}`;
  show({ absent: state.none_of_these >= 0.15 });
}

export function drawExplanation({ mode, state }, { split, candidates }) {
  const others = candidates.slice(LEADERS).filter(({ probability }) => probability > FAINTEST);
  const word = ({ item, probability }) =>
    sized(element("span", "", item), Math.sqrt(probability / candidates[0].probability));
  $("field").replaceChildren(...others.map(word));
  if (!split) return;
  $("split-title").textContent = mode === "guess" ? `Wilkins would ask: ${moveText(state.move)}` : "Why ask this?";
  $("yes-share").textContent = `Yes ${percent(split.chance_of_yes)}`;
  $("no-share").textContent = `No ${percent(1 - split.chance_of_yes)}`;
  $("if-yes").textContent = itemsOf(split.if_yes);
  $("if-no").textContent = itemsOf(split.if_no);
}

export function drawStanding(standing) {
  if (!standing) return $("standing").replaceChildren();
  const { item, rank, probability, guessed, against } = standing;
  const place = guessed ? "was guessed, and was wrong." : `is number ${rank}, at ${percent(probability)}.`;
  const clash = ({ question, reply, expected }) =>
    element("li", "", `${asQuestion(question)} The answer was “${reply}”, and the table says “${expected}”.`);
  $("standing").replaceChildren(
    element("p", "", element("b", "", item), ` ${place}`, !against.length && " No answer goes against it."),
    element("ul", "", ...against.map(clash)),
  );
}

export function drawHistory({ mode, state, names }, doubts) {
  const doubted = new Set(doubts.map(({ question, reply }) => `${reply} ${question}`));
  const rows = state.history.map((past) => {
    const isOurs = past.proposed?.text === past.text;
    const remarks = [
      mode === "guess" && (isOurs ? "Wilkins’s choice too" : `Wilkins would ask: ${moveText(past.proposed)}`),
      past.volunteered && "volunteered",
      doubted.has(`${past.reply} ${past.text}`) && "Wilkins doubts this answer",
    ].filter(Boolean);
    const share = Math.log1p(past.in_play) / Math.log1p(names.items.length);
    return element(
      "li",
      "",
      element("span", "", moveText(past), remarks.length && element("small", "", remarks.join(" · "))),
      element("b", toneOf(past.reply), past.reply),
      sized(element("span", "left", `${whole(past.in_play)} left`), share),
    );
  });
  $("history").replaceChildren(...rows.reverse());
}
