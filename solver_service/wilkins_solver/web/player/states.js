// A column of states as a question. The twin of answerers/states.py, which has worked out its numbers.

import { added, distinct } from "./numbers.js";

export const OR = " | "; // between the states of one reply

export class States {
  constructor({ options, shares, possible }) {
    Object.assign(this, { labels: options, shares: shares.map((each) => Float32Array.from(each, Number)), possible });
  }

  options() {
    return this.labels;
  }

  // Of the states that a reply names: one, or several that it could be. None if it is not a reply that it takes.
  places(reply) {
    const places = (this.labels.includes(reply) ? [reply] : reply.split(OR)).map((name) => this.labels.indexOf(name));
    return places.includes(-1) ? [] : distinct(places);
  }

  spelling(reply) {
    return this.places(reply).map((state) => this.labels[state]).join(OR);
  }

  // [item]: NaN where the item's state is unknown.
  likelihood(reply) {
    return added(this.places(reply).map((state) => this.shares[state]));
  }

  contradicts(reply, item) {
    return !this.places(reply).some((state) => this.possible[state][item]);
  }

  expected(item) {
    return this.labels.filter((_, state) => this.possible[state][item]).join(" / ");
  }
}
