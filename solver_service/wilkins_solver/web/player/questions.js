// How likely each outcome of a question is. The twin of answerers/person.py and answerers/choices.py.
//
// Hypotheses run [listed or stranger, style, item]. A question gives `column(outcome)`, by hypothesis, and
// `rows(items, mixtures)`, by outcome and item. Chances are rounded to 32 bits wherever Python's are.

import { dot, filled, range, sum } from "./numbers.js";

const WEIGHED_OPTIONS = 12;

export class YesNo {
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

  // `mixtures` is [reading][outcome][level], with the styles of each reading mixed as they are believed.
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

export function offered(table, trait, options) {
  if (options.length < 2) return new Trait(table, range(2).map(() => filled(table.itemPrior.length, () => 0.5)));
  // Dealt out in turn, so that the groups stay even.
  const groups = range(Math.min(options.length, WEIGHED_OPTIONS)).map((group) =>
    added(options.filter((_, at) => at % WEIGHED_OPTIONS === group).map((each) => replyChances(table, trait, each))),
  );
  const totals = added(groups);
  return new Trait(table, groups.map((chances) => chances.map((chance, item) => chance / totals[item])));
}

// Once answered, a trait has two outcomes: any other reply, and that one.
export function answered(table, trait, reply) {
  const chances = replyChances(table, trait, reply);
  return new Trait(table, [chances.map((chance) => 1 - chance), chances]);
}

// [item]. A slip, or an item whose cell is unknown, gives the reply of any item.
export function replyChances({ slip }, trait, reply) {
  const meant = trait.likelihood(reply);
  const known = meant.filter((chance) => !Number.isNaN(chance));
  const usual = sum(known) / Math.max(known.length, 1) + 1e-9;
  const chanceAt = (item) => Math.min(Number.isNaN(meant[item]) ? usual : (1 - slip) * meant[item] + slip * usual, 1);
  return filled(meant.length, chanceAt, Float32Array);
}

const lookUp = (values, places) => filled(places.length, (at) => values[places[at]], Float32Array);

const added = (arrays) => arrays.reduce((totals, values) => totals.map((total, at) => total + values[at]));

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
