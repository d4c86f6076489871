// How a person answers. The twin of answerers/person.py and answerers/choices.py.
//
// Hypotheses run [listed or stranger, style, item]. A question gives `column(outcome)`, by hypothesis, and
// `rows(items, mixed)`, by outcome and item. Chances are rounded to 32 bits wherever Python's are.

import { TINY, dot, fewerOutcomes, filled, normalised, range, sum } from "./numbers.js";

export class Person {
  constructor(table) {
    const prior = Float64Array.from(table.prior);
    const owners = filled(prior.length, (at) => (at < prior.length / 2 ? at % table.items.length : -1), Int32Array);
    Object.assign(this, { table, prior, owners, offers: new Map(), steps: new WeakMap() });
  }

  // What a person opens with counts like any other answer.
  afterTelling() {
    return this;
  }

  options(index, chances) {
    return this.table.traits.get(index).options(chances);
  }

  yesNo(index) {
    return new YesNo(this.table, index);
  }

  offered(index, options) {
    if (this.offers.get(index)?.options !== options) {
      const even = filled(this.table.items.length, () => 0.5);
      const chances = options.map((option) => this.replyChances(index, option));
      const question = new Trait(this.table, options.length < 2 ? [even, even] : fewerOutcomes(chances));
      this.offers.set(index, { options, question });
    }
    return this.offers.get(index).question;
  }

  // Once answered, a trait has two outcomes: any other reply, and that one.
  answered(index, reply) {
    const chances = this.replyChances(index, reply);
    return new Trait(this.table, [chances.map((chance) => 1 - chance), chances]);
  }

  // [item]. A slip, or an item whose cell is unknown, gives the reply of any item.
  replyChances(index, reply) {
    const [{ slip }, meant] = [this.table, this.table.traits.get(index).likelihood(reply)];
    const known = meant.filter((chance) => !Number.isNaN(chance));
    const usual = sum(known) / Math.max(known.length, 1) + 1e-9;
    const chanceAt = (item) => (Number.isNaN(meant[item]) ? usual : (1 - slip) * meant[item] + slip * usual);
    return filled(meant.length, (item) => Math.min(chanceAt(item), 1), Float32Array);
  }

  // [reading][outcome][level], with the styles mixed as they are believed. It takes style to be independent of item.
  mixed(items, belief) {
    const count = this.table.items.length;
    const styles = range(belief.length / 2 / count);
    const shares = normalised(styles.map((style) => sum(belief.subarray(style * count, (style + 1) * count)) + TINY));
    return this.table.readings.map(({ styles }) => mixture(styles, shares.splice(0, styles.length)));
  }
}

const mixture = (styles, shares) =>
  styles[0].map((levels, outcome) =>
    filled(levels.length, (level) => sum(styles.map((style, at) => shares[at] * style[outcome][level]))),
  );

class YesNo {
  constructor(table, index) {
    Object.assign(this, { table, index, outcomes: table.answers.length });
  }

  column(outcome) {
    const { readings, itemPrior } = this.table;
    const styles = readings.flatMap(({ levels, styles }) =>
      styles.map((chances) => lookUp(chances[outcome], levels[this.index])),
    );
    return withStrangers(this.table, styles, (chances) => dot(chances, itemPrior));
  }

  rows(items, mixtures) {
    const rows = range(this.outcomes).map(() => new Float32Array(items.length));
    this.table.readings.forEach(({ levels }, reading) => {
      const cells = levels[this.index];
      mixtures[reading].forEach((chances, outcome) => {
        for (let at = 0; at < items.length; at += 1) rows[outcome][at] += chances[cells[items[at]]];
      });
    });
    return rows;
  }
}

// A choice or a number. `chances` is [outcome][item], whatever the player's style.
class Trait {
  constructor(table, chances) {
    Object.assign(this, { table, chances, outcomes: chances.length });
  }

  column(outcome) {
    const styles = this.table.readings.flatMap(({ styles }) => styles.map(() => this.chances[outcome]));
    return withStrangers(this.table, styles, (chances) => sum(chances) / chances.length);
  }

  rows(items) {
    return this.chances.map((chances) => lookUp(chances, items));
  }
}

const lookUp = (values, places) => filled(places.length, (at) => values[places[at]], Float32Array);

// A stranger resembles some item, but drifts towards what is usual.
function withStrangers({ drift, prior }, styles, usualOf) {
  const column = new Float32Array(prior.length);
  styles.forEach((chances, style) => {
    const [usual, strangers] = [usualOf(chances), prior.length / 2 + style * chances.length];
    column.set(chances, style * chances.length);
    for (let at = 0; at < chances.length; at += 1) column[strangers + at] = chances[at] + drift * (usual - chances[at]);
  });
  return column;
}
