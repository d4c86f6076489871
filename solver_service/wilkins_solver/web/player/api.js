// Stands in for ../api.js in an exported page. It plays the game here, and makes no request.

import { $ } from "../dom.js";
import { Refusal } from "../refusal.js";
import { explanation } from "./explanation.js";
import { Game } from "./game.js";
import { readTable } from "./table.js";

const ID = "here"; // there is one game at a time
const TURNS = {
  answers: (game, { answer }) => game.answer(answer),
  facts: (game, { question, answer }) => game.volunteer(question, answer),
  undo: (game) => game.undo(),
  item: (game, { item }) => game.name(item),
};

const table = readTable($("table").textContent);
let game;

// Where storage is forbidden, as in a sandboxed frame, only a reload loses the game.
function stored(method, key, value) {
  try {
    return sessionStorage[method](`wilkins ${$("table").dataset.digest} ${key}`, value); // pages may share an origin
  } catch {
    return null;
  }
}

function keep(played) {
  game = played;
  memory.setItem(ID, JSON.stringify([game.said, game.named]));
  return { id: ID, ...game.state };
}

export const isServed = false;

export const memory = {
  getItem: (key) => stored("getItem", key),
  setItem: (key, value) => stored("setItem", key, value),
  removeItem: (key) => stored("removeItem", key),
};

export const startSession = async () => keep(new Game(await table));

export async function readSession(id) {
  const saved = memory.getItem(id);
  if (!game && !saved) throw new Refusal(404);
  return keep(game ?? new Game(await table, ...JSON.parse(saved)));
}

export const readNames = async () => (await table).names;

export async function readPicture(subject) {
  const names = Object.values(subject);
  const found = (await table).pictureIds.find(([each]) => JSON.stringify(each) === JSON.stringify(names));
  if (!found) throw new Refusal(404);
  return $(found[1]).textContent;
}

export const sendTurn = async (state, route, body) => keep(TURNS[route](game, body));

export const explain = async (state, item) => explanation(game, item);
