// The solver's routes. A turn carries its number, so sending it again after a lost reply is safe.
// In an exported page, player/api.js stands in for this module.

import { Refusal } from "./refusal.js";

const REPLY_MS = 60_000;

export const isServed = true;

export const memory = sessionStorage;

async function call(path, body, read = (response) => response.json()) {
  const token = memory.getItem("token");
  // A header holds bytes, and the server compares UTF-8.
  const bearer = token && { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` };
  const headers = { "Content-Type": "application/json", ...bearer };
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, { ...request, signal: AbortSignal.timeout(REPLY_MS) });
    if (response.ok) return await read(response);
  } catch {
    throw new Refusal(0);
  }
  throw new Refusal(response.status, await response.json().catch(() => ({})));
}

const about = (item) => (item ? `?${new URLSearchParams({ item })}` : "");

export const startSession = (request) => call("solve/sessions", request);

export const readSession = (id) => call(`solve/sessions/${id}`);

export const readNames = (id) =>
  id ? call(`solve/sessions/${id}/names`) : call("readyz").then(() => call("table/names"));

// Of an {item}, or a {question, option}. Gives an address for an image, whose own request could not carry the token.
export function readPicture(subject) {
  const path = `table/${subject.item ? "picture" : "state-picture"}?${new URLSearchParams(subject)}`;
  return call(path, undefined, (response) => response.blob()).then(URL.createObjectURL);
}

export const sendTurn = (state, route, body) =>
  call(`solve/sessions/${state.id}/${route}`, { turn: state.turn, ...body });

export const explain = (state, item) => call(`solve/sessions/${state.id}/explanation${about(item)}`);
