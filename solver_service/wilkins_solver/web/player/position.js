// A game as the planner sees it. The twin of games/position.py and planning/belief.py.

import { TINY, filled, largest, normalised, range, sum } from "./numbers.js";
import { YesNo, answered, offered } from "./questions.js";

const CONTRADICTION = 1e-12; // no answer rules a hypothesis out for good

export const DONT_KNOW = "don't know";

const steps = new WeakMap(); // by what was said, so that a move works only on what is new

export class Position {
  // `said` is a list of {kind, index, reply}. A later reply to a move takes the place of the earlier.
  constructor(table, said) {
    this.table = table;
    const latest = [...new Map(said.map((each) => [`${each.kind} ${each.index}`, each])).values()];
    const asked = new Map(latest.filter(({ kind }) => kind === "ask").map(({ index, reply }) => [index, reply]));
    const telling = latest.filter(({ index, reply }) => !(reply === DONT_KNOW && table.traits.has(index)));
    this.steps = telling.map((each) => steps.get(each) ?? steps.set(each, stepOf(table, each)).get(each));
    this.barred = barredQuestions(table, asked);
    this.evidence = table.logPrior.slice();
    for (const { logs } of this.steps) for (let at = 0; at < logs.length; at += 1) this.evidence[at] += logs[at];
    this.belief = beliefFrom(this.evidence);
    this.chances = this.itemChances(this.belief);
    this.options = new Map([...table.traits].map(([index, trait]) => [index, trait.options(this.chances)]));
    this.questions = range(table.texts.length).map((index) => this.question(index));
  }

  question(index) {
    const step = this.steps.find((each) => each.kind === "ask" && each.index === index);
    const trait = this.table.traits.get(index);
    if (step || !trait) return step?.question ?? new YesNo(this.table, index);
    const options = this.options.get(index);
    if (trait.offer?.options !== options) trait.offer = { options, question: offered(this.table, trait, options) };
    return trait.offer.question;
  }

  // The items' chances, were this said next.
  chancesAfter(said) {
    const { logs } = stepOf(this.table, said);
    return this.itemChances(beliefFrom(this.evidence.map((evidence, at) => evidence + logs[at])));
  }

  // Given that the hidden thing is one of the items.
  itemChances(belief) {
    return normalised(this.byItem(belief));
  }

  byItem(weights) {
    const totals = new Float64Array(this.table.items.length);
    for (let at = 0; at < weights.length / 2; at += 1) totals[at % totals.length] += weights[at];
    return totals;
  }

  // A function from a question to [outcome][place in `items`]. It takes style to be independent of item.
  itemRows(items, belief) {
    const count = this.table.items.length;
    const styles = range(belief.length / 2 / count);
    const shares = normalised(styles.map((style) => sum(belief.subarray(style * count, (style + 1) * count)) + TINY));
    const mixtures = this.table.readings.map(({ styles }) => mixture(styles, shares.splice(0, styles.length)));
    return (question) => this.questions[question].rows(items, mixtures);
  }
}

const mixture = (styles, shares) =>
  styles[0].map((levels, outcome) =>
    filled(levels.length, (level) => sum(styles.map((style, at) => shares[at] * style[outcome][level]))),
  );

// What was said, with the log of its chance under each hypothesis.
function stepOf(table, said) {
  const { kind, index, reply } = said;
  const hypotheses = table.prior.length;
  if (kind === "guess") {
    const isNamed = (at) => at < hypotheses / 2 && at % table.items.length === index;
    return { ...said, logs: filled(hypotheses, (at) => (isNamed(at) === (reply === "correct") ? 0 : -Infinity)) };
  }
  const trait = table.traits.get(index);
  const question = trait ? answered(table, trait, reply) : new YesNo(table, index);
  const outcome = trait ? 1 : table.answers.indexOf(reply);
  const column = question.column(outcome);
  const logs = filled(hypotheses, (at) => Math.log(Math.max(column[at], CONTRADICTION)));
  return { ...said, question, outcome, logs };
}

// Strangers are never ruled out, so some evidence is finite.
function beliefFrom(evidence) {
  const most = largest(evidence);
  return normalised(evidence.map((each) => Math.exp(each - most)));
}

function barredQuestions(table, asked) {
  const barred = new Set(table.barred);
  const waiting = table.waits.filter(
    ([, first, unless]) => !barred.has(first) && (!asked.has(first) || unless.includes(asked.get(first))),
  );
  return new Set([...barred, ...waiting.map(([question]) => question), ...asked.keys()]);
}
