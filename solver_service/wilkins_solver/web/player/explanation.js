// Why this move, why not that item, and which answers look wrong. The twin of games/explanation.py and
// planning/explanation.py.

import { leaders } from "./game.js";
import { dot, normalised, ranked, sum } from "./numbers.js";
import { replyChances } from "./questions.js";

const [FIELD_SHOWN, SIDE_SHOWN, BRANCHES_SHOWN] = [35, 3, 12];
const TRACE = 1e-9;
const DOUBT_SHOWN = 0.6;
const CLASH = 0.5 + 1e-6; // between two grades: "no" clashes with "probably", and "don't know" with nothing
const STEPS = 100; // a cell's level is its chance of yes in hundredths; above that come the unknown cells
const UNKNOWN = -1;

export function explanation(game, item) {
  const { table, position, move, options } = game;
  const asked = position.steps.filter(({ kind }) => kind === "ask");
  for (const step of asked) step.clashes ??= clashes(position, step);
  const doubts = asked.map((step) => ({ ...told(table, step), chance: dot(position.chances, step.clashes) }));
  return {
    candidates: leaders(table, position.chances, FIELD_SHOWN),
    split: move && !options ? split(position, move) : null,
    branches: options ? branches(position, table.traits.get(move.index), options) : [],
    doubts: doubts.filter(({ chance }) => chance > DOUBT_SHOWN),
    standing: item ? standing(position, table.items.indexOf(item)) : null,
  };
}

const told = (table, { index, reply }) => ({ question: table.texts[index], reply });

const side = (table, chances) => leaders(table, chances, SIDE_SHOWN).filter(({ probability }) => probability > TRACE);

function split(position, move) {
  const { table, chances } = position;
  const isGuess = move.kind === "guess";
  const after = (reply) => side(table, position.chancesAfter({ ...move, reply }));
  return {
    chance_of_yes: isGuess ? chances[move.index] : dot(chances, grades(position, position.questions[move.index])),
    if_yes: after(isGuess ? "correct" : "yes"),
    if_no: after(isGuess ? "wrong" : "no"),
  };
}

function branches({ table, chances }, trait, options) {
  const joint = options.map((option) => {
    const replies = replyChances(table, trait, option);
    return chances.map((chance, item) => chance * replies[item]);
  });
  const shares = normalised(joint.map(sum));
  const likeliest = ranked(shares).slice(0, BRANCHES_SHOWN).filter((at) => shares[at] > TRACE);
  const branch = (at) => ({ option: options[at], chance: shares[at], leaders: side(table, normalised(joint[at])) });
  return likeliest.map(branch);
}

function standing({ table, steps, chances }, item) {
  const expected = (index) => table.traits.get(index)?.expected(item) ?? tableReply(table, index, item);
  const against = steps.filter((step) => step.clashes?.[item]);
  return {
    item: table.items[item],
    probability: chances[item],
    rank: 1 + chances.filter((chance) => chance > chances[item] * (1 + 1e-9)).length,
    guessed: steps.some(({ kind, index, reply }) => kind === "guess" && index === item && reply === "wrong"),
    against: against.map((step) => ({ ...told(table, step), expected: expected(step.index) })),
  };
}

function tableReply({ readings, answers }, question, item) {
  const level = readings[0].levels[question][item];
  return answers[Math.round((level > STEPS ? 0.5 : level / STEPS) * (answers.length - 1))];
}

// [item]: 1 if the reply is far from what was expected of it, and its own cell does not excuse that.
function clashes(position, { index, reply, question, outcome }) {
  const { traits, cells } = position.table;
  const [trait, grade] = [traits.get(index), outcome / (question.outcomes - 1)];
  const differs = (item) =>
    trait ? trait.contradicts(reply, item) : ![UNKNOWN, Number(grade > 0.5)].includes(cells[index][item]);
  return grades(position, question).map((mean, item) => Number(Math.abs(mean - grade) > CLASH && differs(item)));
}

// [item]: the mean of its replies, from 0 for the first outcome to 1 for the last.
function grades(position, question) {
  const { prior } = position.table;
  const weighed = new Float64Array(prior.length);
  for (let outcome = 1; outcome < question.outcomes; outcome += 1) {
    const [column, grade] = [question.column(outcome), outcome / (question.outcomes - 1)];
    for (let at = 0; at < prior.length; at += 1) weighed[at] += grade * prior[at] * column[at];
  }
  const totals = position.byItem(prior);
  return position.byItem(weighed).map((each, item) => each / totals[item]);
}
