// A number as a question, with the methods of States. The twin of answerers/ranges.py.

import { shortlist } from "./information.js";
import { distinct, dot, filled, largest, range } from "./numbers.js";

const MOST_RANGES = 6;
const COUNTS_APART = 12;
const [BLUR_OF_RANGE, BLUR_OF_VALUE, BLUR_OF_GAP] = [0.1, 0.04, 0.05];
const [WEIGHED_ITEMS, TRIED_CUTS] = [64, 32];
const USEFUL_CUT = 0.02; // nats

const REPLY = /^(?:([<≤≥]) )?(-?\d{1,30}(?:\.\d{1,30})?)(?:–(-?\d{1,30}(?:\.\d{1,30})?))?$/;
const DIGITS = new Intl.NumberFormat("en", { useGrouping: false, maximumSignificantDigits: 12 });

const pairs = (values) => values.slice(1).map((value, at) => [values[at], value]);
const softPlus = (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

export class Ranges {
  constructor(measure) {
    const [low, high] = [measure.low, measure.high].map((ends) => ends.map(Number));
    const ends = distinct([...low, ...high].filter(Number.isFinite));
    const spread = ends.at(-1) - ends[0] || 1;
    const gap = Math.min(spread, ...pairs(ends).map(([from, to]) => to - from));
    Object.assign(this, { unit: measure.unit, stated: { low, high }, isWhole: ends.every(Number.isInteger) });
    const isCount = this.isWhole && ends.length > 1 && spread <= COUNTS_APART && !low.some((end, at) => end < high[at]);
    this.counts = isCount && ends.map((value) => this.words(value, value));
    this.floor = measure.signed ? -Infinity : 0;
    this.halfStep = this.isWhole ? 0.5 : gap / 2;
    this.low = low.map((end, item) => (end === -Infinity ? Math.max(high[item] - spread, this.floor) : end));
    this.high = high.map((end, item) => (end === Infinity ? low[item] + spread : end));
    this.blur = range(low.length).map((item) => {
      const width = Number.isFinite(high[item] - low[item]) ? high[item] - low[item] : 0;
      const size = Math.min(Math.abs(this.low[item] + this.high[item]) / 2, spread);
      return Math.max(BLUR_OF_RANGE * width, BLUR_OF_VALUE * size, BLUR_OF_GAP * gap);
    });
    this.least = Math.min(...this.low.filter(Number.isFinite));
    this.most = Math.max(...this.high.filter(Number.isFinite));
  }

  // The ranges that tell most, when the items have these chances.
  options(chances) {
    const inward = this.isWhole ? 0.5 : 0;
    return this.counts || pairs(this.bestCuts(chances)).map(([low, high]) => this.words(low + inward, high - inward));
  }

  spelling(reply) {
    const bounds = this.bounds(reply);
    return bounds?.every((end) => end === -Infinity || end >= this.floor) && this.words(...bounds);
  }

  likelihood(reply) {
    const [low, high] = this.span(reply);
    const share = (item) => Math.max(this.shareBelow(high, item) - this.shareBelow(low, item), 0);
    return filled(this.low.length, (item) => (this.isInapplicable(item) ? 0 : share(item)));
  }

  contradicts(reply, item) {
    const [low, high] = this.bounds(reply);
    return this.stated.high[item] < low || this.stated.low[item] > high || this.isInapplicable(item);
  }

  expected(item) {
    return this.isInapplicable(item) ? "not applicable" : this.words(this.stated.low[item], this.stated.high[item]);
  }

  isInapplicable(item) {
    return this.stated.high[item] === -Infinity;
  }

  // The page sends only a bare number, or what `words` wrote.
  bounds(reply) {
    const bare = reply.endsWith(` ${this.unit}`) ? reply.slice(0, -this.unit.length - 1) : reply;
    const [isRead, sign, first, last = first] = REPLY.exec(bare) ?? [];
    if (isRead) return [sign === "<" || sign === "≤" ? -Infinity : +first, sign === "≥" ? Infinity : +last];
  }

  // A single value beyond every item's counts for the nearest.
  span(reply) {
    const [low, high] = this.bounds(reply);
    const outward = this.isWhole || low === high ? this.halfStep : 0;
    if (low === high && low > this.most) return [this.most + outward, Infinity];
    if (low === high && low < this.least) return [-Infinity, this.least - outward];
    return [low - outward, high + outward];
  }

  words(low, high) {
    const [first, last] = [low, high].map((end) => DIGITS.format(end + 0)); // the sum turns -0 into 0
    let text = low === high ? first : `${first}–${last}`;
    if (low === -Infinity) text = `${this.isWhole ? "≤" : "<"} ${last}`;
    else if (high === Infinity) text = `≥ ${first}`;
    return `${text} ${this.unit}`.trim();
  }

  // Of an even spread under logistic blur.
  shareBelow(cut, item) {
    const width = Math.max((this.high[item] - this.low[item]) / this.blur[item], 1e-3);
    const reach = Math.min(Math.max((cut - this.low[item]) / this.blur[item], -40), width + 40);
    return (softPlus(reach) - softPlus(reach - width)) / width;
  }

  // Adds one cut after another, each where it adds most information. The outermost are infinite.
  bestCuts(chances) {
    const known = chances.map((chance, item) => (Number.isNaN(this.low[item]) ? 0 : chance + 1e-12));
    const { items, weights } = shortlist(known, WEIGHED_ITEMS);
    const cuts = [-Infinity, ...this.roundCuts(items), Infinity];
    const below = cuts.map((cut) => filled(items.length, (at) => this.shareBelow(cut, items[at])));
    const told = (from, to) => {
      const between = below[to].map((share, at) => Math.max(share - below[from][at], 1e-12));
      const mean = dot(between, weights);
      return dot(between.map((share) => share * Math.log(share / mean)), weights);
    };
    const gains = new Float64Array(cuts.length).fill(-Infinity); // of each cut that is not chosen
    const weigh = (from, to) => {
      const whole = told(from, to);
      for (let cut = from + 1; cut < to; cut += 1) gains[cut] = told(from, cut) + told(cut, to) - whole;
    };
    let chosen = [0, cuts.length - 1];
    weigh(...chosen);
    while (chosen.length <= Math.min(MOST_RANGES, cuts.length - 1)) {
      const cut = gains.lastIndexOf(largest(gains));
      if (gains[cut] < USEFUL_CUT && chosen.length > 2) break;
      gains[cut] = -Infinity;
      chosen = distinct([...chosen, cut]);
      for (const part of pairs(chosen)) if (part.includes(cut)) weigh(...part);
    }
    return chosen.map((cut) => cuts[cut]);
  }

  // A round number near the middle of each gap between the items' ends.
  roundCuts(items) {
    const ends = distinct(items.flatMap((item) => [this.low[item], this.high[item]]));
    if (ends.length < 2) ends.push(ends[0] + 1); // a question needs two options
    const cuts = pairs(ends).map(([from, to]) => {
      const step = Math.max(Number(`1e${Math.floor(Math.log10((to - from) / 2))}`), this.isWhole ? 1 : 0);
      return Math.floor((from + to) / 2 / step + 0.5) * step - (this.isWhole ? 0.5 : 0);
    });
    return distinct(range(TRIED_CUTS).map((at) => cuts[Math.round((at * (cuts.length - 1)) / (TRIED_CUTS - 1))]));
  }
}
