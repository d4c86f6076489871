// Draws a session's state and its explanation.

import { isServed } from "./api.js";
import { $, asQuestion, button, capitalised, element, percent, show, sized, whole } from "./dom.js";
import { drawOptions } from "./options.js";
import { drawPortrait, noteOf } from "./portrait.js";

const LEADERS = 5;
const FAINTEST = 1e-5; // a less likely item is not drawn
const SLIGHT = 0.02; // nor is a less likely option
const MOST_PIPS = 40;

const moveText = (move) => (move.kind === "ask" ? asQuestion(move.text) : `Is it “${move.text}”?`);
const moves = (count) => `${count} ${count === 1 ? "move" : "moves"}`;
const itemsOf = (candidates) => candidates.map(({ item }) => item).join(", ") || "nothing";
const TONES = { yes: /^(yes|probably|correct)$/, no: /^(no|probably not|wrong)$/ };
const toneOf = (reply) => Object.keys(TONES).find((tone) => TONES[tone].test(reply));
const scored = (state) => `scored ${state.score.toFixed(2)}`;

export function drawStage(view, actions) {
  const { mode, state, names } = view;
  const [headline, verdict] = state.done ? ending(view) : prompt(view);
  $("headline").replaceChildren(...[headline].flat());
  $("verdict").textContent = verdict;
  const spent = Math.round(state.budget - state.remaining_budget);
  $("count").textContent = state.done ? "Game over" : `Move ${mode === "watch" ? spent : spent + 1} of ${state.budget}`;
  const pips = Array.from({ length: state.budget > MOST_PIPS ? 0 : state.budget }, (_, index) => index < spent);
  $("pips").replaceChildren(...pips.map((used) => element("i", used ? "used" : "")));
  for (const answer of $("answers").children) {
    answer.hidden = state.move?.kind === "guess" && !["yes", "no"].includes(answer.dataset.answer);
  }
  $("pause").textContent = view.paused ? "Play" : "Pause";
  $("step").textContent = mode === "watch" ? "Next move" : "Let Wilkins move";
  $("again").className = state.done ? "primary" : "";
  const playing = !state.done;
  const options = mode === "think" && state.move?.options;
  if (options) drawOptions($("options"), names.traits.get(state.move.text), options, actions.answer, { isMove: true });
  else $("options").replaceChildren();
  $("likeliest").replaceChildren(...state.candidates.map(({ item }) => button(item, () => actions.name(item))));
  const guessed = mode === "think" && state.move?.kind === "guess" ? state.move.text : null;
  drawPortrait(names, state.item ?? guessed);
  $("stage").classList.toggle("over", state.done);
  const isOpen = mode !== "guess" || view.hinted || state.done;
  show({
    verdict,
    answers: mode === "think" && playing && !options,
    options,
    volunteer: mode === "think" && playing,
    naming: mode === "think" && state.done && !state.item,
    undo: mode === "think" && state.history.length,
    "own-move": mode === "guess" && playing,
    step: mode !== "think",
    pause: mode === "watch",
    hint: !isOpen,
    "give-up": mode !== "think" && playing,
    again: mode === "think" || !playing,
    notes: isOpen,
    split: isOpen && playing,
  });
}

// The last answer must not stand as if it were the answer to this.
export function drawAsking(move) {
  $("headline").textContent = "…";
  $("verdict").textContent = move ? moveText(move) : "Wilkins is asking.";
}

function prompt({ mode, state, names }) {
  const { move, history } = state;
  if (mode === "think") {
    const help = move.kind === "ask" && noteOf(names.help, move.text);
    return [moveText(move), [move.again && "Wilkins would like to check this answer.", help].filter(Boolean).join(" ")];
  }
  const last = history.at(-1);
  if (!last) return [`Which ${names.subject} is hidden?`, mode === "guess" ? "Ask a question or make a guess. Each costs a move." : ""];
  const reply = `${capitalised(last.reply)}.`;
  if (mode === "guess") return [reply, moveText(last)];
  return [element("span", "", `${moveText(last)} `, element("em", toneOf(last.reply), reply)), ""];
}

