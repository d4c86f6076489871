// How a new case answers, going by past ones. It has the methods of Person. The twin of answerers/cases/, which
// has counted the cases and laid out the slots.

import { TINY, fewerOutcomes, filled, largest, normalised, range, sum } from "./numbers.js";

export class PastCases {
  constructor(table, chances = hypothesisChances(table), prior = table.cases.prior) {
    const owners = Int32Array.from(table.cases.items, (item) => (item < table.items.length ? item : -1));
    Object.assign(this, { table, chances, owners, prior: normalised(Float64Array.from(prior)), steps: new WeakMap() });
  }

  // A player who opens by naming some signs would probably have named others, had they been there.
  afterTelling(told) {
    const { plain, toldRates, items } = this.table.cases;
    const signs = range(plain.length).filter((place) => told.includes(plain[place]));
    if (!signs.length || !toldRates) return this;
    if (this.told?.signs !== signs.join()) {
      const { untold, silence } = (this.withoutTheTold ??= withoutTheTold(this.chances, this.table.cases));
      const odds = toldRates.map((rates) => sum(signs.map((sign) => Math.log(rates[sign] / (1 - rates[sign])))));
      const logs = silence.map((log, at) => log + odds[items[at]]);
      const most = largest(logs);
      const prior = this.prior.map((chance, at) => chance * Math.exp(logs[at] - most));
      this.told = { signs: signs.join(), answerer: new PastCases(this.table, untold, prior) };
    }
    return this.told.answerer;
  }

  options(index) {
    return this.slots(index).options;
  }

  yesNo(index) {
    const { spans, ifYes } = this.table.cases;
    const [start, end] = spans[index];
    const outcomes = ifYes.map((yes, outcome) => (chances) => {
      const no = ifYes.at(-1 - outcome);
      let total = 0;
      for (let slot = start; slot < end; slot += 1) total += chances[slot];
      return no + Math.min(total, 1) * (yes - no);
    });
    return this.question(outcomes);
  }

  offered(index, options) {
    const weights = options.map((option) => this.weights(index, option));
    const even = weights[0].map(() => 0.5);
    return this.trait(index, options.length < 2 ? [even, even] : fewerOutcomes(weights));
  }

  answered(index, reply) {
    const weights = this.weights(index, reply);
    return this.trait(index, [weights.map((share) => 1 - share), weights]);
  }

  replyChances(index, reply, belief) {
    const { start } = this.slots(index);
    const weights = this.weights(index, reply);
    if (this.means?.belief !== belief) this.means = { belief, rows: this.mixed(range(this.table.items.length), belief) };
    return Float64Array.from(this.means.rows, weighing(start, weights));
  }

  // [place in `items`][slot]: the mean of the item's hypotheses, as they are believed.
  mixed(items, belief) {
    const places = new Map(items.map((item, place) => [item, place]));
    const [totals, width] = [new Float64Array(items.length), this.chances[0].length];
    const means = items.map(() => new Float64Array(width));
    const eachHypothesis = (act) =>
      this.owners.forEach((item, at) => places.has(item) && act(places.get(item), Math.max(belief[at], TINY), at));
    eachHypothesis((place, weight) => (totals[place] += weight));
    eachHypothesis((place, weight, at) => {
      const [mean, chances, share] = [means[place], this.chances[at], weight / totals[place]];
      for (let slot = 0; slot < width; slot += 1) mean[slot] += share * chances[slot];
    });
    return means;
  }

  slots(index) {
    return this.table.cases.traits[index - this.table.cases.spans.length];
  }

  // [slot of the trait]: the share of it that the reply takes in.
  weights(index, reply) {
    const [trait, { edges, options }] = [this.table.traits.get(index), this.slots(index)];
    if (!edges) return range(options.length).map((state) => Number(trait.places(reply).includes(state)));
    const [low, high] = trait.bounds(reply);
    const outward = trait.isWhole ? 0.5 : 0;
    const within = edges.map((edge) => Math.min(Math.max(edge, low - outward), high + outward));
    const shares = range(edges.length - 1).map((bin) => (within[bin + 1] - within[bin]) / (edges[bin + 1] - edges[bin]));
    const own = edges.slice(1, -1).filter((cut) => cut <= low).length;
    return low < high && sum(shares) ? shares : shares.map((_, bin) => Number(bin === own));
  }

  trait(index, weights) {
    return this.question(weights.map((each) => weighing(this.slots(index).start, each)));
  }

  // Each of the `outcomes` is a function from the chances of the slots to its own.
  question(outcomes) {
    const over = (rows, chanceOf) => filled(rows.length, (at) => chanceOf(rows[at]));
    return {
      outcomes: outcomes.length,
      column: (outcome) => over(this.chances, outcomes[outcome]),
      rows: (items, means) => outcomes.map((chanceOf) => over(means, chanceOf)),
    };
  }
}

const weighing = (start, weights) => (chances) =>
  weights.reduce((total, weight, slot) => total + weight * chances[start + slot], 0);

// [hypothesis][slot]
function hypothesisChances({ slip, cases: { sizes, typical, slipped, copied, items } }) {
  return copied.map((hundredths, at) => {
    const chances = new Float32Array(slipped.length);
    let start = 0;
    for (const size of sizes) {
      let rest = 1;
      for (let slot = start; slot < start + size; slot += 1) rest -= hundredths[slot] / 100;
      for (let slot = start; slot < start + size; slot += 1) {
        chances[slot] = (1 - slip) * (typical[items[at]][slot] * rest + hundredths[slot] / 100) + slip * slipped[slot];
      }
      start += size;
    }
    return chances;
  });
}

// The chances of signs that were not volunteered, and the log chance that none is.
function withoutTheTold(chances, { toldRates, items }) {
  const [untold, silence] = [chances.map((row) => row.slice()), new Float64Array(chances.length)];
  untold.forEach((row, at) => {
    toldRates[items[at]].forEach((rate, sign) => {
      const told = row[2 * sign + 1] * rate;
      row[2 * sign] /= 1 - told;
      row[2 * sign + 1] = (row[2 * sign + 1] - told) / (1 - told);
      silence[at] += Math.log1p(-told);
    });
  });
  return { untold, silence };
}
