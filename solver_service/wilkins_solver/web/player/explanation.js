// Why this move, why not that item, and which answers look wrong. The twin of games/explanation.py and
// planning/explanation.py.

import { leaders } from "./game.js";
import { best, dot, normalised, ranked, rounded, sum } from "./numbers.js";

const [FIELD_SHOWN, SIDE_SHOWN, BRANCHES_SHOWN] = [35, 3, 12];
const TRACE = 1e-9;
const DOUBT_SHOWN = 0.6;
const [CONTRASTS_SHOWN, LEAST_CONTRAST] = [3, 0.15];
const CLASH = 0.5 + 1e-6; // between two grades: "no" clashes with "probably", and "don't know" with nothing
const STEPS = 100; // a cell's level is its chance of yes in hundredths; above that come the unknown cells
const EITHER = -1; // a cell that allows both yes and no

export function explanation(game, item) {
  const { table, position, move, options } = game;
  const asked = position.steps.filter(({ kind }) => kind === "ask");
  for (const step of asked) step.clashes ??= clashes(position, step);
  const doubts = asked.map((step) => ({ ...told(table, step), chance: dot(position.chances, step.clashes) }));
  const firstTwo = table.confidence ? ranked(position.claimed).slice(0, 2) : [];
  return {
    candidates: leaders(table, position.claimed, FIELD_SHOWN),
    split: move && !options ? split(position, move) : null,
    branches: options ? branches(position, move.index, options) : [],
    doubts: doubts.filter(({ chance }) => chance > DOUBT_SHOWN),
    standing: item ? standing(position, table.items.indexOf(item)) : null,
    tells_apart: firstTwo.length === 2 ? contrasts(position, firstTwo) : [],
    conflicts: firstTwo.length ? standing(position, firstTwo[0]).against : [],
  };
}

const told = (table, { index, reply }) => ({ question: table.texts[index], reply });

const side = (table, chances) => leaders(table, chances, SIDE_SHOWN).filter(({ probability }) => probability > TRACE);

function split(position, move) {
  const { table, chances } = position;
  const isGuess = move.kind === "guess";
  const fitting = (reply) => (chance, item) => (isGuess || allows(table, move.index, reply === "yes", item) ? chance : 0);
  const after = (reply) => side(table, position.chancesAfter({ ...move, reply }).map(fitting(reply)));
  return {
    chance_of_yes: isGuess ? chances[move.index] : dot(chances, grades(position, position.questions[move.index])),
    if_yes: after(isGuess ? "correct" : "yes"),
    if_no: after(isGuess ? "wrong" : "no"),
  };
}

function branches({ table, chances, answerer, belief }, index, options) {
  const joint = options.map((option) => {
    const replies = answerer.replyChances(index, option, belief);
    return chances.map((chance, item) => chance * replies[item]);
  });
  const shares = normalised(joint.map(sum));
  const likeliest = ranked(shares).slice(0, BRANCHES_SHOWN).filter((at) => shares[at] > TRACE);
  return likeliest.map((at) => {
    const fitting = (chance, item) => (table.traits.get(index).contradicts(options[at], item) ? 0 : chance);
    return { option: options[at], chance: shares[at], leaders: side(table, normalised(joint[at]).map(fitting)) };
  });
}

// The questions that best part two items, among those with no answer yet or with "don't know".
function contrasts(position, pair) {
  const { table, answerer, belief, closed, steps } = position;
  const rowsOf = position.itemRows(pair, belief);
  const gapsOf = (index) => rowsOf(index).map(([leader, runnerUp]) => leader - runnerUp);
  const distances = table.texts.map((_, index) => {
    const isOpen = !closed.has(index) && !steps.some((step) => step.index === index);
    const distance = isOpen ? rounded(sum(gapsOf(index).map(Math.abs)) / 2, 3) : 0;
    return distance < LEAST_CONTRAST ? 0 : distance;
  });
  return ranked(distances).slice(0, CONTRASTS_SHOWN).map((index) => {
    const options = position.options.get(index) ?? ["yes", "no"];
    const gapOf = (option) => {
      const chances = answerer.replyChances(index, option, belief);
      return chances[pair[0]] - chances[pair[1]];
    };
    const leaning = sum(gapsOf(index).map((gap, outcome) => gap * outcome));
    const gaps = table.traits.has(index) ? options.map(gapOf) : [leaning, -leaning];
    const [leader, runnerUp] = [gaps, gaps.map((gap) => -gap)].map((each) => options[best(each, 3)]);
    return { question: table.texts[index], leader, runner_up: runnerUp };
  });
}

const allows = ({ cells }, index, isYes, item) => [EITHER, Number(isYes)].includes(cells[index][item]);

function standing({ table, steps, chances, claimed }, item) {
  const expected = (index) => table.traits.get(index)?.expected(item) ?? tableReply(table, index, item);
  const against = steps.filter((step) => step.clashes?.[item]);
  return {
    item: table.items[item],
    probability: claimed[item],
    rank: 1 + chances.filter((chance) => chance > chances[item] * (1 + 1e-9)).length,
    guessed: steps.some(({ kind, index, reply }) => kind === "guess" && index === item && reply === "wrong"),
    against: against.map((step) => ({ ...told(table, step), expected: expected(step.index) })),
  };
}

function tableReply({ cases, readings, answers }, question, item) {
  const level = (cases ?? readings[0]).levels[question][item];
  return answers[Math.round((level > STEPS ? 0.5 : level / STEPS) * (answers.length - 1))];
}

// [item]: 1 if the reply is far from what was expected of it, and its own cell does not excuse that.
function clashes(position, { index, reply, question, outcome }) {
  const { table } = position;
  const [trait, grade] = [table.traits.get(index), outcome / (question.outcomes - 1)];
  const differs = (item) => (trait ? trait.contradicts(reply, item) : !allows(table, index, grade > 0.5, item));
  return grades(position, question).map((mean, item) => Number(Math.abs(mean - grade) > CLASH && differs(item)));
}

// [item]: the mean of its replies, from 0 for the first outcome to 1 for the last.
function grades(position, question) {
  const { prior } = position.answerer;
  const weighed = new Float64Array(prior.length);
  for (let outcome = 1; outcome < question.outcomes; outcome += 1) {
    const [column, grade] = [question.column(outcome), outcome / (question.outcomes - 1)];
    for (let at = 0; at < prior.length; at += 1) weighed[at] += grade * prior[at] * column[at];
  }
  const totals = position.byItem(prior);
  return position.byItem(weighed).map((each, item) => each / totals[item]);
}
