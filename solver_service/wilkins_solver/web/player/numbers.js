// The little of NumPy that the player needs. Plain loops are several times faster than `map` and `reduce`.

export const TINY = 2 ** -1022;
export const COST_TOLERANCE = 1e-9;

export function filled(length, valueAt, Kind = Float64Array) {
  const values = new Kind(length);
  for (let at = 0; at < length; at += 1) values[at] = valueAt(at);
  return values;
}

export function sum(values) {
  let total = 0;
  for (let at = 0; at < values.length; at += 1) total += values[at];
  return total;
}

export function dot(values, weights) {
  let total = 0;
  for (let at = 0; at < values.length; at += 1) total += values[at] * weights[at];
  return total;
}

export function largest(values) {
  let most = -Infinity;
  for (let at = 0; at < values.length; at += 1) most = Math.max(most, values[at]);
  return most;
}

export const range = (length) => [...Array(length).keys()];
export const rounded = (value, digits) => Math.round(value * 10 ** digits) / 10 ** digits;
export const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);

export function normalised(weights) {
  const [shares, total] = [weights.slice(), Math.max(sum(weights), TINY)];
  for (let at = 0; at < shares.length; at += 1) shares[at] /= total;
  return shares;
}

// The place of the first of the largest. Rounding keeps ties in order.
export function best(values, digits) {
  const scores = values.map((value) => rounded(value, digits));
  return scores.indexOf(largest(scores));
}

// The places of the values above 0, largest first.
export const ranked = (chances) =>
  range(chances.length).filter((at) => chances[at] > 0).sort((a, b) => chances[b] - chances[a]);

export function entropy(chances) {
  let bits = 0;
  for (let at = 0; at < chances.length; at += 1) if (chances[at] > 0) bits -= chances[at] * Math.log2(chances[at]);
  return bits;
}

const WEIGHED_OPTIONS = 12;
export const added = (arrays) => arrays.reduce((totals, values) => totals.map((total, at) => total + values[at]));

// Of [option][place], as many outcomes as the planner weighs. They are dealt out in turn, so the groups stay even.
export function fewerOutcomes(options) {
  const groups = range(Math.min(options.length, WEIGHED_OPTIONS)).map((group) =>
    added(options.filter((_, at) => at % WEIGHED_OPTIONS === group)),
  );
  const totals = added(groups);
  return groups.map((chances) => chances.map((chance, at) => chance / Math.max(totals[at], 1e-30)));
}
