// A person's game, which never changes: each action gives a new one. The twin of games/actions.py,
// games/advice.py and games/transcript.py.

import { Refusal } from "../refusal.js";
import { greedyMove } from "./greedy.js";
import { identifyingMove } from "./identifying.js";
import { entropy, ranked, rounded, sum } from "./numbers.js";
import { DONT_KNOW, Position } from "./position.js";
import { OR } from "./states.js";

const CANDIDATES_SHOWN = 5;
const GIVE_UP_AT = 0.999; // that the item is not listed

const nameKey = (name) => name.toLowerCase().normalize("NFC");

export const leaders = ({ items }, chances, limit) =>
  ranked(chances).slice(0, limit).map((item) => ({ item: items[item], probability: +chances[item].toPrecision(5) }));

export class Game {
  // `said` lists {kind, index, reply, cost, isFact, inPlay}, and `named` is the item of a lost game. They are all
  // that need be kept.
  constructor(table, said = [], named = null) {
    const position = new Position(table, said);
    Object.assign(this, { table, said, named, position });
    this.spent = sum(said.map(({ cost }) => cost));
    this.remaining = Math.max(0, table.budget - this.spent);
    this.found = said.find(({ kind, reply }) => kind === "guess" && reply === "correct");
    this.stranger = Math.abs(1 - sum(position.byItem(position.belief)));
    this.inPlay = sum(position.chances) ? rounded(2 ** entropy(position.chances), 2) : 0;
    // Nowhere are there more ties than at the start, so Python has chosen that move.
    if (!said.length) this.move = table.opening;
    else if (table.confidence) this.move = identifyingMove(position, this.spent, this.remaining);
    else if (this.found || this.stranger >= GIVE_UP_AT) this.move = null;
    else this.move = greedyMove(position, this.remaining);
  }

  answer(answer) {
    return this.say(this.move, answer, false);
  }

  volunteer(question, answer) {
    return this.say({ kind: "ask", index: this.table.texts.indexOf(question) }, answer, true);
  }

  undo() {
    if (!this.said.length) throw new Refusal(409, { message: "There is nothing to undo." });
    return new Game(this.table, this.named ? this.said : this.said.slice(0, -1));
  }

  name(item) {
    const name = item.trim().replace(/\s+/g, " ");
    const listed = this.table.items.find((each) => each === item || nameKey(each) === nameKey(name));
    return new Game(this.table, this.said, listed ?? name);
  }

  say(move, answer, isFact) {
    const { confidence, costs } = this.table;
    // A fact may overturn a conclusion.
    if (!this.move && !(confidence && isFact && !this.named)) throw new Refusal(409, { message: "The game is over." });
    const { kind, index } = move;
    const reply = this.replyTo(move, Array.isArray(answer) ? answer.join(OR) : answer);
    const isFree = confidence ? isFact || reply === DONT_KNOW : kind !== this.move.kind || index !== this.move.index;
    const said = { kind, index, reply, cost: isFree ? 0 : kind === "ask" ? costs[index] : 1, isFact };
    const game = new Game(this.table, [...this.said, said]);
    said.inPlay = game.inPlay;
    return game;
  }

  replyTo({ kind, index }, answer) {
    if (kind === "guess") return answer === "yes" ? "correct" : "wrong";
    const trait = this.table.traits.get(index);
    const reply = trait && answer !== DONT_KNOW ? trait.spelling(answer) : answer;
    if (!reply) throw new Refusal(422, { message: "That is not an answer to this question." });
    return reply;
  }

  textOf({ kind, index }) {
    return (kind === "ask" ? this.table.texts : this.table.items)[index];
  }

  get options() {
    return this.move?.kind === "ask" ? (this.move.options ?? this.position.options.get(this.move.index)) : undefined;
  }

  outcome([leader]) {
    if (this.found) return "solved";
    if (!leader || this.stranger > 0.5) return "none_of_these";
    if (!this.table.confidence) return "out_of_moves";
    return leader.probability >= this.table.confidence ? "identified" : "undecided";
  }

  // The fields of the server's SessionState that the page draws.
  get state() {
    const { table, said, move, options, found } = this;
    const history = said.map((each) => {
      const { kind, reply, cost, isFact, inPlay } = each;
      return { kind, text: this.textOf(each), reply, volunteered: isFact && !cost, proposed: null, in_play: inPlay };
    });
    const candidates = leaders(table, this.position.claimed, CANDIDATES_SHOWN);
    return {
      done: !move,
      move: move && { kind: move.kind, text: this.textOf(move), ...(options && { options }) },
      candidates,
      none_of_these: rounded(this.stranger, 4),
      in_play: this.inPlay,
      confidence: table.confidence,
      budget: table.budget,
      queries_used: said.filter(({ cost }) => cost).length,
      remaining_budget: rounded(this.remaining, 6),
      solved: Boolean(found),
      outcome: move ? null : this.outcome(candidates),
      score: found ? Math.max(0, 1 - table.moveCost * this.spent) : 0,
      item: found ? this.textOf(found) : this.named,
      history,
    };
  }
}
