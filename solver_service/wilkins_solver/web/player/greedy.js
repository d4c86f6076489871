// The next move from the belief alone. The twin of planning/greedy.py, where a guess costs 1.

import { information, noiseBits } from "./information.js";
import { COST_TOLERANCE, TINY, best, dot, entropy, filled, largest, normalised, range, ranked, sum } from "./numbers.js";

const NEGLIGIBLE_SHARE = 1e-7;
const USEFUL_BITS = 1e-4;
const WORTH_A_MOVE = 0.05; // bits
const LAST_GUESSES = 4;
const LAST_QUESTION_ITEMS = 32;

// Gives {kind, index}, or null at the end.
export function greedyMove(position, remaining) {
  const { table, barred, questions } = position;
  const left = remaining + COST_TOLERANCE;
  // No guess can name a stranger, and only a guess rules an item out.
  const isUntried = (at) => position.answerer.owners[at] >= 0 && position.evidence[at] > -Infinity;
  const belief = normalised(position.belief.map((chance, at) => (isUntried(at) ? Math.max(chance, TINY) : 0)));
  if (left < 1 || !sum(belief)) return null;
  // A guess must follow a question. Two must, if its cost would buy a guess for each outcome but one.
  const needs = table.costs.map((cost, index) => cost + (cost >= questions[index].outcomes - 1 ? 2 : 1));
  const askable = needs.map((need, index) => need <= left && !barred.has(index));
  let question = null;
  if (askable.includes(true)) {
    const isLast = left - Math.min(1, ...table.costs) < Math.min(...needs);
    // Wrong guesses cast doubt on earlier answers, and a question can bring back what those pushed away.
    const misses = position.steps.length - 1 - position.steps.findLastIndex(({ kind }) => kind === "ask");
    const isLost = misses >= table.tactics.most_misses;
    if (isLast || isLost) question = lastQuestion(position, belief, askable, left);
    if (!isLast) question ??= tellingQuestion(position, belief, askable, left, isLost && left > LAST_GUESSES + 0.5);
  }
  if (question !== null) return { kind: "ask", index: question };
  return { kind: "guess", index: best(position.byItem(belief), 12) };
}

// The question that tells most about the items within reach, or null if guessing the leader does more.
function tellingQuestion(position, belief, askable, left, mustAsk) {
  const { costs, tactics } = position.table;
  const chances = position.byItem(belief);
  const volumes = itemVolumes(chances, left / Math.min(...costs), tactics.volume_power);
  const scales = volumes.map((volume, item) => volume / Math.max(chances[item], TINY));
  const weights = belief.map((chance, at) => chance * scales[at % scales.length]);
  const bitsOf = information(position, weights);
  const told = askable.map((isAskable, index) => (isAskable ? bitsOf(index) : 0));
  const question = best(told.map((bits, index) => bits / costs[index]), 5);
  const bits = told[question];
  if (bits < USEFUL_BITS) return null;
  if (mustAsk && bits >= WORTH_A_MOVE) return question;
  // A guess is a question too, and one that saves the last move if it is right.
  const [lead, rival] = [largest(chances), bits / costs[question]];
  if (entropy([lead, 1 - lead]) + lead * rival < rival) return question;
  // Under noise, a wrong guess also uses up the slack that would have put a wrong answer right.
  const asked = position.questions[question];
  const noise = noiseBits(range(asked.outcomes).map((outcome) => asked.column(outcome)), weights);
  const slack = (left / Math.max(left, tactics.closing_moves)) ** 2;
  return lead >= tactics.guess_at * slack * Math.min(1, 10 * noise) * Math.min(1, 1.5 * bits) ? null : question;
}

// Each item's share of the tree that is left, which is 0 if it is out of reach.
function itemVolumes(chances, moves, power) {
  const [lead, runnerUp = 0] = chances.slice().sort().reverse();
  const reach = Math.min(0.1 * 0.55 ** moves, runnerUp / 2);
  const volumeOf = (chance) => (chance < NEGLIGIBLE_SHARE * lead ? 0 : Math.max(chance ** power - reach ** power, 0));
  return normalised(chances.map(volumeOf));
}

// The best question if only guesses follow, by its exact value. Null if guessing at once is as good.
function lastQuestion(position, belief, askable, left) {
  const { costs, patience } = position.table;
  const spent = sum(position.steps.map(({ kind, index }) => (kind === "ask" ? costs[index] : 1)));
  const chances = position.byItem(belief);
  const leaders = ranked(chances).slice(0, LAST_QUESTION_ITEMS);
  const rowsOf = position.itemRows(leaders, belief);
  const payoff = (cost) => (cost <= left ? Math.max(1 - patience * (spent + cost), USEFUL_BITS) : 0);
  // Of guessing the leaders, likeliest first, after a reply that has these chances and cost this much.
  const worth = (replies, cost) => {
    const joint = filled(leaders.length, (at) => chances[leaders[at]] * replies[at]).sort().reverse();
    return dot(joint, leaders.map((_, place) => payoff(cost + place + 1)));
  };
  const values = costs.map((cost, index) => (askable[index] ? sum(rowsOf(index).map((row) => worth(row, cost))) : 0));
  const question = best(values, 9);
  return values[question] > worth(leaders.map(() => 1), 0) + 1e-6 ? question : null;
}
