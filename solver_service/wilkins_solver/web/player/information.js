// How much each question is expected to tell. The twin of planning/information.py.

import { dot, entropy, normalised, ranked, sum } from "./numbers.js";

const SHORTLIST_CELLS = 30_000;
const SHORTEST_LIST = 128;

// Of the outcomes [outcome][place], the bits that say nothing about the place.
export function noiseBits(outcomes, weights) {
  let nats = 0;
  for (const chances of outcomes) {
    for (let at = 0; at < weights.length; at += 1) {
      if (chances[at] > 0) nats -= weights[at] * chances[at] * Math.log(chances[at]);
    }
  }
  return nats / Math.LN2;
}

// A function from a question to the bits that its answer is expected to give about the item.
export function information(problem, belief) {
  const size = Math.max(SHORTEST_LIST, Math.floor(SHORTLIST_CELLS / problem.questions.length));
  const { items, weights } = shortlist(problem.byItem(belief), size);
  const rowsOf = problem.itemRows(items, belief);
  return (question) => {
    const rows = rowsOf(question);
    return Math.max(entropy(rows.map((chances) => dot(chances, weights))) - noiseBits(rows, weights), 0);
  };
}

// The leading items, and an even sample of the others that carries their weight.
export function shortlist(chances, size) {
  const order = ranked(chances.map(Math.fround));
  const others = order.length > size ? order.splice(Math.floor(size / 4)) : [];
  const weights = new Map(order.map((item) => [item, chances[item]]));
  const draws = others.length && size - order.length;
  const rest = sum(others.map((item) => chances[item]));
  for (let draw = 0, at = -1, running = 0; draw < draws; draw += 1) {
    while (running < ((draw + 0.5) / draws) * rest) running += chances[others[(at += 1)]];
    weights.set(others[at], (weights.get(others[at]) ?? 0) + rest / draws);
  }
  return { items: [...weights.keys()], weights: normalised(Float64Array.from(weights.values())) };
}
