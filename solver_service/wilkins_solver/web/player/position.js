// A game as the planner sees it. The twin of games/position.py, planning/belief.py and answerers/gates.py.

import { TINY, filled, largest, normalised, range } from "./numbers.js";
import { OR } from "./states.js";

const CONTRADICTION = 1e-12; // no answer rules a hypothesis out for good

export const DONT_KNOW = "don't know";

export class Position {
  // `said` is a list of {kind, index, reply, isFact}. A later reply to a move takes the place of the earlier.
  constructor(table, said) {
    this.table = table;
    const latest = [...new Map(said.map((each) => [`${each.kind} ${each.index}`, each])).values()];
    this.replies = new Map(latest.filter(({ kind }) => kind === "ask").map(({ index, reply }) => [index, reply]));
    Object.assign(this, gates(table, this.replies));
    this.barred = new Set([...this.replies.keys(), ...this.closed, ...this.waiting.keys()]);
    const opening = said.slice(0, [...said, {}].findIndex(({ isFact }) => !isFact)).map(({ index }) => index);
    this.answerer = table.answerer.afterTelling(opening.filter((index) => this.replies.get(index) === "yes"));
    const tells = ({ index, reply }) => reply !== DONT_KNOW || !(table.confidence || table.traits.has(index));
    this.steps = latest.filter(tells).map((each) => this.stepOf(each));
    this.evidence = this.answerer.prior.map((chance) => Math.log(Math.max(chance, TINY)));
    for (const { logs } of this.steps) for (let at = 0; at < logs.length; at += 1) this.evidence[at] += logs[at];
    this.belief = beliefFrom(this.evidence);
    this.chances = this.itemChances(this.belief);
    // Where no guess will be checked, the chances that are shown leave room for none of these.
    this.claimed = table.confidence ? this.byItem(this.belief) : this.chances;
    this.options = new Map([...table.traits.keys()].map((index) => [index, this.answerer.options(index, this.chances)]));
    this.questions = range(table.texts.length).map((index) => this.question(index));
  }

  question(index) {
    const step = this.steps.find((each) => each.kind === "ask" && each.index === index);
    if (step) return step.question;
    return this.options.has(index) ? this.answerer.offered(index, this.options.get(index)) : this.answerer.yesNo(index);
  }

  // The items' chances, were this said next.
  chancesAfter(said) {
    const { logs } = this.stepOf(said);
    return this.itemChances(beliefFrom(this.evidence.map((evidence, at) => evidence + logs[at])));
  }

  // Given that the hidden thing is one of the items.
  itemChances(belief) {
    return normalised(this.byItem(belief));
  }

  byItem(weights) {
    const [totals, { owners }] = [new Float64Array(this.table.items.length), this.answerer];
    for (let at = 0; at < weights.length; at += 1) if (owners[at] >= 0) totals[owners[at]] += weights[at];
    return totals;
  }

  // A function from a question to [outcome][place in `items`].
  itemRows(items, belief) {
    const mixed = this.answerer.mixed(items, belief);
    return (question) => this.questions[question].rows(items, mixed);
  }

  // What was said, with the log of its chance under each hypothesis. It is kept, so a move works only on what is new.
  stepOf(said) {
    const { steps } = this.answerer;
    if (!steps.has(said)) steps.set(said, { ...said, ...weighed(this.answerer, said) });
    return steps.get(said);
  }
}

function weighed(answerer, { kind, index, reply }) {
  const { table, owners } = answerer;
  if (kind === "guess") {
    return { logs: filled(owners.length, (at) => ((owners[at] === index) === (reply === "correct") ? 0 : -Infinity)) };
  }
  const isTrait = table.traits.has(index);
  const question = isTrait ? answerer.answered(index, reply) : answerer.yesNo(index);
  const outcome = isTrait ? 1 : table.answers.indexOf(reply);
  const column = question.column(outcome);
  return { question, outcome, logs: filled(owners.length, (at) => Math.log(Math.max(column[at], CONTRADICTION))) };
}

// Strangers are never ruled out, so some evidence is finite.
function beliefFrom(evidence) {
  const most = largest(evidence);
  return normalised(evidence.map((each) => Math.exp(each - most)));
}

// The questions that are never asked, and those that wait, each with the one that must come first.
function gates(table, replies) {
  const [closed, waiting] = [new Set(table.closed), new Map()];
  for (const [question, first, unless] of table.waits) {
    const [reply, isExcluded] = [replies.get(first), (state) => unless.includes(state)];
    if (reply === undefined) waiting.set(question, first);
    else if (isExcluded(reply) || reply.split(OR).every(isExcluded)) closed.add(question);
  }
  return { closed, waiting };
}
