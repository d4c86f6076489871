// How an identification ends: the likely items, and what would settle it or what does not fit.

import { $, asQuestion, button, element, percent } from "./dom.js";
import { clashList } from "./phrases.js";
import { portrait } from "./portrait.js";

const LIKELY = 0.02; // a less likely item gets no entry, unless it is the likeliest or the runner-up

// The headline, and the line under it.
export function conclusion({ outcome, candidates: [leader], none_of_these: absent }) {
  if (outcome === "identified") {
    return [`It is most likely “${leader.item}”.`, `The chance of that is ${percent(leader.probability)}.`];
  }
  if (outcome === "undecided") {
    const likeliest = leader.probability > 0.5 && `The likeliest is “${leader.item}”, at ${percent(leader.probability)}.`;
    return ["Your answers do not settle it.", likeliest || "These fit them best."];
  }
  return ["It is probably none of these.", `The chance that the table lacks it is ${percent(absent)}.`];
}

export function drawResult({ mode, state, names }, { tells_apart: differences, conflicts }, { askFact }) {
  const [leader, runnerUp] = state.candidates;
  if (mode !== "identify" || !state.done || !leader) return $("result").replaceChildren();
  const isAbsent = state.outcome === "none_of_these";
  const likely = state.candidates.filter(({ probability }, rank) => probability >= LIKELY || rank < (isAbsent ? 1 : 2));
  const entry = ({ item, probability }) =>
    element("li", "", element("h3", "", element("span", "", item), element("span", "", percent(probability))), portrait(names, item));
  const against = conflicts.length && part(`What goes against “${leader.item}”`, clashList(conflicts));
  const apart = runnerUp && !isAbsent && contrast(leader.item, runnerUp.item, differences, askFact);
  const entries = element("ol", "likely", ...likely.map(entry));
  $("result").replaceChildren(...(isAbsent ? [against, entries] : [entries, apart, against]).filter(Boolean));
}

const part = (title, content) => element("section", "", element("h3", "", title), content);

function contrast(leader, runnerUp, differences, askFact) {
  const title = `To tell “${leader}” from “${runnerUp}”`;
  if (!differences.length) return part(title, element("p", "", "The table has nothing more that tells them apart."));
  const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const difference = (each) =>
    row("td", button(asQuestion(each.question), () => askFact(each.question)), each.leader, each.runner_up);
  return part(title, element("table", "", row("th", "Check", leader, runnerUp), ...differences.map(difference)));
}