function ending({ mode, state, names, interruption }) {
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

export function drawCandidates({ state, names }, { whyNot }) {
  const [number, words] = $("in-play").children;
  number.textContent = whole(state.in_play);
  words.textContent = `of ${whole(names.items.length)} ${names.subject}s in play`;
  const row = ({ item, probability }) => {
    const [name, secondName] = [button(item, () => whyNot(item)), noteOf(names.second_names, item)];
    name.append(secondName && element("small", "", ` ${secondName}`));
    return sized(element("li", "", name, element("span", "", percent(probability))), probability);
  };
  $("leaders").replaceChildren(...state.candidates.map(row));
  $("absent").textContent = `None of these: ${percent(state.none_of_these)}`;
  show({ absent: state.none_of_these >= 0.15 });
}

export function drawExplanation({ mode, state }, { split, branches, candidates }) {
  const others = candidates.slice(LEADERS).filter(({ probability }) => probability > FAINTEST);
  const word = ({ item, probability }) =>
    sized(element("span", "", item), Math.sqrt(probability / candidates[0].probability));
  $("field").replaceChildren(...others.map(word));
  if (!state.move) return;
  const titles = { guess: `Wilkins would ask: ${moveText(state.move)}`, watch: `Next: ${moveText(state.move)}` };
  $("split-title").textContent = titles[mode] ?? "Why ask this?";
  const sides = split && [
    { option: "Yes", chance: split.chance_of_yes, leaders: split.if_yes, id: "yes-share" },
    { option: "No", chance: 1 - split.chance_of_yes, leaders: split.if_no, id: "no-share" },
  ];
  const rows = ({ option, chance, leaders, id }) => [
    Object.assign(element("dt", "", `${option}${id ? "" : ":"} ${percent(chance)}`), id && { id }),
    element("dd", "", itemsOf(leaders)),
  ];
  $("branches").replaceChildren(...(sides ?? branches.filter(({ chance }) => chance >= SLIGHT)).flatMap(rows));
}

export function drawStanding(standing) {
  if (!standing) return $("standing").replaceChildren();
  const { item, rank, probability, guessed, against } = standing;
  const place = guessed ? "was guessed, and was wrong." : `is number ${rank}, at ${percent(probability)}.`;
  const clash = ({ question, reply, expected }) =>
    element("li", "", `${asQuestion(question).replace(/(?<![?？:.])$/, ":")} The answer was “${reply}”, and the table says “${expected}”.`);
  $("standing").replaceChildren(
    element("p", "", element("b", "", item), ` ${place}`, !against.length && " No answer goes against it."),
    element("ul", "", ...against.map(clash)),
  );
}

export function drawHistory({ mode, state, names }, doubts) {
  const doubted = new Set(doubts.map(({ question, reply }) => `${reply} ${question}`));
  const rows = state.history.map((past, index) => {
    const isSame = ({ kind, text }) => kind === past.kind && text === past.text;
    const isReplaced = mode === "think" && state.history.findLastIndex(isSame) > index;
    const isOurs = past.proposed?.text === past.text;
    const remarks = [
      mode === "guess" && (isOurs ? "Wilkins’s choice too" : `Wilkins would ask: ${moveText(past.proposed)}`),
      past.volunteered && "volunteered",
      isReplaced && "replaced by a later answer",
      !isReplaced && doubted.has(`${past.reply} ${past.text}`) && "Wilkins doubts this answer",
    ].filter(Boolean);
    const share = Math.log1p(past.in_play) / Math.log1p(names.items.length);
    return element(
      "li",
      isReplaced && "replaced",
      element("span", "", moveText(past), remarks.length && element("small", "", remarks.join(" · "))),
      element("b", toneOf(past.reply), past.reply),
      sized(element("span", "left", `${whole(past.in_play)} left`), share),
    );
  });
  $("history").replaceChildren(...rows.reverse());
}
