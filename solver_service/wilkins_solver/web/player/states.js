// A column of states as a question. The twin of answerers/states.py, which has worked out its numbers.

export class States {
  constructor({ options, shares, possible }) {
    Object.assign(this, { labels: options, shares: shares.map((each) => Float32Array.from(each, Number)), possible });
  }

  options() {
    return this.labels;
  }

  // Undefined if the reply is not one that it takes.
  spelling(reply) {
    return this.labels.find((label) => label === reply);
  }

  // [item]: NaN where the item's state is unknown.
  likelihood(reply) {
    return this.shares[this.labels.indexOf(reply)];
  }

  contradicts(reply, item) {
    return !this.possible[this.labels.indexOf(reply)][item];
  }

  expected(item) {
    return this.labels.filter((_, state) => this.possible[state][item]).join(" / ");
  }
}
