// The next question when no guess can be checked. The twin of planning/identifying.py and answerers/likeness.py.

import { information } from "./information.js";
import { COST_TOLERANCE, best, largest, normalised, sum } from "./numbers.js";
import { DONT_KNOW } from "./position.js";

const [WORTH_AT_FIRST, WORTH_PER_MOVE] = [0.001, 0.0025]; // bits
const SHRUG_WEIGHT = 8;
const MOST_SHRUGS = 100;

// Gives {kind, index}, or null once a conclusion has the confidence, or no question is worth asking.
export function identifyingMove(position, spent, left) {
  const { table, belief, claimed, answerer, waiting, barred, replies } = position;
  const stranger = 1 - sum(claimed);
  if (Math.max(largest(claimed), stranger) >= table.confidence) return null;
  if ([...replies.values()].filter((reply) => reply === DONT_KNOW).length >= MOST_SHRUGS) return null;
  // A stranger could answer as any item does, so what tells it from the leader tells those from it too.
  const weigh = (chance, at) => (answerer.owners[at] < 0 ? 0 : chance + Math.max(stranger, 0) * answerer.prior[at]);
  const bitsOf = information(position, normalised(belief.map(weigh)));
  const rateOf = (question, cost) => (cost <= left + COST_TOLERANCE ? bitsOf(question) / cost : 0);
  const rates = table.costs.map((cost, question) => (barred.has(question) ? 0 : rateOf(question, cost)));
  // The way to a question is worth what that question tells.
  for (const question of waiting.keys()) {
    let [first, cost] = [question, table.costs[question]];
    while (waiting.has(first)) cost += table.costs[(first = waiting.get(first))];
    if (!barred.has(first)) rates[first] = Math.max(rates[first], rateOf(question, cost));
  }
  const [least, chances] = [WORTH_AT_FIRST + WORTH_PER_MOVE * spent, answerable(table, replies)];
  if (largest(rates) < least) return null;
  return { kind: "ask", index: best(rates.map((rate, question) => (rate < least ? -1 : rate * chances[question])), 5) };
}

// [question]: how likely it is to get an answer, after these replies.
function answerable({ alike }, replies) {
  const [answers, shrugs] = [alike.map(() => 1), alike.map(() => 0)];
  for (const [question, reply] of replies) {
    for (const [other, likeness] of alike[question]) (reply === DONT_KNOW ? shrugs : answers)[other] += likeness;
  }
  return answers.map((count, question) => count / (count + SHRUG_WEIGHT * shrugs[question]));
}
