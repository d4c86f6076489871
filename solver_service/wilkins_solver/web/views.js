// What stands beside the move: the candidates, the reasons and the history.

import { $, button, element, percent, show, sized, whole } from "./dom.js";
import { isAnswering } from "./modes.js";
import { clashList, moveText, spoken, toneOf } from "./phrases.js";
import { noteOf } from "./portrait.js";

const LEADERS = 5;
const FAINTEST = 1e-5; // a less likely item is not drawn
const SLIGHT = 0.02; // nor is a less likely option

const itemsOf = (candidates) => candidates.map(({ item }) => item).join(", ") || "nothing";

export function drawCandidates({ mode, state, names }, { whyNot }) {
  const [number, words] = $("in-play").children;
  number.textContent = whole(state.in_play);
  words.textContent = `of ${whole(names.items.length)} ${names.subject}s ${mode === "identify" ? "left" : "in play"}`;
  const row = ({ item, probability }) => {
    const [name, secondName] = [button(item, () => whyNot(item)), noteOf(names.second_names, item)];
    name.append(secondName && element("small", "", ` ${secondName}`));
    return sized(element("li", "", name, element("span", "", percent(probability))), probability);
  };
  $("leaders").replaceChildren(...state.candidates.map(row));
  $("absent").textContent = `None of these: ${percent(state.none_of_these)}`;
  const isResult = mode === "identify" && state.done; // which has its own list
  show({ "in-play": !isResult, absent: state.none_of_these >= (isResult ? SLIGHT : 0.15) });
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
  $("standing").replaceChildren(
    element("p", "", element("b", "", item), ` ${place}`, !against.length && " No answer goes against it."),
    clashList(against),
  );
}

export function drawHistory({ mode, state, names }, doubts) {
  const doubted = new Set(doubts.map(({ question, reply }) => `${reply} ${question}`));
  const rows = state.history.map((past, index) => {
    const isSame = ({ kind, text }) => kind === past.kind && text === past.text;
    const isReplaced = isAnswering(mode) && state.history.findLastIndex(isSame) > index;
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
      element("b", toneOf(past.reply), spoken(past.reply)),
      sized(element("span", "left", `${whole(past.in_play)} left`), share),
    );
  });
  $("history").replaceChildren(...rows.reverse());
}
